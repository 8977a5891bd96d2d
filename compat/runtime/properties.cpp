#include "compat/runtime/properties.hpp"

#include <cstdio>
#include <cstring>
#include <map>
#include <string_view>

#include "compat/runtime/array.hpp"
#include "compat/runtime/nvidia.hpp"

namespace pk::cudart {
namespace {

// Programs divide by these and size their grids with them, so what the driver does not say gets a usual GPU's value.
int known_or(uint64_t value, int usual) { return value != 0 ? static_cast<int>(value) : usual; }

bool can_unify(const Device& device, pk_memory_kind kind) {
  pk_buffer buffer = nullptr;
  const pk_status status = pk_buffer_create_unified(device.handle, kind, 1, &buffer);
  pk_buffer_release(buffer);
  return pk_status_code(status) != PK_ERROR_UNSUPPORTED;
}

// What the runtime has no calls for stays 0.
cudaDeviceProp describe(const Device& device) {
  const pk_device_info& info = device.info;
  pk_device_properties facts{.struct_size = sizeof facts};
  check(pk_device_get_properties(device.handle, &facts));

  cudaDeviceProp result{};
  std::snprintf(result.name, sizeof result.name, "%s", info.name);
  std::snprintf(result.gcnArchName, sizeof result.gcnArchName, "%s", info.backend);
  std::memcpy(result.uuid.bytes, facts.uuid, sizeof facts.uuid);
  result.major = known_or(facts.architecture_major, 8);
  result.minor = facts.architecture_minor;
  result.integrated = info.kind != PK_DEVICE_DISCRETE_GPU;
  result.pciDomainID = facts.pci_domain;
  result.pciBusID = facts.pci_bus;
  result.pciDeviceID = facts.pci_device;
  result.ECCEnabled = facts.has_error_correction;
  result.kernelExecTimeoutEnabled = facts.has_watchdog;

  result.warpSize = 32;
  result.maxThreadsPerBlock = info.max_block_threads;
  for (int axis = 0; axis < 3; ++axis) {
    result.maxThreadsDim[axis] = info.max_block[axis];
    result.maxGridSize[axis] = std::min<uint32_t>(info.max_grid[axis], INT_MAX);
  }
  result.sharedMemPerBlock = std::min(info.max_shared_size, usual_shared_limit);
  result.sharedMemPerBlockOptin = info.max_shared_size;
  result.regsPerBlock = known_or(facts.max_block_registers, 64 << 10);

  result.multiProcessorCount = known_or(info.compute_units, 16);
  result.maxThreadsPerMultiProcessor = known_or(facts.max_unit_threads, info.max_block_threads);
  result.maxBlocksPerMultiProcessor = known_or(facts.max_unit_blocks, 32);
  result.sharedMemPerMultiprocessor = known_or(facts.unit_shared_size, info.max_shared_size);
  result.regsPerMultiprocessor = known_or(facts.unit_registers, 64 << 10);
  result.clockRate = known_or(facts.clock_khz, 1'000'000);
  result.singleToDoublePrecisionPerfRatio = 2;
  result.globalL1CacheSupported = result.localL1CacheSupported = 1;
  result.concurrentKernels = result.deviceOverlap = 1;
  result.asyncEngineCount = known_or(facts.copy_engines, 1);

  result.totalGlobalMem = info.memory_size;
  result.totalConstMem = known_or(facts.constant_size, 64 << 10);
  result.l2CacheSize = known_or(std::min<uint64_t>(facts.cache_size, INT_MAX), 1 << 20);
  result.persistingL2CacheMaxSize = result.accessPolicyMaxWindowSize = result.l2CacheSize;
  result.memoryClockRate = known_or(facts.memory_clock_khz, 1'000'000);
  result.memoryBusWidth = known_or(facts.memory_bus_bits, 128);
  result.memPitch = largest_pitch;
  result.textureAlignment = result.surfaceAlignment = pitch_alignment;
  result.texturePitchAlignment = texture_pitch_alignment;
  set_texture_limits(result);
  result.cooperativeLaunch = info.compute_units != 0;
  result.memoryPoolsSupported = result.ipcEventSupported = 1;
  result.unifiedAddressing = result.canMapHostMemory = device.is_cuda || can_unify(device, PK_MEMORY_PINNED);
  result.managedMemory = device.is_cuda || can_unify(device, PK_MEMORY_SHARED);
  // It also promises that system-scope atomics are atomic against the host's, which no SPIR-V device does.
  const std::string_view backend = info.backend;
  result.concurrentManagedAccess = result.managedMemory && !device.has(PK_FEATURE_SHARED_MOVES_WHOLE) &&
                                   backend != "vulkan" && backend != "level_zero";
  result.hostRegisterSupported = device.has(PK_FEATURE_WRAP_HOST_MEMORY);
  result.canUseHostPointerForRegisteredMem = result.hostRegisterSupported && !device.has_own_addresses;
  result.pageableMemoryAccess = result.hostNativeAtomicSupported = info.kind == PK_DEVICE_CPU;

  if (device.is_cuda) {
    // The driver numbers its attributes as the runtime does.
    const auto ask = [&](cudaDeviceAttr attribute) {
      int value = 0;
      call_driver("cuDeviceGetAttribute", &value, attribute, static_cast<int>(device.native.device));
      return value;
    };
    result.persistingL2CacheMaxSize = ask(cudaDevAttrMaxPersistingL2CacheSize);
    result.accessPolicyMaxWindowSize = ask(cudaDevAttrMaxAccessPolicyWindowSize);
    result.computeMode = ask(cudaDevAttrComputeMode);
    result.computePreemptionSupported = ask(cudaDevAttrComputePreemptionSupported);
    result.streamPrioritiesSupported = ask(cudaDevAttrStreamPrioritiesSupported);
    result.singleToDoublePrecisionPerfRatio = ask(cudaDevAttrSingleToDoublePrecisionPerfRatio);
    result.reservedSharedMemPerBlock = ask(cudaDevAttrReservedSharedMemoryPerBlock);
    result.pageableMemoryAccess = ask(cudaDevAttrPageableMemoryAccess);
    result.hostNativeAtomicSupported = ask(cudaDevAttrHostNativeAtomicSupported);
  }
  return result;
}

struct Descriptions {
  std::mutex mutex;
  std::map<int, cudaDeviceProp> by_ordinal;
};

const cudaDeviceProp& properties_of(int ordinal) {
  const Device& device = device_at(ordinal);
  auto& [mutex, known] = the<Descriptions>();
  const std::lock_guard lock(mutex);
  if (!known.contains(ordinal)) known.emplace(ordinal, describe(device));
  return known.at(ordinal);
}

int attribute_of(const cudaDeviceProp& properties, cudaDeviceAttr attribute) {
  switch (attribute) {
#define __PK_CUDA_ATTRIBUTE(name, value, member) \
  case name:                                     \
    return static_cast<int>(properties.member);
#include <polykern/cuda_attributes.inc>
#undef __PK_CUDA_ATTRIBUTE
  }
  fail(cudaErrorInvalidValue, "there is no such attribute");
}

// How many of the wishes that are not 0 the device meets.
int score(const cudaDeviceProp& device, const cudaDeviceProp& wanted) {
  const auto reaches = [](auto given, auto least) { return least > 0 && given >= least ? 1 : 0; };
  return (*wanted.name != '\0' && std::strncmp(wanted.name, device.name, sizeof device.name) == 0 ? 1 : 0) +
         reaches(10 * device.major + device.minor, 10 * wanted.major + wanted.minor) +
         reaches(device.totalGlobalMem, wanted.totalGlobalMem) +
         reaches(device.multiProcessorCount, wanted.multiProcessorCount);
}

}  // namespace

int architecture_of(const Device& device) {
  const cudaDeviceProp& properties = properties_of(device.ordinal);
  return 10 * properties.major + properties.minor;
}

}  // namespace pk::cudart

using namespace pk::cudart;

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return api([&] { required(properties) = properties_of(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api([&] { required(value) = attribute_of(properties_of(device), attribute); });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int capacity, int device) {
  return api([&] {
    const cudaDeviceProp& place = properties_of(device);
    require(capacity > 0, "the text has no room");
    const int length = std::snprintf(&required(text), capacity, "%04X:%02X:%02X.0", place.pciDomainID, place.pciBusID,
                                     place.pciDeviceID);
    require(length < capacity, "the text has too little room");
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return api([&] {
    int best = 0;
    const cudaDeviceProp& wishes = required(wanted);
    for (int ordinal = 1; ordinal < device_count(); ++ordinal) {
      if (score(properties_of(ordinal), wishes) > score(properties_of(best), wishes)) best = ordinal;
    }
    required(device) = best;
  });
}
