// cuRAND's Philox. `output` holds the words of the counter, and `STATE` says how many of them are used up.
#pragma once

#include <polykern/detail/philox.h>

namespace pk::detail {

// The counter's upper half is the subsequence.
__PK_RANDOM void philox_advance(curandStatePhilox4_32_10& state, unsigned long long lower, unsigned long long upper) {
  const uint4 old = state.ctr;
  const unsigned long long low = (old.x | uint64_t(old.y) << 32) + lower;
  const unsigned long long high = (old.z | uint64_t(old.w) << 32) + upper + (low < lower);
  state.ctr = {unsigned(low), unsigned(low >> 32), unsigned(high), unsigned(high >> 32)};
  state.output = philox4x32(state.ctr, state.key);
}

// Choosing, unlike indexing, keeps the words in registers.
__PK_RANDOM unsigned word_at(unsigned index, unsigned first, unsigned second, unsigned third, unsigned fourth) {
  return index == 0 ? first : index == 1 ? second : index == 2 ? third : fourth;
}

}  // namespace pk::detail

__PK_RANDOM unsigned curand(curandStatePhilox4_32_10* state) {
  const uint4 words = state->output;
  const unsigned used = state->STATE;
  state->STATE = (used + 1) % 4;
  if (used == 3) pk::detail::philox_advance(*state, 1, 0);
  return pk::detail::word_at(used, words.x, words.y, words.z, words.w);
}

__PK_RANDOM uint4 curand4(curandStatePhilox4_32_10* state) {
  using pk::detail::word_at;
  const uint4 old = state->output;
  pk::detail::philox_advance(*state, 1, 0);
  const uint4 next = state->output;
  const unsigned used = state->STATE;
  if (used == 0) return old;
  return {word_at(used, old.x, old.y, old.z, old.w), word_at(used, old.y, old.z, old.w, next.x),
          word_at(used, old.z, old.w, next.x, next.y), word_at(used, old.w, next.x, next.y, next.z)};
}

__PK_RANDOM void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned used = state->STATE + count % 4;
  state->STATE = used % 4;
  pk::detail::philox_advance(*state, count / 4 + used / 4, 0);
}

__PK_RANDOM void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10* state) {
  pk::detail::philox_advance(*state, 0, count);
}

__PK_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                             curandStatePhilox4_32_10* state) {
  curandStatePhilox4_32_10 made = {{}, {}, {unsigned(seed), unsigned(seed >> 32)}, unsigned(offset % 4)};
  pk::detail::philox_advance(made, offset / 4, subsequence);
  *state = made;
}
