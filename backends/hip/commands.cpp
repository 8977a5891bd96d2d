// The calls whose form is HIP's own.
#include <algorithm>
#include <chrono>
#include <thread>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {
namespace {

// An atomic on fine-grained host memory crosses the bus, and does nothing there without PCIe atomics.
// The later architectures turn it into a load and a store, which is atomic among the device's threads.
bool loses_host_atomics(uint32_t index) {
  const std::string target = device_target(index);
  const bool emulates =
      target.starts_with("hip:gfx94") || target.starts_with("hip:gfx95") || target.starts_with("hip:gfx12");
  return !emulates && attribute(index, attributes::integrated) == 0 &&
         attribute(index, hipDeviceAttributeHostNativeAtomicSupported) == 0;
}

// Each field of the launch record is a parameter too.
std::vector<void*> parameter_addresses(const pk_plugin_launch& launch) {
  auto* const start = static_cast<std::byte*>(const_cast<void*>(launch.arguments));
  std::vector<void*> addresses;
  uint32_t end = 0;
  for (const auto [offset, size] : std::span(launch.parameters, launch.parameter_count)) {
    addresses.push_back(start + offset);
    end = offset + size;
  }
  constexpr uint32_t field_size = sizeof(uint64_t);
  for (uint32_t field = (end + field_size - 1) / field_size; field < launch.argument_size / field_size; ++field)
    addresses.push_back(start + size_t{field} * field_size);
  return addresses;
}

}  // namespace

// Atomics on coarse-grained memory happen in the device's cache, and an event or a query of the stream
// flushes that. Registered memory is always fine-grained, and managed memory is so by default.
HostMemory host_memory_of(uint32_t index) {
  constexpr unsigned mapped = hipHostMallocPortable | hipHostMallocMapped;
  if (loses_host_atomics(index)) return {.pinned_flags = mapped | hipHostMallocNonCoherent};
  return {.pinned_flags = mapped | hipHostMallocCoherent,
          .can_wrap = attribute(index, attributes::wraps_host_memory) != 0,
          .can_manage = attribute(index, attributes::concurrent_managed_access) != 0};
}

uint64_t pinned_address(void* host) {
  void* address = nullptr;
  const hipError_t result = driver->host_address.attempt(&address, host, 0);
  if (result == hipErrorInvalidValue) {
    forget_failure();
    return 0;
  }
  driver->host_address.check(result);
  return from_driver(address);
}

// The values of hipMemoryType differ between releases, so the host's memory is known by its host pointer.
bool is_reachable(const Context& context, uint64_t address) {
  const auto ask = [&](hipPointer_attribute which, void* answer) {
    const hipError_t result = driver->pointer_attribute.attempt(answer, which, to_driver(address));
    if (result != hipSuccess) forget_failure();
    return result == hipSuccess;
  };
  int owner = 0;
  void* host = nullptr;
  if (!ask(HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, &owner)) return false;
  return owner == context.device() ||
         (ask(HIP_POINTER_ATTRIBUTE_HOST_POINTER, static_cast<void*>(&host)) && host != nullptr);
}

Stream checked_stream(const Context& context, int64_t stream) {
  // That is hipStreamLegacy, which the earlier releases of ROCm 6 lack.
  constexpr int64_t legacy_stream = 1;
  auto* const handle = reinterpret_cast<Stream>(stream == legacy_stream ? 0 : stream);
  if (driver->stream_device.attempt(handle) != context.device()) {
    throw Error(PK_ERROR_INVALID_ARGUMENT, "the stream is of another device, or destroyed");
  }
  return handle;
}

// HIP has no call that records the work of all streams.
void record_all(const Context& /*context*/, EventHandle event) {
  driver->device_wait();
  driver->event_record(event, nullptr);
}

// AMD's GPUs give a kernel all of their shared memory unasked.
void allow_dynamic_shared_memory(Function /*function*/, int /*size*/) {}

