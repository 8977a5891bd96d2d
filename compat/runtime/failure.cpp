#include "compat/runtime/failure.hpp"

#include <polykern/runtime.h>
#include <polykern_cuda.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

namespace pk::cudart {
namespace {

// Plain data, so that static destructors can still use them.
constinit thread_local cudaError_t last_error = cudaSuccess;
constinit thread_local char last_message[1024] = "";

constinit std::atomic<bool> exiting{false};

cudaError_t record(cudaError_t code, const char* message) {
  std::snprintf(last_message, sizeof last_message, "%s", message);
  return last_error = code;
}

struct ErrorText {
  cudaError_t code;
  const char* name;
  const char* description;
};

constexpr ErrorText error_texts[] = {
#define __PK_CUDA_ERROR(name, value, description) {name, #name, description},
#include <polykern/cuda_errors.inc>
#undef __PK_CUDA_ERROR
};

ErrorText text_of(cudaError_t code) {
  for (const ErrorText& text : error_texts) {
    if (text.code == code) return text;
  }
  return {code, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

void print_problem(const std::string& message) { std::fprintf(stderr, "polykern: %s\n", message.c_str()); }

void fail(cudaError_t code, const char* message) { throw Failure{code, message}; }
void fail(pk_status status) { throw Failure{code_of(status), pk_status_message(status)}; }

void fail_aloud(cudaError_t code, const std::string& message) {
  if (code != cudaErrorCudartUnloading) print_problem(message);
  throw Failure{code, message};
}

void stop_program(const std::string& message) {
  print_problem(message);
  std::fflush(nullptr);
  // Exit handlers may call the runtime, whose start this may have cut short.
  std::_Exit(EXIT_FAILURE);
}

cudaError_t code_of(pk_status status) {
  switch (pk_status_code(status)) {
    case PK_ERROR_INVALID_ARGUMENT:
    case PK_ERROR_OUT_OF_RANGE:
      return cudaErrorInvalidValue;
    case PK_ERROR_INVALID_HANDLE:
      return cudaErrorInvalidResourceHandle;
    case PK_ERROR_OUT_OF_MEMORY:
      return cudaErrorMemoryAllocation;
    case PK_ERROR_NOT_FOUND:
      return cudaErrorSymbolNotFound;
    case PK_ERROR_UNSUPPORTED:
      return cudaErrorNotSupported;
    case PK_ERROR_COMPILE:
      return cudaErrorNoKernelImageForDevice;
    case PK_ERROR_INVALID_IMAGE:
      return cudaErrorInvalidKernelImage;
    case PK_ERROR_TIMEOUT:
      return cudaErrorTimeout;
    case PK_ERROR_KERNEL_FAULT:
      if (pk_status_fault(status) == PK_FAULT_ASSERTION) return cudaErrorAssert;
      return pk_status_fault(status) == PK_FAULT_ACCESS ? cudaErrorIllegalAddress : cudaErrorLaunchFailure;
    case PK_ERROR_DEVICE_LOST:
      return is_exiting() ? cudaErrorCudartUnloading : cudaErrorIllegalAddress;
    case PK_ERROR_UNAVAILABLE:
      return is_exiting() ? cudaErrorCudartUnloading : cudaErrorInitializationError;
    default:
      return cudaErrorUnknown;
  }
}

cudaError_t record_exception() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return record(failure.code, failure.message.c_str());
  } catch (const std::bad_alloc&) {
    return record(cudaErrorMemoryAllocation, "the host is out of memory");
  } catch (const std::exception& error) {
    return record(cudaErrorUnknown, error.what());
  }
}

void watch_for_exit() {
  std::atexit([] { exiting = true; });
}

bool is_exiting() { return exiting; }

}  // namespace pk::cudart

using namespace pk::cudart;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
const char* pk_cuda_get_error_message() { return last_message; }
