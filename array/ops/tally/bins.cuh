// The bin that a number falls in, or -1.
#pragma once

#include "array/ops/sort/order.cuh"

namespace pk::array {

// The product is rounded before the sum, so that the edges have the bits of NumPy's.
template <class Edge, class Work>
PK_INLINE auto even_edge(int index, Work first, Work step) {
  if constexpr (sizeof(Work) == 8) {
    return as<Edge>(__dadd_rn(__dmul_rn(index, step), first));
  } else {
    return as<Edge>(__fadd_rn(__fmul_rn(index, step), first));
  }
}

// The estimate may be off by rounding, so the edges decide. Computing them is quicker than loading them.
template <class Edge, class T, class Work>
PK_INLINE int even_bin(T x, Work first, Work last, Work step, Work scale, int bins) {
  if (!(x >= as<Edge>(first) && x <= as<Edge>(last))) return -1;
  const Work estimate = (Work(x) - first) * scale;
  int bin = estimate < Work(bins - 1) ? int(estimate > 0 ? estimate : 0) : bins - 1;
  while (bin > 0 && x < even_edge<Edge>(bin, first, step)) --bin;
  while (bin < bins - 1 && x >= even_edge<Edge>(bin + 1, first, step)) ++bin;
  return bin;
}

template <class Stored, class T>
PK_INLINE int64_t bin_between(T x, const Stored* edges, int64_t bins) {
  if (!(x >= T(widen(edges[0])) && x <= T(widen(edges[bins])))) return -1;
  return search_sorted(edges + 1, bins - 1, 1, x, true);
}

}  // namespace pk::array
