// XORWOW, from Marsaglia, "Xorshift RNGs", seeded as cuRAND seeds it.
#pragma once

#include <polykern/curand/xorwow_jumps.h>

namespace pk::detail {

constexpr unsigned xorwow_increment = 362437;

__PK_RANDOM void xorwow_step(unsigned (&words)[5]) {
  const unsigned mixed = words[0] ^ words[0] >> 2;
#pragma unroll
  for (int index = 0; index < 4; ++index) words[index] = words[index + 1];
  words[4] ^= words[4] << 4 ^ mixed ^ mixed << 1;
}

// A jump is the sum of some of the next 160 states. Unlike a matrix's rows, those need no loads.
__host__ __device__ inline void xorwow_jump(unsigned (&state)[5], unsigned long long count, const unsigned* jumps) {
  unsigned words[5] = {state[0], state[1], state[2], state[3], state[4]};
#pragma nounroll
  for (; count != 0; count /= 16, jumps += 15 * 5) {
    const unsigned digit = count % 16;
    if (digit == 0) continue;
    unsigned sum[5] = {};
#pragma nounroll
    for (unsigned part = 0; part < 20; ++part) {
      const unsigned coefficients = jumps[(digit - 1) * 5 + part / 4] >> part % 4 * 8;
#pragma unroll
      for (int bit = 0; bit < 8; ++bit) {
        const unsigned mask = int(coefficients << (31 - bit)) >> 31;
#pragma unroll
        for (int index = 0; index < 5; ++index) sum[index] ^= words[index] & mask;
        xorwow_step(words);
      }
    }
    __builtin_memcpy(words, sum, sizeof words);
  }
  __builtin_memcpy(state, words, sizeof words);
}

}  // namespace pk::detail

__PK_RANDOM unsigned curand(curandStateXORWOW* state) {
  pk::detail::xorwow_step(state->v);
  return state->v[4] + (state->d += pk::detail::xorwow_increment);
}

__PK_RANDOM void skipahead(unsigned long long count, curandStateXORWOW* state) {
  if (count != 0) pk::detail::xorwow_jump(state->v, count, pk::detail::xorwow_offset_jumps());
  state->d += pk::detail::xorwow_increment * unsigned(count);
}

// By `count` times 2^67, which leaves the 32-bit counter as it is.
__PK_RANDOM void skipahead_sequence(unsigned long long count, curandStateXORWOW* state) {
  if (count != 0) pk::detail::xorwow_jump(state->v, count, pk::detail::xorwow_subsequence_jumps());
}

__PK_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                             curandStateXORWOW* state) {
  const unsigned low = (unsigned(seed) ^ 0xaad26b49) * 1099087573;
  const unsigned high = (unsigned(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  curandStateXORWOW made = {6615241 + low + high,
                            {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  skipahead_sequence(subsequence, &made);
  skipahead(offset, &made);
  *state = made;
}
