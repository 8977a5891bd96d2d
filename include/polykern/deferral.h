/* Work that a library holds back, as the array library does in order to fuse it. C99.
 * The rules at the top of polykern.h hold here too. */
#ifndef POLYKERN_DEFERRAL_H
#define POLYKERN_DEFERRAL_H

#include <polykern/polykern.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Enqueues the work that is held back for `queue`, and does not wait for it. Call it before a stretch of host work
 * that the device should overlap. It may run the compiler.
 *
 * These do the same first: every wait, query, read, event, callback and host function of the queue, pk_device_wait,
 * pk_buffer_export, pk_queue_get_stream, pk_queue_release and the exit. */
PK_API pk_status pk_queue_flush(pk_queue queue);

/* Enqueues a library's work. It may be called from any thread, by several at once, and while the queue is being
 * released. It may call the library. Its failure becomes that of the function that called it. */
typedef pk_status (*pk_flush_callback)(void* user_data);

/* Has each flush of `queue` call `callback`, until the queue is released. */
PK_API pk_status pk_queue_on_flush(pk_queue queue, pk_flush_callback callback, void* user_data);

#ifdef __cplusplus
}
#endif

#endif
