/* HIP's runtime API, its launch macro and, under polykern-nvcc, its additions to the kernel language. */
#ifndef POLYKERN_HIP_RUNTIME_H
#define POLYKERN_HIP_RUNTIME_H

#include "hip_runtime_api.h"

#ifdef __CUDA__
#include <polykern/hip_device.h>

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, grid, block, shared_size, stream, ...) \
  kernel<<<(grid), (block), (shared_size), (stream)>>>(__VA_ARGS__)
#endif

#endif
