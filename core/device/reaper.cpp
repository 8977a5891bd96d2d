#include "core/device/reaper.hpp"

#include <thread>

#include "support/error.hpp"

namespace pk::core {
namespace {

using namespace std::chrono_literals;

thread_local constinit int callback_depth = 0;

}  // namespace

void OwnerCallback::operator()() const {
  if (callbacks_are_stopped) return;
  ++callback_depth;
  function(user_data);
  --callback_depth;
}

void Reaper::retire(Fence fence, std::function<void()> destroy, OwnerCallback tell_owner) {
  if (!device_.is_usable()) return;
  const std::lock_guard lock(mutex_);
  arrived_.push_back({std::move(fence), std::move(destroy), tell_owner});
  ++pending_;
  if (!has_thread_) start_thread();
}

void Reaper::retire_at_once(Fence fence, std::function<void()> destroy) {
  if (!device_.is_usable()) return;
  const std::lock_guard lock(collecting_);
  if (fence.poll()) {
    destroy();
  } else {
    retire(std::move(fence), std::move(destroy));
  }
}

void Reaper::collect() {
  if (empty() || !device_.is_usable()) return;
  for (const Job& job : destroy_finished()) {
    job.tell_owner();
    --telling_;
  }
}

void Reaper::settle() {
  collect();
  // Callbacks that waited for each other would never return.
  while (callback_depth == 0 && telling_ > 0 && device_.is_usable()) std::this_thread::sleep_for(50us);
}

// Returns the jobs whose owners are yet to be told.
std::list<Reaper::Job> Reaper::destroy_finished() {
  std::list<Job> untold;
  const std::lock_guard collecting(collecting_);
  // Destroying one object may retire those that it held.
  for (bool destroyed = true; std::exchange(destroyed, false);) {
    {
      const std::lock_guard lock(mutex_);
      waiting_.splice(waiting_.end(), arrived_);
    }
    for (auto job = waiting_.begin(); job != waiting_.end() && device_.is_usable();) {
      if (!job->fence.poll()) {
        ++job;
        continue;
      }
      guard("a deferred release", job->destroy);
      if (job->tell_owner) {
        ++telling_;
        untold.splice(untold.end(), waiting_, job++);
      } else {
        job = waiting_.erase(job);
      }
      --pending_;
      destroyed = true;
    }
  }
  return untold;
}

Fence Reaper::work() {
  Fence all;
  const std::scoped_lock lock(collecting_, mutex_);
  for (const Job& job : waiting_) all.add(job.fence);
  for (const Job& job : arrived_) all.add(job.fence);
  return all;
}

void Reaper::drain() {
  const Fence all = work();
  // A lost device has no work left, and what it held can still be freed.
  guard("a wait for released objects", [&] { all.wait(); });
  collect();
}

void Reaper::drain_interruptibly() {
  try {
    work().wait_interruptibly();
  } catch (const Error& error) {
    if (error.code == PK_ERROR_TIMEOUT) throw;
  }
  collect();
}

// Without a thread, the jobs wait for the next release or trim.
void Reaper::start_thread() {
  has_thread_ =
      guard("a deferred release", [this] { support::start_thread("polykern-reaper", [this] { run(); }); }) == PK_OK;
}

// It polls, since blocking on one queue would hold up what the others have finished with.
void Reaper::run() {
  for (int idle_rounds = 0; device_.is_usable();) {
    std::this_thread::sleep_for(2ms);
    idle_rounds = empty() ? idle_rounds + 1 : 0;
    collect();
    const std::lock_guard lock(mutex_);
    if (idle_rounds > 10 && empty()) {
      has_thread_ = false;
      return;
    }
  }
}

}  // namespace pk::core
