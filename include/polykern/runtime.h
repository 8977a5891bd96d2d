/* What a runtime that is built on Polykern needs beside polykern.h: raw launches, host functions, strided copies and
 * fills, lookup by address, and the facts of devices and kernels. C99. The rules at the top of polykern.h hold here
 * too. */
#ifndef POLYKERN_RUNTIME_H
#define POLYKERN_RUNTIME_H

#include <polykern/polykern.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Launches and faults ---- */

/* As pk_launch, for a caller that orders and keeps alive the memory itself. `arguments` has a pointer to the value of
 * each parameter, as pk_kernel_get_info lists them. No value is checked, and no address counts as its buffer. */
PK_API pk_status pk_launch_raw(pk_queue queue, pk_kernel kernel, const pk_launch_config* config,
                               const void* const* arguments);

/* The flags of a pk_launch_config. */
enum {
  /* All blocks run at once, and so may wait for each other, as in a grid-wide sync. A grid that is larger than
   * pk_kernel_get_cooperative_blocks allows is PK_ERROR_OUT_OF_RANGE. A device runs one such launch at a time. */
  PK_LAUNCH_COOPERATIVE = 1 << 0
};

/* The most blocks that a cooperative launch can have; 0 if such a block is past the kernel's limits. */
PK_API pk_status pk_kernel_get_cooperative_blocks(pk_kernel kernel, uint32_t block_threads,
                                                  uint32_t dynamic_shared_size, uint32_t* blocks);

typedef uint32_t pk_fault;
enum {
  PK_FAULT_NONE = 0, /* the status is not a PK_ERROR_KERNEL_FAULT that a wait or a read gave */
  PK_FAULT_ASSERTION = 1,
  PK_FAULT_TRAP = 2,
  PK_FAULT_ACCESS = 3 /* outside a slice, or under POLYKERN_DEBUG outside any object */
};

PK_API pk_fault pk_status_fault(pk_status status);

/* Whether a kernel on any queue has faulted, and no call has reported that yet. It neither waits nor reports. */
PK_API pk_status pk_device_has_fault(pk_device device, uint32_t* has_fault);

/* ---- Host functions and untimed events ---- */

/* It must not call the library or the driver, nor wait for device work that was enqueued after it. */
typedef void (*pk_host_function)(void* user_data);

/* Runs `function` on another thread once the work so far on `queue` is done. Later work, waits and events on the
 * queue come after its return. It is not run if the device is lost first.
 *
 * The call does not block, except with a plugin that has no host functions: it then waits, and runs it itself. */
PK_API pk_status pk_queue_call(pk_queue queue, pk_host_function function, void* user_data);

/* A step that runs `function` at each replay. Keep `user_data` valid until the last replay is done. */
PK_API pk_status pk_graph_add_call(pk_graph graph, pk_host_function function, void* user_data);

/* As pk_event_record, and cheaper. pk_event_elapsed refuses the event. */
PK_API pk_status pk_event_record_untimed(pk_queue queue, pk_event* event);

/* Waits for the event, for at most that long, and leaves the faults to whoever reads their results. */
PK_API pk_status pk_event_wait_quietly(pk_event event, uint64_t nanoseconds, uint32_t* done);

/* ---- Strided copies and fills ---- */

/* Frozen. `layers` of `rows` of `width` bytes. Set unused dimensions to 1; a zero makes the call do nothing. */
typedef struct pk_box {
  uint64_t width;
  uint64_t rows;
  uint64_t layers;
} pk_box;

/* Frozen. Where a box lies in a buffer, or behind a host pointer. A pitch is the distance from the start of one row
 * or layer to that of the next, and is ignored where there is only one. Rows may not overlap, nor may layers. */
typedef struct pk_box_layout {
  uint64_t offset;
  uint64_t row_pitch;
  uint64_t layer_pitch;
} pk_box_layout;

/* These act as the functions of polykern.h without `_box`, and leave the bytes between the rows alone.
 *
 * Both buffers of a copy are of the queue's device. Their boxes may overlap. */
PK_API pk_status pk_buffer_copy_box(pk_queue queue, pk_buffer destination, const pk_box_layout* destination_layout,
                                    pk_buffer source, const pk_box_layout* source_layout, const pk_box* box);

/* The width is a multiple of `pattern_size`, and the pattern starts anew in each row. */
PK_API pk_status pk_buffer_fill_box(pk_queue queue, pk_buffer buffer, const pk_box_layout* layout, const pk_box* box,
                                    const void* pattern, uint32_t pattern_size);
PK_API pk_status pk_buffer_write_box(pk_queue queue, pk_buffer buffer, const pk_box_layout* layout, const void* source,
                                     const pk_box_layout* source_layout, const pk_box* box);
PK_API pk_status pk_buffer_read_box(pk_queue queue, pk_buffer buffer, const pk_box_layout* layout, void* destination,
                                    const pk_box_layout* destination_layout, const pk_box* box);

