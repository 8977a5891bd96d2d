// What each of the driver's errors means for the caller.
#pragma once

#include <cuda.h>
#include <polykern/polykern.h>

namespace pk::stream_driver {

struct Meaning {
  pk_code code;
  const char* remedy = "";
};

inline Meaning meaning_of(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return {PK_ERROR_OUT_OF_MEMORY};
    case CUDA_ERROR_NOT_FOUND:
      return {PK_ERROR_NOT_FOUND};
    case CUDA_ERROR_NOT_SUPPORTED:
      return {PK_ERROR_UNSUPPORTED};
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
      return {PK_ERROR_OUT_OF_RANGE, "check the arguments' sizes, or use a smaller block"};
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
      return {PK_ERROR_INVALID_IMAGE};
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return {PK_ERROR_INVALID_IMAGE, "build it for this GPU, or as PTX"};
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return {PK_ERROR_INVALID_IMAGE, "update the NVIDIA driver"};
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
      return {PK_ERROR_UNAVAILABLE, "install the NVIDIA driver's libnvidia-ptxjitcompiler.so.1"};
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
      return {PK_ERROR_UNAVAILABLE, "unset CUDA_DISABLE_PTX_JIT"};
    case CUDA_ERROR_NO_DEVICE:
      return {PK_ERROR_UNAVAILABLE, "check nvidia-smi and CUDA_VISIBLE_DEVICES"};
    case CUDA_ERROR_STUB_LIBRARY:
      return {PK_ERROR_UNAVAILABLE, "install the NVIDIA driver, and keep the toolkit's stubs off the library path"};
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return {PK_ERROR_UNAVAILABLE, "restart the machine, so that the kernel module matches the driver"};
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return {PK_ERROR_UNAVAILABLE, "keep the cuda-compat package's libcuda.so.1 off the library path"};
    case CUDA_ERROR_SYSTEM_NOT_READY:
      return {PK_ERROR_UNAVAILABLE, "start NVIDIA's Fabric Manager"};
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
      return {PK_ERROR_UNAVAILABLE, "another process may hold the GPU in exclusive mode"};
    case CUDA_ERROR_NOT_INITIALIZED:
      return {PK_ERROR_UNAVAILABLE, "a forked process can't use CUDA if its parent did; start a new program"};

    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_LAUNCH_FAILED:
      return {PK_ERROR_DEVICE_LOST, "restart the program; pk::slice parameters find a kernel's wild accesses"};
    case CUDA_ERROR_MISALIGNED_ADDRESS:
      return {PK_ERROR_DEVICE_LOST, "restart the program; look for a pointer that is not aligned for its type"};
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_PC:
      return {PK_ERROR_DEVICE_LOST,
              "restart the program; look for deep recursion, a wrong function pointer or a write past a local array"};
    case CUDA_ERROR_LAUNCH_TIMEOUT:
      return {PK_ERROR_DEVICE_LOST,
              "the display's watchdog ended a kernel that ran too long; restart the program, and split the work into "
              "shorter launches or use a GPU that drives no display"};
    case CUDA_ERROR_ASSERT:
      return {PK_ERROR_DEVICE_LOST,
              "restart the program; an assertion failed in a native kernel, and standard error has its text"};
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
      return {PK_ERROR_DEVICE_LOST, "restart the program, and check the GPU's hardware with nvidia-smi -q"};
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      return {PK_ERROR_DEVICE_LOST, "other code reset the device or destroyed its context; do that after the last use"};
    case CUDA_ERROR_DEINITIALIZED:
      return {PK_ERROR_DEVICE_LOST, "the driver has shut down; finish the work before the process exits"};
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
      return {PK_ERROR_DEVICE_LOST, "restart the program"};
    default:
      return {PK_ERROR_DRIVER};
  }
}

}  // namespace pk::stream_driver
