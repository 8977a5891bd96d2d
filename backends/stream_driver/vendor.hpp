// What differs between CUDA and HIP. Each plugin's driver.hpp gives the same names to its driver's
// types, constants and table of functions, and to three classes:
//
//   Context  keeps a device's state alive, or stands for the caller's own
//   Current  makes a context the calling thread's, and on leaving restores the caller's own
//   Program  a loaded image, with its kernels' symbols and parameter layouts
//
// Its sources define the functions below.
#pragma once

#include <bit>
#include <span>
#include <string>
#include <string_view>

#include "driver.hpp"

namespace pk::stream_driver {

// A launch, with its kernel and packed arguments as the driver takes them.
struct KernelCall {
  const pk_plugin_launch& launch;
  Function function;
  void** extra;
  bool awaits_predecessor;  // the kernel's own code waits for the one before it
};

// The host memory that a device's kernels can use, atomics included.
struct HostMemory {
  unsigned pinned_flags;
  bool can_wrap;
  bool can_manage;  // without concurrent access, the host crashes on managed memory while any kernel runs
};

// Sets `driver`, and returns the number of devices, which is not zero.
uint32_t start_driver();
std::string driver_description();
uint32_t max_argument_size();
std::string device_target(uint32_t index);
uint32_t rank_target(std::string_view candidate, std::string_view device_target);

HostMemory host_memory_of(uint32_t index);

// The address at which kernels see host memory that is already pinned, or zero.
uint64_t pinned_address(void* host);

// Whether the driver knows the address as one that the context's kernels can use.
bool is_reachable(const Context& context, uint64_t address);

// Fails for a stream that is not the context's, as far as the driver can tell.
Stream checked_stream(const Context& context, int64_t stream);

// Records the event behind the work on all streams.
void record_all(const Context& context, EventHandle event);

void allow_dynamic_shared_memory(Function function, int size);
void suggest_occupancy(Function function, size_t dynamic_shared_size, int block_limit, int& blocks, int& block_threads);
void check_grid(const pk_plugin_launch& launch);
void sleep_until_reached(EventHandle event);

void enqueue_launch(Stream stream, const KernelCall& call);
void enqueue_copy(Stream stream, const pk_plugin_copy& copy);

// The pitches fit in 31 bits, and no row crosses a seam.
void enqueue_rows(Stream stream, const pk_plugin_rows& rows);

// Defined only under `has_inline_writes`.
void write_inline(Stream stream, uint64_t destination, std::span<const std::byte> source);

// Defined only under `has_ipc`.
void describe_ipc(uint64_t address, pk_ipc_memory& described);
uint64_t open_ipc(const pk_ipc_memory& described);
void close_ipc(const Context& context, uint64_t start) noexcept;

std::unique_ptr<plugin::Graph> make_graph(const Context& context, std::span<const pk_plugin_step> steps);
KernelNode describe_kernel_node(const KernelCall& call);

// `after` holds at most one node.
Node add_kernel_node(GraphHandle graph, std::span<const Node> after, const KernelCall& call);
Node add_copy_node(const Context& context, GraphHandle graph, std::span<const Node> after, const pk_plugin_copy& copy);
Node add_fill_node(const Context& context, GraphHandle graph, std::span<const Node> after, const pk_plugin_fill& fill);

inline Address to_driver(uint64_t address) { return std::bit_cast<Address>(address); }
inline uint64_t from_driver(Address address) { return std::bit_cast<uint64_t>(address); }

inline DeviceHandle device_handle(uint32_t index) {
  DeviceHandle device{};
  driver->device_get(&device, static_cast<int>(index));
  return device;
}

inline uint32_t attribute(uint32_t index, Attribute which) {
  int value = 0;
  driver->device_attribute(&value, which, device_handle(index));
  return static_cast<uint32_t>(value);
}

// Runs a driver's release in a destructor, where a failure has no one to go to.
template <class Function, class... Arguments>
void release(const Context& context, const Entry<Function>& entry, Arguments... arguments) noexcept {
  try {
    const Current current(context);
    entry(arguments...);
  } catch (const std::exception& error) {
    plugin::host->log(error.what());
  }
}

// A driver's object, released in its context by the table's entry `destroy`.
template <class Handle, auto destroy>
class Owned {
 public:
  explicit Owned(const Context& context) : context_(context) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle_ != nullptr) release(context_, driver->*destroy, handle_);
  }

  const Context& context() const { return context_; }
  Handle get() const { return handle_; }
  Handle* output() { return &handle_; }

 private:
  const Context& context_;
  Handle handle_ = nullptr;
};

}  // namespace pk::stream_driver
