// The memory behind malloc in kernels. The compiler's library and the core both include this file, and bundles store
// code that uses it, so a change needs a new kernel ABI version.
#pragma once

namespace pk::detail {

// Blocks are whole units.
inline constexpr unsigned heap_unit_size = 16;
inline constexpr unsigned max_heap_units = 1U << 31;

// A bit for each of 32 units.
struct HeapMarks {
  unsigned taken;
  unsigned ends_block;
};

// The marks follow it, all zero at first.
struct HeapHeader {
  unsigned long long start;  // the address of the first unit, which is a multiple of heap_alignment
  unsigned unit_count;
  unsigned apart[29];  // keeps the changing count out of their cache line
  unsigned demand;     // the units that are taken, or that a thread is looking for
  unsigned reserved[31];
};

inline constexpr unsigned heap_alignment = 4096;

}  // namespace pk::detail
