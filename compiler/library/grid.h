// The barrier among the blocks of a cooperative launch (passes/grid_sync.cpp). Each block's first thread stands for it.
#pragma once

#include "common.h"

// A device runs one cooperative launch at a time, and each leaves this as it found it. The launch's blocks that
// have arrived are counted so that the top bit flips with the last.
struct GridState {
  unsigned arrived;
  unsigned started;
  unsigned returned;
};

static __device__ GridState __pk_grid_state;

// Each target defines it.
PK_HELPER void let_blocks_run();

PK_HELPER u64 patience() { return __pk_launch_field(pk::detail::LaunchField::cooperative); }
PK_HELPER unsigned grid_blocks() { return __pk_grid_size(0) * __pk_grid_size(1) * __pk_grid_size(2); }
PK_HELPER bool stands_for_block() { return patience() != 0 && linear_thread() == 0; }

#define PK_GRID_STATE(member) pk::detail::scoped(&__pk_grid_state.member)

PK_DEFINE void __pk_enter_grid() {
  if (stands_for_block()) __atomic_fetch_add(PK_GRID_STATE(started), 1, __ATOMIC_RELAXED);
}

PK_DEFINE void __pk_leave_grid() {
  if (!stands_for_block() || __atomic_add_fetch(PK_GRID_STATE(returned), 1, __ATOMIC_ACQ_REL) != grid_blocks()) return;
  __atomic_store_n(PK_GRID_STATE(arrived), 0, __ATOMIC_RELAXED);
  __atomic_store_n(PK_GRID_STATE(started), 0, __ATOMIC_RELAXED);
  __atomic_store_n(PK_GRID_STATE(returned), 0, __ATOMIC_RELAXED);
}

// False if the barrier will never open: a block has returned, or one has not started after all the launch's patience.
PK_DEFINE bool __pk_await_grid() {
  constexpr unsigned top_bit = 1U << 31;
  constexpr unsigned polls_between_checks = 64;
  const bool is_first = (__pk_block_index(0) | __pk_block_index(1) | __pk_block_index(2)) == 0;
  const unsigned before =
      __atomic_fetch_add(PK_GRID_STATE(arrived), is_first ? top_bit - (grid_blocks() - 1) : 1, __ATOMIC_RELEASE);
  for (u64 polls = 1;; ++polls) {
    bool is_stuck = false;
    if (polls % polls_between_checks == 0) {
      let_blocks_run();
      is_stuck = __atomic_load_n(PK_GRID_STATE(returned), __ATOMIC_ACQUIRE) != 0 ||
                 (polls > patience() && __atomic_load_n(PK_GRID_STATE(started), __ATOMIC_RELAXED) != grid_blocks());
    }
    // This comes second, since a block may return as soon as the barrier opens.
    const bool is_open = (__atomic_load_n(PK_GRID_STATE(arrived), __ATOMIC_ACQUIRE) ^ before) >= top_bit;
    if (is_open || is_stuck) return is_open;
  }
}

#undef PK_GRID_STATE
