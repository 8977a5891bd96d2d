/* cuFFT's plans and executions, for C and C++. A call that Polykern does not provide is not declared. Link with
 * -lcufft. */
#ifndef POLYKERN_CUDA_CUFFT_H
#define POLYKERN_CUDA_CUFFT_H

#include <cuComplex.h>
#include <cuda_runtime_api.h>
#include <library_types.h>

/* Programs test this to learn whether the header is included. */
#define _CUFFT_H_

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 0
#define CUFFT_VERSION 12000
#define CUFFTAPI

/* The sign of the exponent. Neither direction divides by the length. */
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

typedef enum cufftResult_t {
  CUFFT_SUCCESS,
  CUFFT_INVALID_PLAN,
  CUFFT_ALLOC_FAILED,
  CUFFT_INVALID_TYPE,
  CUFFT_INVALID_VALUE,
  CUFFT_INTERNAL_ERROR,
  CUFFT_EXEC_FAILED,
  CUFFT_SETUP_FAILED,
  CUFFT_INVALID_SIZE,
  CUFFT_UNALIGNED_DATA,
  CUFFT_INCOMPLETE_PARAMETER_LIST,
  CUFFT_INVALID_DEVICE,
  CUFFT_PARSE_ERROR,
  CUFFT_NO_WORKSPACE,
  CUFFT_NOT_IMPLEMENTED,
  CUFFT_LICENSE_ERROR,
  CUFFT_NOT_SUPPORTED,
  CUFFT_MISSING_DEPENDENCY,
  CUFFT_NVRTC_FAILURE,
  CUFFT_NVJITLINK_FAILURE,
  CUFFT_NVSHMEM_FAILURE
} cufftResult;

/* R and C are real and complex floats, and D and Z doubles. */
typedef enum cufftType_t {
  CUFFT_C2C = 41,
  CUFFT_R2C = 42,
  CUFFT_C2R = 44,
  CUFFT_Z2Z = 105,
  CUFFT_D2Z = 106,
  CUFFT_Z2D = 108
} cufftType;

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

#ifdef __cplusplus
extern "C" {
#endif

cufftResult cufftGetVersion(int* version);
cufftResult cufftGetProperty(libraryPropertyType property, int* value);

/* These create a handle and make its plan. The last length is that of the contiguous axis. */
cufftResult cufftPlan1d(cufftHandle* plan, int length, cufftType type, int batch);
cufftResult cufftPlan2d(cufftHandle* plan, int rows, int columns, cufftType type);
cufftResult cufftPlan3d(cufftHandle* plan, int planes, int rows, int columns, cufftType type);

/* On each side, the signals lie in arrays of the shape `extents`, whose elements are `stride` apart, and which are
 * `distance` apart themselves. If either side's `extents` is null, both sides are contiguous. */
cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* lengths, int* input_extents, int input_stride,
                          int input_distance, int* output_extents, int output_stride, int output_distance,
                          cufftType type, int batch);

cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);

/* A transform takes its scratch memory from the device's pool, so every work size is 0 and no work area is used. */
cufftResult cufftMakePlan1d(cufftHandle plan, int length, cufftType type, int batch, size_t* work_size);
cufftResult cufftMakePlan2d(cufftHandle plan, int rows, int columns, cufftType type, size_t* work_size);
cufftResult cufftMakePlan3d(cufftHandle plan, int planes, int rows, int columns, cufftType type, size_t* work_size);
cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* lengths, int* input_extents, int input_stride,
                              int input_distance, int* output_extents, int output_stride, int output_distance,
                              cufftType type, int batch, size_t* work_size);
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* lengths, long long* input_extents,
                                long long input_stride, long long input_distance, long long* output_extents,
                                long long output_stride, long long output_distance, cufftType type, long long batch,
                                size_t* work_size);

cufftResult cufftEstimate1d(int length, cufftType type, int batch, size_t* work_size);
cufftResult cufftEstimate2d(int rows, int columns, cufftType type, size_t* work_size);
cufftResult cufftEstimate3d(int planes, int rows, int columns, cufftType type, size_t* work_size);
cufftResult cufftEstimateMany(int rank, int* lengths, int* input_extents, int input_stride, int input_distance,
                              int* output_extents, int output_stride, int output_distance, cufftType type, int batch,
                              size_t* work_size);

cufftResult cufftGetSize(cufftHandle plan, size_t* work_size);
cufftResult cufftGetSize1d(cufftHandle plan, int length, cufftType type, int batch, size_t* work_size);
cufftResult cufftGetSize2d(cufftHandle plan, int rows, int columns, cufftType type, size_t* work_size);
cufftResult cufftGetSize3d(cufftHandle plan, int planes, int rows, int columns, cufftType type, size_t* work_size);
cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int* lengths, int* input_extents, int input_stride,
                             int input_distance, int* output_extents, int output_stride, int output_distance,
                             cufftType type, int batch, size_t* work_size);

cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);
cufftResult cufftSetWorkArea(cufftHandle plan, void* work_area);

/* The output may be the input. The contiguous real side then has rows of 2 * (length / 2 + 1) numbers. */
cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output);

#ifdef __cplusplus
}
#endif

#endif
