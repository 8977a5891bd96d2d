// The settings and arguments of the kernels that select by rank, which also need the type Key, and the ranks between
// which a quantile lies.
#pragma once

#include "array/ops/sort/interface.hpp"

namespace pk::array {

inline constexpr unsigned most_ranks = 15;

struct SelectSettings {
  KeyOrder order;
  Setting ranks;
  Setting digit_bits;
  Setting rounds;
};

struct SelectArguments {
  unsigned length;  // of a line
  unsigned parts;   // the blocks for each line. With several, a launch has one pass
  unsigned first_pass, end_pass;
  unsigned ranks[most_ranks];
};

struct PartitionSettings {
  KeyOrder order;
  Setting rounds;
  Setting gives_keys, gives_positions;
};

struct PartitionArguments {
  unsigned length;
  unsigned parts;
  unsigned span;  // of each warp
  unsigned counts_only;
};

enum class Rounding : Setting { none, halfway, averaged, down, up, nearest, nearest_odd };

// A quantile q of n elements lies at the rank (n + count_shift) * q + shift, which is then rounded.
template <class Real>
struct Estimator {
  Real count_shift, shift;
  Rounding rounding;
};

// It is the element at `lower`, moved by `weight` of the way to that at `upper`.
template <class Real>
struct Ranks {
  int64_t lower, upper;
  Real weight;
};

template <class Real>
constexpr Ranks<Real> ranks_of(Estimator<Real> estimator, int64_t count, Real fraction) {
#ifdef __clang__
  // 100 * 0.01 - 1 is the whole rank 0 only if the product is rounded first.
#pragma clang fp contract(off)
#endif
  const Real exact = (Real(count) + estimator.count_shift) * fraction + estimator.shift;
  const auto lower = static_cast<int64_t>(exact);
  if (exact < 0 || lower >= count - 1) return {exact < 0 ? 0 : count - 1, exact < 0 ? 0 : count - 1, 0};
  const Real rest = exact - Real(lower), half = 0.5F;
  const auto one_of = [&](bool is_upper) { return Ranks<Real>{lower + is_upper, lower + is_upper, 0}; };
  switch (estimator.rounding) {
    case Rounding::halfway:
      return rest == 0 ? one_of(false) : Ranks<Real>{lower, lower + 1, half};
    case Rounding::averaged:
      return rest == 0 ? Ranks<Real>{lower, lower + 1, half} : one_of(true);
    case Rounding::down:
      return one_of(false);
    case Rounding::up:
      return one_of(rest != 0);
    case Rounding::nearest:
      return one_of(rest > half || (rest == half && lower % 2 != 0));
    case Rounding::nearest_odd:
      return one_of(rest > half || (rest == half && lower % 2 == 0));
    default:
      return {lower, lower + 1, rest};
  }
}

}  // namespace pk::array
