// Every header of Thrust, CUB and libcu++ starts with the one of this name. So what they expect of a toolkit goes here,
// where other sources don't pay for it. This folder comes first in the search, and serves a project's own copy too.
#pragma once

// Under Clang, they take the toolkit's version from it.
#include <cuda.h>

// They would look for headers of these types, and find those of an installed toolkit.
#ifndef CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_NVFP8_SUPPORT
#endif

#include_next <cuda/std/__cccl/compiler.h>
