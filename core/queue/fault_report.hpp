// Who is told of which fault. Each function here takes Lock::faults itself.
#pragma once

#include <optional>
#include <string>

#include "core/memory/provenance.hpp"

namespace pk::core {

Fence unsettled_work_behind(Provenance& contents);

// The faults of a queue's finished work, and of what that work used, until the thread that enqueued it is told.
class OwedFaults {
 public:
  // For a caller that holds the lock, and calls tidy() before it lets go.
  void add(ThreadNumber thread, Point point, std::shared_ptr<Provenance> work);
  void tidy();

  void take_over(OwedFaults& other);
  void clear();

  bool is_empty() const { return is_empty_.load(std::memory_order_acquire); }
  Fence unsettled_work();

 private:
  friend class FaultReport;

  struct Debt {
    ThreadNumber thread;
    Point first;  // the earliest of the work, which is all of one queue
    std::shared_ptr<Provenance> work;
  };

  std::vector<Debt> debts_;
  std::atomic<bool> is_empty_{true};
};

// What one call tells its thread. It names the first fault, which stands for the rest.
class FaultReport {
 public:
  enum class Occasion {
    read,    // the faults of this thread's work
    wait,    // those, and any that nobody knows of
    exit,    // only those that nobody knows of
    preview  // the same, and they stay unknown
  };

  explicit FaultReport(Occasion occasion) : occasion_(occasion) {}

  // The faults that memory's contents come from, unless this thread has accepted them or read it before.
  void add_data(Provenance& contents);

  // With `end`, it skips other queues, and threads whose work on that one may have faulted only later.
  void add_owed(OwedFaults& owed, Point end = {});

  const std::optional<std::string>& message() const { return message_; }

  // Throws PK_ERROR_KERNEL_FAULT if there is one.
  void raise() const;

 private:
  void add(Fault& fault);

  Occasion occasion_;
  std::optional<std::string> message_;
  pk_fault kind_ = PK_FAULT_NONE;
};

}  // namespace pk::core
