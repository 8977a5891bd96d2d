// A queue's host callbacks. They run in order on a thread that ends a while after the last one.
#pragma once

#include <polykern/polykern.h>

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "core/queue/stream.hpp"

namespace pk::core {

class Callbacks {
 public:
  // What `check` throws for the finished work is the callback's status.
  using Check = void (*)(Point);
  void add(const std::shared_ptr<Stream>& queue, Check check, pk_host_callback callback, void* user_data);

  // In a forked child: the callbacks are the parent's.
  void forget();

  std::mutex& mutex() { return mutex_; }

 private:
  struct Entry {
    std::shared_ptr<Stream> queue;
    uint64_t ticket;
    Check check;
    pk_host_callback callback;
    void* user_data;
  };

  void run();
  std::optional<Entry> next_entry();

  std::mutex mutex_;
  std::deque<Entry> entries_;
  bool has_thread_ = false;
  support::Signal added_;
};

}  // namespace pk::core
