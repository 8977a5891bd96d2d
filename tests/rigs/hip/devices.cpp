// Start-up, errors and device properties.
#include <hip/hip_runtime_api.h>
// It needs the types of the header above.
#include <hip/hip_deprecated.h>

#include <cstdio>
#include <utility>

#include "rig.hpp"

using namespace pk::hip_rig;

namespace {

const char* architecture_of(int device) {
  require(device >= 0 && device < std::ssize(architectures), "a device must exist");
  return architectures[device];
}

int attribute_of(hipDeviceAttribute_t attribute) {
  const pk_device_info& info = executor().info;
  switch (attribute) {
    case hipDeviceAttributeIntegrated:
      return 0;
    case hipDeviceAttributeCanMapHostMemory:
    case hipDeviceAttributeCooperativeLaunch:
      return 1;
    case hipDeviceAttributeMultiprocessorCount:
      return static_cast<int>(info.compute_units);
    // The twins' width, since they are what runs.
    case hipDeviceAttributeWarpSize:
      return static_cast<int>(info.subgroup_size);
    case hipDeviceAttributeMaxThreadsPerBlock:
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY:
      return 1024;
    case hipDeviceAttributeMaxBlockDimZ:
      return static_cast<int>(info.max_block[2]);
    case hipDeviceAttributeMaxGridDimX:
      return INT32_MAX;
    case hipDeviceAttributeMaxGridDimY:
    case hipDeviceAttributeMaxGridDimZ:
      return 65536;
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
      return shared_size;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor:
      return unit_threads;
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor:
      return shared_size;
    case hipDeviceAttributeClockRate:
    case hipDeviceAttributeMemoryClockRate:
    case hipDeviceAttributeMemoryBusWidth:
    case hipDeviceAttributeL2CacheSize:
    case hipDeviceAttributeMaxRegistersPerBlock:
    case hipDeviceAttributeTotalConstantMemory:
    case hipDeviceAttributePciBusId:
    case hipDeviceAttributePciDeviceId:
    case hipDeviceAttributeEccEnabled:
    case hipDeviceAttributeKernelExecTimeout:
      return 0;
    default:
      require(false, "the stand-in must know attribute " + std::to_string(attribute));
      return 0;
  }
}

template <class Properties>
hipError_t describe(Properties* properties, int device) {
  return call([&] {
    *properties = {};
    std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", architecture_of(device));
  });
}

}  // namespace

hipError_t hipInit(unsigned flags) {
  return call([&] {
    require(flags == 0, "the flags must be 0");
    executor();
  });
}

hipError_t hipRuntimeGetVersion(int* version) {
  return call([&] { *version = HIP_VERSION; });
}

hipError_t hipGetLastError() { return std::exchange(last_error(), hipSuccess); }

const char* hipGetErrorName(hipError_t error) {
  thread_local std::string name;
  name = "hipError" + std::to_string(error);
  return name.c_str();
}

const char* hipGetErrorString(hipError_t /*error*/) { return "from the stand-in"; }

hipError_t hipGetDeviceCount(int* count) {
  return call([&] { *count = architectures.size(); });
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return call([&] {
    architecture_of(ordinal);
    *device = ordinal;
  });
}

hipError_t hipDeviceGetName(char* name, int capacity, hipDevice_t device) {
  return call(
      [&] { std::snprintf(name, capacity, "Stand-in for %s on %s", architecture_of(device), executor().info.name); });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return call([&] { std::snprintf(uuid->bytes, sizeof uuid->bytes, "%s", architecture_of(device)); });
}

hipError_t hipDeviceTotalMem(size_t* size, hipDevice_t device) {
  return call([&] {
    architecture_of(device);
    *size = executor().info.memory_size;
  });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return call([&] {
    // As on AMD's GPUs, only the data-centre ones have it.
    const bool is_data_centre = std::string_view(architecture_of(device)).starts_with("gfx9");
    *value = attribute == hipDeviceAttributeConcurrentManagedAccess     ? is_data_centre
             : attribute == hipDeviceAttributeHostNativeAtomicSupported ? device != device_without_atomics
                                                                        : attribute_of(attribute);
  });
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int device) {
  return describe(properties, device);
}

// What a program built with a header from before ROCm 6 calls.
#undef hipGetDeviceProperties
extern "C" hipError_t hipGetDeviceProperties(hipDeviceProp_tR0000* properties, int device) {
  return describe(properties, device);
}

hipError_t hipGetDevice(int* device) {
  *device = current_device();
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  return call([&] {
    architecture_of(device);
    current_device() = device;
  });
}
