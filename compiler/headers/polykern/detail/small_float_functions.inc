// The functions of one 16-bit float type and of its pair. small_float.h includes this file for each type.
//   __PK_SMALL, __PK_PAIR   the types
//   __PK_NAME(a, b)         a function's name, with the type's short name between `a` and `b`
//   __PK_BOTH               the name of the function that makes a pair of one value

#define __PK_FROM_BITS(bits) __builtin_bit_cast(__PK_SMALL, static_cast<uint16_t>(bits))
#define __PK_AS_NATIVE(x) __builtin_bit_cast(__PK_NATIVE, x)

__PK_LATE float __PK_NAME(__, 2float)(__PK_SMALL x) { return x; }
__PK_LATE __PK_SMALL __PK_NAME(__float2, )(float x) { return x; }
__PK_LATE __PK_SMALL __PK_NAME(__double2, )(double x) { return x; }
__PK_LATE short __PK_NAME(__, _as_short)(__PK_SMALL x) { return x.__x; }
__PK_LATE unsigned short __PK_NAME(__, _as_ushort)(__PK_SMALL x) { return x.__x; }
__PK_LATE __PK_SMALL __PK_NAME(__short_as_, )(short bits) { return __PK_FROM_BITS(bits); }
__PK_LATE __PK_SMALL __PK_NAME(__ushort_as_, )(unsigned short bits) { return __PK_FROM_BITS(bits); }
__PK_LATE signed char __PK_NAME(__, 2char_rz)(__PK_SMALL x) { return static_cast<signed char>(x); }
__PK_LATE unsigned char __PK_NAME(__, 2uchar_rz)(__PK_SMALL x) { return static_cast<unsigned char>(x); }

#define __PK_FROM(name, Source, suffix, mode)                                                     \
  __PK_LATE __PK_SMALL __PK_NAME(__##name##2, suffix)(Source x) {                                 \
    return __PK_FROM_BITS((pk::detail::round_small<__PK_NATIVE, pk::detail::Rounding::mode>(x))); \
  }
#define __PK_TO_AND_FROM(name, Integer, suffix, mode)                                          \
  __PK_FROM(name, Integer, suffix, mode)                                                       \
  __PK_LATE Integer __PK_NAME(__, 2##name##suffix)(__PK_SMALL x) {                             \
    return pk::detail::to_integer<Integer, pk::detail::Rounding::mode>(static_cast<float>(x)); \
  }
#define __PK_ROUNDED(suffix, mode)                       \
  __PK_FROM(float, float, suffix, mode)                  \
  __PK_TO_AND_FROM(short, short, suffix, mode)           \
  __PK_TO_AND_FROM(ushort, unsigned short, suffix, mode) \
  __PK_TO_AND_FROM(int, int, suffix, mode)               \
  __PK_TO_AND_FROM(uint, unsigned, suffix, mode)         \
  __PK_TO_AND_FROM(ll, long long, suffix, mode)          \
  __PK_TO_AND_FROM(ull, unsigned long long, suffix, mode)
__PK_ROUNDED(_rn, nearest)
__PK_ROUNDED(_rz, toward_zero)
__PK_ROUNDED(_rd, down)
__PK_ROUNDED(_ru, up)
#undef __PK_ROUNDED
#undef __PK_TO_AND_FROM
#undef __PK_FROM

__PK_LATE __PK_SMALL __hneg(__PK_SMALL x) { return __PK_FROM_BITS(x.__x ^ 0x8000); }
__PK_LATE __PK_SMALL __habs(__PK_SMALL x) { return __PK_FROM_BITS(x.__x & 0x7fff); }
__PK_LATE bool __hisnan(__PK_SMALL x) { return isnan(float(x)); }
__PK_LATE int __hisinf(__PK_SMALL x) { return (float(x) == INFINITY) - (float(x) == -INFINITY); }

#define __PK_ARITHMETIC(name, operation)                                                                            \
  __PK_LATE __PK_SMALL name(__PK_SMALL a, __PK_SMALL b) {                                                           \
    if (!__pk_has(pk::detail::Trait::nvidia)) return name##_rn(a, b);                                               \
    return __builtin_bit_cast(__PK_SMALL, static_cast<__PK_NATIVE>(__PK_AS_NATIVE(a) operation __PK_AS_NATIVE(b))); \
  }                                                                                                                 \
  __PK_LATE __PK_SMALL name##_sat(__PK_SMALL a, __PK_SMALL b) { return __saturatef(name(a, b)); }

