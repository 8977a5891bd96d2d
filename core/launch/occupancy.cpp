// The public functions that say what a kernel takes of a compute unit.
#include "core/launch/cooperative.hpp"
#include "support/caller.hpp"

using namespace pk::core;

namespace {

uint32_t estimate_occupancy(const Kernel& kernel, uint32_t block_threads, uint32_t dynamic_shared_size) {
  const pk_device_properties unit = kernel.device.properties();
  const uint32_t shared_size = kernel.static_shared_size + dynamic_shared_size;
  const uint32_t subgroup_size = std::max(kernel.device.info().subgroup_size, 1U);
  uint32_t blocks = unit.max_unit_threads / round_up(block_threads, subgroup_size);
  if (unit.max_unit_blocks != 0) blocks = std::min(blocks, unit.max_unit_blocks);
  if (shared_size != 0) {
    blocks = std::min(blocks, std::max(unit.unit_shared_size, kernel.device.info().max_shared_size) / shared_size);
  }
  return std::max(blocks, 1U);
}

}  // namespace

pk_status pk_kernel_get_resources(pk_kernel kernel, pk_kernel_resources* resources) {
  return guard(__func__, [&] {
    const SizedOutput output(resources, "resources");
    const Pin<Kernel> pinned(kernel);
    pk_kernel_resources found{.struct_size = sizeof found};
    if (pinned->device.table().kernel_get_resources != nullptr)
      pinned->device.call(&pk_plugin::kernel_get_resources, pinned->native, &found);
    found.races_with_host = (pinned->description.flags & PK_KERNEL_RACES_WITH_HOST) != 0 ? 1 : 0;
    output.set(found);
  });
}

pk_status pk_kernel_get_occupancy(pk_kernel kernel, uint32_t block_threads, uint32_t dynamic_shared_size,
                                  uint32_t* blocks) {
  return guard(__func__, [&] {
    uint32_t& result = cleared(blocks, "blocks");
    const Pin<Kernel> pinned(kernel);
    if (block_threads == 0) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`block_threads` is 0");
    if (block_threads > pinned->max_block_threads || dynamic_shared_size > pinned->max_dynamic_shared_size) return;
    // Programs size their cooperative grids by it, so an estimate won't do.
    if (pinned->offset_of(pk::detail::LaunchField::cooperative) != pk::format::none) {
      const uint32_t units = std::max(pinned->device.info().compute_units, 1U);
      result = std::max(max_cooperative_blocks(*pinned, block_threads, dynamic_shared_size) / units, 1U);
    } else if (pinned->device.table().kernel_get_occupancy == nullptr) {
      result = estimate_occupancy(*pinned, block_threads, dynamic_shared_size);
    } else {
      pinned->device.call(&pk_plugin::kernel_get_occupancy, pinned->native, block_threads, dynamic_shared_size,
                          &result);
    }
  });
}
