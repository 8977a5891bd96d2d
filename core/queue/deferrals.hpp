// The libraries that hold work back from a queue.
#pragma once

#include <polykern/deferral.h>

#include <atomic>
#include <mutex>

#include "support/small_vector.hpp"

namespace pk::core {

class Deferrals {
 public:
  void add(pk_flush_callback callback, void* user_data);
  void clear();

  // Has them enqueue it. Call it with no lock held.
  void start() {
    if (has_entries_.load(std::memory_order_acquire)) call_entries();
  }

  std::mutex& mutex() { return mutex_; }

 private:
  struct Entry {
    pk_flush_callback callback;
    void* user_data;
  };

  void call_entries();

  std::atomic<bool> has_entries_{false};
  std::mutex mutex_;
  support::SmallVector<Entry, 2> entries_;
};

}  // namespace pk::core
