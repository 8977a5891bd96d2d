#include "core/queue/fault_report.hpp"

#include "support/error.hpp"
#include "support/process.hpp"

namespace pk::core {

Fence unsettled_work_behind(Provenance& contents) {
  const std::lock_guard lock(global_mutex(Lock::faults));
  return contents.unsettled_work();
}

void OwedFaults::add(ThreadNumber thread, Point point, std::shared_ptr<Provenance> work) {
  const auto known = std::ranges::find_if(
      debts_, [&](const Debt& debt) { return debt.thread == thread && debt.first.queue == point.queue; });
  Debt& debt =
      known != debts_.end() ? *known : debts_.emplace_back(Debt{thread, point, std::make_shared<Provenance>()});
  debt.work->add_input(std::move(work));
}

void OwedFaults::tidy() {
  // Threads come and go, and one that is gone is never told.
  constexpr size_t most_kept = 256;
  const bool is_crowded = debts_.size() > most_kept;
  for (const auto& [thread, first, work] : debts_) {
    work->update();
    std::erase_if(work->faults(), [is_crowded, debtor = thread](const std::shared_ptr<Fault>& fault) {
      return is_crowded ? fault->is_reported() : fault->is_known_to(debtor);
    });
  }
  std::erase_if(debts_, [](const Debt& debt) { return debt.work->is_empty(); });
  is_empty_.store(debts_.empty(), std::memory_order_release);
}

void OwedFaults::take_over(OwedFaults& other) {
  if (other.is_empty()) return;
  const std::lock_guard lock(global_mutex(Lock::faults));
  for (Debt& debt : std::exchange(other.debts_, {})) add(debt.thread, debt.first, std::move(debt.work));
  other.tidy();
  tidy();
}

void OwedFaults::clear() {
  const std::lock_guard lock(global_mutex(Lock::faults));
  debts_.clear();
  tidy();
}

Fence OwedFaults::unsettled_work() {
  Fence work;
  if (is_empty()) return work;
  const std::lock_guard lock(global_mutex(Lock::faults));
  for (const Debt& debt : debts_) work.add(debt.work->unsettled_work());
  return work;
}

void FaultReport::add_data(Provenance& contents) {
  const std::lock_guard lock(global_mutex(Lock::faults));
  const ThreadNumber thread = this_thread_number();
  contents.update();
  for (const std::shared_ptr<Fault>& fault : contents.faults()) {
    const bool is_news = !fault->is_known_to(thread) || (!fault->is_accepted() && !contents.is_known_to(thread));
    if (is_news) add(*fault);
  }
  contents.note_known_to(thread);
}

void FaultReport::add_owed(OwedFaults& owed, Point end) {
  if (owed.is_empty()) return;
  const std::lock_guard lock(global_mutex(Lock::faults));
  owed.tidy();
  for (const auto& [thread, first, work] : owed.debts_) {
    if (end.queue != nullptr && (first.queue != end.queue || first.ticket > end.ticket)) continue;
    const bool is_own = (occasion_ == Occasion::read || occasion_ == Occasion::wait) && thread == this_thread_number();
    for (const std::shared_ptr<Fault>& fault : work->faults()) {
      if (is_own || (occasion_ != Occasion::read && !fault->is_reported())) add(*fault);
    }
  }
  owed.tidy();
}

void FaultReport::add(Fault& fault) {
  if (!message_) {
    kind_ = fault.kind();
    message_ = fault.message();
  }
  if (occasion_ != Occasion::preview) fault.tell();
}

void FaultReport::raise() const {
  if (message_) throw FaultError(kind_, *message_);
}

}  // namespace pk::core
