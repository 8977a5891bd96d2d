/* Polykern's C interface: devices, queues, buffers, modules and launches. C99.
 *
 * - Every function is safe from any thread. None aborts, throws or prints unasked. A process that
 *   exits with a kernel's fault unreported prints it, and fails.
 * - Outputs are cleared first, so they are null or zero after a failure.
 * - Handles may be released in any order, also while work that uses them is in flight. A release
 *   never waits for the device. Releasing null does nothing; any other use of a null, released or
 *   wrong-kind handle is PK_ERROR_INVALID_HANDLE.
 * - A struct that may grow starts with `struct_size`: zero the struct and set that to its sizeof.
 * - Sizes and offsets are in bytes. Text is UTF-8 and ends in a zero byte. */
#ifndef POLYKERN_POLYKERN_H
#define POLYKERN_POLYKERN_H

#include <stdint.h>

#define PK_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pk_device_t* pk_device;
typedef struct pk_queue_t* pk_queue;
typedef struct pk_event_t* pk_event;
typedef struct pk_buffer_t* pk_buffer;
typedef struct pk_module_t* pk_module;
typedef struct pk_kernel_t* pk_kernel;
typedef struct pk_graph_t* pk_graph;
typedef struct pk_blob_t* pk_blob;

/* The library's version, such as "0.1.0". */
PK_API const char* pk_version(void);

/* ---- Status ---- */

/* Null on success. A failure carries a code and a message, and needs no release. */
typedef struct pk_status_t* pk_status;
#define PK_OK ((pk_status)0)

typedef uint32_t pk_code;
enum {
  PK_SUCCESS = 0,
  PK_ERROR_INVALID_ARGUMENT = 1,
  PK_ERROR_INVALID_HANDLE = 2,
  PK_ERROR_OUT_OF_RANGE = 3, /* past a buffer's end or a limit */
  PK_ERROR_OUT_OF_MEMORY = 4,
  PK_ERROR_NOT_FOUND = 5,   /* a file, kernel or variable */
  PK_ERROR_UNAVAILABLE = 6, /* a backend, device or the compiler can't run here */
  PK_ERROR_UNSUPPORTED = 7, /* the device lacks a feature */
  PK_ERROR_COMPILE = 8,
  PK_ERROR_INVALID_IMAGE = 9, /* a damaged bundle or native image, or one for another device */
  PK_ERROR_KERNEL_FAULT = 10, /* a failed assertion, trap or slice check; the device is usable */
  PK_ERROR_DEVICE_LOST = 11,
  PK_ERROR_TIMEOUT = 12,
  PK_ERROR_DRIVER = 13,
  PK_ERROR_INTERNAL = 14,
  PK_ERROR_INVALID_TYPE = 15, /* an array's element type does not suit the operation */
  PK_ERROR_MISMATCH = 16,     /* a comparison or a derivative check of testing.h failed */
  PK_ERROR_INCONCLUSIVE = 17  /* a derivative check could tell neither right nor wrong */
};

/* For libraries that build on this one. `message` is copied. PK_SUCCESS gives PK_OK. */
PK_API pk_status pk_status_create(pk_code code, const char* message);
PK_API pk_code pk_status_code(pk_status status);

/* The text stays valid until the calling thread calls this function again. The 1,024 latest
 * failures keep their message; older ones give a description of their code. */
PK_API const char* pk_status_message(pk_status status);

/* The same, for tasks that move between threads. Copies as much as fits, with a closing zero, and
 * returns the message's whole length. */
PK_API uint64_t pk_status_copy_message(pk_status status, char* text, uint64_t capacity);

/* ---- Blobs: bytes that the library hands to the caller ---- */

/* The bytes live until the blob is released. A zero byte, not counted in `size`, follows them. */
PK_API pk_status pk_blob_get_data(pk_blob blob, const void** data, uint64_t* size);
PK_API pk_status pk_blob_release(pk_blob blob);

