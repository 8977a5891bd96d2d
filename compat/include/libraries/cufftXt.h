/* cuFFT's plans with the types as arguments, for one device, in single or double precision. */
#ifndef POLYKERN_CUDA_CUFFT_XT_H
#define POLYKERN_CUDA_CUFFT_XT_H

#include <cufft.h>

#ifdef __cplusplus
extern "C" {
#endif

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* lengths, long long* input_extents,
                                long long input_stride, long long input_distance, cudaDataType input_type,
                                long long* output_extents, long long output_stride, long long output_distance,
                                cudaDataType output_type, long long batch, size_t* work_size,
                                cudaDataType execution_type);

/* A transform of real numbers ignores `direction`. */
cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction);

#ifdef __cplusplus
}
#endif

#endif
