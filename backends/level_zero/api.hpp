// Level Zero's own interface, opened at run time, with its failures as exceptions and its handles as owners.
#pragma once

#include <level_zero/ze_api.h>

#include <polykern/plugin.hpp>
#include <type_traits>

#include "spirv/host.hpp"

// All are in version 1.0 of the specification, so every loader has them.
// clang-format off
#define PK_LEVEL_ZERO_FUNCTIONS(X) \
  X(zeInit) X(zeDriverGet) X(zeDriverGetApiVersion) X(zeDriverGetProperties) X(zeDriverGetExtensionProperties) \
  X(zeDeviceGet) X(zeDeviceGetProperties) X(zeDeviceGetComputeProperties) X(zeDeviceGetModuleProperties) \
  X(zeDeviceGetMemoryProperties) X(zeDeviceGetMemoryAccessProperties) X(zeDeviceGetCommandQueueGroupProperties) \
  X(zeContextCreate) X(zeContextDestroy) X(zeMemAllocDevice) X(zeMemAllocHost) X(zeMemAllocShared) X(zeMemFree) \
  X(zeContextMakeMemoryResident) X(zeCommandListCreateImmediate) X(zeCommandListDestroy) \
  X(zeCommandListAppendBarrier) X(zeCommandListAppendLaunchKernel) X(zeCommandListAppendMemoryCopy) \
  X(zeCommandListAppendMemoryFill) X(zeCommandListAppendWaitOnEvents) X(zeCommandListAppendWriteGlobalTimestamp) \
  X(zeEventPoolCreate) X(zeEventPoolDestroy) X(zeEventCreate) X(zeEventDestroy) X(zeEventHostReset) \
  X(zeEventHostSynchronize) X(zeEventQueryStatus) X(zeModuleCreate) X(zeModuleDestroy) X(zeModuleGetNativeBinary) \
  X(zeModuleGetGlobalPointer) X(zeModuleBuildLogGetString) X(zeModuleBuildLogDestroy) X(zeKernelCreate) \
  X(zeKernelDestroy) X(zeKernelGetProperties) X(zeKernelSetArgumentValue) X(zeKernelSetGroupSize) \
  X(zeKernelSetIndirectAccess) X(zeMemGetAllocProperties) X(zeDeviceGetStatus) X(zeEventHostSignal) \
  X(zeCommandListAppendMemoryCopyRegion) X(zeKernelSuggestMaxCooperativeGroupCount) \
  X(zeCommandListAppendLaunchCooperativeKernel)
// clang-format on

// Calls the driver, and throws if that fails.
#define PK_ZE(function, ...) ::pk::level_zero::check(::pk::level_zero::api.function(__VA_ARGS__), #function)

namespace pk::level_zero {

using plugin::Error;
using spirv::enumerate;
using spirv::round_up;

struct Api {
#define PK_DECLARE(name) decltype(&::name) name = nullptr;
  PK_LEVEL_ZERO_FUNCTIONS(PK_DECLARE)
#undef PK_DECLARE
};

inline Api api;

void load_api();

[[noreturn]] void fail(ze_result_t result, std::string_view call, std::string_view details = {});

// False for ZE_RESULT_NOT_READY.
inline bool check(ze_result_t result, std::string_view call) {
  if (result != ZE_RESULT_SUCCESS && result != ZE_RESULT_NOT_READY) fail(result, call);
  return result == ZE_RESULT_SUCCESS;
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, ze_result_t (*)(Handle)>;

}  // namespace pk::level_zero
