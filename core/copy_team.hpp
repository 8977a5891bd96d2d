// Copies host memory on several threads, since one can't keep up with a GPU's bus.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>

#include "system/threads.hpp"

namespace pk::core {

class CopyTeam {
 public:
  // Past the caches is faster where the processor will not read the bytes soon, and lets a GPU read
  // them without asking the cores for them.
  enum class Route { through_caches, past_caches };

  // The caller copies too, so it never waits for a thread to wake. While the team serves one caller,
  // others copy alone.
  void copy(void* destination, const void* source, size_t size, Route route);

 private:
  struct Job {
    std::byte* destination;
    const std::byte* source;
    size_t size;
    size_t share_size;
    Route route;
  };

  void start_threads();
  void run();
  bool copy_shares();
  void wake_if_wanted(int threads);

  std::mutex mutex_;
  bool started_ = false;
  system::Clock::time_point last_copy_;
  system::Signal signal_;
  std::atomic<size_t> thread_count_{0};
  std::atomic<size_t> sleepers_{0};

  alignas(64) Job job_{};  // it holds still while any share is unfinished
  std::atomic<size_t> unclaimed_{0};
  alignas(64) std::atomic<size_t> unfinished_{0};
};

}  // namespace pk::core
