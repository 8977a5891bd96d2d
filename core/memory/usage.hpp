// Which work has touched a piece of memory. Each queue numbers its work with rising tickets.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace pk::core {

class Queue;

// A queue's work up to a ticket. Queue objects are never freed, and their tickets never restart.
struct Point {
  Queue* queue = nullptr;
  uint64_t ticket = 0;
};

class Fence {
 public:
  void add(Point point);
  void add(const Fence& other);
  const std::vector<Point>& points() const { return points_; }

  // Asks the driver where it has to, but never blocks. A lost device's work counts as done.
  bool poll() const;
  void wait() const;

 private:
  std::vector<Point> points_;
};

// The latest read and write of a resource by each queue. Whoever holds the last reference to the
// resource may use it without the lock.
class Usage {
 public:
  Usage() { uses_.reserve(2); }

  // `owner` is any address that only this thread uses. It may lock twice, and then unlocks at once.
  bool try_lock(const void* owner) {
    const void* holder = nullptr;
    return holder_.compare_exchange_strong(holder, owner, std::memory_order_acquire) || holder == owner;
  }

  void unlock(const void* owner) {
    if (holder_.load(std::memory_order_relaxed) == owner) holder_.store(nullptr, std::memory_order_release);
  }

  // The usual case, in which there is nothing to wait for.
  bool is_only_used_by(const Queue& queue) const { return only_user_ == &queue; }

  // Whether another library's work may conflict with this access.
  bool is_lent(bool writes) const { return (writes ? loans_ : writing_loans_) != 0; }

  // These three take the lock themselves.
  void begin_loan(bool writes);
  void end_loan(Queue& borrower, bool writes);
  Fence inherited();

  // Work that `queue` must still be told to wait for before this access, if there is any.
  Point missing_dependency(const Queue& queue, bool writes) const;

  void note(Point point, bool writes) {
    Use& use = is_only_used_by(*point.queue) ? uses_[0] : use_by(*point.queue);
    use.last = point.ticket;
    if (writes) use.last_write = point.ticket;
  }

  // The memory goes to a new owner, whose work even an unordered queue must start after the old one's.
  void hand_on() {
    for (Use& use : uses_) use.inherited = use.last;
    exposed.store(false, std::memory_order_relaxed);
  }

  // From what is known already, without asking the driver.
  bool is_done() const;
  bool poll() const;
  Fence fence() const;

  // Its raw address is out, so any queue may be using it.
  std::atomic<bool> exposed{false};

 private:
  struct Use {
    Queue* queue;
    uint64_t last;
    uint64_t last_write;
    uint64_t inherited;
  };

  class Lock;

  Use& use_by(Queue& queue);

  std::atomic<const void*> holder_{nullptr};
  const Queue* only_user_ = nullptr;  // that of uses_[0], if there is no other and no loan
  std::vector<Use> uses_;
  uint32_t loans_ = 0;
  uint32_t writing_loans_ = 0;
};

struct Access {
  Usage* usage;
  bool writes;
  bool operator==(const Access&) const = default;
};

}  // namespace pk::core
