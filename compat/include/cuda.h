/* Many programs include this header and use only the runtime API. The driver API itself is not provided. */
#ifndef POLYKERN_CUDA_CUDA_H
#define POLYKERN_CUDA_CUDA_H

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000

/* Old programs compare the runtime's results with this. */
typedef enum cudaError_enum { CUDA_SUCCESS } CUresult;

#endif
