#include "core/lifecycle/exit.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/queue/open_device.hpp"

namespace pk::core {
namespace {

using namespace std::chrono_literals;

// The process that gave up its last wait, since a forked child has not.
constinit std::atomic<pid_t> gave_up{0};

// It is blocked in a signal handler, whose thread may also hold any of our locks.
bool can_ctrl_c_stop_a_wait() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, SIGINT) == 0 && sigismember(&blocked, SIGTERM) == 0;
}

// Delivers what kernels print, and gives the first fault that nobody has heard of. Other work leaves no trace, so it
// is not worth a wait.
std::optional<std::string> deliver_messages(Deadline deadline) {
  FaultReport report(FaultReport::Occasion::exit);
  OpenDevice::for_each_usable([&](OpenDevice& device) {
    device.for_each_queue([&](Queue& queue) {
      if (!queue.has_messages()) return;
      guard("exit", [&] { queue.flush(deadline); });
      queue.add_owed_faults(report);
    });
    guard("exit", [&] {
      device.leftovers().deliver_output();
      Queue::examine(device.leftovers().faults().unsettled_work(), deadline);
      report.add_owed(device.leftovers().faults());
    });
  });
  return report.message();
}

// Drivers crash if they are called, or still working, while they shut down. Past the deadline, a
// prompt exit matters more.
void stop(OpenDevice& device, Deadline deadline) {
  guard("exit", [&] { device.everything().wait_interruptibly(deadline); });
  {
    // An object that is being destroyed would forget those parts that the plugin has yet to destroy.
    std::vector<std::unique_lock<std::mutex>> held;
    for (Reaper* reaper : device.reapers()) held.push_back(lock_until(reaper->collecting_mutex(), deadline));
    device.disable("the process is exiting");
  }
  device.for_each_queue([&](Queue& queue) { lock_until(queue.mutex(), deadline); });
}

void at_exit(int status, void* /*unused*/) {
  callbacks_are_stopped = true;
  pk_thread_set_wait_callback(nullptr, nullptr);
  const bool was_given_up = gave_up.exchange(0) == getpid();
  const bool is_patient = status == 0 && !was_given_up && can_ctrl_c_stop_a_wait();
  if (is_patient)
    OpenDevice::for_each_usable([](OpenDevice& device) { guard("exit", [&] { device.start_deferred_work(); }); });
  Deadline deadline = Clock::now() + (was_given_up ? 0s : 1s);
  const std::optional<std::string> fault = deliver_messages(is_patient ? never : deadline);
  if (is_patient || was_given_up) deadline = Clock::now() + 1s;

  OpenDevice::for_each_usable([&](OpenDevice& device) {
    device.for_each_queue([&](Queue& queue) { guard("exit", [&] { queue.flush_trace(deadline); }); });
    // The CPU has no driver to lose, so static destructors can go on using it.
    if (!device.is_host()) stop(device, deadline);
  });
  // A driver that shuts down under another thread's call crashes, which is worth a longer wait.
  while (DriverCall::is_any_under_way() && Clock::now() < deadline + 9s) std::this_thread::sleep_for(100us);

  if (fault) write_log("a kernel faulted, and no wait or read reported it: " + *fault);
  // glibc runs the remaining handlers, and ends with the new status.
  if (status == 0 && (fault || was_given_up)) std::exit(EXIT_FAILURE);
}

}  // namespace

void handle_exit() { on_exit(at_exit, nullptr); }

}  // namespace pk::core

using namespace pk::core;

pk_status pk_prepare_exit(uint64_t nanoseconds) {
  const Deadline deadline = deadline_after(nanoseconds);
  pk_status first_failure = PK_OK;
  OpenDevice::for_each_usable([&, name = __func__](OpenDevice& device) {
    if (pk_status_code(first_failure) == PK_ERROR_TIMEOUT) return;
    pk_status status = guard(name, [&] {
      device.start_deferred_work();
      if (!device.flush(deadline)) fail<CallError>(PK_ERROR_TIMEOUT, "the work is not done after {} ns", nanoseconds);
    });
    if (first_failure == PK_OK || pk_status_code(status) == PK_ERROR_TIMEOUT) first_failure = status;
  });
  if (pk_status_code(first_failure) == PK_ERROR_TIMEOUT) gave_up = getpid();
  return first_failure;
}
