// The kernels and variables that a program's objects register, loaded on a device at their first use.
#pragma once

#include "compat/runtime/allocation.hpp"

namespace pk::cudart {

struct Kernel {
  Device& device;
  Owned<pk_kernel> handle;
  pk_kernel_info info;
  const void* stub;  // the host function that stands for it
  const char* symbol;
  int architecture;  // a tenth of its __CUDA_ARCH__
  bool races_with_host;

  // Of cudaFuncSetAttribute.
  std::atomic<uint32_t> dynamic_shared_limit;
  std::atomic<int> carveout{cudaSharedmemCarveoutDefault};
};

std::shared_ptr<Kernel> find_kernel(const void* stub, Device& device);
AllocationRef find_variable(const void* symbol, Device& device);

// The next use loads them again, with their variables' initial values.
void unload_modules(const Device& device);

}  // namespace pk::cudart