/* ---- Long waits, and the exit ---- */

/* Returns 0 to go on waiting. It runs on the waiting thread, and may call the library. */
typedef uint32_t (*pk_wait_callback)(void* user_data);

/* Has this thread call `callback` every 50 ms while it waits for a device, for the compiler or for
 * room in a queue, so that a language can serve Ctrl-C. Where it gives up, the waiting function fails
 * with PK_ERROR_TIMEOUT, and the work that is enqueued goes on. Null removes it. */
PK_API pk_status pk_thread_set_wait_callback(pk_wait_callback callback, void* user_data);
PK_API pk_status pk_thread_get_wait_callback(pk_wait_callback* callback, void** user_data);

/* For a language's exit handler. Waits for the work of all devices and delivers its output, but leaves
 * its faults for the exit to print. After PK_ERROR_TIMEOUT the exit waits no longer, and fails. */
PK_API pk_status pk_prepare_exit(uint64_t nanoseconds);

/* ---- Backends and devices ---- */

typedef struct pk_backend_info {
  uint64_t struct_size;
  const char* name;    /* "cuda" */
  const char* problem; /* why it can't run, or null where it can */
  const char* remedy;  /* what to do about `problem`, or null */
  uint32_t device_count;
  uint32_t reserved;
} pk_backend_info;

enum { PK_DEVICE_CPU = 1, PK_DEVICE_DISCRETE_GPU, PK_DEVICE_INTEGRATED_GPU, PK_DEVICE_SOFTWARE };

enum {
  PK_FEATURE_FLOAT64 = 1 << 0,
  PK_FEATURE_ATOMIC64 = 1 << 1,
  PK_FEATURE_FLOAT32_DENORMALS = 1 << 2, /* without it, they may be flushed to zero */
  PK_FEATURE_FLOAT64_DENORMALS = 1 << 3,
  PK_FEATURE_WRAP_HOST_MEMORY = 1 << 4,
  PK_FEATURE_RECURSION = 1 << 5,         /* functions may call themselves */
  PK_FEATURE_BLOCK_PROGRESS = 1 << 6,    /* a block that has started keeps running while others wait */
  PK_FEATURE_NO_PINNED_ATOMICS = 1 << 7, /* kernels can't use atomics on pinned or wrapped memory */
  PK_FEATURE_SHARED_MOVES_WHOLE = 1 << 8 /* a host access moves all of a shared buffer, even while kernels use it */
};

typedef struct pk_device_info {
  uint64_t struct_size;
  const char* backend;
  const char* name;
  const char* driver;     /* its name and version */
  uint32_t index;         /* within the backend */
  uint32_t kind;          /* PK_DEVICE_* */
  uint64_t features;      /* PK_FEATURE_* */
  uint64_t memory_size;   /* of the whole device */
  uint32_t compute_units; /* multiprocessors or cores; 0 where the driver does not say */
  uint32_t subgroup_size; /* the width of pk:: subgroup operations; CUDA's warps are always 32 */
  uint32_t max_block_threads;
  uint32_t max_block[3];
  uint32_t max_grid[3];
  uint32_t max_shared_size; /* static plus dynamic, for one block */
  uint32_t max_argument_size;
  uint32_t reserved;
} pk_device_info;

/* Counts the built-in backends and any other plugin found, usable or not. */
PK_API pk_status pk_backend_get_count(uint32_t* count);

/* Starts that backend's driver. The strings here and in pk_device_info live as long as the library. */
PK_API pk_status pk_backend_get_info(uint32_t backend, pk_backend_info* info);

/* `selector` is NAME[:INDEX][,NAME...] in any letter case; the first that can run is opened. An index,
 * or a whole item, may be `local`, for the launcher's local rank. Null
 * means POLYKERN_BACKEND, or without that the best GPU, else the CPU. Handles to one device share
 * their buffers and modules. */
