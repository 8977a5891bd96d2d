// A device with its queues. Every device is one.
#pragma once

#include "core/memory/buffer.hpp"
#include "core/queue/queue.hpp"

namespace pk::core {

class OpenDevice final : public PooledDevice {
 public:
  static OpenDevice& of(PooledDevice& device) { return static_cast<OpenDevice&>(device); }

  // Call it under Lock::backends. The device joins a list that only grows, and so is walked without a lock.
  explicit OpenDevice(const Opened& opened);
  static OpenDevice* latest();
  OpenDevice* earlier() const { return earlier_; }

  template <class Visit>
  static void for_each_usable(Visit visit) {
    for (OpenDevice* device = latest(); device != nullptr; device = device->earlier_) {
      if (device->is_usable()) visit(*device);
    }
  }

  std::shared_ptr<Queue> create_queue(const pk_queue_options& options, std::optional<int64_t> imported_stream = {});

  // A queue for the library's own short jobs, which nobody else uses until it is dropped.
  std::shared_ptr<Queue> borrow_queue();

  // Includes closed queues, which have no work.
  template <class Visit>
  void for_each_queue(Visit visit) const {
    for (Timeline* queue = queues_; queue != nullptr; queue = queue->next) visit(Queue::of({queue}));
  }

  // From now on there is all_streams().
  void watch_all_streams();

  Leftovers& leftovers() { return leftovers_; }

  // For malloc in kernels. It is guarded by lists_mutex().
  struct Heap {
    uint64_t size = uint64_t{8} << 20;
    std::shared_ptr<Buffer> memory;  // null until a kernel needs it
  };
  Heap& heap() { return heap_; }

  // As pk_queue_flush, for every queue.
  void start_deferred_work() const {
    for_each_queue([](Queue& queue) { queue.deferrals().start(); });
  }

  // Queue::flush for every queue.
  bool flush(Deadline deadline);

  // As pk_device_wait.
  void finish();

 private:
  Queue& take_closed_queue();

  OpenDevice* const earlier_;
  Leftovers leftovers_{*this};

  // These are guarded by lists_mutex().
  std::vector<Queue*> closed_queues_;
  std::vector<std::shared_ptr<Queue>> spare_queues_;
  Heap heap_;
};

}  // namespace pk::core
