// What every source sees without an #include. It is precompiled once for all targets, so it can't
// depend on the user's macros.
#pragma once

#include <cuda_runtime_api.h>
#include <polykern/detail/assert.h>
#include <polykern/detail/atomics.h>
#include <polykern/detail/basics.h>
#include <polykern/detail/bits.h>
#include <polykern/detail/conversions.h>
#include <polykern/detail/extremes.h>
#include <polykern/detail/heap.h>
#include <polykern/detail/math.h>
#include <polykern/detail/memory.h>
#include <polykern/detail/min_max.h>
#include <polykern/detail/ordered_atomics.h>
#include <polykern/detail/packed.h>
#include <polykern/detail/printf.h>
#include <polykern/detail/small_float.h>
#include <polykern/detail/std_names.h>
#include <polykern/detail/surfaces.h>
#include <polykern/detail/textures.h>
#include <polykern/detail/threads.h>
#include <polykern/detail/unsupported.h>
#include <polykern/detail/vectors.h>
#include <polykern/detail/warps.h>

// Sources test this to learn whether the runtime is declared.
#define __CUDA_RUNTIME_H__

// For the structs that kernels share with host code. No call makes one.
typedef struct cudaGraphicsResource* cudaGraphicsResource_t;
