// The steps of the CPU's scheduler. The long ones are machine code already (cpu_scheduler.cpp), since compiling them
// would take longer than compiling most kernels.
#pragma once

#include "cpu_block.h"

#ifdef __CUDA__
#define PK_STEP __attribute__((device))
#else
#define PK_STEP
#endif
#define PK_SHORT_STEP PK_STEP __attribute__((always_inline)) inline

namespace pk::compiler {

struct StateRange {
  unsigned lowest;
  unsigned highest;
};

PK_SHORT_STEP StateRange range_of(const unsigned* states, unsigned first, unsigned end) {
  StateRange range{~0U, 0};
  for (unsigned long thread = first; thread < end; ++thread) {
    range.lowest = __builtin_elementwise_min(range.lowest, states[thread]);
    range.highest = __builtin_elementwise_max(range.highest, states[thread]);
  }
  return range;
}

PK_SHORT_STEP void choose_threads(CpuBlock& block, unsigned first, unsigned end, bool together) {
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

extern "C" {

// All threads in [first, end) wait at one warp operation, and no other thread waits at any.
PK_STEP void __pk_give_results_to_all(CpuThreads& threads, Sync kind, unsigned first, unsigned end);

// Threads wait at different sites. Those at a warp operation that only some reach go first, since
// the others may be waiting for them.
PK_STEP void __pk_release_some(CpuThreads& threads, const CpuSite* sites, unsigned first, unsigned end);

// Picks the earliest part for which threads were released, or returns 0.
PK_STEP unsigned __pk_choose_released(const CpuThreads& threads, CpuBlock& block, unsigned first, unsigned end);
}

}  // namespace pk::compiler
