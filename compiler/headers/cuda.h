// The driver interface is for host code, which is ignored. Kernels test its version.
#pragma once

#define CUDA_VERSION CUDART_VERSION
