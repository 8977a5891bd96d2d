#include "core/memory/buffer.hpp"

#include "core/memory/borrowing.hpp"
#include "support/caller.hpp"
#include "core/launch/debug.hpp"

namespace pk::core {

std::shared_ptr<Buffer> allocate(Device& device, pk_memory_kind kind, uint64_t size) {
  Pool::Lease block = device.pool().take(kind, size, Pool::Purpose::buffer);
  // On most devices, the host pointer is an address for kernels too.
  if (kind != PK_MEMORY_DEVICE) block->usage.exposed.store(true, std::memory_order_relaxed);
  return std::make_shared<Buffer>(device, std::move(block), size, kind);
}

uint64_t expose(const std::shared_ptr<Buffer>& buffer) {
  buffer->device.require_usable();
  if (!buffer->usage.exposed) {
    // The caller can order its own work, but knows nothing of the block's last owner.
    buffer->device.add_barrier(buffer->usage.inherited());
    buffer->usage.exposed = true;
  }
  note_address_taken(buffer);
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

pk_status pk_buffer_subrange(pk_buffer buffer, uint64_t offset, uint64_t size, pk_buffer* part) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(part, "part");
    const Pin<Buffer> whole(buffer);
    const Range range = Range::of(*whole, offset, size);
    result = make_handle(std::make_shared<Buffer>(whole->device, range.memory, range.size, whole->kind, whole->usage,
                                                  owner_of(whole.share())));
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

pk_status pk_buffer_release(pk_buffer buffer) {
  return release_and_tell_owner([&, name = __func__] { return release_handle<Buffer>(name, buffer); });
}
