// Copies host memory on several threads, since one can't keep up with a GPU's bus.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>

#include "support/threads.hpp"

namespace pk::core {

class CopyTeam {
 public:
  enum class Method {
    alone,
    shared,
    // Past the caches: faster where the processor will not read the bytes soon, and a GPU then reads
    // them without asking the cores.
    streamed
  };

  // A small transfer is over before a thread wakes, so that pays only where more are coming.
  bool is_worthwhile(size_t transfer_size) const;

  // The caller copies too, so it never waits for a thread to wake. While the team serves one caller,
  // others copy alone.
  void copy(void* destination, const void* source, size_t size, Method method);

 private:
  struct Job {
    std::byte* destination;
    const std::byte* source;
    size_t size;
    size_t share_size;
    Method method;
  };

  void start_threads();
  void run();
  bool copy_shares();
  void wake_if_wanted(int threads);

  std::mutex mutex_;
  bool started_ = false;
  std::atomic<support::Clock::time_point> last_copy_{};
  support::Signal signal_;
  std::atomic<size_t> thread_count_{0};
  std::atomic<size_t> sleepers_{0};

  alignas(64) Job job_{};  // it holds still while any share is unfinished
  std::atomic<size_t> unclaimed_{0};
  alignas(64) std::atomic<size_t> unfinished_{0};
};

}  // namespace pk::core
