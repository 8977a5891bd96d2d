// Quantiles of elements that are in order, with any NaN last.
#pragma once

#include "array/ops/rank/interface.hpp"
#include "array/ops/sort/order.cuh"

namespace pk::array {

// It goes from the nearer element, and so stays between the two.
template <class Work, class Stored, class Weight>
PK_INLINE Work quantile_of(const Stored* sorted, int64_t last, int64_t lower, int64_t upper, Weight weight) {
  const Work low = as<Work>(sorted[lower]), high = as<Work>(sorted[upper]), greatest = as<Work>(sorted[last]);
  if (is_nan(greatest)) return greatest;
  if constexpr (Real<Work>) {
    const Work share = weight, gap = high - low;
    if (low == high || share == 0) return low;
    if (share == Work(0.5)) return low * share + high * share;
    return share < Work(0.5) ? low + gap * share : high - gap * (1 - share);
  }
  return low;
}

template <class Work, class Stored, class Fraction>
PK_INLINE Work quantile_of_numbers(const Stored* sorted, int64_t length, Fraction fraction, Fraction count_shift,
                                   Fraction shift, int64_t rounding) {
  const int64_t count = search_sorted(sorted, length, 1, Wide<Stored>(NAN), false);
  if (count == 0) return Work(NAN);
  const Ranks<Fraction> ranks = ranks_of<Fraction>({count_shift, shift, Rounding(rounding)}, count, fraction);
  return quantile_of<Work>(sorted, count - 1, ranks.lower, ranks.upper, ranks.weight);
}

}  // namespace pk::array
