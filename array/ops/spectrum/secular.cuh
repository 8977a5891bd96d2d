// The secular equation, 1 + sum(weight[i]^2 / (pole[i] - x)) = 0, whose poles ascend. For singular values, the poles
// and x stand for their squares. A root is kept as its distance from the nearer pole, which needs no subtraction later.
#pragma once

#include "array/ops/linalg/team.cuh"
#include "array/ops/spectrum/interface.hpp"

namespace pk::array::linalg {

constexpr bool is_symmetric = Spectrum(settings.variant) == Spectrum::eigenvalues;

PK_INLINE Real gap(Real pole, Real origin) { return is_symmetric ? pole - origin : (pole - origin) * (pole + origin); }

// After a few rounds every other slow one bisects, which is sure to end within the most.
constexpr int trusted_rounds = 16, most_rounds = 250;

struct Root {
  int origin;
  Real offset;
};

struct SecularEquation {
  const Real *poles, *weights;
  int count;

  struct Terms {
    Real sum, slope;
  };

  PK_INLINE Terms terms(int begin, int end, Root at) const {
    const Real origin = poles[at.origin];
    Real sum = 0, slope = 0;
    spread(begin, end, [&](auto i) PK_LAMBDA {
      const Real ratio = weights[i] / (gap(poles[i], origin) - at.offset);
      sum += weights[i] * ratio;
      slope += ratio * ratio;
    });
    return {sum_over<team>(sum), sum_over<team>(slope)};
  }

  // The root after pole `index`. Each round solves a model with two poles that has the function's value and slope. The
  // terms behind the origin join one pole or the other, and change over when the value falls slowly. Where it
  // swings from side to side, the interval is bisected.
  PK_INLINE Root solve(int index) const {
    const bool is_last = index == count - 1;
    Real reach = 0;
    if (is_last) {
      spread(0, count, [&](auto i) PK_LAMBDA { reach += weights[i] * weights[i]; });
      reach = sum_over<team>(reach);
      if (count == 1) return {0, reach};
    }
    Root root{index, is_last ? reach : gap(poles[index + 1], poles[index]) / 2};
    if (!is_last && 1 + terms(0, count, root).sum < 0) root = {index + 1, -root.offset};
    const bool rises = root.origin == index;
    const Real other = gap(poles[rises && !is_last ? index + 1 : root.origin - 1], poles[root.origin]);
    const Real own = weights[root.origin] * weights[root.origin];
    Real low = rises ? 0 : 2 * root.offset, high = rises ? 2 * root.offset : 0, previous = infinity;
    bool keeps_weight = true;
#pragma nounroll
    for (int round = 0; round < most_rounds; ++round) {
      const Real x = root.offset;
      const Terms below = terms(0, root.origin, root), above = terms(root.origin + 1, count, root);
      const Real rest = 1 + below.sum + above.sum, value = rest - own / x;
      if (fabs(value) <= epsilon * (1 - below.sum + above.sum + own / fabs(x))) break;
      (value < 0 ? low : high) = x;
      const bool is_slow = fabs(value) > fabs(previous) / 10, has_crossed = (value < 0) != (previous < 0);
      if (is_slow && !is_last) keeps_weight = !keeps_weight;
      const bool bisects = is_slow && ((has_crossed && round > 1) || (round >= trusted_rounds && round % 2 == 0));
      previous = value;
      const Real near_slope = keeps_weight ? 0 : (rises ? below : above).slope;
      const Real far_slope = keeps_weight ? below.slope + above.slope : (rises ? above : below).slope;
      // The model is constant - near / x + far / (other - x).
      const Real near = own + x * (x * near_slope), far = (other - x) * ((other - x) * far_slope);
      const Real constant = rest + x * near_slope - (other - x) * far_slope;
      const Real linear = constant * other + near + far, difference = linear - 2 * near;
      const Real radical = (is_last ? -1 : 1) * sqrt(difference * difference + 4 * near * far);
      Real next = linear * radical > 0 ? 2 * near / (linear + radical) * other : (linear - radical) / (2 * constant);
      if (fabs(next - x) <= epsilon * fabs(x)) break;
      if (bisects || !(next > low && next < high)) {
        next = low == 0 ? high / 8 : high == 0 ? low / 8 : copysign(sqrt(fabs(low)) * sqrt(fabs(high)), x);
      }
      if (!(next > low && next < high)) break;
      root.offset = next;
    }
    return root;
  }
};

}  // namespace pk::array::linalg
