/* The CUDA runtime API with its C++ overloads and, under polykern-nvcc, all that kernels use. */
#ifndef POLYKERN_CUDA_RUNTIME_H
#define POLYKERN_CUDA_RUNTIME_H

/* Programs test this to learn whether the header is included. */
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "vector_functions.h"

#ifdef __CUDA__
#include <polykern/cuda_device.h>

__device__ __forceinline__ void cudaGraphSetConditional(cudaGraphConditionalHandle condition, unsigned value) {
  *reinterpret_cast<unsigned*>(condition) = value;
}
#endif

/* The headers of NVIDIA's libraries count on this one to bring their toolkit's shared constants. */
#if __has_include(<library_types.h>)
#include <library_types.h>
#endif

#ifdef __cplusplus
extern "C++" {
#include <utility>

#include "polykern/cuda_overloads.h"
}
#endif

#endif
