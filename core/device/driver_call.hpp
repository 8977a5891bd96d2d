// Whether a driver may be called, and whether a call is under way.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

namespace pk::core {

class Usability {
 public:
  // False for a GPU after a fork or during exit. Its locks may then be held for ever.
  bool is_usable() const { return obstacle_.load() == nullptr; }
  const char* obstacle() const { return obstacle_; }
  void disable(const char* obstacle) { obstacle_ = obstacle; }

 private:
  std::atomic<const char*> obstacle_{nullptr};
};

// Counts the calls that are inside a GPU's plugin, so that the exit can let them return before the
// driver shuts down.
class DriverCall {
 public:
  // Make it before asking whether the device is usable.
  explicit DriverCall(bool counts) : count_(counts ? &own_count() : nullptr) {
    if (count_ != nullptr) ++*count_;
  }
  DriverCall(const DriverCall&) = delete;
  DriverCall& operator=(const DriverCall&) = delete;
  ~DriverCall() {
    if (count_ != nullptr) --*count_;
  }

  static bool is_any_under_way() {
    return std::ranges::any_of(lanes_, [](const Lane& lane) { return lane.count != 0; });
  }

  // A forked child has none of the threads that made them.
  static void forget_all() {
    for (Lane& lane : lanes_) lane.count = 0;
  }

 private:
  struct alignas(64) Lane {
    std::atomic<uint32_t> count;
  };

  // Threads' own data is pages apart, so threads seldom share a cache line here.
  static std::atomic<uint32_t>& own_count() {
    return lanes_[(reinterpret_cast<uintptr_t>(__builtin_thread_pointer()) >> 12) % lanes_.size()].count;
  }

  static inline std::array<Lane, 61> lanes_;
  std::atomic<uint32_t>* count_;
};

}  // namespace pk::core
