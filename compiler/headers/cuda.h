// The driver interface is for host code, which is ignored. Kernels test its version and take its handles.
#pragma once

#define CUDA_VERSION CUDART_VERSION

typedef unsigned long long CUdeviceptr;
typedef cudaTextureObject_t CUtexObject;
typedef cudaSurfaceObject_t CUsurfObject;
