// cuRAND's distributions. Each draws the same words as NVIDIA's, and so gives the same values up to rounding.
#pragma once

namespace pk::detail {

template <class State>
concept PseudoState = OneOf<State, curandStateXORWOW, curandStatePhilox4_32_10, curandStateMRG32k3a>;

template <class State>
concept RandomState = PseudoState<State> || SobolState<State>;

template <class State>
concept PhiloxState = OneOf<State, curandStatePhilox4_32_10>;

// ---- From words to numbers in (0, 1] ----

__PK_RANDOM float unit_float(unsigned word) { return word * 0x1p-32f + 0x1p-33f; }
__PK_RANDOM float unit_float(unsigned long long word) { return unit_float(unsigned(word >> 32)); }
__PK_RANDOM double unit_double(unsigned word) { return word * 0x1p-32 + 0x1p-32; }
__PK_RANDOM double unit_double(unsigned long long word) { return (word >> 11) * 0x1p-53 + 0x1p-54; }

// With all 53 bits.
template <class State>
__PK_RANDOM double draw_double(State* state) {
  if constexpr (OneOf<State, curandStateMRG32k3a>) {
    return mrg_next(state) * 2.3283065498378288e-10;
  } else {
    const unsigned low = curand(state);
    return (low ^ uint64_t(curand(state)) << 21) * 0x1p-53 + 0x1p-54;
  }
}

template <class State>
__PK_RANDOM float draw_float(State* state) {
  if constexpr (OneOf<State, curandStateMRG32k3a>) {
    return draw_double(state);
  } else {
    return unit_float(curand(state));
  }
}

// Four of Philox's words at once, which is quicker than one by one.
struct FourDraws {
  uint4 left;
};

__PK_RANDOM unsigned curand(FourDraws* words) {
  const uint4 left = words->left;
  words->left = {left.y, left.z, left.w, 0};
  return left.x;
}

// ---- Normal numbers ----

// Box and Muller's transform.
template <class State>
__PK_RANDOM float2 draw_normals(State* state, float) {
  const float radius = sqrtf(-2 * logf(draw_float(state)));
  const float angle = 6.2831855f * draw_float(state);
#ifdef __CUDA_ARCH__
  return {radius * __sinf(angle), radius * __cosf(angle)};
#else
  return {radius * sinf(angle), radius * cosf(angle)};
#endif
}

template <class State>
__PK_RANDOM double2 draw_normals(State* state, double) {
  if constexpr (PhiloxState<State>) {
    FourDraws words{curand4(state)};
    return draw_normals(&words, 0.0);
  } else {
    const double radius = sqrt(-2 * log(draw_double(state)));
    const double half_turns = 2 * draw_double(state);
#ifdef __CUDA_ARCH__
    double sine, cosine;
    sincospi(half_turns, &sine, &cosine);
    return {radius * sine, radius * cosine};
#else
    return {radius * sin(M_PI * half_turns), radius * cos(M_PI * half_turns)};
#endif
  }
}

// For `tail` up to 1/2.
template <class Real>
__PK_RANDOM Real normal_quantile(Real tail) {
#ifdef __CUDA_ARCH__
  return normcdfinv(tail);
#else
  // Newton's method. The logarithm of the distribution is concave, so it converges from any start.
  double x = -sqrt(-2 * log(double(tail)));
  for (int round = 0; round < 8; ++round) {
    const double below = erfc(-x * M_SQRT1_2) / 2;
    x -= log(below / tail) * below * sqrt(2 * M_PI) * exp(x * x / 2);
  }
  return x;
#endif
}

// A quasi-random point must stay one point. The upper half is mirrored, where a float has too few digits.
template <class Real, class Word>
__PK_RANDOM Real normal_of_point(Word point) {
  constexpr int width = 8 * sizeof(Word), kept = width == 32 || sizeof(Real) == 4 ? 32 : 53;
  constexpr Word count = Word(1) << (kept - 1);
  const Word leading = point >> (width - kept);
  const bool is_upper = leading > count;
  const Real tail = (Real(is_upper ? 2 * (count - 1) + 1 - leading : leading) + Real(0.5)) / count / 2;
  return is_upper ? -normal_quantile(tail) : normal_quantile(tail);
}

struct Unshaped {
  static constexpr int kind = 1;
  template <class Real>
  __PK_RANDOM Real operator()(Real normal) const {
    return normal;
  }
};

template <class Real>
struct LogNormal {
  static constexpr int kind = 2;
  __PK_RANDOM Real operator()(Real normal) const { return exp(mean + deviation * normal); }
  Real mean, deviation;
};

template <class Real, class State, class Shape>
__PK_RANDOM auto draw_two(State* state, Shape shape) {
  const auto pair = draw_normals(state, Real());
  return decltype(pair){shape(pair.x), shape(pair.y)};
}

template <class Real, class State, class Shape>
__PK_RANDOM auto draw_four(State* state, Shape shape) {
  using Four = Choose<sizeof(Real) == 4, float4, double4>;
  FourDraws words{curand4(state)};
  const auto first = draw_two<Real>(&words, shape);
  if (sizeof(Real) == 8) words = {curand4(state)};
  const auto second = draw_two<Real>(&words, shape);
  return Four{first.x, first.y, second.x, second.y};
}

template <class Real, class State, class Shape>
__PK_RANDOM Real draw_or_take_spare(State* state, Shape shape, int& spare_kind, Real& spare) {
  if (spare_kind == Shape::kind) return spare_kind = 0, spare;
  const auto pair = draw_two<Real>(state, shape);
  spare_kind = Shape::kind;
  spare = pair.y;
  return pair.x;
}

template <class Real, class State, class Shape>
__PK_RANDOM Real draw_one(State* state, Shape shape) {
  if constexpr (SobolState<State>) {
    return shape(normal_of_point<Real>(::curand(state)));
  } else if constexpr (sizeof(Real) == 4) {
    return draw_or_take_spare(state, shape, state->boxmuller_flag, state->boxmuller_extra);
  } else {
    return draw_or_take_spare(state, shape, state->boxmuller_flag_double, state->boxmuller_extra_double);
  }
}

// ---- Poisson's distribution ----

// Knuth's method: how many uniform numbers it takes for their product to fall below e^-mean.
template <class State>
__PK_RANDOM unsigned poisson_by_products(State* state, float mean) {
  unsigned count = 0;
  for (float product = expf(mean) * draw_float(state); product > 1; product *= draw_float(state)) ++count;
  return count;
}

// From Hörmann, "The transformed rejection method for generating Poisson random variables".
template <class State>
__host__ __device__ unsigned poisson_by_rejection(State* state, double mean) {
  const double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
  while (true) {
    const double centred = draw_float(state) - 0.5, height = draw_float(state), edge = 0.5 - fabs(centred);
    const double count = floor((2 * a / edge + b) * centred + mean + 0.43);
    if (edge >= 0.07 && height <= 0.9277 - 3.6224 / (b - 2)) return count;
    if (count < 1 || (edge < 0.013 && height > edge)) continue;
    // By Stirling's series, which is exact enough wherever the probability is not negligible.
    const double log_probability = count * log(mean / count) + count - mean - 1 / (12 * count);
    const double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (log(height * hat * sqrt(6.283185307179586 * count)) <= log_probability) return count;
  }
}

constexpr double most_for_rejection = 4000;

__PK_RANDOM unsigned poisson_of_normal(double normal, double mean) { return sqrt(mean) * normal + mean + 0.5; }

}  // namespace pk::detail

