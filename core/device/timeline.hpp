// How far a device's work has come. Each queue numbers its work with rising tickets.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "support/threads.hpp"

namespace pk::core {

using Deadline = support::Clock::time_point;
inline constexpr Deadline never = Deadline::max();

// A caller's timeout, from now.
Deadline deadline_after(uint64_t nanoseconds);

// The result does not own the mutex if the deadline came first.
std::unique_lock<std::mutex> lock_until(std::mutex& mutex, Deadline deadline);

class Timeline;

// A queue's work up to a ticket.
struct Point {
  Timeline* queue = nullptr;
  uint64_t ticket = 0;
};

// Work on any number of queues.
class Fence {
 public:
  // Takes constant time on average, so a queue may stand in points() more than once.
  void add(Point point) {
    if (points_.empty() || points_.back().queue != point.queue) return append(point);
    points_.back().ticket = std::max(points_.back().ticket, point.ticket);
  }
  void add(const Fence& other) {
    for (const Point point : other.points_) add(point);
  }
  void clear() { points_.clear(); }
  const std::vector<Point>& points() const { return points_; }

  // From what is known already, without asking the driver.
  bool is_done() const;

  // Asks the driver where it has to, but never blocks. A lost device's work counts as done.
  bool poll() const;
  void wait() const;

  // As Timeline's.
  bool wait_interruptibly(Deadline deadline = never) const;

 private:
  void append(Point point);

  std::vector<Point> points_;
};

// A queue, as memory and released objects know it. It is never freed, and its tickets never restart.
class Timeline {
 public:
  // All the work so far. Nobody counts what others put on a shared stream, so there it is a ticket that is
  // yet to be issued: whatever shows that ticket to be done must be asked of the driver after this call.
  Point end() {
    const uint64_t submitted = submitted_.load(std::memory_order_acquire);
    return {this, submitted + (is_shared_.load(std::memory_order_acquire) ? 1 : 0)};
  }

  // From what is known already, without asking the driver.
  bool has_done(uint64_t ticket) const { return ticket <= completed_.load(std::memory_order_acquire); }

  // Never blocks.
  virtual bool poll(uint64_t ticket) = 0;

  // Polls briefly and then sleeps. False if the deadline came first.
  virtual bool wait(uint64_t ticket, Deadline deadline) = 0;

  // The same, but it fails if the thread's wait callback gives up. Call it with no lock held.
  bool wait_interruptibly(uint64_t ticket, Deadline deadline = never);

  // If it is shared, makes its stream wait for `fence` now, since others' work passes no Submission.
  virtual void hold_back_others(const Fence& fence) = 0;

  Timeline* next = nullptr;  // in its device's list

 protected:
  ~Timeline() = default;

  alignas(64) std::atomic<uint64_t> completed_{0};
  alignas(64) std::atomic<uint64_t> submitted_{0};
  std::atomic<bool> is_shared_{false};
};

}  // namespace pk::core
