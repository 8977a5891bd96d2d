// MRG32k3a, from L'Ecuyer, "Good parameters and implementations for combined multiple recursive random number
// generators", seeded as cuRAND seeds it.
#pragma once

namespace pk::detail {

// x[n + 3] = a0 x[n] + a1 x[n + 1] + a2 x[n + 2], modulo a prime just under 2^32.
template <unsigned prime, long long a0, long long a1, long long a2>
struct Recurrence {
  static constexpr unsigned modulus = prime;

  // x^n, modulo the characteristic polynomial, tells x[n] from the first three terms.
  struct Polynomial {
    unsigned terms[3];
  };

  // 2^32 is congruent to its small distance from the prime.
  __PK_RANDOM static constexpr unsigned reduce(uint64_t number) {
    number = (number >> 32) * (0u - prime) + unsigned(number);
    number = (number >> 32) * (0u - prime) + unsigned(number);
    return number >= prime ? number - prime : number;
  }

  __PK_RANDOM static constexpr unsigned multiply_add(unsigned first, unsigned second, unsigned term) {
    return reduce(uint64_t(first) * second + term);
  }

  template <long long factor>
  __PK_RANDOM static constexpr uint64_t times(unsigned x) {
    return factor < 0 ? uint64_t(-factor) * (prime - x) : uint64_t(factor) * x;
  }

  __PK_RANDOM static unsigned step(unsigned (&state)[3]) {
    const unsigned next = reduce(times<a0>(state[0]) + times<a1>(state[1]) + times<a2>(state[2]));
    state[0] = state[1];
    state[1] = state[2];
    return state[2] = next;
  }

  __PK_RANDOM static constexpr Polynomial times_x(Polynomial p) {
    return {{reduce(times<a0>(p.terms[2])), reduce(times<a1>(p.terms[2]) + p.terms[0]),
             reduce(times<a2>(p.terms[2]) + p.terms[1])}};
  }

  __PK_RANDOM static constexpr Polynomial multiply(Polynomial first, Polynomial second) {
    Polynomial product = {};
#pragma unroll
    for (int degree = 2; degree >= 0; --degree) {
      product = times_x(product);
#pragma unroll
      for (int index = 0; index < 3; ++index)
        product.terms[index] = multiply_add(first.terms[index], second.terms[degree], product.terms[index]);
    }
    return product;
  }

  __PK_RANDOM static constexpr Polynomial x_to_power_of_two(int exponent) {
    Polynomial result = {{0, 1, 0}};
    for (int round = 0; round < exponent; ++round) result = multiply(result, result);
    return result;
  }

  // By `count` times 2^exponent.
  template <int exponent>
  __host__ __device__ static void jump(unsigned (&state)[3], unsigned long long count) {
    constexpr Polynomial unit = x_to_power_of_two(exponent);
    Polynomial power = {{1, 0, 0}};
    for (Polynomial square = unit; count != 0; count /= 2, square = multiply(square, square)) {
      if (count % 2 != 0) power = multiply(power, square);
    }
    unsigned later[3] = {state[0], state[1], state[2]}, sum[3] = {};
#pragma unroll
    for (int degree = 0; degree < 3; ++degree, step(later)) {
#pragma unroll
      for (int index = 0; index < 3; ++index) sum[index] = multiply_add(power.terms[degree], later[index], sum[index]);
    }
    __builtin_memcpy(state, sum, sizeof sum);
  }
};

using FirstRecurrence = Recurrence<4294967087, -810728, 1403580, 0>;
using SecondRecurrence = Recurrence<4294944443, -1370589, 0, 527612>;

// From 1 to the first modulus.
__PK_RANDOM unsigned mrg_next(curandStateMRG32k3a* state) {
  const unsigned first = FirstRecurrence::step(state->s1), second = SecondRecurrence::step(state->s2);
  return first - second + (first <= second ? FirstRecurrence::modulus : 0);
}

template <int exponent, class State>
__PK_RANDOM void mrg_jump(unsigned long long count, State* state) {
  if (count == 0) return;
  FirstRecurrence::jump<exponent>(state->s1, count);
  SecondRecurrence::jump<exponent>(state->s2, count);
}

}  // namespace pk::detail

__PK_RANDOM unsigned curand(curandStateMRG32k3a* state) { return pk::detail::mrg_next(state) * 1.000000048662; }

// As templates, these compute their jumps only in a source that uses them.
template <pk::detail::OneOf<curandStateMRG32k3a> State>
__PK_RANDOM void skipahead(unsigned long long count, State* state) {
  pk::detail::mrg_jump<0>(count, state);
}

template <pk::detail::OneOf<curandStateMRG32k3a> State>
__PK_RANDOM void skipahead_subsequence(unsigned long long count, State* state) {
  pk::detail::mrg_jump<76>(count, state);
}

template <pk::detail::OneOf<curandStateMRG32k3a> State>
__PK_RANDOM void skipahead_sequence(unsigned long long count, State* state) {
  pk::detail::mrg_jump<127>(count, state);
}

template <pk::detail::OneOf<curandStateMRG32k3a> State>
__PK_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                             State* state) {
  const unsigned factors[2] = {seed != 0 ? unsigned(seed) ^ 0x55555555 : 1,
                               seed != 0 ? unsigned(seed >> 32) ^ 0xaaaaaaaa : 1};
  State made = {};
#pragma unroll
  for (int index = 0; index < 3; ++index) {
    made.s1[index] = pk::detail::FirstRecurrence::multiply_add(factors[index % 2], 12345, 0);
    made.s2[index] = pk::detail::SecondRecurrence::multiply_add(factors[1 - index % 2], 12345, 0);
  }
  skipahead_subsequence(subsequence, &made);
  skipahead(offset, &made);
  *state = made;
}
