// The calls that allocate, free and describe memory.
#include <polykern_cuda.h>

#include "compat/runtime/capture.hpp"
#include "compat/runtime/nvidia.hpp"
#include "compat/runtime/properties.hpp"

using namespace pk::cudart;

namespace {

using Origin = Allocation::Origin;

void allocate_into(void** pointer, cudaMemoryType type, size_t size, unsigned flags = 0) {
  required(pointer) = nullptr;
  Device& device = current_device();
  forbid_strict_captures();
  if (size == 0) return;
  const AllocationRef allocation = allocate(device, type, size);
  allocation->flags = flags;
  publish(allocation);
  *pointer = as_pointer(allocation->address);
}

cudaPitchedPtr allocate_pitched(const cudaExtent& extent) {
  require(extent.width <= largest_pitch - pitch_alignment, "the rows are too wide");
  cudaPitchedPtr result{.pitch = (extent.width + pitch_alignment - 1) / pitch_alignment * pitch_alignment,
                        .xsize = extent.width,
                        .ysize = extent.height};
  size_t size = 0;
  require(
      !__builtin_mul_overflow(result.pitch, extent.height, &size) && !__builtin_mul_overflow(size, extent.depth, &size),
      "the size overflows", cudaErrorMemoryAllocation);
  allocate_into(&result.ptr, cudaMemoryTypeDevice, size);
  return result;
}

// A kernel may reach the memory through pointers that no call has seen, so all the work that could must end first.
void release(const Allocation& allocation) {
  forbid_strict_captures();
  synchronize(allocation.device);
  if (allocation.is_on_host() || allocation.device.has_peers) {
    for (int ordinal = 0; ordinal < most_devices; ++ordinal) {
      Device* other = opened_device(ordinal);
      if (other != nullptr && other != &allocation.device) synchronize(*other);
    }
  }
  require(withdraw(allocation), "the pointer has been freed");
}

cudaError_t free_memory(void* pointer, Side side) {
  return api([&] {
    const Device& device = current_device();
    if (pointer == nullptr) return;
    const Located found = locate(pointer, side, device);
    require(found.is_start() && found.allocation->can_be_freed(), "the pointer is not the start of a live allocation");
    require((found.allocation->type == cudaMemoryTypeHost) == (side == Side::host),
            "cudaFreeHost frees pinned memory, and cudaFree the other kinds");
    release(*found.allocation);
  });
}

Located locate_on_host(void* pointer) {
  Located found = locate(pointer, Side::host, current_device());
  require(found.allocation != nullptr && found.allocation->is_on_host(), "the memory is not pinned or registered");
  return found;
}

void require_managed(const void* pointer, size_t size) {
  const auto [allocation, offset] = locate(pointer, Side::host, current_device());
  require(allocation != nullptr && allocation->type == cudaMemoryTypeManaged && size <= allocation->size - offset,
          "the range is not in managed memory");
}

int driver_number_of(cudaMemLocation location) {
  require(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent,
          "there is no such location");
  if (location.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  return static_cast<int>(device_at(location.id).native.device);
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return api([&] { allocate_into(pointer, cudaMemoryTypeDevice, size); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api([&] {
    required(pointer) = nullptr;
    required(pitch) = 0;
    const cudaPitchedPtr result = allocate_pitched({width, height, 1});
    *pointer = result.ptr;
    *pitch = result.pitch;
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return api([&] {
    required(pointer) = {};
    *pointer = allocate_pitched(extent);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api([&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, "there is no such flag");
    allocate_into(pointer, cudaMemoryTypeManaged, size);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) { return cudaHostAlloc(pointer, size, cudaHostAllocDefault); }

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return api([&] {
    require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined),
            "there is no such flag");
    allocate_into(pointer, cudaMemoryTypeHost, size, flags | cudaHostAllocMapped);
  });
}

cudaError_t cudaFree(void* pointer) { return free_memory(pointer, Side::device); }
cudaError_t cudaFreeHost(void* pointer) { return free_memory(pointer, Side::host); }

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return api([&] {
    Device& device = current_device();
    require(pointer != nullptr && size != 0, "the range is empty");
    require(flags < 2 * cudaHostRegisterReadOnly, "there is no such flag");
    require(flags <= (cudaHostRegisterPortable | cudaHostRegisterMapped),
            "read-only and I/O memory can't be registered", cudaErrorNotSupported);
    forbid_strict_captures();
    if (const AllocationRef known = locate(pointer, Side::host, device).allocation) {
      fail(known->origin == Origin::registered ? cudaErrorHostMemoryAlreadyRegistered : cudaErrorInvalidValue,
           "the runtime has that memory already");
    }
    pk_buffer buffer = nullptr;
    device.check(pk_buffer_wrap(device.handle, pointer, size, &buffer));
    const auto allocation = std::make_shared<Allocation>(device, buffer, Origin::registered);
    allocation->flags = flags | cudaHostRegisterMapped;
    require(publish(allocation), "part of the range is registered already", cudaErrorHostMemoryAlreadyRegistered);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api([&] {
    require(pointer != nullptr, "the pointer is null");
    const Located found = locate(pointer, Side::host, current_device());
    require(found.allocation != nullptr, "the memory is not registered", cudaErrorHostMemoryNotRegistered);
    require(found.is_start() && found.allocation->origin == Origin::registered, "no registration starts there");
    release(*found.allocation);
  });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags) {
  return api([&] {
    required(device_pointer) = nullptr;
    require(flags == 0, "the flags must be 0");
    const auto [allocation, offset] = locate_on_host(pointer);
    require(&allocation->device == &current_device() || allocation->device.is_cuda,
            "on this backend, host memory is mapped for one device alone", cudaErrorNotSupported);
    *device_pointer = as_pointer(allocation->address + offset);
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return api([&] { required(flags) = locate_on_host(pointer).allocation->flags; });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api([&] {
    const auto [allocation, offset] = locate(pointer, Side::unknown, current_device());
    required(attributes) = {.type = cudaMemoryTypeUnregistered, .device = cudaInvalidDeviceId};
    if (allocation == nullptr) {
      attributes->hostPointer = const_cast<void*>(pointer);
      return;
    }
    *attributes = {.type = allocation->type,
                   .device = allocation->device.ordinal,
                   .devicePointer = as_pointer(allocation->address + offset),
                   .hostPointer = allocation->is_on_host() ? as_pointer(allocation->host + offset) : nullptr};
  });
}

cudaError_t cudaMemGetInfo(size_t* free_size, size_t* total_size) {
  return api([&] {
    Device& device = current_device();
    uint64_t unused = 0;
    uint64_t total = 0;
    device.check(pk_device_get_memory(device.handle, &unused, &total));
    set_if_wanted(free_size, unused);
    set_if_wanted(total_size, total);
  });
}

// Advice, prefetching and attachment change only the speed, and only NVIDIA's driver has a use for them.

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
  return api([&] {
    require_managed(pointer, size);
    require(size != 0, "the range is empty");
    require(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy, "there is no such advice");
    const bool has_location = advice == cudaMemAdviseSetPreferredLocation || advice == cudaMemAdviseSetAccessedBy ||
                              advice == cudaMemAdviseUnsetAccessedBy;
    const int number = has_location ? driver_number_of(location) : 0;
    if (current_device().is_cuda) call_driver("cuMemAdvise", pointer, size, advice, number);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    require_managed(pointer, size);
    require(flags == 0, "the flags must be 0");
    const int number = driver_number_of(location);
    if (is_captured(*found) || !found->device.is_cuda) return;
    call_driver("cuMemPrefetchAsync", pointer, size, number, found->handle);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned flags) {
  return api([&] {
    const StreamRef found = find_stream(stream);
    require_managed(pointer, size);
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle,
            "there is no such flag");
    require(flags != cudaMemAttachSingle || found->kind != Stream::Kind::legacy,
            "memory can't be attached to the legacy default stream alone");
  });
}

cudaError_t pk_cuda_get_buffer(const void* pointer, uint64_t size, pk_buffer* buffer) {
  return api([&] {
    required(buffer) = nullptr;
    const auto [allocation, offset] = locate(pointer, Side::device, current_device());
    require(allocation != nullptr, "the pointer is not in a live allocation");
    allocation->device.check(pk_buffer_subrange(allocation->buffer.get(), offset, size, buffer));
  });
}
