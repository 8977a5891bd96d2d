// Allocations, copies and fills.
#include "rig.hpp"

using namespace pk::hip_rig;

namespace {

struct Allocation {
  pk_memory_kind kind;
  pk_plugin_memory memory;
  size_t size;
  bool is_fine_grained;
  int device;
};

// By address. With both executors, the host and the device use the same one.
std::map<uint64_t, Allocation>& allocations = *new std::map<uint64_t, Allocation>;

uint64_t number(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

const Allocation* holder_of(uint64_t address) {
  const auto next = allocations.upper_bound(address);
  if (next == allocations.begin()) return nullptr;
  const Allocation& candidate = std::prev(next)->second;
  return address - candidate.memory.address < candidate.size ? &candidate : nullptr;
}

pk_plugin_memory locate(const void* pointer, size_t size) {
  const Allocation* const holder = holder_of(number(pointer));
  require(holder != nullptr, "a transfer's memory must be known to HIP");
  const uint64_t offset = number(pointer) - holder->memory.address;
  require(size <= holder->size - offset, "a transfer must stay inside one allocation");
  pk_plugin_memory place = holder->memory;
  place.address += offset;
  if (place.host != nullptr) place.host = static_cast<char*>(place.host) + offset;
  return place;
}

void* create(pk_memory_kind kind, void* host, size_t size) {
  require(size != 0, "an allocation must not be empty");
  pk_plugin_memory memory{};
  check(executor().table->memory_create(executor().device, kind, host, size, &memory));
  remember_memory(kind, memory, size);
  return reinterpret_cast<void*>(memory.address);
}

void destroy(void* pointer, const std::set<pk_memory_kind>& kinds) {
  wait_for_device();
  const auto found = allocations.find(number(pointer));
  require(found != allocations.end() && kinds.contains(found->second.kind), "memory must be released as it was made");
  executor().table->memory_destroy(executor().device, found->second.kind, &found->second.memory);
  allocations.erase(found);
}

}  // namespace

namespace pk::hip_rig {

void remember_memory(pk_memory_kind kind, const pk_plugin_memory& memory, size_t size) {
  allocations[memory.address] = {kind, memory, size, kind != PK_MEMORY_DEVICE && kind != variable_memory,
                                 current_device()};
}

void forget_memory(uint64_t address) { allocations.erase(address); }

bool is_fine_grained(uint64_t address) {
  const Allocation* const holder = holder_of(address);
  return holder != nullptr && holder->is_fine_grained;
}

// A graph's commands find their memory anew, so that a replay after a release shows.
Command copy_command(void* destination, const void* source, size_t size, hipMemcpyKind kind) {
  require(kind == hipMemcpyDefault && size != 0, "the stand-in knows only copies of the default kind, with some bytes");
  require(number(destination) - number(source) >= size && number(source) - number(destination) >= size,
          "a copy's ranges must not overlap");
  return [=](pk_plugin_queue queue) {
    const pk_plugin_copy copy{locate(destination, size), locate(source, size), size};
    check(executor().table->queue_copy(queue, &copy));
  };
}

Command fill_command(void* destination, uint32_t pattern, uint32_t pattern_size, size_t count) {
  require(pattern_size == 1 || pattern_size == 2 || pattern_size == 4, "an element must have 1, 2 or 4 bytes");
  require(number(destination) % pattern_size == 0 && count != 0, "a fill must be aligned, with some elements");
  return [=](pk_plugin_queue queue) {
    const pk_plugin_fill fill{locate(destination, count * pattern_size), count * pattern_size, pattern, pattern_size};
    check(executor().table->queue_fill(queue, &fill));
  };
}

}  // namespace pk::hip_rig

hipError_t hipMalloc(void** pointer, size_t size) {
  return call([&] { *pointer = create(PK_MEMORY_DEVICE, nullptr, size); });
}

hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  return call([&] {
    require(flags == hipMemAttachGlobal, "memory for all streams must be attached globally");
    *pointer = create(PK_MEMORY_SHARED, nullptr, size);
  });
}

hipError_t hipFree(void* pointer) {
  return call([&] { destroy(pointer, {PK_MEMORY_DEVICE, PK_MEMORY_SHARED}); });
}

hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  return call([&] {
    const bool is_coherent = (flags & hipHostMallocCoherent) != 0;
    require(is_coherent != ((flags & hipHostMallocNonCoherent) != 0), "host memory must have one stated granularity");
    require(is_coherent || current_device() == device_without_atomics,
            "host memory must be coherent where it can be, for the host's atomics and polling");
    *pointer = create(PK_MEMORY_PINNED, nullptr, size);
    allocations.at(number(*pointer)).is_fine_grained = is_coherent;
  });
}

hipError_t hipHostFree(void* pointer) {
  return call([&] { destroy(pointer, {PK_MEMORY_PINNED}); });
}

hipError_t hipHostRegister(void* host, size_t size, unsigned flags) {
  return call([&] {
    require((flags & hipHostRegisterMapped) != 0, "memory for kernels must be mapped");
    const auto next = allocations.upper_bound(number(host));
    require(holder_of(number(host)) == nullptr && (next == allocations.end() || next->first - number(host) >= size),
            "no byte may be pinned twice");
    create(PK_MEMORY_WRAPPED, host, size);
  });
}

hipError_t hipHostUnregister(void* host) {
  return call([&] { destroy(host, {PK_MEMORY_WRAPPED}); });
}

hipError_t hipHostGetDevicePointer(void** pointer, void* host, unsigned flags) {
  return call([&] {
    require(flags == 0, "the flags must be 0");
    if (holder_of(number(host)) == nullptr) throw Refusal{hipErrorInvalidValue};
    *pointer = host;
  });
}

hipError_t hipPointerGetAttribute(void* answer, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return call([&] {
    const Allocation* const holder = holder_of(number(pointer));
    if (holder == nullptr) throw Refusal{hipErrorInvalidValue};
    if (attribute == HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL) {
      *static_cast<int*>(answer) = holder->device;
      return;
    }
    require(attribute == HIP_POINTER_ATTRIBUTE_HOST_POINTER, "the stand-in must know the attribute");
    if (holder->kind == PK_MEMORY_DEVICE || holder->kind == variable_memory) throw Refusal{hipErrorInvalidValue};
    *static_cast<void**>(answer) = pointer;
  });
}

// Like AMD's, it searches the memory of all devices.
hipError_t hipMemGetAddressRange(hipDeviceptr_t* start, size_t* size, hipDeviceptr_t pointer) {
  return call([&] {
    const Allocation* const holder = holder_of(number(pointer));
    if (holder == nullptr) throw Refusal{hipErrorNotFound};
    *start = reinterpret_cast<void*>(holder->memory.address);
    *size = holder->size;
  });
}

hipError_t hipMemcpyAsync(void* destination, const void* source, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return call([&] { enqueue(stream, copy_command(destination, source, size, kind)); });
}

hipError_t hipMemcpy2DAsync(void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return call([&] {
    require(kind == hipMemcpyDefault && width != 0 && height != 0,
            "the stand-in knows only the default kind, with some bytes");
    require(
        width <= std::min(destination_pitch, source_pitch) && std::max(destination_pitch, source_pitch) <= INT32_MAX,
        "a pitch must hold a row, and fit in 31 bits");
    const pk_plugin_rows rows{{locate(destination, (height - 1) * destination_pitch + width),
                               locate(source, (height - 1) * source_pitch + width), width},
                              height,
                              destination_pitch,
                              source_pitch};
    enqueue(stream, [&](pk_plugin_queue queue) { check(executor().table->queue_copy_rows(queue, &rows)); });
  });
}

hipError_t hipMemGetInfo(size_t* free_size, size_t* total_size) {
  return call([&] {
    *free_size = *total_size = executor().info.memory_size;
    for (const auto& [address, allocation] : allocations) {
      const bool counts = allocation.kind == PK_MEMORY_DEVICE && allocation.device == current_device();
      if (counts) *free_size -= std::min(*free_size, allocation.size);
    }
  });
}

hipError_t hipMemsetD8Async(hipDeviceptr_t destination, unsigned char value, size_t count, hipStream_t stream) {
  return call([&] { enqueue(stream, fill_command(destination, value, 1, count)); });
}

hipError_t hipMemsetD16Async(hipDeviceptr_t destination, unsigned short value, size_t count, hipStream_t stream) {
  return call([&] { enqueue(stream, fill_command(destination, value, 2, count)); });
}

hipError_t hipMemsetD32Async(hipDeviceptr_t destination, int value, size_t count, hipStream_t stream) {
  return call([&] { enqueue(stream, fill_command(destination, value, 4, count)); });
}