PK_API pk_status pk_device_open(const char* selector, pk_device* device);
PK_API pk_status pk_device_get_info(pk_device device, pk_device_info* info);

/* The device's exact compile target, in the form that pk_compile takes. It lives as long as the library. */
PK_API pk_status pk_device_get_target(pk_device device, const char** target);

/* pk_queue_wait for each of the device's queues, released ones included. */
PK_API pk_status pk_device_wait(pk_device device);
PK_API pk_status pk_device_release(pk_device device);

typedef struct pk_pool_info {
  uint64_t struct_size;
  uint64_t used_size; /* held by live buffers */
  uint64_t idle_size; /* kept for reuse */
  uint64_t idle_limit;
} pk_pool_info;

PK_API pk_status pk_device_get_pool_info(pk_device device, pk_pool_info* info);
PK_API pk_status pk_device_set_pool_limit(pk_device device, uint64_t idle_limit);

/* Gives idle memory back to the driver, after waiting for the work that still uses it. */
PK_API pk_status pk_device_trim_pool(pk_device device);

/* ---- Queues and events ---- */

/* Receives the text of kernels' printf calls, on the thread that waits for the queue. */
typedef void (*pk_output_callback)(void* user_data, const char* text, uint64_t size);

/* Runs on a thread of the library's. `status` is a lost device, or a fault that a wait has yet to report. */
typedef void (*pk_host_callback)(void* user_data, pk_status status);

typedef void (*pk_release_callback)(void* user_data);

enum {
  PK_QUEUE_UNORDERED = 1 << 0,       /* don't order this queue's use of a buffer after other queues' */
  PK_QUEUE_LASTING_OUTPUT = 1 << 1,  /* `output` may be called after the release, by any wait on the device */
  PK_QUEUE_BLOCKING_STREAM = 1 << 2, /* on CUDA and HIP, it and the legacy default stream wait for each other */
  PK_QUEUE_HIGH_PRIORITY = 1 << 3    /* on CUDA and HIP, its blocks start before those of other queues */
};

typedef struct pk_queue_options {
  uint64_t struct_size;
  uint64_t flags;            /* PK_QUEUE_* */
  pk_output_callback output; /* null: standard output, which also gets what is left at the release */
  void* output_user_data;
} pk_queue_options;

/* A queue runs its work in order, and starts it without a wait. */
PK_API pk_status pk_queue_create(pk_device device, pk_queue* queue);
PK_API pk_status pk_queue_create_with(pk_device device, const pk_queue_options* options, pk_queue* queue);

/* Blocks until the work so far is done and delivers its printf output. Reports the first fault, of
 * the queue's kernels or of those whose results they used, that is unreported, or that is of this
 * thread's work and was reported only to others. */
PK_API pk_status pk_queue_wait(pk_queue queue);

/* The same, but gives up with PK_ERROR_TIMEOUT. The work goes on. */
PK_API pk_status pk_queue_wait_for(pk_queue queue, uint64_t nanoseconds);

/* Never blocks. Where it sets `done`, it has acted as pk_queue_wait. */
PK_API pk_status pk_queue_query(pk_queue queue, uint32_t* done);

/* Calls `callback` once the work so far is done. One queue's callbacks run in order; later device
 * work does not wait for them. A callback may call the library. */
PK_API pk_status pk_queue_notify(pk_queue queue, pk_host_callback callback, void* user_data);

/* Makes later work on `queue` wait for `event`, which is of the same device. Does not block. */
PK_API pk_status pk_queue_wait_event(pk_queue queue, pk_event event);

/* Makes a new handle, which the caller releases. */
PK_API pk_status pk_queue_get_device(pk_queue queue, pk_device* device);

/* Has pk_queue_release call `callback`, so that a library can drop what it keeps for the queue. */
PK_API pk_status pk_queue_on_release(pk_queue queue, pk_release_callback callback, void* user_data);
PK_API pk_status pk_queue_release(pk_queue queue);

