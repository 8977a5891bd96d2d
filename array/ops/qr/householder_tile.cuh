// Making and applying a Householder reflector, for a matrix in a block's registers.
#pragma once

#include "array/ops/linalg/tile.cuh"
#include "array/ops/qr/householder.cuh"

namespace pk::array::linalg {

// The crew overwrites its items by v, which is zero before `first`. `head` is the element there.
PK_INLINE Reflector make_reflector(Line& x, int first, Scalar head) {
  const Reflector reflector = Reflector::of<crew>(head, [&](Real scale) PK_LAMBDA {
    Real sum = 0;
    each_slot<line_items>(0, [&](int n) PK_LAMBDA { sum += index_at(n) > first ? squared(x.at[n] * scale) : 0; });
    return sum;
  });
  each_slot<line_items>(0, [&](int n) PK_LAMBDA {
    x.at[n] = index_at(n) > first ? reflector.element(x.at[n]) : Scalar(index_at(n) == first ? 1 : 0);
  });
  return reflector;
}

// Multiplies by I - tau v v^H.
PK_INLINE void reflect_columns(const Column& v, Scalar tau, Tile& tile, Corner corner) {
  const Row sums = tile.products_with(v, corner);
  tile.subtract(v, corner, [&](int b) PK_LAMBDA { return times(tau, sums.at[b]); });
}

}  // namespace pk::array::linalg
