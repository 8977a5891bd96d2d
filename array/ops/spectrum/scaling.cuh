// A matrix is divided by a power of two before it is reduced, so that its largest element is near 1.
#pragma once

#include "array/ops/linalg/team.cuh"

namespace pk::array::linalg {

struct Scaling {
  Real largest, power, first, second;

  // The team calls it with the greatest rough size that each thread has seen.
  static PK_INLINE Scaling of(Real largest) {
    largest = combine_over<team>(largest, [](Real p, Real q) PK_LAMBDA { return fmax(p, q); });
    const Real power = power_below(largest);
    // The inverse of the largest power is denormal, which some devices take for zero.
    const bool is_huge = power > greatest_safe_square;
    return {largest, power, is_huge ? Real(0.25) : 1, (is_huge ? 4 : 1) / power};
  }

  // A matrix that is not finite becomes zero.
  PK_INLINE Scalar operator()(Scalar x) const { return largest == infinity ? Scalar(0) : x * first * second; }

  PK_INLINE void report(Real& scale, Report report) const {
    if (!leads()) return;
    scale = largest == infinity ? std::numeric_limits<Real>::quiet_NaN() : largest == 0 ? 0 : power;
    report.set(largest == infinity ? -1 : 0, true);
  }
};

}  // namespace pk::array::linalg
