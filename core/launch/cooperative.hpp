// Launches whose blocks all run at once, so that they can wait for each other.
#pragma once

#include "core/launch/module.hpp"

namespace pk::core {

inline bool is_cooperative(const pk_plugin_launch& launch) { return (launch.flags & PK_LAUNCH_COOPERATIVE) != 0; }

// The largest such grid, of blocks that are within the kernel's limits.
uint32_t max_cooperative_blocks(const Kernel& kernel, uint32_t block_threads, uint32_t dynamic_shared_size);

// Throws unless the launch's flags are known, and its grid is small enough for them.
void check_launch_flags(const Kernel& kernel, const pk_plugin_launch& launch);

// Completes the launch record of a cooperative launch, and gives all of its accesses.
std::vector<Access> cooperate(const Kernel& kernel, std::byte* arguments, std::span<const Access> accesses);

}  // namespace pk::core
