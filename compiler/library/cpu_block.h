// What the CPU's scheduler (cpu.cu) and the parts of a kernel (cpu/parts.cpp) share.
#pragma once

#include "sync.h"

namespace pk::compiler {

// The threads that a part is to run.
struct CpuBlock {
  unsigned grid[3];
  unsigned size[3];
  unsigned index[3];
  unsigned count;  // of blocks from `index` on, along x
  unsigned first;  // thread, counting x fastest
  unsigned end;
  unsigned start[3];  // the index of thread `first`
  unsigned together;  // whether all in [first, end) are to run; else those whose state says so
};

inline constexpr unsigned cpu_max_joined_blocks = 1U << 16;

// Each value that threads keep between parts has an array. The padding keeps the arrays from
// falling on the same cache sets.
inline constexpr unsigned cpu_array_length = max_block_threads + 32;

// The start of a kernel's workspace.
struct CpuThreads {
  unsigned state[cpu_array_length];  // the part that the thread waits to run
  unsigned mask[cpu_array_length];
  unsigned value[cpu_array_length];
  unsigned source[cpu_array_length];
  unsigned result[cpu_array_length];
};

// The table of cpu_sums.h follows, if the kernel has one.
inline constexpr unsigned cpu_sum_places = 4096;
inline constexpr unsigned cpu_sums_size = 128 + 34 * cpu_sum_places;

inline constexpr unsigned cpu_released = 1U << 30;  // added to a state
inline constexpr unsigned cpu_exited = ~0U;

// The site before a part. Part 0 is the kernel's start.
struct CpuSite {
  Sync kind;
  unsigned is_collective;
};

}  // namespace pk::compiler
