// A vector that keeps its first few items in itself, so that planning a launch does not touch the heap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>

namespace pk::array {

template <class T, size_t usual_size>
class Few {
 public:
  // Not defaulted, since value initialisation would then clear the storage.
  Few() {}
  Few(std::span<const T> items) { append(items); }
  Few(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  Few(size_t count, const T& item) {
    while (size_ < count) push_back(item);
  }
  Few(const Few& other) { append(other); }

  Few& operator=(const Few& other) {
    if (this == &other) return *this;
    truncate(0);
    append(other);
    return *this;
  }

  ~Few() {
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

  bool operator==(const Few& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

  // What is added may not be among the items already.
  T& push_back(const T& item) {
    append({&item, 1});
    return back();
  }

  void append(std::span<const T> items) {
    if (size_ + items.size() > capacity_) grow(2 * (size_ + items.size()));
    std::uninitialized_copy(items.begin(), items.end(), end());
    size_ += items.size();
  }

  // Of plain data, whose new items are left undefined.
  void resize_for_overwrite(size_t size) {
    if (size > capacity_) grow(size);
    size_ = size;
  }

  void insert(size_t index, T item) {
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
    std::uninitialized_copy(begin(), end(), moved);
    std::destroy(begin(), end());
    free_heap();
    items_ = moved;
    capacity_ = capacity;
  }

  void free_heap() {
    if (capacity_ != usual_size) std::allocator<T>().deallocate(items_, capacity_);
  }

  union {
    T own_[usual_size];
  };
  T* items_ = own_;
  size_t size_ = 0;
  size_t capacity_ = usual_size;
};

}  // namespace pk::array
