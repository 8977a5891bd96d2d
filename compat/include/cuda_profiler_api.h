/* The marks that tell an attached profiler where to start and stop. POLYKERN_TRACE covers the whole run. */
#ifndef POLYKERN_CUDA_PROFILER_API_H
#define POLYKERN_CUDA_PROFILER_API_H

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif

__PK_CALL(cudaProfilerStart, void);
__PK_CALL(cudaProfilerStop, void);

#ifdef __cplusplus
}
#endif

#endif
