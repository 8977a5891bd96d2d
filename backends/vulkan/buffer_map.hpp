// Finds the buffer that holds a device address. Safe from any thread.
#pragma once

#include <map>
#include <mutex>

#include "api.hpp"

namespace pk::vulkan {

// A place as transfer commands and descriptors name it.
struct Place {
  VkBuffer buffer;
  uint64_t offset;
};

class BufferMap {
 public:
  void add(uint64_t start, VkBuffer buffer) {
    const std::scoped_lock lock(mutex_);
    buffers_[start] = buffer;
  }

  void remove(uint64_t start) {
    const std::scoped_lock lock(mutex_);
    buffers_.erase(start);
  }

  // The address lies in a buffer that was added.
  Place place_of(uint64_t address) const {
    const std::scoped_lock lock(mutex_);
    const auto& [start, buffer] = *std::prev(buffers_.upper_bound(address));
    return {buffer, address - start};
  }

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, VkBuffer> buffers_;
};

}  // namespace pk::vulkan
