#include "core/queue/callbacks.hpp"

namespace pk::core {

void Callbacks::add(const std::shared_ptr<Stream>& queue, Check check, pk_host_callback callback, void* user_data) {
  const uint64_t ticket = queue->end().ticket;
  queue->device().require_usable();
  // Recorded now, so that the callback does not wait for later work. A failure recurs in its wait.
  guard("pk_queue_notify", [&] { queue->marker_for(ticket); });
  {
    const std::lock_guard lock(mutex_);
    if (!has_thread_) support::start_thread("polykern-notify", [this] { run(); });
    has_thread_ = true;
    entries_.push_back({queue, ticket, check, callback, user_data});
  }
  added_.wake();
}

void Callbacks::run() {
  while (const std::optional<Entry> entry = next_entry()) {
    if (entry->callback == nullptr) continue;
    pk_status status = guard("pk_queue_notify", [&] {
      entry->queue->wait(entry->ticket, never);
      entry->queue->device().wrapped_memory_reaper().collect();
      entry->check({entry->queue.get(), entry->ticket});
    });
    if (!callbacks_are_stopped) entry->callback(entry->user_data, status);
  }
}

// An event loop asks for the next callback soon after the last, and starting a thread takes long.
std::optional<Callbacks::Entry> Callbacks::next_entry() {
  constexpr timespec linger{.tv_sec = 1};
  std::unique_lock lock(mutex_);
  for (bool lingered = false; entries_.empty();) {
    if (lingered) {
      has_thread_ = false;
      return {};
    }
    const uint32_t stamp = added_.stamp();
    lock.unlock();
    for (support::Spin spin(std::chrono::microseconds(50)); added_.stamp() == stamp && spin.next();) {
    }
    added_.sleep(stamp, &linger);
    lingered = added_.stamp() == stamp;
    lock.lock();
  }
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  return entry;
}

// The entries stay, since dropping their queues takes locks that the fork still holds.
void Callbacks::forget() {
  for (Entry& entry : entries_) entry.callback = nullptr;
  has_thread_ = false;
}

}  // namespace pk::core
