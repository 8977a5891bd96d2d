// Copies from global to shared memory that a thread starts in batches, and waits for later.
#pragma once

#include <cuda_awbarrier_primitives.h>
#include <polykern/detail/assert.h>

namespace pk::detail {

template <int size>
__PK_BUILTIN void start_copy(void* to, const void* from, unsigned zeros) {
  const unsigned place = shared_address(to);
  if constexpr (size == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(place), "l"(from), "r"(16 - zeros) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(place), "l"(from), "n"(size), "r"(size - zeros)
                 : "memory");
  }
}

// The instruction needs a constant. To wait for more batches than asked is right too.
template <int most>
__PK_BUILTIN void wait_for_copies(size_t unfinished) {
  if constexpr (most > 0) {
    if (unfinished < most) return wait_for_copies<most - 1>(unfinished);
  }
  asm volatile("cp.async.wait_group %0;" ::"n"(most) : "memory");
}

}  // namespace pk::detail

// The last `zeros` bytes are cleared, and not copied.
__PK_BUILTIN void __pipeline_memcpy_async(void* to, const void* from, size_t size, size_t zeros = 0) {
  if (size == 4) return pk::detail::start_copy<4>(to, from, zeros);
  if (size == 8) return pk::detail::start_copy<8>(to, from, zeros);
  if (size == 16) return pk::detail::start_copy<16>(to, from, zeros);
  __pk_fault(pk::detail::FaultKind::trap, "__pipeline_memcpy_async copies 4, 8 or 16 bytes", 0, 0, 0);
}

__PK_BUILTIN void __pipeline_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
__PK_BUILTIN void __pipeline_wait_prior(size_t unfinished) { pk::detail::wait_for_copies<8>(unfinished); }

__PK_BUILTIN void __pipeline_arrive_on(__mbarrier_t* barrier) {
  asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(pk::detail::shared_address(barrier)) : "memory");
}
