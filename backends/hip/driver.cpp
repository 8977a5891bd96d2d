// Starting AMD's runtime, and its errors.
#include <cstdlib>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {
namespace {

struct Meaning {
  pk_code code;
  const char* remedy = "";
};

Meaning meaning_of(hipError_t result) {
  switch (result) {
    case hipErrorOutOfMemory:
      return {PK_ERROR_OUT_OF_MEMORY};
    case hipErrorNotFound:
      return {PK_ERROR_NOT_FOUND};
    case hipErrorNotSupported:
      return {PK_ERROR_UNSUPPORTED};
    case hipErrorLaunchOutOfResources:
      return {PK_ERROR_OUT_OF_RANGE, "use a smaller block"};
    case hipErrorInvalidImage:
    case hipErrorInvalidKernelFile:
    case hipErrorNoBinaryForGpu:
    case hipErrorSharedObjectInitFailed:
      return {PK_ERROR_INVALID_IMAGE};
    case hipErrorIllegalAddress:
    case hipErrorLaunchFailure:
      return {PK_ERROR_DEVICE_LOST, "restart the program; pk::slice parameters find a kernel's wild accesses"};
    case hipErrorLaunchTimeOut:
      return {
          PK_ERROR_DEVICE_LOST,
          "a watchdog ended a kernel that ran too long; restart the program, and split the work into shorter launches"};
    case hipErrorAssert:
      return {PK_ERROR_DEVICE_LOST, "restart the program; an assertion failed in a native kernel"};
    case hipErrorECCNotCorrectable:
      return {PK_ERROR_DEVICE_LOST, "restart the program, and check the GPU's hardware with amd-smi"};
    default:
      return {PK_ERROR_DRIVER};
  }
}

void* open_runtime() {
  constexpr std::array names{"libamdhip64.so.7", "libamdhip64.so.6"};
  // Two runtimes in one process would not know each other's memory, so the one it has comes first.
  for (const char* name : names) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return library;
  }
  const char* const rocm = std::getenv("ROCM_PATH");
  const std::string installed = std::string(rocm != nullptr && rocm[0] == '/' ? rocm : "/opt/rocm") + "/lib/";
  std::string problems;
  for (const std::string& folder : {std::string(), installed}) {
    for (const char* name : names) {
      if (void* library = dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
      const std::string problem = dlerror();
      if (!problem.starts_with(folder + name + ": cannot open")) problems += "; " + problem;
    }
  }
  throw Error(PK_ERROR_UNAVAILABLE, "no usable libamdhip64.so.7 or libamdhip64.so.6 was found" + problems,
              "install ROCm 6 or 7, or set ROCM_PATH");
}

}  // namespace

template <>
void fail(Result result, const char* call) {
  const std::string name = driver->error_name.attempt(result);
  const std::string text = driver->error_text.attempt(result);
  forget_failure();
  const Meaning meaning = meaning_of(result);
  throw Error(meaning.code, std::string(call) + " failed with " + name + " (" + text + ")", meaning.remedy);
}

uint32_t start_driver() {
  driver = new Table{open_runtime()};
  int count = 0;
  try {
    driver->init(0);
    driver->device_count(&count);
    if (count == 0) driver->device_count.check(hipErrorNoDevice);
  } catch (const Error& error) {
    throw Error(PK_ERROR_UNAVAILABLE, std::string("ROCm found no AMD GPU: ") + error.what(),
                "check the amdgpu kernel module, your access to /dev/kfd (group render) and HIP_VISIBLE_DEVICES");
  }
  return static_cast<uint32_t>(count);
}

Context::Context(const pk_native_device& native) : device_(static_cast<int>(native.device)) {
  int count = 0;
  driver->device_count(&count);
  if (native.device >= static_cast<uint64_t>(count)) {
    throw Error(PK_ERROR_INVALID_ARGUMENT, "there is no device " + std::to_string(native.device),
                "pass the number that hipGetDevice gives");
  }
}

std::string driver_description() {
  int version = 0;
  driver->version(&version);
  return "HIP " + std::to_string(version / 10'000'000) + "." + std::to_string(version / 100'000 % 100);
}

}  // namespace pk::stream_driver
