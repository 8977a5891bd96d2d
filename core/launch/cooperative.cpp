#include "core/launch/cooperative.hpp"

#include "core/launch/arguments.hpp"
#include "support/caller.hpp"

namespace pk::core {

uint32_t max_cooperative_blocks(const Kernel& kernel, uint32_t block_threads, uint32_t dynamic_shared_size) {
  uint32_t blocks = 1;
  if (kernel.device.table().kernel_get_cooperative_blocks != nullptr) {
    kernel.device.call(&pk_plugin::kernel_get_cooperative_blocks, kernel.native, block_threads, dynamic_shared_size,
                       &blocks);
  }
  return blocks;
}

void check_launch_flags(const Kernel& kernel, const pk_plugin_launch& launch) {
  if (launch.flags != PK_LAUNCH_COOPERATIVE) {
    fail(PK_ERROR_INVALID_ARGUMENT, "{}: the launch has unknown flags ({}); set them to 0 or PK_LAUNCH_COOPERATIVE",
         kernel.name, launch.flags);
  }
  const uint32_t threads = launch.block[0] * launch.block[1] * launch.block[2];
  const uint64_t blocks = uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  if (const uint32_t limit = max_cooperative_blocks(kernel, threads, launch.dynamic_shared_size); blocks > limit) {
    fail(PK_ERROR_OUT_OF_RANGE,
         "{}: a cooperative launch has {} blocks of {} threads, and {} runs {} at once; launch fewer, with a "
         "grid-stride loop",
         kernel.name, blocks, threads, kernel.device.label(), limit);
  }
}

std::vector<Access> cooperate(const Kernel& kernel, std::byte* arguments, std::span<const Access> accesses) {
  // About 20 s on a GPU, whose limit may be an estimate. A processor polls faster, and its limit is sure.
  const bool is_processor = kernel.device.is_host() || kernel.device.info().kind == PK_DEVICE_SOFTWARE;
  set_launch_field(kernel, arguments, detail::LaunchField::cooperative, uint64_t{1} << (is_processor ? 40 : 25));
  std::vector<Access> all(accesses.begin(), accesses.end());
  // As a write, it would hand one launch's fault on to the next.
  all.push_back({&kernel.device.cooperative_launches(), false});
  return all;
}

}  // namespace pk::core

using namespace pk::core;

pk_status pk_kernel_get_cooperative_blocks(pk_kernel kernel, uint32_t block_threads, uint32_t dynamic_shared_size,
                                           uint32_t* blocks) {
  return guard(__func__, [&] {
    uint32_t& result = cleared(blocks, "blocks");
    const Pin<Kernel> pinned(kernel);
    if (block_threads == 0) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`block_threads` is 0");
    if (block_threads > pinned->max_block_threads || dynamic_shared_size > pinned->max_dynamic_shared_size) return;
    result = max_cooperative_blocks(*pinned, block_threads, dynamic_shared_size);
  });
}
