// One dimension of a Sobol sequence, in Gray code order: point `i` is `x`, and point 0 is `c`.
#pragma once

namespace pk::detail {

template <class State>
concept SobolState =
    OneOf<State, curandStateSobol32, curandStateSobol64, curandStateScrambledSobol32, curandStateScrambledSobol64>;

template <class Word>
__PK_RANDOM Word sobol_point(const Word* directions, Word index) {
  Word point = 0;
  for (Word gray = index ^ index >> 1; gray != 0; gray &= gray - 1) point ^= directions[__builtin_ctzg(gray)];
  return point;
}

template <class State, class Word>
__PK_RANDOM void sobol_start(const Word* directions, Word scramble, Word offset, State* state) {
  for (unsigned index = 0; index < 8 * sizeof(Word); ++index) state->direction_vectors[index] = directions[index];
  state->i = offset;
  state->c = scramble;
  state->x = scramble ^ sobol_point(directions, offset);
}

}  // namespace pk::detail

template <pk::detail::SobolState State>
__PK_RANDOM decltype(State::x) curand(State* state) {
  const auto point = state->x;
  const auto next = ++state->i;
  state->x ^= state->direction_vectors[next != 0 ? __builtin_ctzg(next) : 8 * sizeof next - 1];
  return point;
}

template <pk::detail::SobolState State>
__PK_RANDOM void skipahead(decltype(State::x) count, State* state) {
  state->x = state->c ^ pk::detail::sobol_point(state->direction_vectors, state->i += count);
}

template <pk::detail::OneOf<curandStateSobol32, curandStateSobol64> State>
__PK_RANDOM void curand_init(const decltype(State::x)* directions, decltype(State::x) offset, State* state) {
  pk::detail::sobol_start(directions, decltype(offset){0}, offset, state);
}

template <pk::detail::OneOf<curandStateScrambledSobol32, curandStateScrambledSobol64> State>
__PK_RANDOM void curand_init(const decltype(State::x)* directions, decltype(State::x) scramble,
                             decltype(State::x) offset, State* state) {
  pk::detail::sobol_start(directions, scramble, offset, state);
}
