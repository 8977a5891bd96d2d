// Destroys a device's objects once the work that uses them is done. It does so on a thread of its
// own, because drivers wait for the whole device when they free something, and a release must not.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>

#include "core/usage.hpp"
#include "system/threads.hpp"

namespace pk::core {

class Device;

class Reaper {
 public:
  explicit Reaper(const Device& device) : device_(device) {}

  void retire(Fence fence, std::function<void()> destroy);

  // The same, but on this thread if the work is done already.
  void retire_at_once(Fence fence, std::function<void()> destroy);

  // On return, every object whose work was done has been destroyed, by this thread or another.
  void collect();

  // Waits for the work of all that is retired, and collects.
  void drain();

  bool empty() const { return pending_ == 0; }

  // Held while objects are destroyed.
  std::mutex& collecting_mutex() { return collecting_; }
  std::mutex& list_mutex() { return mutex_; }
  void forget_thread() { has_thread_ = false; }

 private:
  struct Job {
    Fence fence;
    std::function<void()> destroy;
  };

  void start_thread();
  void run();

  const Device& device_;
  std::mutex collecting_;
  std::list<Job> waiting_;  // guarded by collecting_
  std::mutex mutex_;
  std::list<Job> arrived_;  // guarded by mutex_, like has_thread_
  bool has_thread_ = false;
  std::atomic<size_t> pending_{0};
};

}  // namespace pk::core