/* Makes an event that is reached when the work so far on `queue` is done. */
PK_API pk_status pk_event_record(pk_queue queue, pk_event* event);
PK_API pk_status pk_event_wait(pk_event event); /* reports a fault of that work, as pk_queue_wait does */
PK_API pk_status pk_event_query(pk_event event, uint32_t* done); /* the same, once it is reached */

/* Waits for both events as pk_event_wait does, and gives the device's time from `start` to `end`. */
PK_API pk_status pk_event_elapsed(pk_event start, pk_event end, double* seconds);
PK_API pk_status pk_event_release(pk_event event);

/* ---- Buffers ---- */

typedef uint32_t pk_memory_kind;
enum {
  PK_MEMORY_DEVICE = 0,
  PK_MEMORY_PINNED = 1, /* in host memory, for fast transfers; kernels reach it over the bus */
  PK_MEMORY_SHARED = 2, /* for both the host and kernels, placed where the driver sees fit */
  PK_MEMORY_WRAPPED = 3 /* the caller's own, from pk_buffer_wrap */
};

/* As a size: all that follows the offset. */
#define PK_WHOLE_SIZE UINT64_MAX

typedef struct pk_buffer_info {
  uint64_t struct_size;
  uint64_t size;
  void* host; /* null for PK_MEMORY_DEVICE; wait for the queue before you touch it */
  pk_memory_kind kind;
  uint32_t reserved;
} pk_buffer_info;

/* The contents are undefined, and the address is a multiple of 256. A size of zero is valid. */
PK_API pk_status pk_buffer_create(pk_device device, pk_memory_kind kind, uint64_t size, pk_buffer* buffer);

/* Lets kernels use `host` in place. Keep it valid until the buffer is released and its work is done.
 * That release may wait for a GPU's other work, unlike that of a buffer from pk_buffer_import. */
PK_API pk_status pk_buffer_wrap(pk_device device, void* host, uint64_t size, pk_buffer* buffer);

/* A buffer for part of `buffer`'s memory, which it keeps alive. */
PK_API pk_status pk_buffer_subrange(pk_buffer buffer, uint64_t offset, uint64_t size, pk_buffer* part);
PK_API pk_status pk_buffer_get_info(pk_buffer buffer, pk_buffer_info* info);

/* Makes a new handle, which the caller releases. */
PK_API pk_status pk_buffer_get_device(pk_buffer buffer, pk_device* device);

/* The pointer that kernels see. As an argument, or in a struct that is one, it counts as the buffer.
 * Where a kernel finds it in memory, order that use between queues yourself. */
PK_API pk_status pk_buffer_get_address(pk_buffer buffer, uint64_t* address);

/* Copies from `source` after the work already on `queue`. `source` may be reused on return. */
PK_API pk_status pk_buffer_write(pk_queue queue, pk_buffer buffer, uint64_t offset, const void* source, uint64_t size);

/* Copies to `destination` after the work already on `queue`, waits, and delivers printf output. A size
 * of 0 does all but the copy. Reports a fault of this thread's work on the queue, once.
 *
 * It also fails, after the copy, if the contents come from a kernel that faulted, on any queue or thread.
 * A thread that has got that error can read the buffer again, and after a wait any buffer. */
PK_API pk_status pk_buffer_read(pk_queue queue, pk_buffer buffer, uint64_t offset, void* destination, uint64_t size);

/* Says that the contents no longer matter, so that no fault passes through scratch memory to its next use. */
PK_API pk_status pk_buffer_discard(pk_buffer buffer);

/* The ranges may overlap. One buffer may be of another device or backend than `queue`; the call
 * may then block. */
PK_API pk_status pk_buffer_copy(pk_queue queue, pk_buffer destination, uint64_t destination_offset, pk_buffer source,
                                uint64_t source_offset, uint64_t size);

