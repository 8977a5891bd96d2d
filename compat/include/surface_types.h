/* The types of CUDA's surfaces. */
#ifndef POLYKERN_CUDA_SURFACE_TYPES_H
#define POLYKERN_CUDA_SURFACE_TYPES_H
#define __SURFACE_TYPES_H__ /* keeps a toolkit's copy out */

typedef unsigned long long cudaSurfaceObject_t;

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

#endif
