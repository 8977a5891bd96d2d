#include "core/queue/submission.hpp"

namespace pk::core {
namespace {

// All of the work's resources are locked at once. One at a time, two queues could each come first
// on one resource and wait for the other on the next.
class AccessLock {
 public:
  explicit AccessLock(std::span<const Access> accesses) : accesses_(accesses) {
    while (!std::ranges::all_of(accesses, [this](Access access) { return access.usage->try_lock(this); })) {
      unlock();
      sched_yield();
    }
  }
  AccessLock(const AccessLock&) = delete;
  AccessLock& operator=(const AccessLock&) = delete;
  ~AccessLock() { unlock(); }

 private:
  void unlock() const {
    for (const Access access : accesses_) access.usage->unlock(this);
  }

  std::span<const Access> accesses_;
};

}  // namespace

// A step that fails has let go of the lock for a while, so the earlier steps must be checked again.
[[gnu::hot, gnu::flatten]] Submission::Submission(Queue& queue, std::span<const Access> accesses,
                                                  const MessageNeeds& needs)
    : queue_(queue) {
  queue.device_.require_usable();
  lock_ = std::unique_lock(queue.mutex_);
  if (queue.trace_ != nullptr) queue.trace_->flush_reached();
  while (!pass_barrier() || !prepare_messages(needs) || !take_ticket(accesses)) {
  }
  if (needs.any()) addresses_ = queue.messages_.use(needs, ticket_);
}

bool Submission::pass_barrier() {
  const uint64_t version = queue_.device_.barrier_version();
  if (version == queue_.barrier_version_) return true;
  const Fence barrier = queue_.device_.barrier();
  for (const Point point : barrier.points()) order_after(point);
  queue_.barrier_version_ = version;
  return false;
}

bool Submission::prepare_messages(const MessageNeeds& needs) {
  if (!needs.any()) return true;
  if (queue_.messages_.can_serve(needs)) {
    queue_.has_messages_.store(true, std::memory_order_relaxed);
    return true;
  }
  lock_.unlock();
  auto area = Messages::make_area(queue_.device_, needs);
  lock_.lock();
  queue_.messages_.adopt(std::move(area), queue_.completed_.load(std::memory_order_acquire));
  return false;
}

bool Submission::take_ticket(std::span<const Access> accesses) {
  Point missing;
  {
    const AccessLock lock(accesses);
    for (const Access access : accesses) {
      if (access.usage->is_only_used_by(queue_)) continue;
      const bool awaits_borrowers =
          access.usage->is_lent(access.writes) && queue_.is_ordered() && !std::exchange(is_after_borrowers_, true);
      missing = awaits_borrowers ? queue_.device_.all_streams()->end()
                                 : access.usage->missing_dependency(queue_, access.writes);
      if (missing.queue != nullptr) break;
    }
    if (missing.queue == nullptr) {
      ticket_ = queue_.submitted_.load(std::memory_order_relaxed) + 1;
      queue_.submitted_.store(ticket_, std::memory_order_release);
      for (const Access access : accesses) access.usage->note({&queue_, ticket_}, access.writes);
      return true;
    }
  }
  order_after(missing);
  return false;
}

// No thread holds two queues' locks at once.
[[gnu::noinline]] void Submission::order_after(Point point) {
  if (queue_.is_after(point)) return;
  lock_.unlock();
  const std::shared_ptr<Marker> marker = point.queue->marker_for(point.ticket);
  lock_.lock();
  if (marker != nullptr) queue_.wait_for(*marker);
}

// SplitMix64, so that the seeds of one launch and the next have nothing in common.
uint64_t Submission::next_seed() {
  uint64_t bits = queue_.seed_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

uint64_t Submission::count_staged(uint64_t size) {
  constexpr uint64_t window = uint64_t{32} << 20;
  queue_.staged_size_ += size;
  if (queue_.staged_size_ < window) return 0;
  queue_.staged_size_ = 0;
  if (queue_.find_marker(ticket_) == nullptr) record_progress();
  return std::exchange(queue_.staging_ticket_, ticket_);
}

}  // namespace pk::core
