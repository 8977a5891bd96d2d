// One allocation, with a buffer over all of it.
#pragma once

#include "context.hpp"
#include "shared_pages.hpp"

namespace pk::vulkan {

// A kind beside PK_MEMORY_*: the host only writes it, and it is as close to the device as can be.
inline constexpr pk_memory_kind upload_memory = UINT32_MAX;

class Memory : plugin::Object {
 public:
  Memory(const Context& context, pk_memory_kind kind, uint64_t size, void* wrapped = nullptr);
  ~Memory() override;

  // Pinned memory whose host pointer is its address.
  static std::unique_ptr<Memory> unified(const Context& context, uint64_t size);

  pk_plugin_memory at(uint64_t offset);
  static Place place_of(const pk_plugin_memory& memory);

 private:
  void allocate(const Context& context, pk_memory_kind kind, uint64_t size, std::byte* import);

  BufferMap* map_ = nullptr;            // which has device memory alone
  std::unique_ptr<SharedPages> pages_;  // under unified memory
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  uint64_t address_ = 0;
  std::byte* host_ = nullptr;
  uint64_t start_ = 0;  // of the part that was asked for
};

}  // namespace pk::vulkan
