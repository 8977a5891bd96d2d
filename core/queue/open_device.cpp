#include "core/queue/open_device.hpp"

namespace pk::core {
namespace {

constinit std::atomic<OpenDevice*> latest_device{nullptr};

}  // namespace

OpenDevice::OpenDevice(const Opened& opened) : PooledDevice(opened), earlier_(latest_device) { latest_device = this; }

OpenDevice* OpenDevice::latest() { return latest_device; }

Queue& OpenDevice::take_closed_queue() {
  if (const std::lock_guard lock(lists_mutex()); !closed_queues_.empty()) {
    Queue& queue = *closed_queues_.back();
    closed_queues_.pop_back();
    return queue;
  }
  auto* queue = new Queue(*this, leftovers_);
  queue->next = queues_;
  queues_ = queue;
  return *queue;
}

std::shared_ptr<Queue> OpenDevice::create_queue(const pk_queue_options& options,
                                                std::optional<int64_t> imported_stream) {
  require_usable();
  const auto retire = [this](Queue* dropped) {
    guard("pk_queue_release", [&] {
      Fence work;
      work.add(dropped->end());
      reaper().retire(std::move(work), [this, dropped] {
        dropped->close();
        const std::lock_guard lock(lists_mutex());
        closed_queues_.push_back(dropped);
      });
    });
  };
  const std::lock_guard lock(creation_mutex());
  std::shared_ptr<Queue> queue(&take_closed_queue(), retire);
  queue->open(options, imported_stream);
  return queue;
}

std::shared_ptr<Queue> OpenDevice::borrow_queue() {
  require_usable();
  std::shared_ptr<Queue> queue;
  if (const std::lock_guard lock(lists_mutex()); !spare_queues_.empty()) {
    queue = std::move(spare_queues_.back());
    spare_queues_.pop_back();
  }
  if (queue == nullptr) queue = create_queue({});
  return {queue.get(), [this, queue](Queue*) {
            guard("a queue's return", [&] {
              const std::lock_guard lock(lists_mutex());
              spare_queues_.push_back(queue);
            });
          }};
}

void OpenDevice::watch_all_streams() {
  if (all_streams_ != nullptr) return;
  require_usable();
  const std::lock_guard lock(creation_mutex());
  if (all_streams_ != nullptr) return;
  auto* queue = new Queue(*this, leftovers_);
  queue->share();
  all_streams_ = queue;
}

bool OpenDevice::flush(Deadline deadline) {
  require_usable();
  bool is_done = everything().wait_interruptibly(deadline);
  for_each_queue([&](Queue& queue) { is_done = queue.flush(deadline) && is_done; });
  // A queue that closed meanwhile has left these behind.
  leftovers_.deliver_output();
  return Queue::examine(leftovers_.faults().unsettled_work(), deadline) && is_done;
}

void OpenDevice::finish() {
  // All the work is done on return, even if a fault is reported. Other queues keep theirs.
  require_usable();
  Fence work = everything();
  if (Timeline* borrowers = all_streams()) work.add(borrowers->end());
  work.wait_interruptibly();
  imported_memory_reaper().settle();
  // Less than `flush`, since each further wait for a shared stream would ask the driver again.
  for_each_queue([&](Queue& queue) {
    if (queue.has_messages()) queue.flush(never);
  });
  wrapped_memory_reaper().collect();
  leftovers_.deliver_output();
  Queue::examine(leftovers_.faults().unsettled_work(), never);
  FaultReport report(FaultReport::Occasion::wait);
  for_each_queue([&](Queue& queue) {
    if (!report.message()) queue.add_owed_faults(report);
  });
  if (!report.message()) report.add_owed(leftovers_.faults());
  accept_known_faults();
  report.raise();
}

}  // namespace pk::core
