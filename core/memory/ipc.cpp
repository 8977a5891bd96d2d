// Device memory that several processes use.
#include <polykern/runtime.h>

#include <cstring>

#include "core/memory/buffer.hpp"
#include "support/caller.hpp"

namespace pk::core {
namespace {

PooledDevice& sharing_device(PooledDevice& device) {
  device.require_usable();
  if (device.table().memory_open_ipc == nullptr) {
    fail(PK_ERROR_UNSUPPORTED, "{}: the backend can't share memory between processes; copy through the host",
         device.label());
  }
  return device;
}

class OpenedMemory {
 public:
  OpenedMemory(PooledDevice& device, const pk_ipc_memory& description) : device_(device) {
    device.call(&pk_plugin::memory_open_ipc, device.native(), &description, &memory);
  }
  OpenedMemory(const OpenedMemory&) = delete;
  OpenedMemory& operator=(const OpenedMemory&) = delete;

  ~OpenedMemory() {
    guard("pk_buffer_release", [&] {
      device_.reaper().retire_at_once(device_.everything(), [&device = device_, closed = memory] {
        device.destroy(&pk_plugin::memory_destroy, device.native(), PK_MEMORY_DEVICE, &closed);
      });
    });
  }

  pk_plugin_memory memory{};
  Usage usage;

 private:
  PooledDevice& device_;
};

}  // namespace
}  // namespace pk::core

using namespace pk::core;

pk_status pk_buffer_create_ipc(pk_device device, uint64_t size, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    PooledDevice& opened = sharing_device(device_of(device));
    result = make_handle(std::make_shared<Buffer>(opened, opened.pool().take(ipc_memory, size, Pool::Purpose::buffer),
                                                  size, PK_MEMORY_DEVICE));
  });
}

pk_status pk_buffer_get_ipc(pk_buffer buffer, pk_ipc_memory* memory) {
  return guard(__func__, [&] {
    *required(memory, "memory") = {.descriptor = -1};
    const Pin<Buffer> pinned(buffer);
    PooledDevice& device = sharing_device(pinned->device);
    if (pinned->block == nullptr || pinned->block->kind() != ipc_memory)
      fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the buffer was not made by pk_buffer_create_ipc");
    // The other process knows nothing of the memory's last owner.
    pinned->usage.inherited().wait();
    expose(pinned.share());
    pk_ipc_memory described{.descriptor = -1, .size = pinned->size};
    std::string_view(device.info().backend).copy(described.backend, sizeof described.backend);
    device.call(&pk_plugin::memory_describe_ipc, device.native(), &pinned->memory, &described);
    *memory = described;
  });
}

pk_status pk_buffer_open_ipc(pk_device device, const pk_ipc_memory* memory, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    PooledDevice& opened = sharing_device(device_of(device));
    const pk_ipc_memory& given = *required(memory, "memory");
    const std::string_view backend(given.backend, strnlen(given.backend, sizeof given.backend));
    if (backend != opened.info().backend) {
      fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the memory is of the backend `{}`, and the device is {}", backend,
                      opened.label());
    }
    if (!fits(given.offset, given.size, given.allocation_size))
      fail<CallError>(PK_ERROR_OUT_OF_RANGE, "the memory lies outside its allocation");
    const auto owner = std::make_shared<OpenedMemory>(opened, given);
    auto created = std::make_shared<Buffer>(opened, owner->memory + given.offset, given.size, PK_MEMORY_DEVICE,
                                            owner->usage, owner);
    expose(created);
    result = make_handle(std::move(created));
  });
}
