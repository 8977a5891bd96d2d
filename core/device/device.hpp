// An open device. It stays open until the process ends, so nothing needs to count references to it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/device/backend.hpp"
#include "core/memory/copy_team.hpp"
#include "core/device/driver_call.hpp"
#include "support/handles.hpp"
#include "core/memory/pool.hpp"
#include "core/device/reaper.hpp"

namespace pk::core {

class Device {
 public:
  using Handle = pk_device;
  static constexpr Kind handle_kind = Kind::device;

  struct RecycleEvent {
    Device* device;
    bool timed;
    void operator()(pk_plugin_event event) const;
  };
  using Event = std::unique_ptr<pk_plugin_event_t, RecycleEvent>;

  struct Opened {
    pk_plugin_device native = nullptr;
    const char* target = "";
  };

  // Call these under Lock::backends. The second is for a caller's context, and takes its own index.
  Device(const Backend& backend, uint32_t index);
  Device(const Backend& backend, pk_device_info info, Opened opened);

  pk_device new_handle();

  const pk_device_info& info() const { return info_; }
  const std::string& label() const { return label_; }  // "cuda:0"
  const std::string& target() const { return target_; }
  bool is_host() const { return info_.kind == PK_DEVICE_CPU; }
  const pk_plugin& table() const { return table_; }
  pk_plugin_device native() const { return native_; }

  Pool& pool() { return pool_; }
  Reaper& reaper() { return reaper_; }
  CopyTeam& copy_team() { return copy_team_; }

  // For wrapped memory, which must be let go before its owner can see that the work is done.
  Reaper& unwrapper() { return unwrapper_; }

  // For borrowed memory, whose owner's callback is told.
  Reaper& returner() { return returner_; }

  bool has_streams() const { return table_.queue_get_stream != nullptr; }
  void require_streams() const;

  // False for a pk_stream that needs no ordering. Fails for one that the device can't have.
  bool names_stream(int64_t stream) const;

  // Stands for the work of all libraries on all streams. Null until memory is first lent.
  Queue* all_streams() const { return all_streams_; }
  void watch_all_streams();

  // False for a GPU after a fork or during exit. Its locks may then be held for ever.
  bool is_usable() const { return obstacle_.load() == nullptr; }
  void require_usable() const {
    if (!is_usable()) fail(PK_ERROR_UNAVAILABLE, "{}: {}", label_, obstacle_.load());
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

  // It must be reached, or never recorded, by the time it is dropped.
  Event take_event(bool timed);

  std::shared_ptr<Queue> create_queue(const pk_queue_options& options, std::optional<int64_t> imported_stream = {});

  // A queue for the library's own short jobs, which nobody else uses until it is dropped.
  std::shared_ptr<Queue> borrow_queue();

  // Includes closed queues, which have no work. It needs Queue's definition.
  template <class Visit, class Complete = Queue>
  void for_each_queue(Visit visit) const {
    for (Complete* queue = queues_; queue != nullptr; queue = queue->next()) visit(*queue);
  }

  // For a fault that a released queue had not reported. The device's next wait throws the first.
  void keep_fault(const std::string& fault);
  void report_kept_fault();

  // All the work so far.
  Fence everything() const;

  // Makes every queue's later work wait for `fence`. Queues watch the version.
  void add_barrier(const Fence& fence);
  Fence barrier();
  uint64_t barrier_version() const { return barrier_version_.load(std::memory_order_acquire); }

 private:
  friend class Lifecycle;

  const Backend& backend_;
  const pk_plugin table_;
  const pk_device_info info_;
  const std::string label_;
  const std::string target_;
  pk_plugin_device native_;
  std::atomic<const char*> obstacle_{nullptr};
  std::atomic<Queue*> queues_{nullptr};
  std::atomic<Queue*> all_streams_{nullptr};
  std::atomic<uint64_t> barrier_version_{0};
  std::atomic<uint64_t> handle_count_{0};

  std::mutex creation_mutex_;
  alignas(64) std::mutex mutex_;  // guards the next four, and nothing else is locked under it
  std::array<std::vector<pk_plugin_event>, 2> spare_events_;
  std::vector<std::shared_ptr<Queue>> spare_queues_;
  Fence barrier_;
  std::string kept_fault_;

  Reaper reaper_{*this};
  Reaper unwrapper_{*this};
  Reaper returner_{*this};
  CopyTeam copy_team_;
  alignas(64) Pool pool_{*this};
};

inline Device& device_of(pk_device handle) { return look_up_immortal<Device>(handle); }

// Fails unless an object, named as `what`, is of the device that it is used with.
inline void require_same_device(const Device& own, const char* what, const Device& other) {
  if (&own != &other) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the {} is of the device {}, and can't be used on {}", what, own.label(),
                    other.label());
  }
}

}  // namespace pk::core
