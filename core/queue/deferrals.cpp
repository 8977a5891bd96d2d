#include "core/queue/deferrals.hpp"

#include "support/error.hpp"

namespace pk::core {

void Deferrals::add(pk_flush_callback callback, void* user_data) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({callback, user_data});
  has_entries_ = true;
}

void Deferrals::clear() {
  const std::lock_guard lock(mutex_);
  entries_.truncate(0);
  has_entries_ = false;
}

void Deferrals::call_entries() {
  std::unique_lock lock(mutex_);
  const auto entries = entries_;
  lock.unlock();
  for (const Entry& entry : entries) {
    if (pk_status status = entry.callback(entry.user_data); status != PK_OK)
      fail(pk_status_code(status), "{}", pk_status_message(status));
  }
}

}  // namespace pk::core
