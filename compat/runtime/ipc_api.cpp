// The calls that share memory and events between processes.
#include <algorithm>
#include <bit>
#include <map>

#include "compat/runtime/capture.hpp"
#include "compat/runtime/ipc_channel.hpp"

using namespace pk::cudart;
using pk::support::Descriptor;

namespace {

// CUDA gives the same pointer for a handle that is opened again, and counts.
struct Opened {
  struct Entry {
    std::weak_ptr<Allocation> allocation;
    size_t count = 0;
  };
  std::mutex mutex;
  std::map<std::pair<Ticket::Number, int>, Entry> entries;  // by object and ordinal
};

constexpr std::string_view event_mark = "event";

AllocationRef open_memory(Device& device, const Ticket& ticket) {
  const pk_ipc_memory memory = redeem(ticket);
  const Descriptor received(memory.descriptor);
  pk_buffer buffer = nullptr;
  device.check(pk_buffer_open_ipc(device.handle, &memory, &buffer));
  auto allocation = std::make_shared<Allocation>(device, buffer, Allocation::Origin::other_process);
  publish(allocation);
  return allocation;
}

}  // namespace

void __pk_cuda_expect_ipc() { allocate_for_other_processes(); }

cudaError_t __pk_cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
  return api([&] {
    required(handle);
    Device& device = current_device();
    const AllocationRef allocation = locate(pointer, Side::device, device).allocation;
    require(allocation != nullptr && allocation->type == cudaMemoryTypeDevice &&
                allocation->origin == Allocation::Origin::allocated,
            "the pointer is not into memory from cudaMalloc");
    const auto describe = [weak = std::weak_ptr(allocation)]() -> std::optional<pk_ipc_memory> {
      const AllocationRef alive = weak.lock();
      if (alive == nullptr) return std::nullopt;
      pk_ipc_memory memory;
      if (pk_status status = pk_buffer_get_ipc(alive->buffer.get(), &memory)) {
        fail_aloud(cudaErrorNotSupported, pk_status_code(status) == PK_ERROR_INVALID_ARGUMENT
                                              ? "the memory was allocated before the library that shares it was loaded"
                                              : pk_status_message(status));
      }
      return memory;
    };
    // The caller is the one to hear of a failure.
    const Descriptor trial(describe().value_or(pk_ipc_memory{.descriptor = -1}).descriptor);
    *handle = std::bit_cast<cudaIpcMemHandle_t>(offer(allocation, describe));
  });
}

cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  return api([&] {
    required(pointer) = nullptr;
    require(flags == cudaIpcMemLazyEnablePeerAccess, "the flags must be cudaIpcMemLazyEnablePeerAccess");
    Device& device = current_device();
    const auto ticket = std::bit_cast<Ticket>(handle);
    auto& [mutex, entries] = the<Opened>();
    const std::lock_guard lock(mutex);
    Opened::Entry& entry = entries[{ticket.object, device.ordinal}];
    AllocationRef allocation = entry.allocation.lock();
    if (allocation == nullptr) entry = {allocation = open_memory(device, ticket)};
    ++entry.count;
    *pointer = as_pointer(allocation->address);
  });
}

cudaError_t cudaIpcCloseMemHandle(void* pointer) {
  return api([&] {
    const Located found = locate(pointer, Side::device, current_device());
    require(found.is_start() && found.allocation->origin == Allocation::Origin::other_process,
            "the pointer is not one that cudaIpcOpenMemHandle gave");
    forbid_strict_captures();
    synchronize(found.allocation->device);
    auto& [mutex, entries] = the<Opened>();
    const std::lock_guard lock(mutex);
    const auto entry =
        std::ranges::find(entries, found.allocation, [](const auto& each) { return each.second.allocation.lock(); });
    require(entry != entries.end(), "the pointer has been closed");
    if (--entry->second.count != 0) return;
    entries.erase(entry);
    withdraw(*found.allocation);
  });
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return api([&] {
    required(handle);
    const std::shared_ptr<IpcEvent> shared = the<Events>().get(event)->ipc;
    require(shared != nullptr, "the event was not made with cudaEventInterprocess", cudaErrorInvalidResourceHandle);
    *handle = std::bit_cast<cudaIpcEventHandle_t>(offer(shared, [weak = std::weak_ptr(shared)] {
      std::optional<pk_ipc_memory> memory;
      if (const std::shared_ptr<IpcEvent> alive = weak.lock()) {
        memory = {.descriptor = pk::support::duplicate(alive->file().get()).release()};
        event_mark.copy(memory->backend, sizeof memory->backend);
      }
      return memory;
    }));
  });
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return api([&] {
    required(event) = nullptr;
    Device& device = current_device();
    const pk_ipc_memory memory = redeem(std::bit_cast<Ticket>(handle));
    Descriptor received(memory.descriptor);
    require(memory.backend == event_mark, "the handle is not of an event");
    *event = the<Events>().add(std::make_shared<Event>(device, false, std::make_shared<IpcEvent>(std::move(received))));
  });
}
