// The calls that choose, configure and reset devices.
#include <cuda_profiler_api.h>
#include <polykern/heap.h>
#include <polykern_cuda.h>

#include "compat/runtime/array.hpp"
#include "compat/runtime/capture.hpp"
#include "compat/runtime/nvidia.hpp"
#include "compat/runtime/texture.hpp"

using namespace pk::cudart;

namespace {

void set_flags(Device& device, unsigned flags) {
  const unsigned schedule = flags & cudaDeviceScheduleMask;
  require(flags <= cudaDeviceMask && (schedule & (schedule - 1)) == 0, "the flags are unknown, or name two schedules");
  device.flags = flags;
}

bool can_access(const Device& device, const Device& peer) {
  int answer = 0;
  if (device.is_cuda && &device != &peer) {
    call_driver("cuDeviceCanAccessPeer", &answer, static_cast<int>(device.native.device),
                static_cast<int>(peer.native.device));
  }
  return answer != 0;
}

// The size of printf's buffer is the core's on every backend.
constexpr size_t printf_buffer_size = 4 << 20;

// The CPU has more than CUDA's largest stack, and without recursion a kernel is compiled with all that it needs.
size_t stack_size_of(const Device& device) {
  return device.info.kind == PK_DEVICE_CPU || !device.has(PK_FEATURE_RECURSION) ? 512 << 10 : 1 << 10;
}

bool is_hint(cudaLimit limit) {
  return limit == cudaLimitMaxL2FetchGranularity || limit == cudaLimitPersistingL2CacheSize;
}

size_t limit_of(const Device& device, cudaLimit limit) {
  if (limit == cudaLimitPrintfFifoSize) return printf_buffer_size;
  size_t value = 0;
  if (limit == cudaLimitMallocHeapSize) {
    check(pk_device_get_heap_size(device.handle, &value));
  } else if (device.is_cuda) {
    call_driver("cuCtxGetLimit", &value, limit);
  } else if (!is_hint(limit)) {
    require(limit == cudaLimitStackSize, "this backend has no such limit", cudaErrorUnsupportedLimit);
    value = stack_size_of(device);
  }
  return value;
}

// For a call that means something to NVIDIA's driver alone.
cudaError_t tell_driver(const char* function) {
  return api([&] {
    if (current_device().is_cuda) call_driver(function);
  });
}

}  // namespace

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api([&] { required(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
  return api([&] {
    required(count) = 0;
    *count = device_count();
  });
}

cudaError_t cudaGetDevice(int* device) {
  return api([&] { required(device) = device_at(current_ordinal()).ordinal; });
}

cudaError_t cudaSetDevice(int device) {
  return api([&] { set_current_device(device_at(device)); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return api([&] {
    Device& found = device_at(device);
    require(flags <= cudaInitDeviceFlagsAreValid, "there is no such flag");
    if (flags != 0) set_flags(found, device_flags);
  });
}

cudaError_t pk_cuda_get_device(int ordinal, pk_device* device) {
  return api([&] {
    required(device) = nullptr;
    *device = device_at(ordinal).handle;
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api([&] { set_flags(current_device(), flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api([&] { required(flags) = current_device().flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api([&] {
    const Device& device = current_device();
    if (limit == cudaLimitMallocHeapSize) return check(pk_device_set_heap_size(device.handle, value));
    if (device.is_cuda && limit != cudaLimitPrintfFifoSize) return call_driver("cuCtxSetLimit", limit, value);
    require(is_hint(limit) || value <= limit_of(device, limit), "the limit can't be raised", cudaErrorUnsupportedLimit);
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api([&] { required(value) = limit_of(current_device(), limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api([&] {
    require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual, "there is no such preference");
    current_device().cache_preference = preference;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api([&] { required(preference) = current_device().cache_preference; });
}

// As on NVIDIA's current GPUs, the banks' size is fixed.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  return api([&] { require(static_cast<unsigned>(banks) <= cudaSharedMemBankSizeEightByte, "there is no such size"); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return api([&] { required(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api([&] {
    set_if_wanted(least, 0);
    set_if_wanted(greatest, greatest_priority(current_device()));
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access_peer, int device, int peer) {
  return api([&] { required(can_access_peer) = can_access(device_at(device), device_at(peer)) ? 1 : 0; });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api([&] {
    Device& other = device_at(peer);
    require(flags == 0, "the flags must be 0");
    require(can_access(current_device(), other), "the device can't reach that one's memory",
            cudaErrorPeerAccessUnsupported);
    call_driver("cuCtxEnablePeerAccess", other.native.context, flags);
    other.has_peers = true;
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api([&] {
    const Device& other = device_at(peer);
    require(can_access(current_device(), other), "access was not enabled", cudaErrorPeerAccessNotEnabled);
    call_driver("cuCtxDisablePeerAccess", other.native.context);
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer) {
  return api([&] {
    const Device& source = device_at(device);
    const Device& other = device_at(peer);
    require(device != peer, "the two devices are the same", cudaErrorInvalidDevice);
    require(attribute >= cudaDevP2PAttrPerformanceRank && attribute <= cudaDevP2PAttrCudaArrayAccessSupported,
            "there is no such attribute");
    required(value) = 0;
    if (!source.is_cuda) return;
    call_driver("cuDeviceGetP2PAttribute", value, attribute, static_cast<int>(source.native.device),
                static_cast<int>(other.native.device));
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api([] {
    Device& device = current_device();
    forbid_capture(device);
    synchronize(device);
  });
}

cudaError_t cudaDeviceReset() {
  return api([] {
    Device* device = opened_device(current_ordinal());
    if (device == nullptr) return;
    // A fault that nobody has heard of is worth its message, but is not this call's error.
    if (pk_status status = pk_device_wait(device->handle); status != PK_OK && device->sticky_error == cudaSuccess) {
      if (!is_exiting()) print_problem(pk_status_message(status));
      device->drain();
    }
    abandon_captures(*device);
    unload_modules(*device);
    destroy_textures(*device);
    destroy_arrays(*device);
    withdraw_all(*device);
    device->flags = 0;
    device->cache_preference = cudaFuncCachePreferNone;
    device->sticky_error = cudaSuccess;
    destroy_streams_and_events(*device);
    device->check(pk_device_reset_heap(device->handle));
    device->check(pk_device_trim_pool(device->handle));
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaCtxResetPersistingL2Cache() { return tell_driver("cuCtxResetPersistingL2Cache"); }
cudaError_t cudaProfilerStart() { return tell_driver("cuProfilerStart"); }
cudaError_t cudaProfilerStop() { return tell_driver("cuProfilerStop"); }
