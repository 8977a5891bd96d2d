#include "core/buffer.hpp"

#include "core/caller.hpp"
#include "core/debug.hpp"

namespace pk::core {
namespace {

// The caller's memory, made known to the device.
class Wrapping {
 public:
  Wrapping(Device& device, void* host, uint64_t size) : device_(device) {
    // A released wrapping may cover pages that the caller has since freed and mapped anew.
    device.unwrapper().collect();
    device.call(&pk_plugin::memory_create, device.native(), PK_MEMORY_WRAPPED, host, size, &memory);
    memory.host = host;
  }
  Wrapping(const Wrapping&) = delete;
  Wrapping& operator=(const Wrapping&) = delete;

  ~Wrapping() {
    guard("pk_buffer_release", [&] {
      device_.unwrapper().retire_at_once(
          usage.exposed ? device_.everything() : usage.fence(), [&device = device_, wrapped = memory] {
            device.destroy(&pk_plugin::memory_destroy, device.native(), PK_MEMORY_WRAPPED, &wrapped);
          });
    });
  }

  pk_plugin_memory memory{};
  Usage usage;

 private:
  Device& device_;
};

std::shared_ptr<Buffer> allocate(Device& device, pk_memory_kind kind, uint64_t size) {
  Pool::Lease block = device.pool().take(kind, size, Pool::Purpose::buffer);
  // On most devices, the host pointer is an address for kernels too.
  if (kind != PK_MEMORY_DEVICE) block->usage.exposed.store(true, std::memory_order_relaxed);
  return std::make_shared<Buffer>(device, std::move(block), size, kind);
}

}  // namespace

std::shared_ptr<Buffer> wrap(Device& device, void* host, uint64_t size) {
  if ((device.info().features & PK_FEATURE_WRAP_HOST_MEMORY) == 0) {
    fail(PK_ERROR_UNSUPPORTED, "{}: the device can't use host memory in place; create a PK_MEMORY_PINNED buffer",
         device.label());
  }
  if (size == 0) {
    std::shared_ptr<Buffer> empty = allocate(device, PK_MEMORY_DEVICE, 0);
    empty->kind = PK_MEMORY_WRAPPED;
    empty->memory.host = host;
    return empty;
  }
  constexpr uint64_t address_space_size = uint64_t{1} << 56;
  if (!fits(reinterpret_cast<uintptr_t>(required(host, "host")), size, address_space_size)) {
    fail<CallError>(PK_ERROR_OUT_OF_RANGE, "{} bytes at {} can't be the host's memory", size, host);
  }
  auto wrapping = std::make_shared<Wrapping>(device, host, size);
  return std::make_shared<Buffer>(device, wrapping->memory, size, PK_MEMORY_WRAPPED, wrapping->usage, wrapping);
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

pk_status pk_buffer_wrap(pk_device device, void* host, uint64_t size, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    result = make_handle(wrap(device_of(device), host, size));
  });
}

pk_status pk_buffer_subrange(pk_buffer buffer, uint64_t offset, uint64_t size, pk_buffer* part) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(part, "part");
    const Pin<Buffer> whole(buffer);
    const Range range = Range::of(*whole, offset, size);
    // It holds the memory's owner and not its parent, so that parts of parts make no chain.
    std::shared_ptr<void> owner = whole->owner != nullptr ? whole->owner : whole.share();
    result = make_handle(
        std::make_shared<Buffer>(whole->device, range.memory, range.size, whole->kind, whole->usage, std::move(owner)));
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
    const Pin<Buffer> pinned(buffer);
    pinned->device.require_usable();
    if (!pinned->usage.exposed) {
      // The caller can order its own work, but knows nothing of the block's last owner.
      pinned->device.add_barrier(pinned->usage.inherited());
      pinned->usage.exposed = true;
    }
    note_address_taken(pinned.share());
    result = pinned->memory.address;
  });
}

pk_status pk_buffer_release(pk_buffer buffer) { return release_handle<Buffer>(__func__, buffer); }
