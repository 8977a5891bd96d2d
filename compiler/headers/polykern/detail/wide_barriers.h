// Barriers for a whole grid, and for tiles of several warps.
#pragma once

// A block's first thread calls it, and returns once those of all blocks have. False if that will never be.
extern "C" __PK_COLLECTIVE bool __pk_meet_grid();

namespace pk::detail {

__PK_BUILTIN unsigned long long grid_blocks() {
  return 1ull * __pk_grid_size(0) * __pk_grid_size(1) * __pk_grid_size(2);
}

__PK_BUILTIN bool is_cooperative() { return __pk_launch_field(LaunchField::cooperative) != 0; }

__PK_BUILTIN void sync_grid() {
  if (!is_cooperative()) {
    __pk_fault(FaultKind::trap, "a grid-wide sync needs a cooperative launch, and this is an ordinary one", 0, 0, 0);
  }
  __pk_barrier();
  if (__pk_barrier_count(thread_rank() == 0 && __pk_meet_grid()) == 0) {
    __pk_fault(FaultKind::trap,
               "a grid-wide sync lacks a block, whose first thread has returned, or for which the device has no room",
               0, 0, 0);
  }
}

// One for each tile of each width, numbered as in a heap. The top bit flips when a tile's last warp arrives.
__PK_BUILTIN unsigned* tile_counters() {
  __shared__ unsigned counters[32];
  return counters;
}

// The whole block calls it.
__PK_BUILTIN void clear_tile_counters() {
  __pk_barrier();
  if (thread_rank() < 32) tile_counters()[thread_rank()] = 0;
  __pk_barrier();
}

__PK_BUILTIN void sync_warps(unsigned width) {
  constexpr unsigned top_bit = 1u << 31;
  unsigned* counter = tile_counters() + (1024 + thread_rank()) / width;
  const unsigned amount = thread_rank() % width < 32 ? top_bit - (width / 32 - 1) : 1;
  __pk_sync_warp(whole_warp);
  const unsigned leader = __builtin_ctz(ballot(whole_warp, true));
  unsigned before = 0;
  if (__pk_lane() == leader) before = __atomic_fetch_add(scoped<Scope::block>(counter), amount, __ATOMIC_RELEASE);
  before = __pk_shuffle(whole_warp, before, Shuffle::index, leader, 32);
  while (ballot(whole_warp, (__atomic_load_n(scoped<Scope::block>(counter), __ATOMIC_ACQUIRE) ^ before) < top_bit)) {
  }
}

// Shared memory for a value of each warp. Raw words need no constructor.
template <class Value>
__PK_BUILTIN Value* warp_slots() {
  alignas(Value) alignas(unsigned) __shared__ unsigned words[32 * sizeof(Value) / 4];
  return reinterpret_cast<Value*>(words);
}

}  // namespace pk::detail
