// Errors travel as exceptions, and become CUDA's codes and the thread's last error in one place.
#pragma once

#include <cuda_runtime_api.h>
#include <polykern/polykern.h>

#include <span>
#include <string>
#include <type_traits>

namespace pk::cudart {

struct Failure {
  cudaError_t code;
  std::string message;
};

void print_problem(const std::string& message);

[[noreturn, gnu::cold]] void fail(cudaError_t code, const char* message);
[[noreturn, gnu::cold]] void fail(pk_status status);

// For a cause that CUDA's code does not convey, and that few programs would ask for.
[[noreturn, gnu::cold]] void fail_aloud(cudaError_t code, const std::string& message);

// For a program that can't go on, and has no call to return an error from.
[[noreturn, gnu::cold]] void stop_program(const std::string& message);

cudaError_t code_of(pk_status status);

inline void require(bool holds, const char* problem, cudaError_t code = cudaErrorInvalidValue) {
  if (!holds) fail(code, problem);
}

inline void check(pk_status status) {
  if (status != PK_OK) fail(status);
}

template <class T>
T& required(T* pointer) {
  require(pointer != nullptr, "a pointer that the call needs is null");
  return *pointer;
}

template <class T>
std::span<const T> required_array(const T* items, size_t count) {
  require(items != nullptr || count == 0, "an array is null");
  return {items, count};
}

template <class T>
void set_if_wanted(T* output, std::type_identity_t<T> value) {
  if (output != nullptr) *output = value;
}

// Makes the exception in flight the thread's last error.
cudaError_t record_exception() noexcept;

// The edge of every call. A code that `body` returns, such as cudaErrorNotReady, is an answer and not an error.
template <class Body>
cudaError_t api(Body body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return cudaSuccess;
    } else {
      return body();
    }
  } catch (...) {
    return record_exception();
  }
}

// Call it after a device has opened, so that the runtime hears of the exit before the core shuts the device down.
void watch_for_exit();
bool is_exiting();

}  // namespace pk::cudart
