// What every target's library defines in the same way.
#pragma once

#include <polykern/detail/primitives.h>

#define PK_DEFINE extern "C" __device__ __attribute__((always_inline, nothrow))
#define PK_HELPER [[maybe_unused]] static __device__ __forceinline__

using pk::detail::Scope;
using pk::detail::Shuffle;
using u64 = unsigned long long;

// 0 where the target has no subgroups to rely on.
extern "C" __PK_PURE unsigned __pk_native_subgroup_size();

PK_HELPER unsigned linear_thread() {
  return __pk_thread_index(0) + __pk_block_size(0) * (__pk_thread_index(1) + __pk_block_size(1) * __pk_thread_index(2));
}

PK_HELPER unsigned block_threads() { return __pk_block_size(0) * __pk_block_size(1) * __pk_block_size(2); }

// The lane that a shuffle reads. One that would leave its group of `width` lanes reads itself.
PK_HELPER unsigned shuffle_source(Shuffle mode, unsigned operand, unsigned width) {
  const unsigned lane = __pk_lane();
  const unsigned within = lane & (width - 1);
  operand &= 31;
  if (mode == Shuffle::index) return lane - within + (operand & (width - 1));
  if (mode == Shuffle::up) return within >= operand ? lane - operand : lane;
  if (mode == Shuffle::down) return within + operand < width ? lane + operand : lane;
  return (lane ^ operand) <= (lane | (width - 1)) ? lane ^ operand : lane;
}

PK_HELPER unsigned count_with_barriers(bool predicate) {
  __shared__ unsigned count;
  __pk_barrier();
  count = 0;
  __pk_barrier();
  if (predicate) __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
  __pk_barrier();
  return count;
}

PK_DEFINE void __pk_record_fault(unsigned site, u64 first, u64 second, u64 third) {
  using pk::detail::LaunchField;
  auto* record = reinterpret_cast<pk::detail::FaultRecord*>(__pk_launch_field(LaunchField::fault));
  unsigned unclaimed = 0;
  if (!__atomic_compare_exchange_n(pk::detail::scoped(&record->claimed), &unclaimed, 1, false, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED))
    return;
  record->site = site;
  record->kernel_id = __pk_launch_field(LaunchField::kernel_id);
  record->values[0] = first;
  record->values[1] = second;
  record->values[2] = third;
  record->block[0] = __pk_block_index(0);
  record->block[1] = __pk_block_index(1);
  record->block[2] = __pk_block_index(2);
  record->thread[0] = __pk_thread_index(0);
  record->thread[1] = __pk_thread_index(1);
  record->thread[2] = __pk_thread_index(2);
}