template <pk::detail::RandomState State>
__PK_RANDOM float curand_uniform(State* state) {
  return pk::detail::draw_float(state);
}

template <pk::detail::RandomState State>
__PK_RANDOM double curand_uniform_double(State* state) {
  if constexpr (pk::detail::OneOf<State, curandStateXORWOW, curandStateMRG32k3a>) {
    return pk::detail::draw_double(state);
  } else {
    return pk::detail::unit_double(curand(state));
  }
}

template <pk::detail::PhiloxState State>
__PK_RANDOM float4 curand_uniform4(State* state) {
  using pk::detail::unit_float;
  const uint4 words = curand4(state);
  return {unit_float(words.x), unit_float(words.y), unit_float(words.z), unit_float(words.w)};
}

template <pk::detail::PhiloxState State>
__PK_RANDOM double2 curand_uniform2_double(State* state) {
  pk::detail::FourDraws words{curand4(state)};
  return {pk::detail::draw_double(&words), pk::detail::draw_double(&words)};
}

template <pk::detail::PhiloxState State>
__PK_RANDOM double4 curand_uniform4_double(State* state) {
  const double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
  return {first.x, first.y, second.x, second.y};
}

#define __PK_NORMALS(Real, suffix, width, States, draw)                                               \
  template <pk::detail::States State>                                                                 \
  __PK_RANDOM Real##width curand_normal##width##suffix(State* state) {                                \
    return pk::detail::draw<Real>(state, pk::detail::Unshaped{});                                     \
  }                                                                                                   \
  template <pk::detail::States State>                                                                 \
  __PK_RANDOM Real##width curand_log_normal##width##suffix(State* state, Real mean, Real deviation) { \
    return pk::detail::draw<Real>(state, pk::detail::LogNormal<Real>{mean, deviation});               \
  }
__PK_NORMALS(float, , , RandomState, draw_one)
__PK_NORMALS(float, , 2, PseudoState, draw_two)
__PK_NORMALS(float, , 4, PhiloxState, draw_four)
__PK_NORMALS(double, _double, , RandomState, draw_one)
__PK_NORMALS(double, _double, 2, PseudoState, draw_two)
__PK_NORMALS(double, _double, 4, PhiloxState, draw_four)
#undef __PK_NORMALS

template <pk::detail::PseudoState State>
__PK_RANDOM unsigned curand_poisson(State* state, double mean) {
  if (mean > pk::detail::most_for_rejection) return pk::detail::poisson_of_normal(curand_normal_double(state), mean);
  return mean >= 64 ? pk::detail::poisson_by_rejection(state, mean) : pk::detail::poisson_by_products(state, mean);
}

template <pk::detail::PhiloxState State>
__PK_RANDOM uint4 curand_poisson4(State* state, double mean) {
  using pk::detail::poisson_of_normal;
  if (mean > pk::detail::most_for_rejection) {
    const double4 normals = curand_normal4_double(state);
    return {poisson_of_normal(normals.x, mean), poisson_of_normal(normals.y, mean), poisson_of_normal(normals.z, mean),
            poisson_of_normal(normals.w, mean)};
  }
  uint4 counts = {};
#pragma nounroll
  for (int round = 0; round < 4; ++round) counts = {counts.y, counts.z, counts.w, curand_poisson(state, mean)};
  return counts;
}
