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

  // Device memory that other processes can open, and such memory of another process.
  Memory(const Context& context, uint64_t size);
  Memory(const Context& context, const pk_ipc_memory& described);
  void describe(const Context& context, uint64_t address, pk_ipc_memory& described) const;

  // Pinned memory whose host pointer is its address.
  static std::unique_ptr<Memory> unified(const Context& context, uint64_t size);

  pk_plugin_memory at(uint64_t offset);
  static Place place_of(const pk_plugin_memory& memory);

 private:
  // Where memory comes from or goes to, outside this device.
  struct Outside {
    VkExternalMemoryHandleTypeFlags type = 0;
    const void* info = nullptr;  // for the allocation's chain
    uint32_t memory_types = UINT32_MAX;
  };

  void list_as_device_buffer(const Context& context);
  void allocate_aligned(const Context& context, pk_memory_kind kind, uint64_t size, const Outside& outside);
  void allocate(const Context& context, pk_memory_kind kind, uint64_t size, const Outside& outside);

  BufferMap* map_ = nullptr;            // which has device memory alone
  std::unique_ptr<SharedPages> pages_;  // under unified memory
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  uint64_t size_ = 0;
  uint32_t type_ = 0;
  uint64_t address_ = 0;
  std::byte* host_ = nullptr;
  uint64_t start_ = 0;  // of the part that was asked for
};

}  // namespace pk::vulkan
