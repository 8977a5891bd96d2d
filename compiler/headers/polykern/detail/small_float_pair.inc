// The pair of a 16-bit float type and its functions. It follows small_float_scalar.inc.
//   __PK_PAIR       the type
//   __PK_PAIR_RAW   the struct of its bits

struct __align__(4) __PK_PAIR_RAW {
  unsigned short x, y;
};

struct __align__(4) __PK_PAIR {
  using __pk_pair_of = __PK_SMALL;
  __PK_SMALL x, y;

  __PK_PAIR() = default;
  __host__ __PK_BUILTIN constexpr __PK_PAIR(__PK_SMALL x, __PK_SMALL y) : x(x), y(y) {}
  __host__ __PK_BUILTIN constexpr __PK_PAIR(__PK_PAIR_RAW raw) : x(__PK_SMALL_RAW{raw.x}), y(__PK_SMALL_RAW{raw.y}) {}
  __PK_BUILTIN operator __PK_PAIR_RAW() const { return {x.__x, y.__x}; }
};

__PK_BUILTIN __PK_PAIR __PK_NAME(make_, 2)(__PK_SMALL low, __PK_SMALL high) { return {low, high}; }
__PK_BUILTIN __PK_PAIR __PK_NAME(__halves2, 2)(__PK_SMALL low, __PK_SMALL high) { return {low, high}; }
__PK_BUILTIN __PK_PAIR __PK_NAME(__floats2, 2_rn)(float low, float high) { return {low, high}; }
__PK_BUILTIN __PK_PAIR __PK_NAME(__float2, 2_rn)(float both) { return {both, both}; }
__PK_BUILTIN __PK_PAIR __PK_NAME(__float22, 2_rn)(float2 pair) { return {pair.x, pair.y}; }
__PK_BUILTIN float2 __PK_NAME(__, 22float2)(__PK_PAIR pair) { return {pair.x, pair.y}; }
__PK_BUILTIN __PK_SMALL __PK_NAME(__low2, )(__PK_PAIR pair) { return pair.x; }
__PK_BUILTIN __PK_SMALL __PK_NAME(__high2, )(__PK_PAIR pair) { return pair.y; }
__PK_BUILTIN __PK_PAIR __PK_NAME(__low2, 2)(__PK_PAIR pair) { return {pair.x, pair.x}; }
__PK_BUILTIN __PK_PAIR __PK_NAME(__high2, 2)(__PK_PAIR pair) { return {pair.y, pair.y}; }
__PK_BUILTIN __PK_PAIR __PK_NAME(__lows2, 2)(__PK_PAIR a, __PK_PAIR b) { return {a.x, b.x}; }
__PK_BUILTIN __PK_PAIR __PK_NAME(__highs2, 2)(__PK_PAIR a, __PK_PAIR b) { return {a.y, b.y}; }
__PK_BUILTIN __PK_PAIR __lowhigh2highlow(__PK_PAIR pair) { return {pair.y, pair.x}; }
__PK_BUILTIN float __low2float(__PK_PAIR pair) { return pair.x; }
__PK_BUILTIN float __high2float(__PK_PAIR pair) { return pair.y; }

#define __PK_UNARY(name, scalar) \
  __PK_BUILTIN __PK_PAIR name(__PK_PAIR a) { return {scalar(a.x), scalar(a.y)}; }
#define __PK_FUNCTION(name) __PK_UNARY(h2##name, h##name)
__PK_SMALL_FUNCTIONS(__PK_FUNCTION)
__PK_FUNCTION(rcp)
__PK_UNARY(__habs2, __habs)
__PK_UNARY(__hneg2, __hneg)
__PK_UNARY(__hisnan2, __hisnan)
#undef __PK_FUNCTION
#undef __PK_UNARY

#define __PK_BINARY(name, scalar) \
  __PK_BUILTIN __PK_PAIR name(__PK_PAIR a, __PK_PAIR b) { return {scalar(a.x, b.x), scalar(a.y, b.y)}; }
#define __PK_TERNARY(name, scalar)                                     \
  __PK_BUILTIN __PK_PAIR name(__PK_PAIR a, __PK_PAIR b, __PK_PAIR c) { \
    return {scalar(a.x, b.x, c.x), scalar(a.y, b.y, c.y)};             \
  }

// NVIDIA's devices do both halves in one instruction.
#define __PK_AS_NATIVE(pair) __builtin_bit_cast(pk::detail::NativePair<__PK_NATIVE>, pair)
#define __PK_ARITHMETIC(name, operation)                                                 \
  __PK_BINARY(name##2_rn, name##_rn)                                                     \
  __PK_BINARY(name##2_sat, name##_sat)                                                   \
  __PK_BUILTIN __PK_PAIR name##2(__PK_PAIR a, __PK_PAIR b) {                             \
    if (!__pk_has(pk::detail::Trait::nvidia)) return name##2_rn(a, b);                   \
    return __builtin_bit_cast(__PK_PAIR, __PK_AS_NATIVE(a) operation __PK_AS_NATIVE(b)); \
  }
__PK_ARITHMETIC(__hadd, +)
__PK_ARITHMETIC(__hsub, -)
__PK_ARITHMETIC(__hmul, *)

__PK_BUILTIN __PK_PAIR __hfma2(__PK_PAIR a, __PK_PAIR b, __PK_PAIR c) {
  if (!__pk_has(pk::detail::Trait::nvidia)) return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
  return __builtin_bit_cast(__PK_PAIR,
                            __builtin_elementwise_fma(__PK_AS_NATIVE(a), __PK_AS_NATIVE(b), __PK_AS_NATIVE(c)));
}

// As complex numbers.
__PK_BUILTIN __PK_PAIR __hcmadd(__PK_PAIR a, __PK_PAIR b, __PK_PAIR c) {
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
  __PK_BUILTIN unsigned __h##name##2_mask(__PK_PAIR a, __PK_PAIR b) {         \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; \
  }                                                                           \
  __PK_BUILTIN bool __hb##name##2(__PK_PAIR a, __PK_PAIR b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define __PK_COMPARISONS(name) __PK_COMPARISON(name) __PK_COMPARISON(name##u)
__PK_COMPARISONS(eq)
__PK_COMPARISONS(ne)
__PK_COMPARISONS(lt)
__PK_COMPARISONS(le)
__PK_COMPARISONS(gt)
__PK_COMPARISONS(ge)

// Each half's addition is atomic, but not the pair's.
template <pk::detail::OneOf<__PK_PAIR> Pair>
__PK_BUILTIN Pair atomicAdd(Pair* address, pk::detail::Exactly<Pair> value) {
  if (__is_same(__PK_NATIVE, _Float16) && __pk_has(pk::detail::Trait::nvidia)) {
    unsigned old;
    asm volatile("atom.add.noftz.f16x2 %0, [%1], %2;"
                 : "=r"(old)
                 : "l"(address), "r"(__builtin_bit_cast(unsigned, value))
                 : "memory");
    return __builtin_bit_cast(Pair, old);
  }
  if (__pk_has(pk::detail::Trait::nvidia)) return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
  return pk::detail::atomic_update(address, [=](Pair old) { return __hadd2(old, value); });
}

#undef __PK_COMPARISONS
#undef __PK_COMPARISON
#undef __PK_ARITHMETIC
#undef __PK_AS_NATIVE
#undef __PK_TERNARY
#undef __PK_BINARY

#undef __PK_PAIR_RAW
#undef __PK_PAIR
#undef __PK_NAME
#undef __PK_DIGITS
#undef __PK_NATIVE
#undef __PK_SMALL_RAW
#undef __PK_SMALL
