// Copies host memory on several threads, since one can't keep up with a GPU's bus.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>

#include "system/threads.hpp"

namespace pk::core {

class CopyTeam {
 public:
  // The caller copies too, so it never waits for a thread to wake. While the team serves one caller,
  // others copy alone.
  void copy(void* destination, const void* source, size_t size);

 private:
  void run();
  bool copy_a_share();

  std::mutex mutex_;
  bool started_ = false;
  system::Signal signal_;
  std::atomic<uint32_t> sleepers_{0};

  // These three hold still while any share is unfinished.
  alignas(64) std::byte* destination_ = nullptr;
  const std::byte* source_ = nullptr;
  size_t size_ = 0;
  std::atomic<size_t> unclaimed_{0};
  alignas(64) std::atomic<size_t> unfinished_{0};
};

}  // namespace pk::core