/* Repeats a pattern of 1, 2, 4, 8 or 16 bytes. `size` is a multiple of `pattern_size`. */
PK_API pk_status pk_buffer_fill(pk_queue queue, pk_buffer buffer, uint64_t offset, uint64_t size, const void* pattern,
                                uint32_t pattern_size);
PK_API pk_status pk_buffer_release(pk_buffer buffer);

/* ---- Modules ---- */

/* Frozen. A file, or text in memory. */
typedef struct pk_source {
  const char* name; /* the path to read; with `text`, the name that errors and #include use */
  const char* text; /* or null */
} pk_source;

enum {
  PK_COMPILE_FAST_MATH = 1 << 0, /* approximate float division, square root and common functions */
  PK_COMPILE_DEBUG = 1 << 1      /* line tables, and on the CPU checks of raw pointers; POLYKERN_DEBUG sets it */
};

typedef struct pk_compile_options {
  uint64_t struct_size;
  uint64_t flags; /* PK_COMPILE_* */
  const char* const* include_dirs;
  uint64_t include_dir_count;
  const char* const* defines; /* "NAME" or "NAME=VALUE" */
  uint64_t define_count;
  const char* const* instantiations; /* template kernels to build, such as "tile<float, 16>" */
  uint64_t instantiation_count;
  const pk_source* headers; /* in memory, for #include to find by name */
  uint64_t header_count;
} pk_compile_options;

/* These compile, or take the result from the cache. `options` may be null. Each module has its own
 * __device__ and __constant__ variables. */
PK_API pk_status pk_module_from_source(pk_device device, const char* source, const pk_compile_options* options,
                                       pk_module* module);
PK_API pk_status pk_module_from_file(pk_device device, const char* path, const pk_compile_options* options,
                                     pk_module* module);

/* Compiles each source alone and links them into one module. */
PK_API pk_status pk_module_link(pk_device device, const pk_source* sources, uint64_t source_count,
                                const pk_compile_options* options, pk_module* module);

/* These load a bundle's best image for the device, and need no compiler. `data` is copied. */
PK_API pk_status pk_module_from_bundle(pk_device device, const void* data, uint64_t size, pk_module* module);
PK_API pk_status pk_module_from_bundle_file(pk_device device, const char* path, pk_module* module);

/* The device code that polykern-nvcc embeds in an object. Parts that were compiled with -rdc have a `link_group`,
 * which is equal within one executable or shared library. It is null for code that stands alone. */
typedef struct pk_embedded_code {
  const void* data;
  uint64_t size;
  const void* link_group;
} pk_embedded_code;

/* Links the parts. Kernels and variables are found by the names under which the objects register them. Each is finished
 * for the device, or taken from the cache, when it is first asked for. */
PK_API pk_status pk_module_from_embedded(pk_device device, const pk_embedded_code* parts, uint64_t count,
                                         pk_module* module);

/* Loads the backend's own format: PTX or a cubin, an AMD code object, SPIR-V, or a shared object. */
PK_API pk_status pk_module_from_native(pk_device device, const void* data, uint64_t size, pk_module* module);

/* `name` is as written: "saxpy", "image::blur" or "tile<float, 16>". It compiles only embedded code. */
PK_API pk_status pk_module_get_kernel(pk_module module, const char* name, pk_kernel* kernel);

/* A buffer over a __device__ or __constant__ variable. */
PK_API pk_status pk_module_get_variable(pk_module module, const char* name, pk_buffer* buffer);
PK_API pk_status pk_module_release(pk_module module);
PK_API pk_status pk_kernel_release(pk_kernel kernel);

typedef uint32_t pk_format;
enum {
  PK_FORMAT_BUNDLE = 0,
  PK_FORMAT_LLVM_UNOPTIMIZED = 1,
  PK_FORMAT_LLVM = 2,
  PK_FORMAT_ASSEMBLY = 3,
  PK_FORMAT_NATIVE = 4,
  PK_FORMAT_INCLUDES = 5 /* for build systems: each included file's absolute path, and a zero byte after it */
};