void suggest_occupancy(Function function, size_t dynamic_shared_size, int block_limit, int& blocks,
                       int& block_threads) {
  driver->function_occupancy(&blocks, &block_threads, function, dynamic_shared_size, block_limit);
  // HIP rounds the limit up to whole waves, and would then refuse the launch.
  block_threads = std::min(block_threads, block_limit);
}

// A dispatch counts threads in 32 bits, and a graph's kernel node would silently drop the rest.
void check_grid(const pk_plugin_launch& launch) {
  const uint64_t threads = uint64_t{launch.grid[0]} * launch.block[0];
  if (threads > UINT32_MAX) {
    throw Error(PK_ERROR_OUT_OF_RANGE,
                "the grid has " + std::to_string(threads) + " threads along x, and AMD's GPUs take fewer than 2^32",
                "use the y axis too, or a grid-stride loop");
  }
}

// hipEventSynchronize holds the event's lock, so it would block other threads' queries of it.
void sleep_until_reached(EventHandle event) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  hipError_t result = hipSuccess;
  while ((result = driver->event_query.attempt(event)) == hipErrorNotReady) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 32 + 1us, 1ms));
  }
  driver->event_query.check(result);
}

void enqueue_launch(Stream stream, const KernelCall& call) {
  const KernelNode node = describe_kernel_node(call);
  // One block needs no help, which not every device has.
  if ((call.launch.flags & PK_LAUNCH_COOPERATIVE) != 0 && node.gridDim.x * node.gridDim.y * node.gridDim.z > 1) {
    return driver->launch_cooperatively(call.function, node.gridDim.x, node.gridDim.y, node.gridDim.z, node.blockDim.x,
                                        node.blockDim.y, node.blockDim.z, node.sharedMemBytes, stream,
                                        parameter_addresses(call.launch).data());
  }
  driver->launch(call.function, node.gridDim.x, node.gridDim.y, node.gridDim.z, node.blockDim.x, node.blockDim.y,
                 node.blockDim.z, node.sharedMemBytes, stream, nullptr, call.extra);
}

void enqueue_copy(Stream stream, const pk_plugin_copy& copy) {
  driver->copy(to_driver(copy.destination.address), to_driver(copy.source.address), copy.size, hipMemcpyDefault,
               stream);
}

void enqueue_rows(Stream stream, const pk_plugin_rows& rows) {
  driver->copy_rows(to_driver(rows.first.destination.address), rows.destination_pitch,
                    to_driver(rows.first.source.address), rows.source_pitch, rows.first.size, rows.count,
                    hipMemcpyDefault, stream);
}

KernelNode describe_kernel_node(const KernelCall& call) {
  const pk_plugin_launch& launch = call.launch;
  return {.blockDim = {launch.block[0], launch.block[1], launch.block[2]},
          .extra = call.extra,
          .func = call.function,
          .gridDim = {launch.grid[0], launch.grid[1], launch.grid[2]},
          .sharedMemBytes = launch.dynamic_shared_size};
}

Node add_kernel_node(GraphHandle graph, std::span<const Node> after, const KernelCall& call) {
  const KernelNode description = describe_kernel_node(call);
  Node node = nullptr;
  driver->graph_add_kernel(&node, graph, after.data(), after.size(), &description);
  return node;
}

Node add_copy_node(const Context& /*context*/, GraphHandle graph, std::span<const Node> after,
                   const pk_plugin_copy& copy) {
  Node node = nullptr;
  driver->graph_add_copy(&node, graph, after.data(), after.size(), to_driver(copy.destination.address),
                         to_driver(copy.source.address), copy.size, hipMemcpyDefault);
  return node;
}

Node add_fill_node(const Context& /*context*/, GraphHandle graph, std::span<const Node> after,
                   const pk_plugin_fill& fill) {
  const hipMemsetParams row{.dst = to_driver(fill.destination.address),
                            .elementSize = fill.pattern_size,
                            .height = 1,
                            .pitch = fill.size,
                            .value = fill.pattern,
                            .width = fill.size / fill.pattern_size};
  Node node = nullptr;
  driver->graph_add_fill(&node, graph, after.data(), after.size(), &row);
  return node;
}

}  // namespace pk::stream_driver
