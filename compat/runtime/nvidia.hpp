// NVIDIA's driver and libraries. The cuda backend's context is the driver's own, so what only that driver has, such
// as peer access and prefetching, is asked of it directly.
#pragma once

#include <string>

#include "compat/runtime/failure.hpp"

namespace pk::cudart {

// Null without the driver, or with one that is too old.
void* find_in_driver(const char* name);

// The arguments must have the types of the function's parameters. The driver's error codes are the runtime's too.
template <class... Arguments>
cudaError_t try_driver(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<cudaError_t (*)(Arguments...)>(find_in_driver(name));
  return function != nullptr ? function(arguments...) : cudaErrorCallRequiresNewerDriver;
}

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  const cudaError_t result = try_driver(name, arguments...);
  require(result == cudaSuccess, name, result);
}

// The name of a library such as cuBLAS that an executable or a shared library links beside this runtime, or "".
std::string linked_nvidia_library();

}  // namespace pk::cudart
