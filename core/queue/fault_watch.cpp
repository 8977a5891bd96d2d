#include "core/queue/fault_watch.hpp"

#include "support/process.hpp"

namespace pk::core {

void FaultWatch::watch(Point point, std::shared_ptr<Provenance> work) {
  unsettled_.push_back({point, this_thread_number(), std::move(work)});
}

FaultWatch::Record FaultWatch::give_record_to_latest(const std::shared_ptr<FaultRecords>* own,
                                                     std::span<const SharedImage> images) {
  const std::shared_ptr<FaultRecords>& records = own != nullptr ? *own : records_;
  Entry& latest = unsettled_.back();
  latest.index = records->take(images);
  latest.records = records;
  return {*records, latest.index};
}

bool FaultWatch::foresees_fault() const {
  return std::ranges::any_of(unsettled_, [](const Entry& entry) {
    return entry.records != nullptr && entry.records->is_claimed(entry.index);
  });
}

void FaultWatch::settle(uint64_t completed) {
  const auto end =
      std::ranges::upper_bound(unsettled_, completed, {}, [](const Entry& entry) { return entry.point.ticket; });
  if (end == unsettled_.begin()) return;
  {
    const std::lock_guard lock(global_mutex(Lock::faults));
    for (const Entry& entry : std::ranges::subrange(unsettled_.begin(), end)) {
      entry.work->settle(entry.records != nullptr ? entry.records->fault(entry.index) : nullptr);
      if (!entry.work->is_sound()) owed_.add(entry.thread, entry.point, entry.work);
    }
    owed_.tidy();
  }
  // After the lock, since it gives memory back to the pool.
  unsettled_.erase(unsettled_.begin(), end);
}

}  // namespace pk::core
