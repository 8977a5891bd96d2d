// Memory from the device's heap. The compiler defines these, and the operators new and delete, unless the source does.
#pragma once

#include <polykern/detail/basics.h>

extern "C" {
__device__ void* malloc(size_t size);
__device__ void* __nv_aligned_device_malloc(size_t size, size_t alignment);
__device__ void free(void* address);
}
