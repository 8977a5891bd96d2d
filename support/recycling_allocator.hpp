// For an object that is made and dropped in quick succession. Each thread keeps the memory of the last one.
#pragma once

#include <memory>
#include <utility>

namespace pk::support {

// For std::allocate_shared, which asks for one item at a time.
template <class T>
class RecyclingAllocator {
 public:
  using value_type = T;

  RecyclingAllocator() = default;
  template <class Other>
  RecyclingAllocator(const RecyclingAllocator<Other>& /*other*/) {}
  bool operator==(const RecyclingAllocator&) const = default;

  T* allocate(size_t /*count*/) {
    T* kept = std::exchange(spare_.item, nullptr);
    return kept != nullptr ? kept : allocate_anew();
  }

  void deallocate(T* item, size_t /*count*/) {
    if (spare_.is_watched && spare_.item == nullptr) {
      spare_.item = item;
    } else {
      std::allocator<T>().deallocate(item, 1);
    }
  }

 private:
  struct Spare {
    T* item;
    bool is_watched;  // it will be freed when the thread ends
  };

  struct Watcher {
    Watcher() { spare_.is_watched = true; }
    Watcher(const Watcher&) = delete;
    Watcher& operator=(const Watcher&) = delete;
    ~Watcher() {
      if (T* kept = std::exchange(spare_, {}).item) std::allocator<T>().deallocate(kept, 1);
    }
  };

  [[gnu::noinline]] static T* allocate_anew() {
    thread_local const Watcher watcher;
    return std::allocator<T>().allocate(1);
  }

  static inline thread_local constinit Spare spare_{};
};

}  // namespace pk::support