PK_API pk_status pk_graph_add_copy_box(pk_graph graph, pk_buffer destination, const pk_box_layout* destination_layout,
                                       pk_buffer source, const pk_box_layout* source_layout, const pk_box* box);
PK_API pk_status pk_graph_add_fill_box(pk_graph graph, pk_buffer buffer, const pk_box_layout* layout, const pk_box* box,
                                       const void* pattern, uint32_t pattern_size);

/* ---- Addresses ---- */

/* As pk_buffer_create for PK_MEMORY_PINNED or PK_MEMORY_SHARED, but the host pointer is also the address that kernels
 * see, so both sides can follow pointers that are stored in it. PK_ERROR_UNSUPPORTED where the driver can't do that. */
PK_API pk_status pk_buffer_create_unified(pk_device device, pk_memory_kind kind, uint64_t size, pk_buffer* buffer);

/* Makes a new handle to the whole buffer that holds `address`, as kernels see it, and gives the address's offset
 * there. It finds memory that is still alive, and of PK_MEMORY_DEVICE only what has had its address taken. Else
 * PK_ERROR_NOT_FOUND. Of wrapped or imported buffers that overlap there, it gives the one that ends last. */
PK_API pk_status pk_device_find_buffer(pk_device device, uint64_t address, pk_buffer* buffer, uint64_t* offset);

/* ---- Memory that several processes use ---- */

/* Frozen. What another process needs to open a buffer. Send it the bytes as they are, and `descriptor`, unless it is
 * -1, over a Unix socket. Each process closes its own descriptor when it likes. */
typedef struct pk_ipc_memory {
  int32_t descriptor;
  uint32_t reserved;
  uint64_t size;
  uint64_t offset; /* in the driver's allocation */
  uint64_t allocation_size;
  char backend[16];
  uint8_t key[64]; /* the plugin's own */
} pk_ipc_memory;

/* As pk_buffer_create for PK_MEMORY_DEVICE, but other processes can open the buffer. They can then reach its neighbours
 * of this kind too, and so can a forked child on the CPU. PK_ERROR_UNSUPPORTED where the backend can't share memory. */
PK_API pk_status pk_buffer_create_ipc(pk_device device, uint64_t size, pk_buffer* buffer);

/* Keep the buffer until the other processes are done with it. Nothing orders their work with this process's. */
PK_API pk_status pk_buffer_get_ipc(pk_buffer buffer, pk_ipc_memory* memory);

/* For a process other than the one that made the buffer, with the same backend. */
PK_API pk_status pk_buffer_open_ipc(pk_device device, const pk_ipc_memory* memory, pk_buffer* buffer);

/* ---- Facts of devices and kernels ---- */

/* `free_size` includes the pool's idle memory. Where the driver does not say, it is all that buffers don't hold. */
PK_API pk_status pk_device_get_memory(pk_device device, uint64_t* free_size, uint64_t* total_size);

/* What the driver does not say is 0. A unit is one of pk_device_info's `compute_units`. */
typedef struct pk_device_properties {
  uint64_t struct_size;
  uint8_t uuid[16];
  uint64_t cache_size;         /* of the last level */
  uint32_t architecture_major; /* the compute capability, on CUDA alone */
  uint32_t architecture_minor;
  uint32_t clock_khz;
  uint32_t memory_clock_khz;
  uint32_t memory_bus_bits;
  uint32_t copy_engines;
  uint32_t max_unit_threads;
  uint32_t max_unit_blocks;
  uint32_t unit_shared_size;
  uint32_t unit_registers; /* of 32 bits */
  uint32_t max_block_registers;
  uint32_t constant_size;
  uint32_t pci_domain;
  uint32_t pci_bus;
  uint32_t pci_device;
  uint32_t has_error_correction;
  uint32_t has_watchdog; /* which ends a kernel that runs for long */
  uint32_t reserved;
} pk_device_properties;

/* It asks the driver each time, which may take milliseconds. */
PK_API pk_status pk_device_get_properties(pk_device device, pk_device_properties* properties);

/* What the driver does not say is 0. */
typedef struct pk_kernel_resources {
  uint64_t struct_size;
  uint32_t registers;  /* of each thread */
  uint32_t local_size; /* of each thread */
  uint32_t constant_size;
  /* It has atomic updates of the system's scope, which on this device are not atomic against the host's. It also has no
   * loop that waits for the host, so the host can wait for it before it goes on. */
  uint32_t races_with_host;
} pk_kernel_resources;

PK_API pk_status pk_kernel_get_resources(pk_kernel kernel, pk_kernel_resources* resources);

/* How many such blocks one compute unit runs at once; 0 if they are past the kernel's limits. Where the driver does
 * not say, it is as many as the unit's threads and shared memory allow, or 1 if those are unknown too. For a kernel
 * with a grid-wide sync, it is a unit's share of pk_kernel_get_cooperative_blocks. */
PK_API pk_status pk_kernel_get_occupancy(pk_kernel kernel, uint32_t block_threads, uint32_t dynamic_shared_size,
                                         uint32_t* blocks);

#ifdef __cplusplus
}
#endif

#endif
