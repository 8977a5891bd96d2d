/* Polykern beside other libraries: the driver's own contexts, streams and pointers, and DLPack tensors. C99.
 * The rules at the top of polykern.h hold here too. What a backend can't share is PK_ERROR_UNSUPPORTED.
 *
 * The driver's handles travel as integers and tensors as plain pointers, so this header needs no vendor's header and
 * no dlpack.h, and may be included beside any of them. */
#ifndef POLYKERN_INTEROP_H
#define POLYKERN_INTEROP_H

#include <polykern/array.h>
#include <polykern/polykern.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices and contexts ---- */

/* What a backend has no use for is 0. */
typedef struct pk_native_device {
  uint64_t struct_size;
  uint64_t driver;  /* a ze_driver_handle_t or VkInstance */
  uint64_t device;  /* a CUdevice, HIP's number for the device, a ze_device_handle_t or VkPhysicalDevice */
  uint64_t context; /* a CUcontext, ze_context_handle_t or VkDevice */
} pk_native_device;

/* The handles live as long as the library. */
PK_API pk_status pk_device_get_native(pk_device device, pk_native_device* native);

/* Opens a device of `backend` in the caller's context, which must last until the process ends. CUDA reads `context`,
 * HIP `device`, and Level Zero both. A context that pk_device_open uses gives that device. Any other gives a device
 * of its own, the same each time, whose index follows those of the backend's devices. */
PK_API pk_status pk_device_import(const char* backend, const pk_native_device* native, pk_device* device);

/* ---- Streams, on CUDA and HIP ---- */

/* A CUstream, cudaStream_t or hipStream_t, which is also the number that Python's __dlpack__ takes. */
typedef int64_t pk_stream;
enum {
  PK_STREAM_NONE = -1,  /* order nothing */
  PK_STREAM_DEFAULT = 0 /* the legacy default stream; on a backend without streams, the calling thread */
};

/* The stream under `queue`, which is valid until the queue is released. Work that others put there counts as the
 * queue's own: waits, events and callbacks cover it, and memory whose address was taken is not reused before it. */
PK_API pk_status pk_queue_get_stream(pk_queue queue, pk_stream* stream);

/* A queue over the caller's stream, under the same rules. Keep the stream valid until the queue is released.
 * `options` may be null. */
PK_API pk_status pk_queue_import(pk_device device, pk_stream stream, const pk_queue_options* options, pk_queue* queue);

/* Makes later work on `queue` wait for the work so far on `stream`. Does not block. */
PK_API pk_status pk_queue_wait_stream(pk_queue queue, pk_stream stream);

/* ---- Memory ---- */

enum {
  PK_SHARE_READ_ONLY = 1 << 0, /* the side that receives the memory does not write to it */
  PK_SHARE_HOST = 1 << 1,      /* for pk_buffer_import: ordinary host memory, as pk_buffer_wrap takes */
  PK_SHARE_LEGACY = 1 << 2,    /* for tensors: a DLManagedTensor in place of a DLManagedTensorVersioned */
  PK_SHARE_COPY = 1 << 3       /* for pk_array_to_dlpack: of a row-major copy on the queue's device */
};

typedef struct pk_borrowed_memory {
  uint64_t struct_size;
  uint64_t flags;   /* PK_SHARE_HOST, or 0 */
  uint64_t address; /* as the device's kernels see it, or with PK_SHARE_HOST as the host does */
  uint64_t size;
  pk_release_callback release; /* or null */
  void* release_user_data;
} pk_borrowed_memory;

/* A buffer over the caller's memory, whose contents are ready once the work so far on `queue` is done.
 *
 * `release` is called once, when the buffer and all that holds it are released and their work is done. It runs within
 * that release, pk_buffer_import or pk_device_wait, or on a thread of the library's, and may call the library.
 * pk_device_wait returns after the calls that are due. It is not called if this function fails, nor during exit. */
PK_API pk_status pk_buffer_import(pk_queue queue, const pk_borrowed_memory* memory, pk_buffer* buffer);

/* Lends `buffer` to another library until `loan`, a new handle to the same range, is released. `flags` may be
 * PK_SHARE_READ_ONLY. `stream` is made to wait for the work so far on `queue` and on the buffer, and is not kept.
 *
 * The borrower may use any stream, and release the loan with its work in flight: on CUDA and HIP, our later work on
 * the buffer, the memory's reuse and pk_device_wait all come after the work that it has enqueued by then. */
PK_API pk_status pk_buffer_export(pk_queue queue, pk_buffer buffer, pk_stream stream, uint64_t flags, uint64_t* address,
                                  pk_buffer* loan);

/* ---- DLPack, on the CPU, CUDA and HIP ---- */

/* Frozen. It has the layout and the values of DLDevice. */
typedef struct pk_dlpack_device {
  int32_t type;
  int32_t id;
} pk_dlpack_device;

/* Every device has a type, also one whose memory can't be shared. */
PK_API pk_status pk_device_to_dlpack(pk_device device, pk_dlpack_device* place);

/* Opens the device that takes tensors of `place`. Pinned host memory gives the CPU. */
PK_API pk_status pk_device_from_dlpack(const pk_dlpack_device* place, pk_device* device);

/* Makes a tensor over the array's memory, which is lent as by pk_buffer_export until its deleter is called. `stream`
 * is the consumer's; on the CPU, PK_STREAM_DEFAULT waits. `flags` are PK_SHARE_READ_ONLY, _LEGACY and _COPY. What
 * can't be shared, such as read-only memory as a legacy tensor, is PK_ERROR_UNSUPPORTED. */
PK_API pk_status pk_array_to_dlpack(pk_queue queue, pk_array array, pk_stream stream, uint64_t flags, void** tensor);

/* Makes an array over a tensor of the queue's device, read-only if the tensor is, and calls the tensor's deleter as
 * pk_buffer_import calls `release`. After a failure the tensor is still the caller's. `stream` is the one on which the
 * tensor is being made, or PK_STREAM_NONE where the producer was given pk_queue_get_stream's. `flags` are
 * PK_SHARE_READ_ONLY and _LEGACY. */
PK_API pk_status pk_array_from_dlpack(pk_queue queue, void* tensor, pk_stream stream, uint64_t flags, pk_array* result);

/* For callers without dlpack.h: where a tensor is, and a call of its deleter. `flags` may be PK_SHARE_LEGACY. */
PK_API pk_status pk_dlpack_get_device(const void* tensor, uint64_t flags, pk_dlpack_device* place);
PK_API pk_status pk_dlpack_release(void* tensor, uint64_t flags);

#ifdef __cplusplus
}
#endif

#endif
