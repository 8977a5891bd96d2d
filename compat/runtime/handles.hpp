// Ownership of the core's handles, and the tables behind the runtime's own.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "compat/runtime/failure.hpp"
#include "support/owned.hpp"

namespace pk::cudart {

using support::Owned;

// The one object of a type. It is never destroyed, since static destructors call the runtime.
template <class T>
T& the() {
  static T& object = *new T;
  return object;
}

// No value comes twice, so a destroyed object's handle stays invalid.
template <class Handle>
Handle new_handle() {
  static constinit std::atomic<uintptr_t> next{0x1000};
  return reinterpret_cast<Handle>(next.fetch_add(16, std::memory_order_relaxed));
}

// Objects are destroyed outside its lock.
template <class Handle, class Object, cudaError_t invalid>
class Registry {
 public:
  Handle add(std::shared_ptr<Object> object, Handle handle = new_handle<Handle>()) {
    const std::lock_guard lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<Object> get(Handle handle) {
    const std::lock_guard lock(mutex_);
    return locate(handle)->second;
  }

  std::shared_ptr<Object> remove(Handle handle) {
    const std::lock_guard lock(mutex_);
    return std::move(objects_.extract(locate(handle)).mapped());
  }

  std::shared_ptr<Object> remove_if_present(Handle handle) {
    const std::lock_guard lock(mutex_);
    const auto node = objects_.extract(handle);
    return node ? std::move(node.mapped()) : nullptr;
  }

  template <class Predicate>
  std::vector<std::shared_ptr<Object>> remove_if(Predicate predicate) {
    std::vector<std::shared_ptr<Object>> removed;
    const std::lock_guard lock(mutex_);
    std::erase_if(objects_, [&](const auto& entry) {
      if (!predicate(*entry.second)) return false;
      removed.push_back(entry.second);
      return true;
    });
    return removed;
  }

 private:
  auto locate(Handle handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), "a handle is null, destroyed or not this runtime's", invalid);
    return found;
  }

  std::mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<Object>> objects_;
};

}  // namespace pk::cudart
