// The table in which a worker gathers atomic additions (cpu/defer_sums.cpp).
#pragma once

#include "common.h"
#include "cpu_block.h"

namespace pk::compiler {

template <class Number>
struct Sums {
  using Pair = Number __attribute__((vector_size(2 * sizeof(Number))));

  struct alignas(32) Entry {
    Pair totals;  // of the additions alone, and of `seen` and each addition in turn
    Number* address;
    Number seen;  // at the address, before the first
  };

  // `entries` fills from the start, and a place counts only if its entry points back. So only `count` is ever cleared.
  unsigned count;
  unsigned short places[cpu_sum_places];
  Entry entries[cpu_sum_places];

  static constexpr bool rounds = __is_floating_point(Number);

  PK_HELPER Sums& in(void* workspace) {
    static_assert(sizeof(Sums) <= cpu_sums_size);
    return *reinterpret_cast<Sums*>(static_cast<CpuThreads*>(workspace) + 1);
  }

  PK_HELPER u64 hash(const Number* address) { return reinterpret_cast<u64>(address) / sizeof(Number) % cpu_sum_places; }

  // Unless another worker has added there too, the result is that of the additions one by one, to the last bit.
  PK_HELPER void publish(Entry entry) {
    if constexpr (rounds) {
      Number result = entry.totals[1];
      if (__atomic_compare_exchange(entry.address, &entry.seen, &result, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    }
    __atomic_fetch_add(entry.address, entry.totals[0], __ATOMIC_RELAXED);
  }

  __device__ __forceinline__ void add(Number* address, Number value) {
    unsigned place = places[hash(address)];
    if (__builtin_expect(place < count && entries[place].address == address, 1)) {
      entries[place].totals += value;
      return;
    }
    if (place < count && hash(entries[place].address) == hash(address)) {
      publish(entries[place]);
    } else {
      places[hash(address)] = place = count++;
    }
    Number seen = 0;
    if constexpr (rounds) __atomic_load(address, &seen, __ATOMIC_RELAXED);
    entries[place] = {{value, seen + value}, address, seen};
  }
};

}  // namespace pk::compiler

PK_DEFINE void __pk_clear_sums(void* workspace) { pk::compiler::Sums<unsigned>::in(workspace).count = 0; }

#define PK_SUMS(suffix, Number)                                                              \
  PK_DEFINE void __pk_defer_sum_##suffix(void* workspace, Number* address, Number value) {   \
    pk::compiler::Sums<Number>::in(workspace).add(address, value);                           \
  }                                                                                          \
  PK_DEFINE void __pk_publish_sums_##suffix(void* workspace) {                               \
    auto& sums = pk::compiler::Sums<Number>::in(workspace);                                  \
    for (unsigned place = 0; place < sums.count; ++place) sums.publish(sums.entries[place]); \
  }

PK_SUMS(u32, unsigned)
PK_SUMS(u64, u64)
PK_SUMS(f32, float)
PK_SUMS(f64, double)

#undef PK_SUMS
