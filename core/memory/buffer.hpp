// A range of memory that kernels can reach.
#pragma once

#include <memory>

#include "core/memory/pooled_device.hpp"

namespace pk::core {

struct Buffer {
  using Handle = pk_buffer;
  static constexpr Kind handle_kind = Kind::buffer;

  Buffer(PooledDevice& device, pk_plugin_memory memory, uint64_t size, pk_memory_kind kind, Usage& usage,
         std::shared_ptr<void> owner = {})
      : device(device), memory(memory), size(size), kind(kind), usage(usage), owner(std::move(owner)) {}

  Buffer(PooledDevice& device, Pool::Lease taken, uint64_t size, pk_memory_kind kind)
      : device(device), memory(taken->memory), size(size), kind(kind), usage(taken->usage), block(std::move(taken)) {}

  // A buffer for some of this one's memory, which `keeper` keeps alive.
  std::shared_ptr<Buffer> part(uint64_t offset, uint64_t part_size, std::shared_ptr<void> keeper) const;

  // Whether the host can use `memory.host` at no cost, once the device's work is done. Shared memory
  // would move to the host page by page.
  bool is_on_host() const {
    return memory.host != nullptr && (device.is_host() || kind == PK_MEMORY_PINNED || kind == PK_MEMORY_WRAPPED);
  }

  PooledDevice& device;
  pk_plugin_memory memory;
  uint64_t size;
  pk_memory_kind kind;
  Usage& usage;                                                 // of the whole allocation
  detail::Extent whole{memory.address, memory.address + size};  // the buffer that it is a part of
  bool shares_usage = false;  // with other memory than `whole`, as a module's variables do

  // One of these keeps the memory.
  Pool::Lease block;
  std::shared_ptr<void> owner;
};

std::shared_ptr<Buffer> allocate(PooledDevice& device, pk_memory_kind kind, uint64_t size);

// Lets launches find it by an address inside it.
void list_address(const std::shared_ptr<Buffer>& buffer);

// Hands out its raw address.
uint64_t expose(const std::shared_ptr<Buffer>& buffer);

// What keeps its memory. Parts hold that and not their parent, so that parts of parts make no chain.
std::shared_ptr<void> owner_of(const std::shared_ptr<Buffer>& buffer);

// A checked part of a buffer.
struct Range {
  // Takes PK_WHOLE_SIZE. `what` names the buffer in an error.
  static Range of(const Buffer& buffer, uint64_t offset, uint64_t size, const char* what = "buffer");

  Range part(uint64_t offset, uint64_t part_size) const { return {buffer, memory + offset, part_size}; }
  Access reading() const { return {&buffer.usage, false}; }
  Access writing() const {
    return {.usage = &buffer.usage,
            .writes = true,
            .replaces = !buffer.shares_usage && size == buffer.whole.end - buffer.whole.start};
  }

  const Buffer& buffer;
  pk_plugin_memory memory;
  uint64_t size;
};

}  // namespace pk::core
