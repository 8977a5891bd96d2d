// The arithmetic of 16-bit floats, which cuda_fp16.h and cuda_bf16.h share. Off NVIDIA's devices it
// goes through float, whose 24 bits make the second rounding harmless.
#pragma once

namespace pk::detail {

template <class Native>
using NativePair = Native __attribute__((ext_vector_type(2)));

template <class Native>
__PK_BUILTIN float widen(uint16_t bits) {
#pragma clang fp contract(off)
  if (__is_same(Native, _Float16) || __pk_has(Trait::nvidia)) return __builtin_bit_cast(Native, bits);
  return __uint_as_float(static_cast<unsigned>(bits) << 16);
}

template <class Native>
__host__ __PK_BUILTIN constexpr uint16_t narrow(float x) {
#pragma clang fp contract(off)
  if (__builtin_is_constant_evaluated() || __is_same(Native, _Float16) || __pk_has(Trait::nvidia)) {
    return __builtin_bit_cast(uint16_t, static_cast<Native>(x));
  }
  const unsigned bits = __float_as_uint(x);
  return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class Native, Rounding mode = Rounding::nearest, class Source>
__host__ __PK_BUILTIN constexpr uint16_t round_small(Source x) {
  if (mode == Rounding::nearest && __builtin_is_constant_evaluated()) {
    return __builtin_bit_cast(uint16_t, static_cast<Native>(x));
  }
  // Any integer that a float can't hold overflows a half.
  constexpr bool fits_float =
      sizeof x < 4 || __is_same(Source, float) || (__is_integral(Source) && __is_same(Native, _Float16));
  float single;
  if constexpr (fits_float) {
    single = x;
  } else {
    single = to_odd_float(x);
  }
  const uint16_t nearest = narrow<Native>(single);
  return redirect<mode>(nearest, rounding_order(widen<Native>(nearest), single));
}

// a * b + c for 16-bit operands, rounded to odd. Their product is exact unless it leaves the range.
__PK_BUILTIN float odd_multiply_add(float a, float b, float c) {
#pragma clang fp contract(off)
  const float product = a * b;
  // A product that underflowed to zero still decides the sign.
  if (c == 0 && a != 0 && b != 0) return product;
  const float sum = product + c;
  if (isinf(c) && isfinite(a) && isfinite(b)) return c;
  if (!isfinite(sum)) return (a * 0.5f * b + c * 0.5f) * 2;
  const float from_c = sum - product;
  const float error = (product - (sum - from_c)) + (c - from_c);
  const int order = (error < 0) - (error > 0);
  return __uint_as_float(__float_as_uint(redirect<Rounding::toward_zero>(sum, order)) | (order != 0));
}

// Of two zeros, the negative one is the lesser.
__PK_BUILTIN float ordered_min(float a, float b) {
  return a == b ? __uint_as_float(__float_as_uint(a) | __float_as_uint(b)) : fminf(a, b);
}

}  // namespace pk::detail

// The float functions that have a 16-bit form.
#define __PK_SMALL_FUNCTIONS(X) \
  X(ceil)                       \
  X(cos) X(exp) X(exp10) X(exp2) X(floor) X(log) X(log10) X(log2) X(rint) X(rsqrt) X(sin) X(sqrt) X(tanh) X(trunc)

namespace pk::detail {

template <class Pair>
concept SmallPair = requires { typename Pair::__pk_pair_of; };

template <class Value>
concept SmallOrPair = SmallFloat<Value> || SmallPair<Value>;

}  // namespace pk::detail

// Both operands have the same type, so an operation with a float or an integer is done in float.
// As templates, these give way to a source's own operators.
#define __PK_OPERATOR(operation, scalar, pair)             \
  template <pk::detail::SmallFloat Small>                  \
  __PK_BUILTIN auto operator operation(Small a, Small b) { \
    return scalar(a, b);                                   \
  }                                                        \
  template <pk::detail::SmallPair Pair>                    \
  __PK_BUILTIN auto operator operation(Pair a, Pair b) {   \
    return pair(a, b);                                     \
  }
#define __PK_ASSIGNING_OPERATOR(operation, scalar, pair)                                              \
  __PK_OPERATOR(operation, scalar, pair)                                                              \
  template <pk::detail::SmallOrPair Value>                                                            \
  __PK_BUILTIN Value& operator operation## = (Value & a, pk::detail::Exactly<__remove_cv(Value)> b) { \
    a = a operation b;                                                                                \
    return a;                                                                                         \
  }
__PK_ASSIGNING_OPERATOR(+, __hadd, __hadd2)
__PK_ASSIGNING_OPERATOR(-, __hsub, __hsub2)
__PK_ASSIGNING_OPERATOR(*, __hmul, __hmul2)
__PK_ASSIGNING_OPERATOR(/, __hdiv, __h2div)
__PK_OPERATOR(==, __heq, __hbeq2)
__PK_OPERATOR(!=, __hneu, __hbneu2)
__PK_OPERATOR(<, __hlt, __hblt2)
__PK_OPERATOR(<=, __hle, __hble2)
__PK_OPERATOR(>, __hgt, __hbgt2)
__PK_OPERATOR(>=, __hge, __hbge2)
#undef __PK_ASSIGNING_OPERATOR
#undef __PK_OPERATOR

template <pk::detail::SmallOrPair Value>
__PK_BUILTIN Value operator+(Value x) {
  return x;
}

template <pk::detail::SmallFloat Small>
__PK_BUILTIN Small operator-(Small x) {
  return __hneg(x);
}

template <pk::detail::SmallPair Pair>
__PK_BUILTIN Pair operator-(Pair x) {
  return __hneg2(x);
}

#define __PK_STEP(step, assignment)                 \
  template <pk::detail::SmallFloat Small>           \
  __PK_BUILTIN Small& operator step(Small& x) {     \
    return x assignment 1;                          \
  }                                                 \
  template <pk::detail::SmallPair Pair>             \
  __PK_BUILTIN Pair& operator step(Pair& x) {       \
    return x assignment Pair(1, 1);                 \
  }                                                 \
  template <pk::detail::SmallOrPair Value>          \
  __PK_BUILTIN Value operator step(Value& x, int) { \
    const Value old = x;                            \
    step x;                                         \
    return old;                                     \
  }
__PK_STEP(++, +=)
__PK_STEP(--, -=)
#undef __PK_STEP
