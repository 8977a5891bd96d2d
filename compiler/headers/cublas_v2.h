// cuBLAS is for host code, which is ignored. Kernels get these headers through it.
#pragma once

#include <cuComplex.h>
#include <cuda_bf16.h>
