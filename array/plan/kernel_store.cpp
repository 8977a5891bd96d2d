#include "array/plan/kernel_store.hpp"

#include "support/process.hpp"

namespace pk::array {

using namespace support;

SharedKernel KernelStore::find(const Fingerprint& key) {
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  if (auto node = older_.extract(key)) recent_.insert(std::move(node));
  const auto found = recent_.find(key);
  return found != recent_.end() ? found->second : nullptr;
}

SharedKernel KernelStore::add(const Fingerprint& key, const SharedKernel& kernel) {
  constexpr size_t most_recent = 1024;
  Table dropped_after_the_lock;
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  if (recent_.size() >= most_recent) dropped_after_the_lock = std::exchange(older_, std::exchange(recent_, {}));
  return recent_.try_emplace(key, kernel).first->second;
}

}  // namespace pk::array
