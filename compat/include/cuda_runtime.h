/* The CUDA runtime API with its C++ overloads and, under polykern-nvcc, all that kernels use. */
#ifndef POLYKERN_CUDA_RUNTIME_H
#define POLYKERN_CUDA_RUNTIME_H

/* Programs test this to learn whether the header is included. */
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "vector_functions.h"

#ifdef __CUDA__
#include <polykern/cuda_device.h>
#endif

#ifdef __cplusplus
extern "C++" {
#include "polykern/cuda_overloads.h"
}
#endif

#endif
