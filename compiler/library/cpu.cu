// The primitives on the CPU, and the scheduler that runs a block's threads part by part.
#include "../../abi/polykern/cpu_kernel.h"
#include "cpu_scheduler.h"
#include "cpu_sums.h"
#include "grid.h"
#include "suspend.h"

using namespace pk::compiler;

extern "C" {
__PK_PURE const char* __pk_locals_base();
__PK_PURE const char* __pk_shared_base();
__PK_PURE const char* __pk_stack_start();
__PK_PURE const CpuThreads* __pk_workspace();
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

static __device__ __attribute__((noinline)) unsigned count_waiting(const CpuThreads& threads, unsigned end) {
  unsigned count = 0;
  for (unsigned thread = 0; thread < end; ++thread) count += threads.state[thread] != cpu_exited;
  return count;
}

PK_DEFINE unsigned __pk_live_threads() { return count_waiting(*__pk_workspace(), block_threads()); }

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

PK_HELPER void run_block(Parts run, const CpuSite* sites, bool lockstep, const void* arguments, CpuBlock& block,
                         CpuThreads& threads) {
  // The threads outside this range have exited.
  unsigned first = 0;
  unsigned end = block.size[0] * block.size[1] * block.size[2];
  choose_threads(block, first, end, true);
  for (unsigned part = 0;;) {
    run(part, arguments, &block, &threads);
    if (!lockstep && (block.together == 0 || block.first != first || block.end != end)) {
      part = __pk_choose_released(threads, block, first, end);
      if (part != 0) continue;
    }
    const StateRange range =
        lockstep ? StateRange{threads.state[0], threads.state[0]} : range_of(threads.state, first, end);
    if (range.lowest == cpu_exited) return;
    part = range.lowest;
    if (range.lowest == range.highest && (lockstep || sites[part].is_collective != 0)) {
      if (is_warp_operation(sites[part].kind)) __pk_give_results_to_all(threads, sites[part].kind, first, end);
      choose_threads(block, first, end, true);
      continue;
    }
    while (threads.state[first] == cpu_exited) ++first;
    while (threads.state[end - 1] == cpu_exited) --end;
    __pk_release_some(threads, sites, first, end);
    part = __pk_choose_released(threads, block, first, end);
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

// For a kernel that is one grid-stride loop up to `bound` (cpu/grid_stride.cpp). False if it has run nothing.
PK_DEFINE bool __pk_cpu_run_rounds(Parts run_round, u64 bound, const void* arguments, const pk_cpu_geometry* geometry,
                                   u64 first, u64 end, void* workspace) {
  constexpr u64 index_limit = 1U << 31;
  const u64 blocks = geometry->grid[0];
  const u64 threads = geometry->block[0];
  if (geometry->grid[1] != 1 || geometry->grid[2] != 1 || bound >= index_limit ||
      bound + blocks * threads >= index_limit)
    return false;
  CpuBlock block = first_block(*geometry, 0);
  for (; first < end; first += block.count) {
    block.count = __builtin_elementwise_min(end - first, u64{cpu_max_joined_blocks});
    for (block.index[0] = first; block.index[0] * threads < bound; block.index[0] += blocks)
      run_round(0, arguments, &block, workspace);
  }
  return true;
}

PK_DEFINE void __pk_cpu_run_parts(Parts run, const CpuSite* sites, bool lockstep, const void* arguments,
                                  const pk_cpu_geometry* geometry, u64 first, u64 end, void* workspace) {
  auto& threads = *static_cast<CpuThreads*>(workspace);
  CpuBlock block = first_block(*geometry, first);
  // The lanes that a last, partial warp lacks.
  for (unsigned lane = 0; lane < 32; ++lane) threads.state[block.end + lane] = cpu_exited;
  for (; first < end; ++first, advance(block)) run_block(run, sites, lockstep, arguments, block, threads);
}
