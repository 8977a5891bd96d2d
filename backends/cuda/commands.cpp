// The calls whose form is CUDA's own.
#include <vector>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {

uint64_t pinned_address(void* host) {
  // Unlike its singular form, this call succeeds on memory that the driver does not know.
  std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
  unsigned type = 0;
  CUdeviceptr address = 0;
  std::array<void*, 2> outputs{&type, &address};
  driver->pointer_attributes(which.size(), which.data(), outputs.data(), std::bit_cast<CUdeviceptr>(host));
  return type == 0 ? 0 : address;
}

void allow_dynamic_shared_memory(Function function, int size) {
  driver->function_set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, size);
}

void suggest_occupancy(Function function, size_t dynamic_shared_size, int block_limit, int& blocks,
                       int& block_threads) {
  driver->function_occupancy(&blocks, &block_threads, function, nullptr, dynamic_shared_size, block_limit);
}

// CUDA has no limit beyond those of each axis.
void check_grid(const pk_plugin_launch& /*launch*/) {}

void sleep_until_reached(EventHandle event) { driver->event_wait(event); }

void enqueue_copy(Stream stream, const pk_plugin_copy& copy) {
  driver->copy(copy.destination.address, copy.source.address, copy.size, stream);
}

void write_inline(Stream stream, uint64_t destination, std::span<const std::byte> source) {
  // The driver reads pageable memory during the call, but pinned and managed memory only later.
  std::vector<std::byte> pageable;
  if (pinned_address(const_cast<std::byte*>(source.data())) != 0) {
    pageable.assign(source.begin(), source.end());
    source = pageable;
  }
  driver->copy(destination, std::bit_cast<CUdeviceptr>(source.data()), source.size(), stream);
}

KernelNode describe_kernel_node(Function function, const pk_plugin_launch& launch, void** extra) {
  return {.func = function,
          .gridDimX = launch.grid[0],
          .gridDimY = launch.grid[1],
          .gridDimZ = launch.grid[2],
          .blockDimX = launch.block[0],
          .blockDimY = launch.block[1],
          .blockDimZ = launch.block[2],
          .sharedMemBytes = launch.dynamic_shared_size,
          .extra = extra};
}

Node add_copy_node(const Context& context, GraphHandle graph, std::span<const Node> after, const pk_plugin_copy& copy) {
  const CUDA_MEMCPY3D row{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = copy.source.address,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = copy.destination.address,
                          .WidthInBytes = copy.size,
                          .Height = 1,
                          .Depth = 1};
  Node node = nullptr;
  driver->graph_add_copy(&node, graph, after.data(), after.size(), &row, context.handle());
  return node;
}

Node add_fill_node(const Context& context, GraphHandle graph, std::span<const Node> after, const pk_plugin_fill& fill) {
  const CUDA_MEMSET_NODE_PARAMS row{.dst = fill.destination.address,
                                    .value = fill.pattern,
                                    .elementSize = fill.pattern_size,
                                    .width = fill.size / fill.pattern_size,
                                    .height = 1};
  Node node = nullptr;
  driver->graph_add_fill(&node, graph, after.data(), after.size(), &row, context.handle());
  return node;
}

}  // namespace pk::stream_driver
