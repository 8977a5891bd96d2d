// Back substitution in a team's workspace.
#pragma once

#include "array/ops/linalg/team.cuh"

namespace pk::array::linalg {

// Overwrites the `count` columns of `x` by the solutions for the upper triangle `u`.
PK_INLINE void substitute(Work u, Work x, int size, int count) {
  if constexpr (team == 1) {
    in_turn(0, size, [&](int step) PK_LAMBDA {
      const int k = size - 1 - step;
      in_turn(0, count, [&](int j) PK_LAMBDA {
        const Scalar solved = x(k, j) = quotient(x(k, j), u(k, k));
        down(0, k, [&](auto i) PK_LAMBDA { x(i, j) -= times(u(i, k), solved); });
      });
    });
  } else {
    // The thread that gives a row its last update also divides it, which saves a barrier in each step.
    deal(0, count, [&](int j) PK_LAMBDA { x(size - 1, j) = quotient(x(size - 1, j), u(size - 1, size - 1)); });
    sync();
    for (int k = size - 1; k > 0; --k) {
      across(0, count, [&](int j) PK_LAMBDA {
        const Scalar solved = x(k, j);
        down(0, k, [&](int i) PK_LAMBDA { x(i, j) -= times(u(i, k), solved); });
        if (member() % group == (k - 1) % group) x(k - 1, j) = quotient(x(k - 1, j), u(k - 1, k - 1));
      });
      sync();
    }
  }
}

}  // namespace pk::array::linalg
