// Every header of Thrust, CUB and libcu++ starts with the one of this name. So what they expect of a toolkit goes here,
// where other sources don't pay for it. This folder comes first in the search, and serves a project's own copy too.
#pragma once

// Under Clang, they take the toolkit's version from it.
#include <cuda.h>

#ifndef __POLYKERN_NVCC__
#include <polykern/cccl/host_names.h>
#endif

// With the 8-bit floats, they would ask for further types that Polykern lacks.
#ifndef CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_NVFP8_SUPPORT
#endif

// CUB's ranges for NVIDIA's profilers would make every build slower.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

#include_next <cuda/std/__cccl/compiler.h>
