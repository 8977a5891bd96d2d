// HIP's kernel language, and the types that appear in the declarations of a file's host code.
#pragma once

#include <polykern/hip_device.h>
#include <stdlib.h>

enum hipError_t { hipSuccess };
typedef cudaStream_t hipStream_t;
typedef cudaEvent_t hipEvent_t;
typedef cudaTextureObject_t hipTextureObject_t;
typedef cudaSurfaceObject_t hipSurfaceObject_t;
typedef cudaDeviceProp hipDeviceProp_t;
typedef cudaPitchedPtr hipPitchedPtr;
typedef cudaExtent hipExtent;
