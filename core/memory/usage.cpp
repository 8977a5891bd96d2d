#include "core/memory/usage.hpp"

#include <algorithm>

#include "core/queue/queue.hpp"

namespace pk::core {
namespace {

bool poll(Point point) {
  try {
    return point.queue->poll(point.ticket);
  } catch (const Error& error) {
    return error.code == PK_ERROR_DEVICE_LOST;
  }
}

}  // namespace

void Fence::add(Point point) {
  if (point.queue->has_done(point.ticket)) return;
  const auto known = std::ranges::find(points_, point.queue, &Point::queue);
  if (known == points_.end()) {
    points_.push_back(point);
  } else {
    known->ticket = std::max(known->ticket, point.ticket);
  }
}

void Fence::add(const Fence& other) {
  for (const Point point : other.points_) add(point);
}

bool Fence::poll() const { return std::ranges::all_of(points_, core::poll); }

void Fence::wait() const {
  for (const Point point : points_) point.queue->wait(point.ticket);
}

Point Usage::missing_dependency(const Queue& queue, bool writes) const {
  for (const Use& use : uses_) {
    if (use.queue == &queue) continue;
    const uint64_t conflicting = writes ? use.last : use.last_write;
    const Point needed{use.queue, std::max(use.inherited, queue.is_ordered() ? conflicting : 0)};
    if (!queue.is_after(needed)) return needed;
  }
  return {};
}

Usage::Use& Usage::use_by(Queue& queue) {
  if (const auto known = std::ranges::find(uses_, &queue, &Use::queue); known != uses_.end()) return *known;
  only_user_ = nullptr;
  std::erase_if(uses_, [](const Use& old) { return old.queue->has_done(old.last); });
  Use& added = uses_.emplace_back(Use{&queue, 0, 0, 0});
  if (uses_.size() == 1 && loans_ == 0) only_user_ = &queue;
  return added;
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

void Usage::end_loan(Queue& borrower, bool writes) {
  const Lock lock(*this);
  --loans_;
  if (writes) --writing_loans_;
  note(borrower.end(), writes);
}

Fence Usage::inherited() {
  Fence result;
  const Lock lock(*this);
  for (const Use& use : uses_) result.add({use.queue, use.inherited});
  return result;
}

bool Usage::is_done() const {
  return std::ranges::all_of(uses_, [](const Use& use) { return use.queue->has_done(use.last); });
}

bool Usage::poll() const {
  return std::ranges::all_of(uses_, [](const Use& use) { return core::poll({use.queue, use.last}); });
}

Fence Usage::fence() const {
  Fence result;
  for (const Use& use : uses_) result.add({use.queue, use.last});
  return result;
}

}  // namespace pk::core
