// What direct launches and graphs' launches have in common.
#pragma once

#include "core/launch/arguments.hpp"
#include "core/queue/submission.hpp"

namespace pk::core {

void check_dynamic_shared(const Kernel& kernel, uint32_t size);

// Checks the configuration. The result has no arguments yet.
pk_plugin_launch plan_launch(const Kernel& kernel, const pk_launch_config* config);

inline bool is_empty(const pk_plugin_launch& launch) {
  return launch.grid[0] == 0 || launch.grid[1] == 0 || launch.grid[2] == 0;
}

void attach(pk_plugin_launch& launch, std::span<const std::byte> arguments,
            std::span<const pk_plugin_parameter> layout);

// Fills in the launch record's fields that depend on the queue.
void set_queue_fields(const Kernel& kernel, std::byte* arguments, Submission& submission);

// For a kernel that is debugged. Throws the kernel's fault. `arguments` are those that `launch` has attached.
void launch_and_wait(Queue& queue, const Kernel& kernel, const pk_plugin_launch& launch, std::byte* arguments,
                     std::span<const Access> accesses, std::vector<detail::Extent> extents);

}  // namespace pk::core
