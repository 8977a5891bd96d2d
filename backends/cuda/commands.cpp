// The calls whose form is CUDA's own.
#include <algorithm>
#include <vector>

#include "stream_driver/graph.hpp"

namespace pk::stream_driver {

// NVIDIA's GPUs make atomics on host memory atomic among their own threads on any link.
HostMemory host_memory_of(uint32_t index) {
  return {.pinned_flags = pinned_flags,
          .can_wrap = attribute(index, attributes::wraps_host_memory) != 0,
          .can_manage = attribute(index, attributes::concurrent_managed_access) != 0};
}

uint64_t pinned_address(void* host) {
  // Unlike its singular form, this call succeeds on memory that the driver does not know.
  std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
  unsigned type = 0;
  CUdeviceptr address = 0;
  std::array<void*, 2> outputs{&type, &address};
  driver->pointer_attributes(which.size(), which.data(), outputs.data(), std::bit_cast<CUdeviceptr>(host));
  return type == 0 ? 0 : address;
}

bool is_reachable(const Context& context, uint64_t address) {
  std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0;
  unsigned is_managed = 0;
  uint32_t index = 0;
  std::array<void*, 3> outputs{&type, &is_managed, &index};
  driver->pointer_attributes(which.size(), which.data(), outputs.data(), address);
  if (type == CU_MEMORYTYPE_HOST) return pinned_address(reinterpret_cast<void*>(address)) == address;
  return type != 0 && (is_managed != 0 || index == context.index());
}

// DLPack forbids 0 for the legacy stream, and a library that is built for per-thread streams reads it as its own.
Stream checked_stream(const Context& context, int64_t stream) {
  Stream handle = stream == 0 ? CU_STREAM_LEGACY : reinterpret_cast<Stream>(stream);
  CUcontext owner = nullptr;
  driver->stream_context(handle, &owner);
  if (owner != context.handle()) {
    throw Error(PK_ERROR_INVALID_ARGUMENT, "the stream is of another device or context",
                "use the device that pk_device_import gives for that context");
  }
  return handle;
}

void record_all(const Context& context, EventHandle event) {
  if (driver->context_record.exists()) return driver->context_record(context.handle(), event);
  driver->context_wait();
  driver->event_record(event, CU_STREAM_LEGACY);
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

// A kernel that does its own waiting may be launched before the one ahead of it has flushed its
// writes. That costs the host less, and shortens the gap between the two.
void enqueue_launch(Stream stream, const KernelCall& call) {
  CUlaunchAttribute early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                          .value = {.programmaticStreamSerializationAllowed = 1}};
  CUlaunchAttribute together{.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}};
  const bool is_cooperative = (call.launch.flags & PK_LAUNCH_COOPERATIVE) != 0;
  const uint32_t* const grid = call.launch.grid;
  const uint32_t* const block = call.launch.block;
  const CUlaunchConfig config{grid[0],
                              grid[1],
                              grid[2],
                              block[0],
                              block[1],
                              block[2],
                              call.launch.dynamic_shared_size,
                              stream,
                              is_cooperative ? &together : &early,
                              is_cooperative || call.awaits_predecessor ? 1U : 0U};
  driver->launch(&config, call.function, nullptr, call.extra);
}

void enqueue_copy(Stream stream, const pk_plugin_copy& copy) {
  driver->copy(copy.destination.address, copy.source.address, copy.size, stream);
}

// The call for two dimensions may refuse pitches that the driver did not choose.
void enqueue_rows(Stream stream, const pk_plugin_rows& rows) {
  const CUDA_MEMCPY3D layer{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                            .srcDevice = rows.first.source.address,
                            .srcPitch = rows.source_pitch,
                            .srcHeight = rows.count,
                            .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                            .dstDevice = rows.first.destination.address,
                            .dstPitch = rows.destination_pitch,
                            .dstHeight = rows.count,
                            .WidthInBytes = rows.first.size,
                            .Height = rows.count,
                            .Depth = 1};
  driver->copy_rows(&layer, stream);
}

void write_inline(Stream stream, uint64_t destination, std::span<const std::byte> source) {
  // The driver reads pageable memory during the call, but pinned and managed memory only later.
  // Up to this size, a copy costs less than asking which it is.
  std::array<std::byte, 4096> on_stack;
  std::vector<std::byte> on_heap;
  const std::byte* pageable = source.data();
  if (source.size() <= on_stack.size()) {
    std::ranges::copy(source, on_stack.begin());
    pageable = on_stack.data();
  } else if (pinned_address(const_cast<std::byte*>(pageable)) != 0) {
    on_heap.assign(source.begin(), source.end());
    pageable = on_heap.data();
  }
  driver->upload(destination, pageable, source.size(), stream);
}

std::unique_ptr<plugin::Graph> make_graph(const Context& context, std::span<const pk_plugin_step> steps) {
  return std::make_unique<Graph>(context, steps);
}

KernelNode describe_kernel_node(const KernelCall& call) {
  const pk_plugin_launch& launch = call.launch;
  return {.func = call.function,
          .gridDimX = launch.grid[0],
          .gridDimY = launch.grid[1],
          .gridDimZ = launch.grid[2],
          .blockDimX = launch.block[0],
          .blockDimY = launch.block[1],
          .blockDimZ = launch.block[2],
          .sharedMemBytes = launch.dynamic_shared_size,
          .extra = call.extra};
}

Node add_kernel_node(GraphHandle graph, std::span<const Node> after, const KernelCall& call) {
  CUgraphNodeType before = CU_GRAPH_NODE_TYPE_EMPTY;
  if (!after.empty()) driver->node_type(after[0], &before);
  const bool is_early =
      call.awaits_predecessor && before == CU_GRAPH_NODE_TYPE_KERNEL && driver->graph_add_edges.exists();
  const KernelNode description = describe_kernel_node(call);
  Node node = nullptr;
  driver->graph_add_kernel(&node, graph, after.data(), is_early ? 0 : after.size(), &description);
  if (is_early) {
    const CUgraphEdgeData edge{.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                               .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    driver->graph_add_edges(graph, after.data(), &node, &edge, 1);
  }
  return node;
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
