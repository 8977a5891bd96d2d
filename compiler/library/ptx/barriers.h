// The block's barriers, and barriers in shared memory.
#pragma once

#include <polykern/detail/threads.h>
#include <polykern/detail/warps.h>

#include "instruction.h"

// Without a count of threads, all of a block's barriers are alike.
PK_PTX(void, "bar|barrier.cta?.sync.aligned?", u32) { __syncthreads(); }
PK_PTX(u32, "bar|barrier.cta?.red.popc.aligned?.u32", u32, bool predicate) { return __syncthreads_count(predicate); }
PK_PTX(bool, "bar|barrier.cta?.red.and|or.aligned?.pred", u32, bool predicate) {
  return has("and") ? __syncthreads_and(predicate) : __syncthreads_or(predicate);
}

PK_PTX_HELPER u32* in_block(u32& word) { return pk::detail::scoped<pk::detail::Scope::block>(&word); }

// Each has the threads that have arrived in its lower half, and counts its rounds in the upper one.
__shared__ u32 __pk_ptx_barriers[16];

// The compiler starts each kernel that uses those with this.
extern "C" __device__ __attribute__((always_inline, nothrow)) void __pk_ptx_clear_barriers() {
  for (u32 number = pk::detail::thread_rank(); number < 16; number += pk::detail::block_threads())
    __pk_ptx_barriers[number] = 0;
  __syncthreads();
}

// A warp counts as 32 threads, however many it has.
PK_PTX(void, "bar|barrier.cta?.sync|arrive.aligned?", u32 number, u32 threads) {
  __syncwarp();
  if (__pk_lane() == static_cast<u32>(__builtin_ctz(__ballot_sync(~0U, true)))) {
    u32* state = in_block(__pk_ptx_barriers[number % 16]);
    u32 before = __atomic_load_n(state, __ATOMIC_RELAXED);
    const auto after = [&] { return (before & 0xffff) + 32 >= threads ? (before | 0xffff) + 1 : before + 32; };
    while (!__atomic_compare_exchange_n(state, &before, after(), false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
    }
    while (has("sync") && __atomic_load_n(state, __ATOMIC_ACQUIRE) >> 16 == before >> 16) {
    }
  }
  __syncwarp();
}

// Two words, since not every device has 64-bit atomics in shared memory.
struct MemoryBarrier {
  u32 state;  // the arrivals that are still to come, above one bit for the phase
  u32 expected;
};

// Gives the state before. The last to arrive starts the next phase.
PK_PTX_HELPER u32 arrive(MemoryBarrier* barrier, u32 count) {
  if (has("arrive_drop")) __atomic_fetch_sub(in_block(barrier->expected), count, __ATOMIC_RELAXED);
  const u32 before = __atomic_fetch_sub(in_block(barrier->state), count << 1, __ATOMIC_ACQ_REL);
  if (before >> 1 == count) {
    const u32 expected = __atomic_load_n(in_block(barrier->expected), __ATOMIC_RELAXED);
    __atomic_fetch_add(in_block(barrier->state), (expected << 1) + ((before & 1) != 0 ? -1 : 1), __ATOMIC_RELEASE);
  }
  return before;
}

PK_PTX_HELPER bool has_completed(MemoryBarrier* barrier, u32 phase) {
  return ((__atomic_load_n(in_block(barrier->state), __ATOMIC_ACQUIRE) ^ phase) & 1) != 0;
}

#define PK_ARRIVE "mbarrier.arrive|arrive_drop.noComplete?.release|relaxed?.cta?.shared?.b64"
#define PK_WAIT "mbarrier.test_wait|try_wait.parity?.acquire|relaxed?.cta?.shared?.b64"

PK_PTX(void, "mbarrier.init.shared?.b64", MemoryBarrier* barrier, u32 count) { *barrier = {count << 1, count}; }
PK_PTX(void, "mbarrier.inval.shared?.b64", MemoryBarrier*) {}
PK_PTX(u64, PK_ARRIVE, MemoryBarrier* barrier) { return arrive(barrier, 1); }
PK_PTX(u64, PK_ARRIVE, MemoryBarrier* barrier, u32 count) { return arrive(barrier, count); }
PK_PTX(bool, PK_WAIT, MemoryBarrier* barrier, u32 phase) { return has_completed(barrier, phase); }
PK_PTX(bool, PK_WAIT, MemoryBarrier* barrier, u32 phase, u32 /*time*/) { return has_completed(barrier, phase); }
PK_PTX(u32, "mbarrier.pending_count.b64", u32 state) { return state >> 1; }

// The thread's copies are done. Without .noinc, the arrival is one that it adds to the count itself.
PK_PTX(void, "cp.async.mbarrier.arrive.noinc?.shared?.b64", MemoryBarrier* barrier) {
  if (has("noinc")) arrive(barrier, 1);
}
