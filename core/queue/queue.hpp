// A queue: its tickets, and how it learns that work is done.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "core/queue/callbacks.hpp"
#include "core/device/device.hpp"
#include "core/queue/printf_buffers.hpp"
#include "core/host/trace.hpp"

namespace pk::core {

using Deadline = system::Clock::time_point;
inline constexpr Deadline never = Deadline::max();

// The result does not own the mutex if the deadline came first.
std::unique_lock<std::mutex> lock_until(std::mutex& mutex, Deadline deadline);

// An event in a queue. Once it is reached, the queue's work up to the ticket is done.
struct Marker {
  using Handle = pk_event;
  static constexpr Kind handle_kind = Kind::event;

  Point point;
  std::shared_ptr<pk_plugin_queue_t> native_queue;  // which a plugin's event may refer to
  Device::Event event;
};

// Its device keeps the object for ever, and opens it again for a later pk_queue_create.
class Queue {
 public:
  using Handle = pk_queue;
  static constexpr Kind handle_kind = Kind::queue;

  // It starts out claimed.
  Queue(Device& device, Queue* next) : device_(device), next_(next) {}
  Queue* next() const { return next_; }

  bool claim() { return !claimed_.exchange(true); }
  void open(const pk_queue_options& options, std::optional<int64_t> imported_stream);
  void retire();

  // From now on, other libraries may put work on its stream. One that is shared without being opened
  // stands for all of the device's streams, and takes no work.
  void share();

  // Shares it too.
  int64_t stream();

  // If it is shared, makes its stream wait for `fence` now, since others' work passes no Submission.
  void hold_back_others(const Fence& fence);

  Device& device() const { return device_; }
  Callbacks& callbacks() { return callbacks_; }
  std::mutex& mutex() { return mutex_; }

  // All the work so far. Nobody counts what others put on a shared stream, so there it is a ticket that is
  // yet to be issued: whatever shows that ticket to be done must be asked of the driver after this call.
  Point end() {
    const uint64_t submitted = submitted_.load(std::memory_order_acquire);
    return {this, submitted + (is_shared_.load(std::memory_order_acquire) ? 1 : 0)};
  }

  // From what is known already, without asking the driver.
  bool has_done(uint64_t ticket) const { return ticket <= completed_.load(std::memory_order_acquire); }

  // Never blocks.
  bool poll(uint64_t ticket);

  // Polls briefly and then sleeps. False if the deadline came first.
  bool wait(uint64_t ticket, Deadline deadline = never);

  // Waits for the work so far, delivers its output and throws its fault, as pk_queue_wait does.
  bool finish(Deadline deadline = never);

  // The earliest marker that covers `ticket`, recorded now if there is none. Null if that work is done.
  std::shared_ptr<Marker> marker_for(uint64_t ticket);

  // These two are for a thread that holds the lock.
  bool is_ordered() const { return (options_.flags & PK_QUEUE_UNORDERED) == 0; }
  bool is_after(Point point) const;

  // For a caller whose handle is gone: its output callback and its stream may be gone too.
  void abandon();
  void on_release(pk_release_callback callback, void* user_data);

  void start_anew_in_child();
  void flush_trace(Deadline deadline);

 private:
  friend class Submission;

  void close();
  void leave_imported_stream();
  void advance(uint64_t ticket);
  static void deliver(const std::string& output, const pk_queue_options& options);

  // The rest are for a thread that holds the lock.
  bool issue(uint64_t ticket);
  void stop_sharing();
  std::shared_ptr<Marker> find_marker(uint64_t ticket) const;
  std::shared_ptr<Marker> record_marker(bool timed);
  bool check(const Marker& marker);
  void wait_for(const Marker& marker);

  Device& device_;
  Queue* const next_;
  std::atomic<bool> claimed_{true};
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> is_imported_{false};
  Callbacks callbacks_;

  alignas(64) std::atomic<uint64_t> completed_{0};
  alignas(64) std::atomic<uint64_t> submitted_{0};
  std::atomic<bool> has_messages_{false};
  std::atomic<bool> is_shared_{false};

  struct ReleaseCallback {
    pk_release_callback function;
    void* user_data;
    ReleaseCallback* next;
  };
  std::atomic<ReleaseCallback*> release_callbacks_{nullptr};  // no lock, since a release may not wait

  std::mutex mutex_;  // guards the rest, and calls on the plugin's queue
  std::shared_ptr<pk_plugin_queue_t> native_;
  bool has_stream_ = false;  // without one, its markers cover all streams
  pk_queue_options options_{};
  uint64_t barrier_version_ = 0;
  uint64_t seed_ = 0;
  uint64_t staged_size_ = 0;  // uploaded since staging_ticket_
  uint64_t staging_ticket_ = 0;
  std::vector<Point> awaited_;                   // the latest that it has waited for, of each other queue
  std::deque<std::shared_ptr<Marker>> markers_;  // by ticket; it holds all that are not yet reached
  Messages messages_;
  std::unique_ptr<QueueTrace> trace_;
};

}  // namespace pk::core
