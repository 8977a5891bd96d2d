// The elementwise functions, for a formula whose terms have types that the kernel's arrays may lack.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <polykern/kernel.h>

#include "array/kernels/functions.cuh"