__PK_LATE __PK_SMALL __hadd_rn(__PK_SMALL a, __PK_SMALL b) {
#pragma clang fp contract(off)
  return float(a) + float(b);
}
__PK_LATE __PK_SMALL __hmul_rn(__PK_SMALL a, __PK_SMALL b) {
#pragma clang fp contract(off)
  return float(a) * float(b);
}
__PK_LATE __PK_SMALL __hsub_rn(__PK_SMALL a, __PK_SMALL b) { return __hadd_rn(a, __hneg(b)); }
__PK_LATE __PK_SMALL __hdiv(__PK_SMALL a, __PK_SMALL b) { return float(a) / float(b); }
__PK_ARITHMETIC(__hadd, +)
__PK_ARITHMETIC(__hsub, -)
__PK_ARITHMETIC(__hmul, *)
#undef __PK_ARITHMETIC

__PK_LATE __PK_SMALL __hmin(__PK_SMALL a, __PK_SMALL b) { return pk::detail::ordered_min(a, b); }
__PK_LATE __PK_SMALL __hmax(__PK_SMALL a, __PK_SMALL b) { return __hneg(__hmin(__hneg(a), __hneg(b))); }
__PK_LATE __PK_SMALL __hmin_nan(__PK_SMALL a, __PK_SMALL b) {
  return __hisnan(a) || __hisnan(b) ? __PK_FROM_BITS(0x7fff) : __hmin(a, b);
}
__PK_LATE __PK_SMALL __hmax_nan(__PK_SMALL a, __PK_SMALL b) {
  return __hisnan(a) || __hisnan(b) ? __PK_FROM_BITS(0x7fff) : __hmax(a, b);
}

#define __PK_HAS_NATIVE_FMA \
  __pk_has(__is_same(__PK_NATIVE, _Float16) ? pk::detail::Trait::nvidia : pk::detail::Trait::fused_bfloat_fma)

__PK_LATE __PK_SMALL __hfma(__PK_SMALL a, __PK_SMALL b, __PK_SMALL c) {
  if (!__PK_HAS_NATIVE_FMA) return pk::detail::odd_multiply_add(a, b, c);
  return __builtin_bit_cast(__PK_SMALL,
                            __builtin_elementwise_fma(__PK_AS_NATIVE(a), __PK_AS_NATIVE(b), __PK_AS_NATIVE(c)));
}
__PK_LATE __PK_SMALL __hfma_sat(__PK_SMALL a, __PK_SMALL b, __PK_SMALL c) { return __saturatef(__hfma(a, b, c)); }
__PK_LATE __PK_SMALL __hfma_relu(__PK_SMALL a, __PK_SMALL b, __PK_SMALL c) {
  return __hmax_nan(__hfma(a, b, c), __PK_FROM_BITS(0));
}

// The second form is also true where an operand is a NaN.
#define __PK_COMPARISON(name, expression)                    \
  __PK_LATE bool name(__PK_SMALL first, __PK_SMALL second) { \
    const float a = first, b = second;                       \
    return expression;                                       \
  }                                                          \
  __PK_LATE bool name##u(__PK_SMALL a, __PK_SMALL b) { return name(a, b) || __hisnan(a) || __hisnan(b); }
__PK_COMPARISON(__heq, a == b)
__PK_COMPARISON(__hne, (a < b) || (a > b))
__PK_COMPARISON(__hlt, a < b)
__PK_COMPARISON(__hle, a <= b)
__PK_COMPARISON(__hgt, a > b)
__PK_COMPARISON(__hge, a >= b)
#undef __PK_COMPARISON

#undef __PK_AS_NATIVE
#undef __PK_FROM_BITS

__PK_LATE __PK_PAIR __PK_NAME(__halves2, 2)(__PK_SMALL low, __PK_SMALL high) { return {low, high}; }
__PK_LATE __PK_PAIR __PK_NAME(__floats2, 2_rn)(float low, float high) { return {low, high}; }
__PK_LATE __PK_PAIR __PK_NAME(__float2, 2_rn)(float both) { return {both, both}; }
__PK_LATE __PK_PAIR __PK_NAME(__float22, 2_rn)(float2 pair) { return {pair.x, pair.y}; }
__PK_LATE float2 __PK_NAME(__, 22float2)(__PK_PAIR pair) { return {pair.x, pair.y}; }
__PK_LATE __PK_SMALL __PK_NAME(__low2, )(__PK_PAIR pair) { return pair.x; }
__PK_LATE __PK_SMALL __PK_NAME(__high2, )(__PK_PAIR pair) { return pair.y; }
__PK_LATE __PK_PAIR __PK_NAME(__low2, 2)(__PK_PAIR pair) { return {pair.x, pair.x}; }
__PK_LATE __PK_PAIR __PK_NAME(__high2, 2)(__PK_PAIR pair) { return {pair.y, pair.y}; }
__PK_LATE __PK_PAIR __PK_NAME(__lows2, 2)(__PK_PAIR a, __PK_PAIR b) { return {a.x, b.x}; }
__PK_LATE __PK_PAIR __PK_NAME(__highs2, 2)(__PK_PAIR a, __PK_PAIR b) { return {a.y, b.y}; }
__PK_LATE __PK_PAIR __lowhigh2highlow(__PK_PAIR pair) { return {pair.y, pair.x}; }
__PK_LATE __PK_PAIR __PK_BOTH(__PK_SMALL both) { return {both, both}; }
__PK_LATE float __low2float(__PK_PAIR pair) { return pair.x; }
__PK_LATE float __high2float(__PK_PAIR pair) { return pair.y; }

