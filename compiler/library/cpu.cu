// The primitives on the CPU, and the scheduler that runs a block's threads part by part.
#include "../../abi/polykern/cpu_kernel.h"
#include "cpu_block.h"
#include "grid.h"
#include "suspend.h"

using namespace pk::compiler;

PK_DEFINE unsigned __pk_lane() { return linear_thread() & 31; }

extern "C" {
__PK_PURE const char* __pk_locals_base();
__PK_PURE const char* __pk_shared_base();
__PK_PURE const char* __pk_stack_start();
}

PK_HELPER u64 distance(const void* from, const void* to) {
  return reinterpret_cast<u64>(to) - reinterpret_cast<u64>(from);
}

PK_DEFINE bool __pk_is_shared(const void* pointer) {
  return distance(__pk_shared_base(), pointer) < PK_CPU_SHARED_SIZE;
}

// The variables that a thread keeps while others run come before the shared memory.
PK_DEFINE bool __pk_is_local(const void* pointer) {
  return distance(pointer, __pk_stack_start()) < 2 * PK_CPU_LOCAL_SIZE ||
         distance(__pk_locals_base(), pointer) < distance(__pk_locals_base(), __pk_shared_base());
}

PK_DEFINE void __pk_fence(Scope scope) {
  if (scope != Scope::block) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

PK_DEFINE unsigned __pk_shuffle(unsigned mask, unsigned value, Shuffle mode, unsigned operand, unsigned width) {
  return __pk_suspend(Sync::shuffle, mask, value, shuffle_source(mode, operand, width));
}

PK_DEFINE unsigned __pk_ballot(unsigned mask, bool predicate) { return __pk_suspend(Sync::ballot, mask, predicate, 0); }
PK_DEFINE void __pk_sync_warp(unsigned mask) { __pk_suspend(Sync::warp, mask, 0, 0); }
PK_DEFINE unsigned __pk_active_mask() { return __pk_suspend(Sync::active, 0, 0, 0); }
PK_DEFINE unsigned __pk_subgroup_shuffle(unsigned value, unsigned lane) {
  return __pk_suspend(Sync::shuffle, ~0U, value, lane & 31);
}
PK_DEFINE u64 __pk_subgroup_ballot(bool predicate) { return __pk_ballot(~0U, predicate); }

extern "C" __device__ int sched_yield();

// The system may have fewer cores to spare than the pool has threads.
PK_HELPER void let_blocks_run() { sched_yield(); }

// The compiler makes it thread-local.
static __device__ bool __pk_abandoned;

PK_DEFINE void __pk_start_thread() { __pk_abandoned = false; }
PK_DEFINE void __pk_abandon_thread() { __pk_abandoned = true; }
PK_DEFINE bool __pk_is_abandoned() { return __pk_abandoned; }

namespace {

using pk::detail::Extent;
using pk::detail::ExtentTable;

PK_HELPER const ExtentTable& extent_table() {
  return *reinterpret_cast<const ExtentTable*>(__pk_launch_field(pk::detail::LaunchField::extents));
}

// A pointer that was stored in memory may be the end of one extent as well as the start of the next.
// Memory that the table lacks goes unchecked.
__device__ __attribute__((noinline, pure)) Extent extent_around(const ExtentTable& table, u64 address,
                                                                bool is_parameter) {
  constexpr u64 null_page_size = 4096;
  if (address < null_page_size) return {0, 0};
  Extent found{~0ULL, 0};
  for (u64 index = 0; index < table.count; ++index) {
    const auto [start, end] = table.extents[index];
    if (address < start || address > end || (is_parameter && address == end && start != end)) continue;
    found = {__builtin_elementwise_min(found.start, start), __builtin_elementwise_max(found.end, end)};
  }
  return found.end != 0 ? found : Extent{0, ~0ULL};
}

}  // namespace

PK_DEFINE u64 __pk_checked_shared_size() { return extent_table().dynamic_shared_size; }
PK_DEFINE u64 __pk_extent_start(u64 address, bool is_parameter) {
  return extent_around(extent_table(), address, is_parameter).start;
}
PK_DEFINE u64 __pk_extent_end(u64 address, bool is_parameter) {
  return extent_around(extent_table(), address, is_parameter).end;
}

namespace {

using Parts = void (*)(unsigned part, const void* arguments, const CpuBlock* block, void* workspace);

struct StateRange {
  unsigned lowest;
  unsigned highest;
};

PK_HELPER StateRange range_of(const unsigned* states, unsigned first, unsigned end) {
  StateRange range{~0U, 0};
  for (u64 thread = first; thread < end; ++thread) {
    range.lowest = __builtin_elementwise_min(range.lowest, states[thread]);
    range.highest = __builtin_elementwise_max(range.highest, states[thread]);
  }
  return range;
}

template <class Test>
PK_HELPER unsigned lanes_where(Test test) {
  unsigned lanes = 0;
#pragma clang loop unroll(disable) vectorize(enable)
  for (u64 lane = 0; lane < 32; ++lane) lanes |= static_cast<unsigned>(test(lane)) << lane;
  return lanes;
}

// All threads in [first, end) wait at one warp operation, and no other thread waits at any.
__device__ __attribute__((noinline)) void give_results_to_all(CpuThreads& threads, Sync kind, unsigned first,
                                                              unsigned end) {
  if (kind == Sync::warp) return;
  if (kind == Sync::shuffle) {
    for (u64 thread = first; thread < end; ++thread) {
      threads.result[thread] = threads.value[(thread & ~u64{31}) | (threads.source[thread] & 31)];
    }
    return;
  }
  for (u64 base = first & ~31U; base < end; base += 32) {
    unsigned lanes = lanes_where([&](u64 lane) { return base + lane >= first && base + lane < end; });
    if (kind == Sync::ballot) lanes &= lanes_where([&](u64 lane) { return threads.value[base + lane] != 0; });
    for (u64 lane = 0; lane < 32; ++lane)
      threads.result[base + lane] = kind == Sync::ballot ? lanes & threads.mask[base + lane] : lanes;
  }
}

// Releases the lanes of one warp whose partners have all arrived. If there are none, it releases
// the earliest __activemask, or else those that poll; failing that, masks name lanes that will never come, and all go
// on.
PK_HELPER void release_warp(CpuThreads& threads, const CpuSite* sites, u64 base, unsigned waiting) {
  unsigned* states = threads.state + base;
  const unsigned* masks = threads.mask + base;
  const unsigned live = lanes_where([&](u64 lane) { return states[lane] != cpu_exited; });
  unsigned ready = 0;
  unsigned unmasked_site = ~0U;
  const auto rank_of = [&](u64 lane) { return rank_of_site(sites[states[lane]].kind, states[lane]); };
  for (unsigned rest = waiting; rest != 0;) {
    const unsigned leader = __builtin_ctz(rest);
    const unsigned group = waiting & lanes_where([&](u64 lane) { return masks[lane] == masks[leader]; });
    rest &= ~group;
    if (masks[leader] != 0) {
      ready |= (masks[leader] & live & ~group) == 0 ? group : 0;
      continue;
    }
    for (unsigned lanes = group; lanes != 0; lanes &= lanes - 1)
      unmasked_site = __builtin_elementwise_min(unmasked_site, rank_of(__builtin_ctz(lanes)));
  }
  if (ready == 0 && unmasked_site == ~0U) ready = waiting;
  if (ready == 0) {
    for (unsigned rest = waiting; rest != 0; rest &= rest - 1)
      ready |= rank_of(__builtin_ctz(rest)) == unmasked_site ? rest & -rest : 0;
  }

  const unsigned* values = threads.value + base;
  const unsigned votes = ready & lanes_where([&](u64 lane) { return values[lane] != 0; });
  for (unsigned rest = ready; rest != 0; rest &= rest - 1) {
    const unsigned lane = __builtin_ctz(rest);
    const Sync kind = sites[states[lane]].kind;
    threads.result[base + lane] = kind == Sync::shuffle  ? values[threads.source[base + lane] & 31]
                                  : kind == Sync::ballot ? votes & masks[lane]
                                                         : ready;
    states[lane] |= cpu_released;
  }
}

// Threads wait at different sites. Those at a warp operation that only some reach go first, since
// the others may be waiting for them.
__device__ __attribute__((noinline)) void release_some(CpuThreads& threads, const CpuSite* sites, unsigned first,
                                                       unsigned end) {
  for (unsigned collective = 0; collective < 2; ++collective) {
    bool released = false;
    for (u64 base = first & ~31U; base < end; base += 32) {
      const unsigned* states = threads.state + base;
      const auto waits = [&](unsigned state) {
        return state != cpu_exited && is_warp_operation(sites[state].kind) && sites[state].is_collective == collective;
      };
      const StateRange range = range_of(states, 0, 32);
      unsigned waiting = range.lowest == range.highest && waits(range.lowest) ? ~0U : 0;
      for (unsigned lane = 0; lane < 32 && range.lowest != range.highest; ++lane)
        waiting |= static_cast<unsigned>(waits(states[lane])) << lane;
      if (waiting != 0) release_warp(threads, sites, base, waiting);
      released |= waiting != 0;
    }
    if (released) return;
  }
  for (u64 thread = first; thread < end; ++thread) threads.state[thread] |= cpu_released;
}

PK_HELPER void choose_threads(CpuBlock& block, unsigned first, unsigned end, bool together) {
  if (first != block.first) {
    const unsigned row = first / block.size[0];
    block.start[0] = first % block.size[0];
    block.start[1] = row % block.size[1];
    block.start[2] = row / block.size[1];
  }
  block.first = first;
  block.end = end;
  block.together = together;
}

// Picks the earliest part for which threads were released, or returns 0.
__device__ __attribute__((noinline)) unsigned choose_released(const CpuThreads& threads, CpuBlock& block,
                                                              unsigned first, unsigned end) {
  unsigned part = ~0U;
  for (u64 thread = first; thread < end; ++thread)
    part = __builtin_elementwise_min(part, threads.state[thread] ^ cpu_released);
  if (part >= cpu_released) return 0;
  const auto lanes_at = [&](u64 base) {
    return lanes_where([&](u64 lane) { return threads.state[base + lane] == (part | cpu_released); });
  };
  u64 low = first & ~31U;
  u64 high = (end - 1) & ~31U;
  while (lanes_at(low) == 0) low += 32;
  while (lanes_at(high) == 0) high -= 32;
  first = low + __builtin_ctz(lanes_at(low));
  end = high + 32 - __builtin_clz(lanes_at(high));
  const StateRange range = range_of(threads.state, first, end);
  choose_threads(block, first, end, range.lowest == range.highest);
  return part;
}

PK_HELPER void run_block(Parts run, const CpuSite* sites, bool lockstep, const void* arguments, CpuBlock& block,
                         CpuThreads& threads) {
  // The threads outside this range have exited.
  unsigned first = 0;
  unsigned end = block.size[0] * block.size[1] * block.size[2];
  choose_threads(block, first, end, true);
  for (unsigned part = 0;;) {
    run(part, arguments, &block, &threads);
    if (!lockstep && (block.together == 0 || block.first != first || block.end != end)) {
      part = choose_released(threads, block, first, end);
      if (part != 0) continue;
    }
    const StateRange range =
        lockstep ? StateRange{threads.state[0], threads.state[0]} : range_of(threads.state, first, end);
    if (range.lowest == cpu_exited) return;
    part = range.lowest;
    if (range.lowest == range.highest && (lockstep || sites[part].is_collective != 0)) {
      if (is_warp_operation(sites[part].kind)) give_results_to_all(threads, sites[part].kind, first, end);
      choose_threads(block, first, end, true);
      continue;
    }
    while (threads.state[first] == cpu_exited) ++first;
    while (threads.state[end - 1] == cpu_exited) --end;
    release_some(threads, sites, first, end);
    part = choose_released(threads, block, first, end);
  }
}

PK_HELPER CpuBlock first_block(const pk_cpu_geometry& geometry, u64 number) {
  CpuBlock block{};
  __builtin_memcpy(block.grid, geometry.grid, sizeof block.grid);
  __builtin_memcpy(block.size, geometry.block, sizeof block.size);
  block.index[0] = number % block.grid[0];
  block.index[1] = number / block.grid[0] % block.grid[1];
  block.index[2] = number / block.grid[0] / block.grid[1];
  block.count = 1;
  block.end = block.size[0] * block.size[1] * block.size[2];
  return block;
}

PK_HELPER void advance(CpuBlock& block) {
  block.index[0] += block.count;
  if (block.index[0] < block.grid[0]) return;
  block.index[0] = 0;
  if (++block.index[1] < block.grid[1]) return;
  block.index[1] = 0;
  ++block.index[2];
}

}  // namespace

// For a kernel without sites. Where blocks are `independent`, one call runs a row of them.
PK_DEFINE void __pk_cpu_run_whole(Parts run, bool independent, const void* arguments, const pk_cpu_geometry* geometry,
                                  u64 first, u64 end, void* workspace) {
  for (CpuBlock block = first_block(*geometry, first); first < end; first += block.count, advance(block)) {
    const unsigned in_row = __builtin_elementwise_min(block.grid[0] - block.index[0], cpu_max_joined_blocks);
    if (independent) block.count = __builtin_elementwise_min(end - first, u64{in_row});
    run(0, arguments, &block, workspace);
  }
}

PK_DEFINE void __pk_cpu_run_parts(Parts run, const CpuSite* sites, bool lockstep, const void* arguments,
                                  const pk_cpu_geometry* geometry, u64 first, u64 end, void* workspace) {
  auto& threads = *static_cast<CpuThreads*>(workspace);
  CpuBlock block = first_block(*geometry, first);
  // The lanes that a last, partial warp lacks.
  for (unsigned lane = 0; lane < 32; ++lane) threads.state[block.end + lane] = cpu_exited;
  for (; first < end; ++first, advance(block)) run_block(run, sites, lockstep, arguments, block, threads);
}
