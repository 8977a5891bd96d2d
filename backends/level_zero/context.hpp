// An open device: its memory, and the driver's events, which are dear to make and so are reused.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <mutex>

#include "adapter.hpp"

namespace pk::level_zero {

struct Freer {
  ze_context_handle_t context;
  void operator()(void* pointer) const { api.zeMemFree(context, pointer); }
};

using Allocation = std::unique_ptr<void, Freer>;

// A hung device signals no more events. Intel's driver looks for a hang only in a wait of over 500 ms.
class HangWatch {
 public:
  explicit HangWatch(ze_device_handle_t device) : device_(device) {}

  // Throws if the device has hung. It is cheap enough for a polling loop.
  void look();
  // The same for a long wait on `event`, where a driver without zeDeviceGetStatus can be made to look too.
  void look_while_waiting(ze_event_handle_t event);

 private:
  ze_device_handle_t device_;
  std::atomic<std::chrono::steady_clock::time_point> next_look_;
  std::atomic<std::chrono::steady_clock::time_point> next_long_wait_;
  std::atomic<bool> lacks_status_ = false;
  std::atomic<bool> is_lost_ = false;
};

// An event that is signalled once. Whoever has the device signal it or wait for it holds it until then.
struct Marker {
  Owned<ze_event_handle_t> event;
  uint64_t* timestamp;  // in host memory
  HangWatch& hang_watch;

  bool reached() const;

  // False if the time ran out.
  bool wait(std::chrono::nanoseconds patience = std::chrono::nanoseconds::max()) const;
};

class Context : plugin::Object {
 public:
  // `imported` is the caller's context, or null for one of our own.
  explicit Context(const Adapter& adapter, ze_context_handle_t imported = nullptr);

  ze_context_handle_t handle() const { return handle_.get(); }
  Allocation allocate(pk_memory_kind kind, uint64_t size) const;
  Owned<ze_command_list_handle_t> create_list() const;
  std::shared_ptr<const Marker> take_marker();
  bool runs_cooperative_kernels() const { return runs_cooperative_kernels_; }

  const Adapter& adapter;

 private:
  void add_markers();

  Owned<ze_context_handle_t> handle_{nullptr, api.zeContextDestroy};
  uint32_t queue_group_ = 0;
  bool runs_cooperative_kernels_ = false;
  HangWatch hang_watch_{adapter.device};
  std::mutex mutex_;
  std::vector<Allocation> timestamps_;
  std::vector<Owned<ze_event_pool_handle_t>> pools_;
  std::deque<Marker> markers_;
  std::vector<const Marker*> free_markers_;
};

}  // namespace pk::level_zero
