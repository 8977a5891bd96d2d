// What kernels can't use, declared so that the error says why.
#pragma once

#include <driver_types.h>
#include <polykern/detail/vectors.h>

namespace pk::detail {

#ifdef __POLYKERN_NVCC__
// A host's lambda is parsed as device code too, so only a launch that a kernel reaches is an error.
using NestedLaunch = dim3;
#else
struct NestedLaunch {
  template <class Size>
  __device__ NestedLaunch(Size) __PK_UNSUPPORTED("launches from a kernel are not supported; launch from the host");
};
#endif

}  // namespace pk::detail

// Clang turns <<< >>> into calls of these. It checks their arguments, but not that they are available.
extern "C" {
#ifndef __POLYKERN_NVCC__
__host__ int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = nullptr);
#endif
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ int cudaLaunchDevice(void* kernel, void* parameters, pk::detail::NestedLaunch grid, dim3 block,
                                unsigned shared = 0, cudaStream_t stream = nullptr);
}

#define __cluster_dims__(...) _Pragma("GCC error \"thread block clusters are not supported\"")
