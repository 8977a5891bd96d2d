// A queue's work that may fault, or may use what a fault has spoilt, until it is done.
#pragma once

#include <deque>

#include "core/queue/fault_records.hpp"
#include "core/queue/fault_report.hpp"

namespace pk::core {

// It is guarded by the queue's lock, but for owed().
class FaultWatch {
 public:
  static constexpr uint32_t records_at_once = 128;

  bool has_free_record() const { return records_ != nullptr && !records_->are_all_taken(); }
  void adopt(std::shared_ptr<FaultRecords> records) { records_ = std::move(records); }

  // In the order of the tickets.
  void watch(Point point, std::shared_ptr<Provenance> work);

  struct Record {
    FaultRecords& records;
    uint32_t index;
  };

  // From `own`, or with null from the queue's records.
  Record give_record_to_latest(const std::shared_ptr<FaultRecords>* own, std::span<const SharedImage> images);

  // Reads the records of the work up to a ticket that is done.
  void settle(uint64_t completed);

  // Whether work that is not settled has written a fault by now.
  bool foresees_fault() const;

  OwedFaults& owed() { return owed_; }
  size_t unsettled_count() const { return unsettled_.size(); }
  bool is_empty() const { return unsettled_.empty() && owed_.is_empty(); }

 private:
  struct Entry {
    Point point;
    ThreadNumber thread;
    std::shared_ptr<Provenance> work;
    std::shared_ptr<FaultRecords> records;  // null if it can't fault itself
    uint32_t index = 0;
  };

  std::shared_ptr<FaultRecords> records_;
  std::deque<Entry> unsettled_;
  OwedFaults owed_;
};

}  // namespace pk::core
