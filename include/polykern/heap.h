/* The heap from which a device's kernels take memory with malloc and new. All modules share it. It is allocated when
 * a kernel that uses it is first launched, or added to a graph. */
#ifndef POLYKERN_HEAP_H
#define POLYKERN_HEAP_H

#include <polykern/polykern.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It is 8 MiB at first. */
PK_API pk_status pk_device_get_heap_size(pk_device device, uint64_t* size);

/* `size` is at most 32 GiB, and is rounded up to a multiple of 16. Once the heap is allocated, another size is
 * PK_ERROR_INVALID_ARGUMENT until pk_device_reset_heap. */
PK_API pk_status pk_device_set_heap_size(pk_device device, uint64_t size);

/* Frees all blocks and the heap, whose size becomes 8 MiB again. It does not block: work that is enqueued, and the
 * steps of existing graphs, keep the old heap. */
PK_API pk_status pk_device_reset_heap(pk_device device);

#ifdef __cplusplus
}
#endif

#endif
