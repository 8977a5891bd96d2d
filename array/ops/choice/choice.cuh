// Random choices, each from its own position or its own uniform number.
#pragma once

#include <polykern/kernel.h>

#include "array/ops/sort/order.cuh"

namespace pk::array {

// The place of `index` in a random order of the numbers below `population`, which `bits` bits hold. It is a Feistel
// network on so many bits, repeated until the result is in range. So a permutation needs no sort, and a part of one
// costs no more than its length.
PK_INLINE uint64_t shuffled(uint64_t index, uint64_t population, unsigned bits, uint64_t seed, uint64_t position) {
  const uint4 key =
      philox4x32({unsigned(position), unsigned(position >> 32), 0, 0}, {unsigned(seed), unsigned(seed >> 32)});
  const unsigned low_bits = bits / 2, high_bits = bits - low_bits;
  const auto scramble = [](unsigned half, unsigned round_key, unsigned wanted_bits) PK_LAMBDA {
    const uint64_t product = uint64_t((half ^ round_key) * 0x9E3779B1U + round_key) * 0xD2511F53U;
    return (unsigned(product >> 32) ^ unsigned(product)) * 0xCD9E8D57U >> (32 - wanted_bits);
  };
  // Narrow halves mix slowly.
  const unsigned double_rounds = bits < 16 ? 12 : 4;
  do {
    unsigned low = index & ((1U << low_bits) - 1), high = index >> low_bits;
    for (unsigned round = 0; round < double_rounds; ++round) {
      high ^= scramble(low, key.x + round * (key.z | 1), high_bits);
      low ^= scramble(high, key.y + round * (key.w | 1), low_bits);
    }
    index = uint64_t(high) << low_bits | low;
    // The network gives only even permutations, so half of the keys exchange 0 and 1.
    index ^= index < 2 ? key.z & 1 : 0;
  } while (index >= population);
  return index;
}

// A product that rounds up to the total belongs to the last number that has any weight.
template <class T>
PK_INLINE int64_t weighted_choice(T uniform, const T* running_totals, int64_t population) {
  const T total = running_totals[population - 1], sought = uniform * total;
  return search_sorted(running_totals, population, 1, sought, sought < total);
}

}  // namespace pk::array
