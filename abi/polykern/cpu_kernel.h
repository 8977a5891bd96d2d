/* What a CPU kernel's symbol names in its shared object. See docs/kernel-abi.md. */
#ifndef POLYKERN_CPU_KERNEL_H
#define POLYKERN_CPU_KERNEL_H

#include <stdint.h>

/* A thread's local variables and calls may take this many bytes. More is a compile error or a kernel fault. */
#define PK_CPU_LOCAL_SIZE (UINT64_C(32) << 20)

/* On a stack of this size, `run` gets to report that fault. Few kernels touch more than its first pages. */
#define PK_CPU_STACK_SIZE (2 * PK_CPU_LOCAL_SIZE + (UINT64_C(2) << 20))

/* No block has more shared memory. A kernel takes every address within that distance of its start for a shared one. */
#define PK_CPU_SHARED_SIZE (UINT64_C(256) << 10)

typedef struct pk_cpu_geometry {
  uint32_t grid[3];
  uint32_t block[3];
} pk_cpu_geometry;

typedef struct pk_cpu_kernel {
  /* Runs the blocks numbered [first, end), with x counting fastest. `arguments` is 16-byte aligned.
   * `workspace` is the calling thread's own: 128-byte aligned, of workspace_size bytes plus the
   * launch's dynamic shared size. */
  void (*run)(const void* arguments, const pk_cpu_geometry* geometry, uint64_t first, uint64_t end, void* workspace);
  uint64_t workspace_size;
} pk_cpu_kernel;

#endif
