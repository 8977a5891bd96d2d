#include "api.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

namespace pk::level_zero {

void load_api() {
  void* loader = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_LOCAL);
  if (loader == nullptr) {
    throw Error(PK_ERROR_UNAVAILABLE, dlerror(), "install the Level Zero loader (libze1) and Intel's GPU driver");
  }
  const auto find = [&](const char* name) {
    void* function = dlsym(loader, name);
    if (function != nullptr) return function;
    throw Error(PK_ERROR_UNAVAILABLE, fmt::format("libze_loader.so.1 lacks {}", name), "update the Level Zero loader");
  };
#define PK_LOAD(name) api.name = reinterpret_cast<decltype(api.name)>(find(#name));
  PK_LEVEL_ZERO_FUNCTIONS(PK_LOAD)
#undef PK_LOAD
}

void fail(ze_result_t result, std::string_view call, std::string_view details) {
  const auto error = [&](pk_code code, std::string_view name) {
    return Error(
        code, fmt::format("{} failed with {}{}{}", call, name, details.empty() ? "" : ": ", details),
        code == PK_ERROR_DEVICE_LOST ? "look for a wild pointer, or a kernel that outlasts the driver's watchdog" : "");
  };
#define PK_CASE(name, code) \
  case name:                \
    throw error(code, #name)
  switch (result) {
    PK_CASE(ZE_RESULT_ERROR_DEVICE_LOST, PK_ERROR_DEVICE_LOST);
    PK_CASE(ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET, PK_ERROR_DEVICE_LOST);
    PK_CASE(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, PK_ERROR_OUT_OF_MEMORY);
    PK_CASE(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, PK_ERROR_OUT_OF_MEMORY);
    PK_CASE(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, PK_ERROR_OUT_OF_MEMORY);
    PK_CASE(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, PK_ERROR_UNSUPPORTED);
    PK_CASE(ZE_RESULT_ERROR_UNINITIALIZED, PK_ERROR_UNAVAILABLE);
    PK_CASE(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, PK_ERROR_UNAVAILABLE);
    PK_CASE(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, PK_ERROR_INVALID_IMAGE);
    PK_CASE(ZE_RESULT_ERROR_MODULE_LINK_FAILURE, PK_ERROR_INVALID_IMAGE);
    PK_CASE(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED, PK_ERROR_INVALID_IMAGE);
    PK_CASE(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, PK_ERROR_NOT_FOUND);
    PK_CASE(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, PK_ERROR_OUT_OF_RANGE);
    PK_CASE(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, PK_ERROR_INVALID_ARGUMENT);
    PK_CASE(ZE_RESULT_ERROR_INVALID_ARGUMENT, PK_ERROR_DRIVER);
    default:
      throw error(PK_ERROR_DRIVER, fmt::format("result {:#x}", static_cast<uint32_t>(result)));
  }
#undef PK_CASE
}

}  // namespace pk::level_zero
