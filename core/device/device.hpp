// An open device's driver. It stays open until the process ends, so nothing needs to count references to it.
//
// Each layer adds its part by deriving: PooledDevice has the memory, and OpenDevice the queues.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/device/backend.hpp"
#include "core/device/reaper.hpp"
#include "support/error.hpp"

namespace pk::core {

class Device : public Usability {
 public:
  struct RecycleEvent {
    Device* device;
    bool timed;
    void operator()(pk_plugin_event event) const;
  };
  using Event = std::unique_ptr<pk_plugin_event_t, RecycleEvent>;

  // What the plugin has opened.
  struct Opened {
    const Backend& backend;
    pk_device_info info;
    pk_plugin_device native = nullptr;
    const char* target = "";
  };

  const Backend& backend() const { return backend_; }
  const pk_device_info& info() const { return info_; }
  const std::string& label() const { return label_; }  // "cuda:0"
  const std::string& target() const { return target_; }
  bool is_host() const { return info_.kind == PK_DEVICE_CPU; }
  bool has_feature(uint64_t feature) const { return (info_.features & feature) != 0; }
  const pk_plugin& table() const { return table_; }
  pk_plugin_device native() const { return native_; }
  Reaper& reaper() { return reaper_; }

  // It asks the driver.
  pk_device_properties properties() const;

  bool has_streams() const { return table_.queue_get_stream != nullptr; }
  void require_streams() const;

  // False for a pk_stream that needs no ordering. Fails for one that the device can't have.
  bool names_stream(int64_t stream) const;

  void require_usable() const {
    if (!is_usable()) fail(PK_ERROR_UNAVAILABLE, "{}: {}", label_, obstacle());
  }

  template <class Entry, class... Arguments>
  void call(Entry pk_plugin::* entry, Arguments... arguments) const {
    const DriverCall counted(!is_host());
    require_usable();
    if (const pk_code code = (table_.*entry)(arguments...); code != PK_SUCCESS) backend_.fail(code);
  }

  template <class Entry, class... Arguments>
  void destroy(Entry pk_plugin::* entry, Arguments... arguments) const {
    const DriverCall counted(!is_host());
    if (is_usable()) (table_.*entry)(arguments...);
  }

  // Guards the making of queues and, on the CPU, of modules and kernels, so that a fork can hold them off.
  std::mutex& creation_mutex() { return creation_mutex_; }

  // Guards short lists. Nothing else is locked under it.
  std::mutex& lists_mutex() { return lists_mutex_; }

  // It must be reached, or never recorded, by the time it is dropped.
  Event take_event(bool timed);

  // The one way to sleep on a plugin's event.
  void wait_for(pk_plugin_event event) const;

  // All the work so far.
  Fence everything() const;

  // Stands for the work of all libraries on all streams. Null until memory is first lent.
  Timeline* all_streams() const { return all_streams_; }

  // Makes every queue's later work wait for `fence`. Queues watch the version.
  void add_barrier(const Fence& fence);
  Fence barrier();
  uint64_t barrier_version() const { return barrier_version_.load(std::memory_order_acquire); }

 protected:
  explicit Device(const Opened& opened);

  std::atomic<Timeline*> queues_{nullptr};  // a list that only grows
  std::atomic<Timeline*> all_streams_{nullptr};

 private:
  const Backend& backend_;
  const pk_plugin table_;
  const pk_device_info info_;
  const std::string label_;
  const std::string target_;
  pk_plugin_device native_;
  std::atomic<uint64_t> barrier_version_{0};

  std::mutex creation_mutex_;
  alignas(64) std::mutex lists_mutex_;
  std::array<std::vector<pk_plugin_event>, 2> spare_events_;
  Fence barrier_;
  Reaper reaper_{*this};
};

// Fails unless an object, named as `what`, is of the device that it is used with.
inline void require_same_device(const Device& own, const char* what, const Device& other) {
  if (&own != &other) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the {} is of the device {}, and can't be used on {}", what, own.label(),
                    other.label());
  }
}

}  // namespace pk::core
