// Making and applying a Householder reflector in a team's workspace.
#pragma once

#include "array/ops/linalg/team.cuh"

namespace pk::array::linalg {

// Sums of squares, without a scale and with each of the two.
struct Tails {
  Real plain, raised, lowered;

  PK_INLINE Tails operator+(Tails other) const {
    return {plain + other.plain, raised + other.raised, lowered + other.lowered};
  }
};

// The adjoint of I - tau v v^H turns the vector that it was made from into (beta, 0, 0, ...).
struct Reflector {
  Scalar tau;
  Real beta;
  Real scale = 1;
  Scalar factor = 1;

  // Runs of `width` threads call it. own_tail(scale) gives the sum of the squares of a thread's elements after `head`,
  // each multiplied by the scale first.
  template <int width, class OwnTail>
  static PK_INLINE Reflector of(Scalar head, const OwnTail& own_tail) {
    // A sum over several warps has barriers, which must not depend on the data. So it takes each scale at once.
    Tails tails{own_tail(1)};
    if constexpr (width > 32) {
      tails = sum_over<width>(Tails{tails.plain, own_tail(scale_up), own_tail(scale_down)});
    } else {
      tails.plain = sum_over<width>(tails.plain);
    }
    Real scale = 1, unscale = 1, tail = tails.plain;
    if (const Real total = tail + squared(head); !(total > least_safe_square && total < greatest_safe_square)) {
      const bool is_tiny = total <= least_safe_square;
      scale = is_tiny ? scale_up : scale_down;
      unscale = is_tiny ? 1 / scale_up : 1 / scale_down;
      if constexpr (width > 32) {
        tail = is_tiny ? tails.raised : tails.lowered;
      } else {
        tail = sum_over<width>(own_tail(scale));
      }
    }
    const Scalar alpha = head * scale;
    if (tail == 0 && imaginary_part(alpha) == 0) return {0, real_part(head)};
    const Real beta = -copysign(sqrt(squared(alpha) + tail), real_part(alpha));
    return {(beta - alpha) / beta, beta * unscale, scale, quotient(Scalar(1), alpha - beta)};
  }

  // An element of v, from that of the vector.
  PK_INLINE Scalar element(Scalar x) const { return times(x * scale, factor); }
};

// Overwrites x[first] to x[end - 1] by v, and ends with a barrier.
PK_INLINE Reflector make_reflector(Scalar* x, int first, int end) {
  const Reflector reflector = Reflector::of<team>(x[first], [&](Real scale) PK_LAMBDA {
    Real sum = 0;
    spread(first + 1, end, [&](auto i) PK_LAMBDA { sum += squared(x[i] * scale); });
    return sum;
  });
  if constexpr (team <= 32) sync();
  spread(first + 1, end, [&](auto i) PK_LAMBDA { x[i] = reflector.element(x[i]); });
  if (leads()) x[first] = 1;
  sync();
  return reflector;
}

// Multiplies the columns from `begin` up to `end` by I - tau v v^H, where v lies in the rows from `first` on.
PK_INLINE void reflect_columns(const Scalar* v, Scalar tau, int first, int rows, Work a, int begin, int end) {
  across_with_sums(
      begin, end,
      [&](int j) PK_LAMBDA {
        Scalar sum = 0;
        down(first, rows, [&](auto i) PK_LAMBDA { sum += times(conjugate(v[i]), a(i, j)); });
        return sum;
      },
      [&](int j, Scalar sum) PK_LAMBDA {
        const Scalar factor = times(tau, sum);
        down(first, rows, [&](auto i) PK_LAMBDA { a(i, j) -= times(v[i], factor); });
      });
}

}  // namespace pk::array::linalg
