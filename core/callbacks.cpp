#include "core/callbacks.hpp"

#include "core/queue.hpp"

namespace pk::core {
namespace {

constinit std::atomic<bool> stopped{false};

}  // namespace

void Callbacks::add(const std::shared_ptr<Queue>& queue, pk_host_callback callback, void* user_data) {
  const uint64_t ticket = queue->end().ticket;
  queue->device().require_usable();
  // Recorded now, so that the callback does not wait for later work. A failure recurs in its wait.
  guard("pk_queue_notify", [&] { queue->marker_for(ticket); });
  const std::lock_guard lock(mutex_);
  if (!has_thread_) system::start_thread("polykern-notify", [this, queue] { run(*queue); });
  has_thread_ = true;
  entries_.push_back({ticket, callback, user_data});
}

void Callbacks::run(Queue& queue) {
  std::unique_lock lock(mutex_);
  while (!entries_.empty()) {
    const Entry entry = entries_.front();
    entries_.pop_front();
    lock.unlock();
    pk_status status = guard("pk_queue_notify", [&] {
      queue.wait(entry.ticket);
      queue.device().unwrapper().collect();
    });
    if (!stopped) entry.callback(entry.user_data, status);
    lock.lock();
  }
  has_thread_ = false;
}

void Callbacks::forget() {
  entries_.clear();
  has_thread_ = false;
}

void Callbacks::stop_all() { stopped = true; }

}  // namespace pk::core
