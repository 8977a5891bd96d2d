#include "core/memory/borrowing.hpp"

#include <polykern/interop.h>

#include "support/caller.hpp"
#include "core/queue/queue.hpp"

namespace pk::core {
namespace {

// The caller's memory, made known to the device.
class Borrowing {
 public:
  Borrowing(Device& device, uint64_t address, uint64_t size, bool is_on_host)
      : memory{.address = address}, device_(device), is_wrapped_(is_on_host && size != 0) {
    void* host = reinterpret_cast<void*>(address);
    if (is_wrapped_) {
      // A released wrapping may cover pages that the caller has since freed and mapped anew.
      device.unwrapper().collect();
      device.pool().make_room_for(
          [&] { device.call(&pk_plugin::memory_create, device.native(), PK_MEMORY_WRAPPED, host, size, &memory); });
    } else if (size != 0) {
      device.call(&pk_plugin::memory_import, device.native(), address, size, &memory);
    }
    if (is_on_host) memory.host = host;
  }
  Borrowing(const Borrowing&) = delete;
  Borrowing& operator=(const Borrowing&) = delete;

  ~Borrowing() {
    guard("pk_buffer_release", [&] { give_back(); });
  }

  pk_plugin_memory memory;
  Usage usage;
  OwnerCallback tell_owner;

 private:
  void give_back() {
    if (!device_.is_usable() || (!is_wrapped_ && !tell_owner)) return;
    Fence work = usage.fence();
    if (usage.exposed) work.add(device_.everything());
    const auto unwrap = [&device = device_, is_wrapped = is_wrapped_, wrapped = memory] {
      if (is_wrapped) device.destroy(&pk_plugin::memory_destroy, device.native(), PK_MEMORY_WRAPPED, &wrapped);
    };
    if (!tell_owner) return device_.unwrapper().retire_at_once(std::move(work), unwrap);
    // A GPU's driver may wait for the whole device when it unwraps.
    const bool is_quick = work.points().empty() && (!is_wrapped_ || device_.is_host());
    if (is_quick && callback_of_release != nullptr) {
      unwrap();
      *std::exchange(callback_of_release, nullptr) = tell_owner;
    } else {
      device_.returner().retire(std::move(work), unwrap, tell_owner);
    }
  }

  Device& device_;
  bool is_wrapped_;
};

std::shared_ptr<Borrowing> borrow(Device& device, uint64_t address, uint64_t size, bool is_on_host) {
  device.require_usable();
  if (is_on_host && (device.info().features & PK_FEATURE_WRAP_HOST_MEMORY) == 0) {
    fail(PK_ERROR_UNSUPPORTED, "{}: the device can't use host memory in place; create a PK_MEMORY_PINNED buffer",
         device.label());
  }
  if (!is_on_host && device.table().memory_import == nullptr) {
    fail(PK_ERROR_UNSUPPORTED, "{}: the backend can't use device memory that others allocated; copy through the host",
         device.label());
  }
  if (!fits(address, size, is_on_host ? uint64_t{1} << 56 : UINT64_MAX) || (address == 0 && size != 0)) {
    fail<CallError>(address == 0 ? PK_ERROR_INVALID_ARGUMENT : PK_ERROR_OUT_OF_RANGE,
                    "{} bytes at {:#x} can't be the {}'s memory", size, address, is_on_host ? "host" : "device");
  }
  return std::make_shared<Borrowing>(device, address, size, is_on_host);
}

std::shared_ptr<Buffer> buffer_over(Device& device, const std::shared_ptr<Borrowing>& borrowing, uint64_t size,
                                    bool is_on_host) {
  return std::make_shared<Buffer>(device, borrowing->memory, size, is_on_host ? PK_MEMORY_WRAPPED : PK_MEMORY_DEVICE,
                                  borrowing->usage, borrowing);
}

}  // namespace

std::shared_ptr<Buffer> wrap(Device& device, void* host, uint64_t size) {
  if (size != 0) required(host, "host");
  return buffer_over(device, borrow(device, reinterpret_cast<uintptr_t>(host), size, true), size, true);
}

}  // namespace pk::core

using namespace pk::core;

pk_status pk_buffer_wrap(pk_device device, void* host, uint64_t size, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    result = make_handle(wrap(device_of(device), host, size));
  });
}

pk_status pk_buffer_import(pk_queue queue, const pk_borrowed_memory* memory, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    const pk_borrowed_memory given = read_sized(memory, "memory");
    check_flags(given.flags, PK_SHARE_HOST);
    const Pin<Queue> producer(queue);
    Device& device = producer->device();
    // A loop that borrows faster than the returner's thread gives back would run its lender out of memory.
    device.returner().collect();
    const bool is_on_host = (given.flags & PK_SHARE_HOST) != 0 || device.is_host();
    const std::shared_ptr<Borrowing> borrowing = borrow(device, given.address, given.size, is_on_host);
    borrowing->usage.note(producer->end(), true);
    result = make_handle(buffer_over(device, borrowing, given.size, is_on_host));
    borrowing->tell_owner = {given.release, given.release_user_data};
  });
}
