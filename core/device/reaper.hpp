// Destroys a device's objects once the work that uses them is done. It does so on a thread of its
// own, because drivers wait for the whole device when they free something, and a release must not.
#pragma once

#include <polykern/polykern.h>

#include <atomic>
#include <functional>
#include <list>
#include <mutex>

#include "core/device/driver_call.hpp"
#include "core/device/timeline.hpp"
#include "support/threads.hpp"

namespace pk::core {

// During exit, what a caller's callback refers to may be destroyed already.
inline constinit std::atomic<bool> callbacks_are_stopped{false};

// The caller's own code, which may take the caller's locks and call the library.
struct OwnerCallback {
  explicit operator bool() const { return function != nullptr; }
  void operator()() const;

  pk_release_callback function = nullptr;
  void* user_data = nullptr;
};

class Reaper {
 public:
  explicit Reaper(const Usability& device) : device_(device) {}

  // `tell_owner` follows `destroy`, with no lock held.
  void retire(Fence fence, std::function<void()> destroy, OwnerCallback tell_owner = {});

  // The same, but on this thread if the work is done already.
  void retire_at_once(Fence fence, std::function<void()> destroy);

  // On return, every object whose work was done has been destroyed, by this thread or another.
  void collect();

  // The same, and the owners' callbacks that other threads are running have returned too.
  void settle();

  // Waits for the work of all that is retired, and collects. The second is as Timeline::wait_interruptibly.
  void drain();
  void drain_interruptibly();

  bool empty() const { return pending_ == 0; }

  // Held while objects are destroyed.
  std::mutex& collecting_mutex() { return collecting_; }
  std::mutex& list_mutex() { return mutex_; }
  void forget_thread() {
    has_thread_ = false;
    telling_ = 0;
  }

 private:
  struct Job {
    Fence fence;
    std::function<void()> destroy;
    OwnerCallback tell_owner;
  };

  Fence work();
  std::list<Job> destroy_finished();
  void start_thread();
  void run();

  const Usability& device_;
  std::mutex collecting_;
  std::list<Job> waiting_;  // guarded by collecting_
  std::mutex mutex_;
  std::list<Job> arrived_;  // guarded by mutex_, like has_thread_
  bool has_thread_ = false;
  std::atomic<size_t> pending_{0};
  std::atomic<int> telling_{0};  // callbacks that are due, and have not returned
};

}  // namespace pk::core
