#include "core/lifecycle/fork.hpp"

#include <cstdlib>
#include <thread>

#include "core/device/driver_call.hpp"
#include "support/process.hpp"
#include "core/queue/queue.hpp"

namespace pk::core {
namespace {

using namespace std::chrono_literals;

// A list that only grows, so the handlers can walk it without a lock.
struct Watched {
  Device& device;
  const Watched* next;
};
constinit std::atomic<const Watched*> watched{nullptr};

template <class Visit>
void for_each_device(Visit visit) {
  for (const Watched* entry = watched; entry != nullptr; entry = entry->next) {
    if (entry->device.is_usable()) visit(entry->device);
  }
}

struct Fork {
  std::mutex mutex;
  std::vector<std::function<void()>> unlocks;
};

}  // namespace

void Lifecycle::watch(Device& device) {
  static bool handles_forks = false;
  static bool handles_host_forks = false;
  watched = new Watched{device, watched};
  std::atexit(at_exit);
  if (!std::exchange(handles_forks, true)) pthread_atfork(nullptr, nullptr, after_fork_in_child);
  // The CPU plugin lets its work finish before a fork, and by then we must have stopped new work.
  if (device.is_host() && !std::exchange(handles_host_forks, true)) {
    pthread_atfork(before_fork, unlock_after_fork, unlock_after_fork);
  }
}

// The locks are taken in the order in which they nest.
void Lifecycle::before_fork() {
  auto& fork = immortal<Fork>();
  fork.mutex.lock();
  const auto hold = [&](auto& mutex) {
    mutex.lock();
    fork.unlocks.emplace_back([&mutex] { mutex.unlock(); });
  };
  for_each_device([&](Device& device) {
    if (!device.is_host()) return;
    hold(device.creation_mutex_);
    hold(device.reaper_.collecting_mutex());
    hold(device.unwrapper_.collecting_mutex());
    hold(device.returner_.collecting_mutex());
    device.for_each_queue([&](Queue& queue) {
      hold(queue.mutex());
      hold(queue.callbacks().mutex());
    });
    hold(device.pool_.mutex());
    hold(device.mutex_);
    hold(device.reaper_.list_mutex());
    hold(device.unwrapper_.list_mutex());
    hold(device.returner_.list_mutex());
  });
}

void Lifecycle::unlock_after_fork() {
  auto& fork = immortal<Fork>();
  for (const auto& unlock : std::exchange(fork.unlocks, {})) unlock();
  fork.mutex.unlock();
}

void Lifecycle::after_fork_in_child() {
  DriverCall::forget_all();
  for_each_device([](Device& device) {
    if (!device.is_host()) {
      device.obstacle_ = "the device was opened before the process forked; fork first, or start a new program";
      return;
    }
    device.reaper_.forget_thread();
    device.unwrapper_.forget_thread();
    device.returner_.forget_thread();
    device.for_each_queue([](Queue& queue) { queue.start_anew_in_child(); });
  });
}

void Lifecycle::at_exit() {
  Callbacks::stop_all();
  const Deadline deadline = system::Clock::now() + 1s;
  for_each_device([&](Device& device) {
    device.for_each_queue([&](Queue& queue) { guard("exit", [&] { queue.flush_trace(deadline); }); });
    // The CPU has no driver to lose, so static destructors can go on using it.
    if (!device.is_host()) stop(device, deadline);
  });
  // A driver that shuts down under another thread's call crashes, which is worth a longer wait.
  while (DriverCall::is_any_under_way() && system::Clock::now() < deadline + 9s) std::this_thread::sleep_for(100us);
}

// Drivers crash if they are called, or still working, while they shut down. Past the deadline, a
// prompt exit matters more.
void Lifecycle::stop(Device& device, Deadline deadline) {
  guard("exit", [&] { device.for_each_queue([&](Queue& queue) { queue.wait(queue.end().ticket, deadline); }); });
  device.obstacle_ = "the process is exiting";
  lock_until(device.reaper_.collecting_mutex(), deadline);
  lock_until(device.unwrapper_.collecting_mutex(), deadline);
  lock_until(device.returner_.collecting_mutex(), deadline);
  device.for_each_queue([&](Queue& queue) { lock_until(queue.mutex(), deadline); });
}

}  // namespace pk::core