/* Compiles without a device, for targets such as "cpu", "cuda:sm_90" or "all". Only a bundle and its
 * includes cover more than one target. */
PK_API pk_status pk_compile(const pk_source* sources, uint64_t source_count, const pk_compile_options* options,
                            const char* const* targets, uint64_t target_count, pk_format format, pk_blob* output);

/* A module that was made from source, in another format. It may run the compiler. */
PK_API pk_status pk_module_get_code(pk_module module, pk_format format, pk_blob* output);

/* ---- The compile cache, which all of a user's processes share ---- */

typedef struct pk_cache_info {
  uint64_t struct_size;
  const char* path; /* of its folder, or "" where there is none; it lives as long as the library */
  uint64_t entry_count;
  uint64_t size;
  uint64_t size_limit;
} pk_cache_info;

PK_API pk_status pk_cache_get_info(pk_cache_info* info);

/* Removes the cache's entries, and no other file of its folder. Other processes may be using it. */
PK_API pk_status pk_cache_clear(void);

/* ---- Reflection ----
 * What these point to lives until the module and all its kernels are released. */

enum {
  PK_TYPE_OPAQUE = 0, /* void, a function, an incomplete type, or a native image's parameter */
  PK_TYPE_BOOL = 1,
  PK_TYPE_INT = 2, /* enumerations have their underlying kind */
  PK_TYPE_UINT = 3,
  PK_TYPE_FLOAT = 4, /* of 2, 4 or 8 bytes */
  PK_TYPE_BFLOAT = 5,
  PK_TYPE_POINTER = 6,
  PK_TYPE_SLICE = 7,
  PK_TYPE_ARRAY = 8,
  PK_TYPE_STRUCT = 9, /* with its bases' fields first */
  PK_TYPE_UNION = 10
};

typedef struct pk_type pk_type;

/* Frozen. A struct's field, a kernel's parameter or a module's variable. */
typedef struct pk_field {
  const char* name;
  const pk_type* type;
  uint64_t offset;     /* in the struct or the packed arguments */
  uint32_t bit_offset; /* of a bit-field, from `offset` */
  uint32_t bit_width;  /* 0 unless it is a bit-field */
} pk_field;

struct pk_type {
  uint64_t struct_size;
  const char* name; /* as C++ spells it */
  uint32_t kind;    /* PK_TYPE_* */
  uint32_t alignment;
  uint64_t size;
  const pk_type* element; /* of a pointer, slice or array; it may lead back to this type */
  uint32_t element_is_const;
  uint32_t field_count;
  const pk_field* fields;
  uint64_t length; /* of an array */
};

typedef struct pk_module_info {
  uint64_t struct_size;
  const char* const* kernel_names;
  const pk_field* variables;
  uint32_t kernel_count;
  uint32_t variable_count;
  const char* warnings; /* the compiler's, or "" */
  uint64_t cuda_arch;   /* the __CUDA_ARCH__ that embedded code was compiled with, or 0 for other modules */
} pk_module_info;

typedef struct pk_kernel_info {
  uint64_t struct_size;
  const char* name;
  const pk_field* parameters;
  uint32_t parameter_count;
  uint32_t static_shared_size;
  uint32_t max_dynamic_shared_size;
  uint32_t max_block_threads;
} pk_kernel_info;

PK_API pk_status pk_module_get_info(pk_module module, pk_module_info* info);
PK_API pk_status pk_kernel_get_info(pk_kernel kernel, pk_kernel_info* info);

/* A block size that keeps the device busy, and the fewest such blocks that fill it. */
PK_API pk_status pk_kernel_suggest_size(pk_kernel kernel, uint32_t dynamic_shared_size, uint32_t* block_threads,
                                        uint32_t* blocks);

/* ---- Launches ---- */