#define __PK_UNARY(name, scalar) \
  __PK_LATE __PK_PAIR name(__PK_PAIR a) { return {scalar(a.x), scalar(a.y)}; }
__PK_UNARY(__habs2, __habs)
__PK_UNARY(__hneg2, __hneg)
__PK_UNARY(__hisnan2, __hisnan)
#undef __PK_UNARY

#define __PK_BINARY(name, scalar) \
  __PK_LATE __PK_PAIR name(__PK_PAIR a, __PK_PAIR b) { return {scalar(a.x, b.x), scalar(a.y, b.y)}; }
#define __PK_TERNARY(name, scalar)                                  \
  __PK_LATE __PK_PAIR name(__PK_PAIR a, __PK_PAIR b, __PK_PAIR c) { \
    return {scalar(a.x, b.x, c.x), scalar(a.y, b.y, c.y)};          \
  }

// NVIDIA's devices do both halves in one instruction.
#define __PK_AS_NATIVE(pair) __builtin_bit_cast(pk::detail::NativePair<__PK_NATIVE>, pair)
#define __PK_ARITHMETIC(name, operation)                                                 \
  __PK_BINARY(name##2_rn, name##_rn)                                                     \
  __PK_BINARY(name##2_sat, name##_sat)                                                   \
  __PK_LATE __PK_PAIR name##2(__PK_PAIR a, __PK_PAIR b) {                                \
    if (!__pk_has(pk::detail::Trait::nvidia)) return name##2_rn(a, b);                   \
    return __builtin_bit_cast(__PK_PAIR, __PK_AS_NATIVE(a) operation __PK_AS_NATIVE(b)); \
  }
__PK_ARITHMETIC(__hadd, +)
__PK_ARITHMETIC(__hsub, -)
__PK_ARITHMETIC(__hmul, *)

__PK_LATE __PK_PAIR __hfma2(__PK_PAIR a, __PK_PAIR b, __PK_PAIR c) {
  if (!__PK_HAS_NATIVE_FMA) return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
  return __builtin_bit_cast(__PK_PAIR,
                            __builtin_elementwise_fma(__PK_AS_NATIVE(a), __PK_AS_NATIVE(b), __PK_AS_NATIVE(c)));
}

// As complex numbers.
__PK_LATE __PK_PAIR __hcmadd(__PK_PAIR a, __PK_PAIR b, __PK_PAIR c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

__PK_BINARY(__h2div, __hdiv)
__PK_BINARY(__hmin2, __hmin)
__PK_BINARY(__hmax2, __hmax)
__PK_BINARY(__hmin2_nan, __hmin_nan)
__PK_BINARY(__hmax2_nan, __hmax_nan)
__PK_TERNARY(__hfma2_sat, __hfma_sat)
__PK_TERNARY(__hfma2_relu, __hfma_relu)

// A comparison gives a pair of ones and zeros, a mask, or whether it holds for both halves.
#define __PK_COMPARISON(name)                                                 \
  __PK_BINARY(__h##name##2, __h##name)                                        \
  __PK_LATE unsigned __h##name##2_mask(__PK_PAIR a, __PK_PAIR b) {            \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; \
  }                                                                           \
  __PK_LATE bool __hb##name##2(__PK_PAIR a, __PK_PAIR b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define __PK_COMPARISONS(name) __PK_COMPARISON(name) __PK_COMPARISON(name##u)
__PK_COMPARISONS(eq)
__PK_COMPARISONS(ne)
__PK_COMPARISONS(lt)
__PK_COMPARISONS(le)
__PK_COMPARISONS(gt)
__PK_COMPARISONS(ge)

#undef __PK_COMPARISONS
#undef __PK_COMPARISON
#undef __PK_ARITHMETIC
#undef __PK_AS_NATIVE
#undef __PK_TERNARY
#undef __PK_BINARY

#undef __PK_BOTH
#undef __PK_NAME
#undef __PK_PAIR
#undef __PK_HAS_NATIVE_FMA
#undef __PK_SMALL
