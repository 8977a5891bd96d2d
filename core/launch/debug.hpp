// POLYKERN_DEBUG, and the launches of kernels that check their pointers.
#pragma once

#include "core/launch/arguments.hpp"

namespace pk::core {

bool debugging();

inline bool is_debugged(const Kernel& kernel) {
  return debugging() || kernel.offset_of(detail::LaunchField::extents) != format::none;
}

// What a kernel may touch through its arguments.
std::vector<detail::Extent> extents_of(const PackedArguments& packed, std::span<const pk_arg> args);

// Throws the kernel's fault. `arguments` are those that `launch` has attached.
void launch_and_wait(Queue& queue, const Kernel& kernel, const pk_plugin_launch& launch, std::byte* arguments,
                     std::span<const Access> accesses, std::vector<detail::Extent> extents);

}  // namespace pk::core
