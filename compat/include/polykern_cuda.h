/* Polykern's objects behind those of the CUDA runtime API, so that a CUDA program can use the array library. */
#ifndef POLYKERN_CUDA_POLYKERN_CUDA_H
#define POLYKERN_CUDA_POLYKERN_CUDA_H

#include <polykern/polykern.h>

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The handle is the runtime's: don't release it. */
PK_API cudaError_t pk_cuda_get_device(int ordinal, pk_device* device);

/* The queue under `stream`. The handle is the runtime's, and lasts as long as the stream. Work that you put on the
 * queue counts as the stream's own, but a capture does not record it. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
cudaError_t pk_cuda_get_queue(cudaStream_t stream, pk_queue* queue) __PK_SYMBOL("cuda_get_queue_ptsz");
#else
cudaError_t pk_cuda_get_queue(cudaStream_t stream, pk_queue* queue) __PK_SYMBOL("cuda_get_queue");
#endif

/* A buffer over `size` bytes at `pointer`, or with PK_WHOLE_SIZE over the rest of its allocation. The handle is new:
 * the caller releases it, and until then it keeps the memory alive, also past cudaFree. */
PK_API cudaError_t pk_cuda_get_buffer(const void* pointer, uint64_t size, pk_buffer* buffer);

/* The cause of the calling thread's latest failure, or "". It lasts until the thread's next failure. */
PK_API const char* pk_cuda_get_error_message(void);

#ifdef __cplusplus
}
#endif

#endif
