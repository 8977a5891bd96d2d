#include "core/memory/usage.hpp"

#include <utility>

namespace pk::core {

// Whatever waits for a write that follows all earlier uses has waited for those too. Dropping them keeps the cost
// of an access from growing with the number of queues.
void Usage::note_new_user(const Timeline& queue, bool follows_all) {
  if (follows_all) {
    reads_.clear();
    writes_.clear();
    has_ordered_write_ = true;
  }
  const auto holds_no_other = [&](const Fence& fence) {
    constexpr size_t most_looked_at = 4;
    return fence.points().size() <= most_looked_at && std::ranges::all_of(fence.points(), [&](Point use) {
             return use.queue == &queue || use.queue->has_done(use.ticket);
           });
  };
  const bool is_alone =
      follows_all || (holds_no_other(reads_) && holds_no_other(writes_) && holds_no_other(inherited_));
  only_user_ = is_alone && loans_ == 0 ? &queue : nullptr;
}

void Usage::inherit_uses() {
  if (std::exchange(has_ordered_write_, false)) inherited_.clear();
  inherited_.add(reads_);
  inherited_.add(writes_);
  reads_.clear();
  writes_.clear();
  provenance = nullptr;
}

class Usage::Lock {
 public:
  explicit Lock(Usage& usage) : usage_(usage) {
    while (!usage.try_lock(this)) sched_yield();
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { usage_.unlock(this); }

 private:
  Usage& usage_;
};

void Usage::begin_loan(bool writes) {
  const Lock lock(*this);
  only_user_ = nullptr;
  ++loans_;
  if (writes) ++writing_loans_;
}

void Usage::end_loan(Timeline& borrower, bool writes) {
  const Lock lock(*this);
  --loans_;
  if (writes) --writing_loans_;
  note(borrower.end(), writes);
}

Fence Usage::inherited() {
  Fence unfinished;
  const Lock lock(*this);
  unfinished.add(inherited_);
  return unfinished;
}

std::shared_ptr<Provenance> Usage::current_provenance() {
  const Lock lock(*this);
  return provenance;
}

void Usage::forget_provenance() {
  const Lock lock(*this);
  provenance = nullptr;
}

Fence Usage::fence() const {
  Fence result;
  for (const Fence* uses : {&inherited_, &reads_, &writes_}) result.add(*uses);
  return result;
}

}  // namespace pk::core
