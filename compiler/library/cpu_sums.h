// The table in which a worker gathers atomic additions (cpu/defer_sums.cpp).
#pragma once

#include "common.h"
#include "cpu_block.h"

namespace pk::compiler {

template <class Number>
struct Sums {
  using Pair = Number __attribute__((vector_size(2 * sizeof(Number))));

  // Each address has one place, which it takes from the address that had it before.
  Number* addresses[cpu_sum_places];
  unsigned count;
  unsigned short used_places[cpu_sum_places];
  Pair totals[cpu_sum_places];  // of the additions alone, and of `seen` and each addition in turn
  Number seen[cpu_sum_places];  // at the address, before the first

  static constexpr bool rounds = __is_floating_point(Number);

  PK_HELPER Sums& in(void* workspace) {
    static_assert(sizeof(Sums) <= cpu_sums_size);
    return *reinterpret_cast<Sums*>(static_cast<CpuThreads*>(workspace) + 1);
  }

  // No number has an odd address, not even one that faults.
  __device__ __forceinline__ void clear() {
    __builtin_memset(addresses, 0xFF, sizeof addresses);
    count = 0;
  }

  // Unless another worker has added there too, the result is that of the additions one by one, to the last bit.
  __device__ __forceinline__ void publish(u64 place) {
    if constexpr (rounds) {
      Number result = totals[place][1];
      if (__atomic_compare_exchange(addresses[place], &seen[place], &result, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    }
    __atomic_fetch_add(addresses[place], totals[place][0], __ATOMIC_RELAXED);
  }

  __device__ __forceinline__ void add(Number* address, Number value) {
    const u64 place = reinterpret_cast<u64>(address) / sizeof(Number) % cpu_sum_places;
    if (__builtin_expect(addresses[place] == address, 1)) {
      totals[place] += value;
      return;
    }
    if (reinterpret_cast<u64>(addresses[place]) != ~0ULL) {
      publish(place);
    } else {
      used_places[count++] = place;
    }
    addresses[place] = address;
    if constexpr (rounds) __atomic_load(address, &seen[place], __ATOMIC_RELAXED);
    totals[place] = Pair{value, rounds ? seen[place] + value : value};
  }
};

}  // namespace pk::compiler

PK_DEFINE void __pk_clear_sums(void* workspace) { pk::compiler::Sums<unsigned>::in(workspace).clear(); }

#define PK_SUMS(suffix, Number)                                                              \
  PK_DEFINE void __pk_defer_sum_##suffix(void* workspace, Number* address, Number value) {   \
    pk::compiler::Sums<Number>::in(workspace).add(address, value);                           \
  }                                                                                          \
  PK_DEFINE void __pk_publish_sums_##suffix(void* workspace) {                               \
    auto& sums = pk::compiler::Sums<Number>::in(workspace);                                  \
    for (unsigned used = 0; used < sums.count; ++used) sums.publish(sums.used_places[used]); \
  }

PK_SUMS(u32, unsigned)
PK_SUMS(u64, u64)
PK_SUMS(f32, float)
PK_SUMS(f64, double)

#undef PK_SUMS
