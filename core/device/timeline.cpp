#include "core/device/timeline.hpp"

#include <thread>

#include "core/host/wait_callback.hpp"
#include "support/error.hpp"

namespace pk::core {

Deadline deadline_after(uint64_t nanoseconds) {
  constexpr uint64_t longest = uint64_t{1} << 62;
  return nanoseconds >= longest ? never : Clock::now() + std::chrono::nanoseconds(nanoseconds);
}

std::unique_lock<std::mutex> lock_until(std::mutex& mutex, Deadline deadline) {
  if (deadline == never) return std::unique_lock(mutex);
  std::unique_lock lock(mutex, std::try_to_lock);
  while (!lock && Clock::now() < deadline && !lock.try_lock())
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  return lock;
}

void Fence::append(Point point) {
  if (point.queue->has_done(point.ticket)) return;
  if (!points_.empty() && points_.size() == points_.capacity()) {
    std::erase_if(points_, [](Point old) { return old.queue->has_done(old.ticket); });
    // Each queue's latest ticket sorts first, and is what is kept.
    std::ranges::sort(points_, {}, [](Point old) { return std::pair(old.queue, ~old.ticket); });
    points_.erase(std::ranges::unique(points_, {}, &Point::queue).begin(), points_.end());
    points_.reserve(2 * points_.size());
  }
  points_.push_back(point);
}

bool Fence::is_done() const {
  return std::ranges::all_of(points_, [](Point point) { return point.queue->has_done(point.ticket); });
}

bool Fence::poll() const {
  return std::ranges::all_of(points_, [](Point point) {
    try {
      return point.queue->poll(point.ticket);
    } catch (const Error& error) {
      return error.code == PK_ERROR_DEVICE_LOST;
    }
  });
}

void Fence::wait() const {
  for (const Point point : points_) point.queue->wait(point.ticket, never);
}

bool Fence::wait_interruptibly(Deadline deadline) const {
  return std::ranges::all_of(points_,
                             [&](Point point) { return point.queue->wait_interruptibly(point.ticket, deadline); });
}

bool Timeline::wait_interruptibly(uint64_t ticket, Deadline deadline) {
  if (has_done(ticket)) return true;
  if (!has_wait_callback()) return wait(ticket, deadline);
  for (;;) {
    const Deadline pause = std::min(deadline, Clock::now() + wait_callback_period);
    if (wait(ticket, pause)) return true;
    if (pause == deadline) return false;
    if (wait_callback_gives_up()) fail(PK_ERROR_TIMEOUT, "the wait was given up, and the queue's work goes on");
  }
}

}  // namespace pk::core
