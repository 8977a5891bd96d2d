// A queue's host callbacks. They run in order on a thread that lasts while there are any.
#pragma once

#include <polykern/polykern.h>

#include <deque>
#include <memory>
#include <mutex>

namespace pk::core {

class Queue;

class Callbacks {
 public:
  void add(const std::shared_ptr<Queue>& queue, pk_host_callback callback, void* user_data);

  // In a forked child: the callbacks are the parent's.
  void forget();

  // During exit, what a callback refers to may be destroyed already.
  static void stop_all();

  std::mutex& mutex() { return mutex_; }

 private:
  struct Entry {
    uint64_t ticket;
    pk_host_callback callback;
    void* user_data;
  };

  void run(Queue& queue);

  std::mutex mutex_;
  std::deque<Entry> entries_;
  bool has_thread_ = false;
};

}  // namespace pk::core
