// A vector whose capacity is known when it is made. A small one does not touch the heap.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <utility>

namespace pk::core {

// The items are aligned to 16 bytes.
template <class T, size_t inline_capacity>
class InlineVector {
 public:
  explicit InlineVector(size_t capacity)
      : items_(static_cast<T*>(capacity > inline_capacity ? operator new(capacity * sizeof(T)) : storage_)) {}
  InlineVector(const InlineVector&) = delete;
  InlineVector& operator=(const InlineVector&) = delete;

  ~InlineVector() {
    std::destroy_n(items_, size_);
    if (static_cast<void*>(items_) != storage_) operator delete(items_);
  }

  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    return *new (items_ + size_++) T{std::forward<Arguments>(arguments)...};
  }

  // Grows, with value-initialised items.
  void resize(size_t size) {
    std::uninitialized_value_construct(items_ + size_, items_ + size);
    size_ = size;
  }

  std::span<T> items() { return {items_, size_}; }
  std::span<const T> items() const { return {items_, size_}; }

 private:
  T* items_;
  size_t size_ = 0;
  alignas(16) std::byte storage_[inline_capacity * sizeof(T)];
};

}  // namespace pk::core
