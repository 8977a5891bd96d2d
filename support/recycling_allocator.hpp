// For objects that are made and dropped in quick succession. Each thread keeps the memory of the last few.
#pragma once

#include <cstring>
#include <memory>

namespace pk::support {

// For std::allocate_shared, which asks for one item at a time.
template <class T, size_t most_kept = 1>
class RecyclingAllocator {
 public:
  using value_type = T;

  template <class Other>
  struct rebind {  // NOLINT(readability-identifier-naming)
    using other = RecyclingAllocator<Other, most_kept>;
  };

  RecyclingAllocator() = default;
  template <class Other>
  RecyclingAllocator(const RecyclingAllocator<Other, most_kept>& /*other*/) {}
  bool operator==(const RecyclingAllocator&) const = default;

  T* allocate(size_t /*count*/) { return spares_.first != nullptr ? spares_.take() : allocate_anew(); }

  void deallocate(T* item, size_t /*count*/) {
    if (spares_.room == 0) return std::allocator<T>().deallocate(item, 1);
    --spares_.room;
    std::memcpy(static_cast<void*>(item), static_cast<void*>(&spares_.first), sizeof(void*));
    spares_.first = item;
  }

 private:
  // Each holds the address of the next.
  struct Spares {
    void* first;
    size_t room;  // none unless they will be freed when the thread ends

    T* take() {
      void* const item = first;
      std::memcpy(static_cast<void*>(&first), item, sizeof(void*));
      ++room;
      return static_cast<T*>(item);
    }
  };

  struct Watcher {
    Watcher() { spares_.room = most_kept; }
    Watcher(const Watcher&) = delete;
    Watcher& operator=(const Watcher&) = delete;
    ~Watcher() {
      while (spares_.first != nullptr) std::allocator<T>().deallocate(spares_.take(), 1);
      spares_.room = 0;
    }
  };

  [[gnu::noinline]] static T* allocate_anew() {
    thread_local const Watcher watcher;
    return std::allocator<T>().allocate(1);
  }

  static inline thread_local constinit Spares spares_{};
};

}  // namespace pk::support
