// A vector that keeps its first few items in itself, so that a launch does not touch the heap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>

namespace pk::support {

template <class T, size_t usual_size>
class SmallVector {
 public:
  // Not defaulted, since value initialisation would then clear the storage.
  SmallVector() {}
  SmallVector(std::span<const T> items) { append(items); }
  SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  SmallVector(size_t count, const T& item) {
    while (size_ < count) push_back(item);
  }
  SmallVector(const SmallVector& other) {
    // A copy of a fixed size needs no call and no loop.
    if constexpr (std::is_trivially_copyable_v<T> && sizeof own_ <= 64) {
      if (other.capacity_ == usual_size) {
        std::memcpy(own_, other.own_, sizeof own_);
        size_ = other.size_;
        return;
      }
    }
    append(other);
  }

  SmallVector& operator=(const SmallVector& other) {
    if (this == &other) return *this;
    truncate(0);
    append(other);
    return *this;
  }

  ~SmallVector() {
    truncate(0);
    free_heap();
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return items_; }
  const T* data() const { return items_; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  T& operator[](size_t index) { return items_[index]; }
  const T& operator[](size_t index) const { return items_[index]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }

  bool operator==(const SmallVector& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

  // What is added may not be among the items already.
  T& push_back(const T& item) { return emplace_back(item); }

  template <class... Parts>
  T& emplace_back(Parts&&... parts) {
    if (size_ == capacity_) grow(2 * size_);
    T& added = *std::construct_at(end(), std::forward<Parts>(parts)...);
    ++size_;
    return added;
  }

  void append(std::span<const T> items) {
    for (const T& item : items) push_back(item);
  }

  // Adds items of plain data, which are left undefined, and gives the first.
  T* extend(size_t count) {
    if (size_ + count > capacity_) grow(2 * (size_ + count));
    size_ += count;
    return end() - count;
  }

  void insert(size_t index, const T& item) {
    push_back(item);
    std::move_backward(begin() + index, end() - 1, end());
    items_[index] = item;
  }

  void erase(size_t index) {
    std::move(begin() + index + 1, end(), begin() + index);
    truncate(size_ - 1);
  }

  void truncate(size_t size) {
    std::destroy(begin() + size, end());
    size_ = size;
  }

 private:
  [[gnu::noinline]] void grow(size_t capacity) {
    T* const moved = std::allocator<T>().allocate(capacity);
    std::uninitialized_move(begin(), end(), moved);
    std::destroy(begin(), end());
    free_heap();
    items_ = moved;
    capacity_ = capacity;
  }

  void free_heap() {
    if (capacity_ != usual_size) std::allocator<T>().deallocate(items_, capacity_);
  }

  // Bytes are aligned as the heap's are, so that they can hold anything.
  union {
    alignas(sizeof(T) == 1 ? 16 : alignof(T)) T own_[usual_size];
  };
  T* items_ = own_;
  size_t size_ = 0;
  size_t capacity_ = usual_size;
};

}  // namespace pk::support
