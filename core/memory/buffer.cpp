#include "core/memory/buffer.hpp"

#include "support/caller.hpp"
#include "support/recycling_allocator.hpp"

namespace pk::core {

std::shared_ptr<Buffer> Buffer::part(uint64_t offset, uint64_t part_size, std::shared_ptr<void> keeper) const {
  auto result = std::make_shared<Buffer>(device, memory + offset, part_size, kind, usage, std::move(keeper));
  result->whole = whole;
  result->shares_usage = shares_usage;
  return result;
}

std::shared_ptr<Buffer> allocate(PooledDevice& device, pk_memory_kind kind, uint64_t size) {
  auto buffer = std::allocate_shared<Buffer>(RecyclingAllocator<Buffer>(), device,
                                             device.pool().take(kind, size, Pool::Purpose::buffer), size, kind);
  // On most devices, the host pointer is an address for kernels too.
  if (kind != PK_MEMORY_DEVICE) expose(buffer);
  return buffer;
}

void list_address(const std::shared_ptr<Buffer>& buffer) {
  auto* host = static_cast<std::byte*>(buffer->memory.host);
  if (host != nullptr) host -= buffer->memory.address - buffer->whole.start;
  buffer->device.addresses().add({buffer->whole,
                                  &buffer->usage,
                                  {buffer->memory.handle, host, buffer->kind, buffer->shares_usage},
                                  owner_of(buffer)});
}

uint64_t expose(const std::shared_ptr<Buffer>& buffer) {
  buffer->device.require_usable();
  if (!buffer->usage.exposed) {
    // The caller can order its own work, but knows nothing of the block's last owner.
    buffer->device.add_barrier(buffer->usage.inherited());
    buffer->usage.exposed = true;
  }
  list_address(buffer);
  return buffer->memory.address;
}

std::shared_ptr<void> owner_of(const std::shared_ptr<Buffer>& buffer) {
  return buffer->owner != nullptr ? buffer->owner : buffer;
}

Range Range::of(const Buffer& buffer, uint64_t offset, uint64_t size, const char* what) {
  if (size == PK_WHOLE_SIZE) size = buffer.size - std::min(offset, buffer.size);
  if (!fits(offset, size, buffer.size)) {
    fail<CallError>(PK_ERROR_OUT_OF_RANGE, "{} bytes at offset {} are outside the {}, which has {} bytes", size, offset,
                    what, buffer.size);
  }
  return {buffer, buffer.memory + offset, size};
}

}  // namespace pk::core

using namespace pk::core;

[[gnu::flatten]] pk_status pk_buffer_create(pk_device device, pk_memory_kind kind, uint64_t size, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    if (kind > PK_MEMORY_SHARED) {
      fail<CallError>(PK_ERROR_INVALID_ARGUMENT,
                      "the memory kind {} can't be created; pass PK_MEMORY_DEVICE, _PINNED or _SHARED, or use "
                      "pk_buffer_wrap",
                      kind);
    }
    result = make_handle(allocate(device_of(device), kind, size));
  });
}

pk_status pk_buffer_create_unified(pk_device device, pk_memory_kind kind, uint64_t size, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    if (kind != PK_MEMORY_PINNED && kind != PK_MEMORY_SHARED) {
      fail<CallError>(PK_ERROR_INVALID_ARGUMENT,
                      "the memory kind {} can't be unified; pass PK_MEMORY_PINNED or _SHARED", kind);
    }
    PooledDevice& opened = device_of(device);
    const pk_memory_kind pooled = opened.table().memory_create_unified != nullptr ? unified_memory : kind;
    auto created =
        std::make_shared<Buffer>(opened, opened.pool().take(pooled, size, Pool::Purpose::buffer), size, kind);
    if (reinterpret_cast<uintptr_t>(created->memory.host) != created->memory.address) {
      fail(PK_ERROR_UNSUPPORTED,
           "{}: the host and kernels see this memory at different addresses; use pk_buffer_create and "
           "pk_buffer_get_address",
           opened.label());
    }
    expose(created);
    result = make_handle(std::move(created));
  });
}

pk_status pk_device_find_buffer(pk_device device, uint64_t address, pk_buffer* buffer, uint64_t* offset) {
  return guard(__func__, [&] {
    clear(buffer, offset);
    required(buffer, "buffer");
    required(offset, "offset");
    PooledDevice& opened = device_of(device);
    opened.require_usable();
    std::vector<AddressMap::Allocation> holders;
    opened.addresses().find(address, holders);
    if (holders.empty()) fail<CallError>(PK_ERROR_NOT_FOUND, "no buffer of {} holds {:#x}", opened.label(), address);
    const auto& [extent, usage, description, owner] =
        *std::ranges::max_element(holders, {}, [](const auto& holder) { return holder.extent.end; });
    auto found = std::make_shared<Buffer>(opened, pk_plugin_memory{description.handle, extent.start, description.host},
                                          extent.end - extent.start, description.kind, *usage, owner);
    found->shares_usage = description.shares_usage;
    *buffer = make_handle(std::move(found));
    *offset = address - extent.start;
  });
}

pk_status pk_buffer_subrange(pk_buffer buffer, uint64_t offset, uint64_t size, pk_buffer* part) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(part, "part");
    const Pin<Buffer> whole(buffer);
    const Range range = Range::of(*whole, offset, size);
    result = make_handle(whole->part(offset, range.size, owner_of(whole.share())));
  });
}

pk_status pk_buffer_get_info(pk_buffer buffer, pk_buffer_info* info) {
  return guard(__func__, [&] {
    const SizedOutput output(info, "info");
    const Pin<Buffer> pinned(buffer);
    output.set({.size = pinned->size,
                .host = pinned->kind == PK_MEMORY_DEVICE ? nullptr : pinned->memory.host,
                .kind = pinned->kind});
  });
}

pk_status pk_buffer_get_device(pk_buffer buffer, pk_device* device) {
  return guard(__func__, [&] {
    pk_device& result = cleared(device, "device");
    result = Pin<Buffer>(buffer)->device.new_handle();
  });
}

pk_status pk_buffer_get_address(pk_buffer buffer, uint64_t* address) {
  return guard(__func__, [&] {
    uint64_t& result = cleared(address, "address");
    result = expose(Pin<Buffer>(buffer).share());
  });
}

pk_status pk_buffer_discard(pk_buffer buffer) {
  return guard(__func__, [&] {
    const Pin<Buffer> pinned(buffer);
    if (Range::of(*pinned, 0, PK_WHOLE_SIZE).writing().replaces) pinned->usage.forget_provenance();
  });
}
