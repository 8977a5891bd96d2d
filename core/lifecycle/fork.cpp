#include "core/lifecycle/fork.hpp"

#include "core/queue/open_device.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

struct Fork {
  std::mutex mutex;
  std::vector<std::function<void()>> unlocks;
};

// The locks are taken in the order in which they nest.
void before_fork() {
  auto& fork = immortal<Fork>();
  fork.mutex.lock();
  const auto hold = [&](auto& mutex) {
    mutex.lock();
    fork.unlocks.emplace_back([&mutex] { mutex.unlock(); });
  };
  OpenDevice::for_each_usable([&](OpenDevice& device) {
    if (!device.is_host()) return;
    hold(device.creation_mutex());
    for (Reaper* reaper : device.reapers()) hold(reaper->collecting_mutex());
    device.for_each_queue([&](Queue& queue) {
      hold(queue.mutex());
      hold(queue.callbacks().mutex());
      hold(queue.deferrals().mutex());
    });
    hold(device.pool().mutex());
    hold(device.lists_mutex());
    for (Reaper* reaper : device.reapers()) hold(reaper->list_mutex());
  });
}

void unlock_after_fork() {
  auto& fork = immortal<Fork>();
  for (const auto& unlock : std::exchange(fork.unlocks, {})) unlock();
  fork.mutex.unlock();
}

void after_fork_in_child() {
  DriverCall::forget_all();
  OpenDevice::for_each_usable([](OpenDevice& device) {
    if (!device.is_host()) {
      device.disable("the device was opened before the process forked; fork first, or start a new program");
      return;
    }
    for (Reaper* reaper : device.reapers()) reaper->forget_thread();
    device.leftovers().forget();
    device.for_each_queue([](Queue& queue) { queue.start_anew_in_child(); });
  });
}

}  // namespace

void handle_forks(const Device& device) {
  static bool handles_forks = false;
  static bool handles_host_forks = false;
  if (!std::exchange(handles_forks, true)) pthread_atfork(nullptr, nullptr, after_fork_in_child);
  // The CPU plugin lets its work finish before a fork, and by then we must have stopped new work.
  if (device.is_host() && !std::exchange(handles_host_forks, true)) {
    pthread_atfork(before_fork, unlock_after_fork, unlock_after_fork);
  }
}

}  // namespace pk::core