enum {
  PK_ARG_BOOL = 1,
  PK_ARG_INT = 2,
  PK_ARG_UINT = 3,
  PK_ARG_FLOAT = 4,
  PK_ARG_BUFFER = 5,  /* for a pointer or a slice */
  PK_ARG_ADDRESS = 6, /* for a pointer */
  PK_ARG_BYTES = 7    /* for any parameter of that size */
};

/* Frozen plain data, which a binding may fill in itself. */
typedef struct pk_arg {
  uint32_t kind; /* PK_ARG_* */
  uint32_t reserved;
  uint64_t value;  /* a scalar's bits in the low bytes; or the buffer, the address, or the bytes' host pointer */
  uint64_t offset; /* into a buffer */
  uint64_t size;   /* of the scalar or the bytes; of a buffer's range, or PK_WHOLE_SIZE */
} pk_arg;

PK_API pk_arg pk_arg_bool(uint32_t value);
PK_API pk_arg pk_arg_i8(int8_t value);
PK_API pk_arg pk_arg_i16(int16_t value);
PK_API pk_arg pk_arg_i32(int32_t value);
PK_API pk_arg pk_arg_i64(int64_t value);
PK_API pk_arg pk_arg_u8(uint8_t value);
PK_API pk_arg pk_arg_u16(uint16_t value);
PK_API pk_arg pk_arg_u32(uint32_t value);
PK_API pk_arg pk_arg_u64(uint64_t value);
PK_API pk_arg pk_arg_f32(float value);
PK_API pk_arg pk_arg_f64(double value);
PK_API pk_arg pk_arg_buffer(pk_buffer buffer);
PK_API pk_arg pk_arg_buffer_range(pk_buffer buffer, uint64_t offset, uint64_t size);
PK_API pk_arg pk_arg_address(uint64_t address);

/* The bytes are read during the call that takes the argument. */
PK_API pk_arg pk_arg_bytes(const void* data, uint64_t size);

typedef struct pk_launch_config {
  uint64_t struct_size;
  uint32_t grid[3]; /* in blocks; a zero makes the launch do nothing */
  uint32_t block[3];
  uint32_t dynamic_shared_size;
  uint32_t flags; /* PK_LAUNCH_* of runtime.h */
} pk_launch_config;

/* A one-dimensional configuration. */
PK_API pk_launch_config pk_launch_config_1d(uint32_t blocks, uint32_t block_threads);

/* Checks the arguments against the kernel's signature, and enqueues it. */
PK_API pk_status pk_launch(pk_queue queue, pk_kernel kernel, const pk_launch_config* config, const pk_arg* args,
                           uint32_t arg_count);

/* ---- Graphs: a sequence of work, recorded once and replayed cheaply ---- */

/* A graph keeps the kernels and buffers of its steps alive. */
PK_API pk_status pk_graph_create(pk_device device, pk_graph* graph);

/* `step`, which may be null, receives the position that pk_graph_set_args takes. */
PK_API pk_status pk_graph_add_launch(pk_graph graph, pk_kernel kernel, const pk_launch_config* config,
                                     const pk_arg* args, uint32_t arg_count, uint32_t* step);
PK_API pk_status pk_graph_add_copy(pk_graph graph, pk_buffer destination, uint64_t destination_offset, pk_buffer source,
                                   uint64_t source_offset, uint64_t size);
PK_API pk_status pk_graph_add_fill(pk_graph graph, pk_buffer buffer, uint64_t offset, uint64_t size,
                                   const void* pattern, uint32_t pattern_size);

/* Applies to later replays; those already enqueued keep their arguments. */
PK_API pk_status pk_graph_set_args(pk_graph graph, uint32_t step, const pk_arg* args, uint32_t arg_count);
PK_API pk_status pk_graph_launch(pk_queue queue, pk_graph graph);
PK_API pk_status pk_graph_release(pk_graph graph);

#ifdef __cplusplus
}
#endif

#endif
