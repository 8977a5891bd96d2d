// The digits that a radix sort goes by.
#pragma once

#include "array/kernels/threads.cuh"
#include "array/ops/sort/order.cuh"

namespace pk::array {

template <KeyOrder order>
PK_INLINE unsigned digit_of(Key key, Key flip, unsigned byte) {
  // The remainder spares each key the test for a shift by its whole width.
  return (ordinal<order>(key) ^ flip) >> 8 * (byte % sizeof(Key)) & (digit_count - 1);
}

// A lone thread needs no atomics.
PK_INLINE unsigned count_up(unsigned& counter) { return serial ? counter++ : atomicAdd(&counter, 1U); }

}  // namespace pk::array
