// The driver crashes if it shuts down under a call. The core waits at exit for its own calls, and this for those of the
// plugin's threads.
#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <new>
#include <thread>

namespace pk::plugin {

class BackgroundCall {
 public:
  // Never returns once the process is exiting.
  BackgroundCall() {
    ++count_;
    if (!is_exiting_) return;
    --count_;
    while (true) pause();
  }
  BackgroundCall(const BackgroundCall&) = delete;
  BackgroundCall& operator=(const BackgroundCall&) = delete;
  ~BackgroundCall() { --count_; }

  // Call it once the driver is loaded, so that the wait comes before the driver's own handlers.
  static void wait_at_exit() {
    process_ = getpid();
    if (std::atexit(stop_all) != 0) throw std::bad_alloc();
  }

 private:
  static void stop_all() {
    using namespace std::chrono;
    if (getpid() != process_) return;  // a forked child has none of the threads
    is_exiting_ = true;
    const auto deadline = steady_clock::now() + 10s;
    while (count_ != 0 && steady_clock::now() < deadline) std::this_thread::sleep_for(100us);
  }

  static inline std::atomic<int> count_;
  static inline std::atomic<bool> is_exiting_;
  static inline pid_t process_;
};

}  // namespace pk::plugin
