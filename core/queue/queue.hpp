// A queue as its user knows it: a stream with options, callbacks, and the output and faults that its waits deliver.
#pragma once

#include "core/queue/callbacks.hpp"
#include "core/queue/deferrals.hpp"
#include "core/queue/fault_watch.hpp"
#include "core/queue/leftovers.hpp"
#include "core/queue/printf_buffers.hpp"
#include "core/queue/queue_trace.hpp"
#include "core/queue/stream.hpp"

namespace pk::core {

// Its device keeps the object for ever, and opens it again for a later pk_queue_create.
class Queue final : public Stream {
 public:
  using Handle = pk_queue;
  static constexpr Kind handle_kind = Kind::queue;

  Queue(PooledDevice& device, Leftovers& leftovers) : Stream(device), leftovers_(leftovers) {}

  // Every timeline is one.
  static Queue& of(Point point) { return static_cast<Queue&>(*point.queue); }

  void open(const pk_queue_options& options, std::optional<int64_t> imported_stream);

  // Once all of its work is done.
  void close();

  Callbacks& callbacks() { return callbacks_; }
  Deferrals& deferrals() { return deferrals_; }

  // Whether a wait may have output or a fault to deliver.
  bool has_messages() const { return has_messages_.load(std::memory_order_acquire); }

  // Waits for the work so far, delivers its output and finds its faults. False if the deadline came first.
  bool flush(Deadline deadline);

  // The same, and throws a fault as pk_queue_wait does.
  bool finish(Deadline deadline = never);

  // The same as pk_buffer_read does, for a buffer with that provenance.
  void finish_read(const std::shared_ptr<Provenance>& data);

  void add_owed_faults(FaultReport& report);

  // Throws a fault of the work up to a ticket that is done, even if the queue has closed since.
  void raise_faults_before(uint64_t ticket, FaultReport::Occasion occasion);

  // As pk_device_has_fault.
  bool has_fault();

  // Finds the faults of as much of `work` as is done. False if the deadline came first.
  static bool examine(const Fence& work, Deadline deadline);

  // Before more work is added. Call it with no lock held.
  void keep_pace() {
    if (submitted_.load(std::memory_order_relaxed) >= next_milestone_.load(std::memory_order_relaxed)) pass_milestone();
  }

  // For a caller whose handle is gone: its output callback and its stream may be gone too.
  void abandon();
  void on_release(pk_release_callback callback, void* user_data);

  void start_anew_in_child();
  void flush_trace(Deadline deadline);

 private:
  friend class Submission;

  static constexpr uint64_t milestone_distance = 128;  // in tickets

  void pass_milestone();

  // These two are for a thread that holds the lock.
  bool is_ordered() const { return (options_.flags & PK_QUEUE_UNORDERED) == 0; }
  Output collect_output(uint64_t completed);

  struct ReleaseCallback {
    pk_release_callback function;
    void* user_data;
    ReleaseCallback* next;
  };

  std::atomic<uint64_t> next_milestone_{milestone_distance};
  std::atomic<bool> has_messages_{false};
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> is_imported_{false};

  // The lock guards these.
  pk_queue_options options_{};
  uint64_t barrier_version_ = 0;
  std::unique_ptr<QueueTrace> trace_;
  uint64_t seed_ = 0;
  uint64_t staged_size_ = 0;  // uploaded since staging_ticket_
  uint64_t staging_ticket_ = 0;
  PrintfBuffers printed_;
  FaultWatch faults_;

  Leftovers& leftovers_;
  Callbacks callbacks_;
  Deferrals deferrals_;
  std::atomic<ReleaseCallback*> release_callbacks_{nullptr};  // no lock, since a release may not wait
};

// For a call that marks, or waits for, all the work so far.
inline Pin<Queue> flushed(pk_queue handle) {
  Pin<Queue> queue(handle);
  queue->deferrals().start();
  return queue;
}

}  // namespace pk::core
