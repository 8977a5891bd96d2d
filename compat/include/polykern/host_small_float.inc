/* One 16-bit float type and its pair, for compilers of host code alone. The names and layouts are those of .cu files,
 * whose version is written in Clang's own types. The arithmetic goes through float.
 *   __PK_SMALL, __PK_PAIR           the types
 *   __PK_SMALL_RAW, __PK_PAIR_RAW   the structs of their bits
 *   __PK_FRACTION_BITS              the bits of the significand that are stored
 *   __PK_NAME(a, b)                 a function's name, with the type's short name between `a` and `b`
 *   __PK_BOTH                       the name of the function that makes a pair of one value */
#ifndef __VECTOR_TYPES_H__ /* a toolkit's library may have brought its own */
#include "../vector_functions.h"
#endif

typedef struct __PK_SMALL_RAW {
  unsigned short x;
} __PK_SMALL_RAW;

typedef struct __align__(4) __PK_PAIR_RAW {
  unsigned short x, y;
} __PK_PAIR_RAW;

#ifdef __cplusplus
extern "C++" {
#include "host_small_float.h"

struct __PK_SMALL {
  unsigned short __x;

  __PK_SMALL() = default;
  constexpr __PK_SMALL(__PK_SMALL_RAW raw) : __x(raw.x) {}

  template <class Source,
            class = typename std::enable_if<std::is_arithmetic<Source>::value || std::is_enum<Source>::value>::type>
  __PK_SMALL(Source x) : __x(pk::host::narrow(__PK_FRACTION_BITS, pk::host::Rounding::nearest, +x)) {}

  /* From the other 16-bit float. */
  template <class Other, class = decltype(Other::__x), class = void>
  explicit __PK_SMALL(Other x) : __PK_SMALL(static_cast<float>(x)) {}

  operator __PK_SMALL_RAW() const { return {__x}; }
  operator float() const { return pk::host::widen(__PK_FRACTION_BITS, __x); }

  template <class Integer, class = typename std::enable_if<std::is_integral<Integer>::value &&
                                                           !std::is_same<Integer, bool>::value>::type>
  explicit operator Integer() const {
    return pk::host::to_integer<Integer>(pk::host::Rounding::toward_zero, static_cast<float>(*this));
  }
};

struct __align__(4) __PK_PAIR {
  __PK_SMALL x, y;

  __PK_PAIR() = default;
  constexpr __PK_PAIR(__PK_SMALL low, __PK_SMALL high) : x(low), y(high) {}
  constexpr __PK_PAIR(__PK_PAIR_RAW raw) : x(__PK_SMALL_RAW{raw.x}), y(__PK_SMALL_RAW{raw.y}) {}
  operator __PK_PAIR_RAW() const { return {x.__x, y.__x}; }
};

inline float __PK_NAME(__, 2float)(__PK_SMALL x) { return x; }
inline __PK_SMALL __PK_NAME(__float2, )(float x) { return x; }
inline __PK_SMALL __PK_NAME(__double2, )(double x) { return x; }
inline short __PK_NAME(__, _as_short)(__PK_SMALL x) { return static_cast<short>(x.__x); }
inline unsigned short __PK_NAME(__, _as_ushort)(__PK_SMALL x) { return x.__x; }
inline __PK_SMALL __PK_NAME(__ushort_as_, )(unsigned short bits) { return __PK_SMALL_RAW{bits}; }
inline __PK_SMALL __PK_NAME(__short_as_, )(short bits) { return __PK_SMALL_RAW{static_cast<unsigned short>(bits)}; }
inline signed char __PK_NAME(__, 2char_rz)(__PK_SMALL x) { return static_cast<signed char>(x); }
inline unsigned char __PK_NAME(__, 2uchar_rz)(__PK_SMALL x) { return static_cast<unsigned char>(x); }

#define __PK_FROM(name, Source, suffix, mode)                                                 \
  inline __PK_SMALL __PK_NAME(__##name##2, suffix)(Source x) {                                \
    return __PK_SMALL_RAW{pk::host::narrow(__PK_FRACTION_BITS, pk::host::Rounding::mode, x)}; \
  }
#define __PK_TO_AND_FROM(name, Integer, suffix, mode)                  \
  __PK_FROM(name, Integer, suffix, mode)                               \
  inline Integer __PK_NAME(__, 2##name##suffix)(__PK_SMALL x) {        \
    return pk::host::to_integer<Integer>(pk::host::Rounding::mode, x); \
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

inline __PK_PAIR __PK_NAME(make_, 2)(__PK_SMALL low, __PK_SMALL high) { return {low, high}; }
inline __PK_PAIR __PK_NAME(__halves2, 2)(__PK_SMALL low, __PK_SMALL high) { return {low, high}; }
inline __PK_PAIR __PK_NAME(__floats2, 2_rn)(float low, float high) { return {low, high}; }
inline __PK_PAIR __PK_NAME(__float2, 2_rn)(float both) { return {both, both}; }
inline __PK_PAIR __PK_NAME(__float22, 2_rn)(float2 pair) { return {pair.x, pair.y}; }
inline float2 __PK_NAME(__, 22float2)(__PK_PAIR pair) { return {pair.x, pair.y}; }
inline __PK_SMALL __PK_NAME(__low2, )(__PK_PAIR pair) { return pair.x; }
inline __PK_SMALL __PK_NAME(__high2, )(__PK_PAIR pair) { return pair.y; }
inline __PK_PAIR __PK_NAME(__low2, 2)(__PK_PAIR pair) { return {pair.x, pair.x}; }
inline __PK_PAIR __PK_NAME(__high2, 2)(__PK_PAIR pair) { return {pair.y, pair.y}; }
inline __PK_PAIR __PK_NAME(__lows2, 2)(__PK_PAIR a, __PK_PAIR b) { return {a.x, b.x}; }
inline __PK_PAIR __PK_NAME(__highs2, 2)(__PK_PAIR a, __PK_PAIR b) { return {a.y, b.y}; }
inline __PK_PAIR __lowhigh2highlow(__PK_PAIR pair) { return {pair.y, pair.x}; }
inline __PK_PAIR __PK_BOTH(__PK_SMALL both) { return {both, both}; }
inline float __low2float(__PK_PAIR pair) { return pair.x; }
inline float __high2float(__PK_PAIR pair) { return pair.y; }

#define __PK_UNARY(name, Result, expression)              \
  inline Result name(__PK_SMALL a) { return expression; } \
  inline __PK_PAIR name##2(__PK_PAIR a) { return {name(a.x), name(a.y)}; }
__PK_UNARY(__hneg, __PK_SMALL, __PK_SMALL_RAW{static_cast<unsigned short>(a.__x ^ 0x8000)})
__PK_UNARY(__habs, __PK_SMALL, __PK_SMALL_RAW{static_cast<unsigned short>(a.__x & 0x7fff)})
__PK_UNARY(__hisnan, bool, (a.__x & 0x7fffu) > pk::host::infinity(__PK_FRACTION_BITS))
inline int __hisinf(__PK_SMALL x) { return (float(x) == INFINITY) - (float(x) == -INFINITY); }

#define __PK_BINARY(name, pair_name, Result, expression)    \
  inline Result name(__PK_SMALL first, __PK_SMALL second) { \
    const float a = first, b = second;                      \
    return expression;                                      \
  }                                                         \
  inline __PK_PAIR pair_name(__PK_PAIR a, __PK_PAIR b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __PK_ARITHMETIC(name, operation)                        \
  __PK_BINARY(name, name##2, __PK_SMALL, a operation b)         \
  __PK_BINARY(name##_rn, name##2_rn, __PK_SMALL, a operation b) \
  __PK_BINARY(name##_sat, name##2_sat, __PK_SMALL, a operation b > 0 ? std::fmin(a operation b, 1.f) : 0.f)
__PK_ARITHMETIC(__hadd, +)
__PK_ARITHMETIC(__hsub, -)
__PK_ARITHMETIC(__hmul, *)
__PK_BINARY(__hdiv, __h2div, __PK_SMALL, a / b)

/* Of two zeros, the negative one is the lesser. */
__PK_BINARY(__hmin, __hmin2, __PK_SMALL, a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b))
__PK_BINARY(__hmax, __hmax2, __PK_SMALL, a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b))
__PK_BINARY(__hmin_nan, __hmin2_nan, __PK_SMALL, std::isunordered(a, b) ? NAN : float(__hmin(first, second)))
__PK_BINARY(__hmax_nan, __hmax2_nan, __PK_SMALL, std::isunordered(a, b) ? NAN : float(__hmax(first, second)))

/* A comparison of pairs gives a pair of ones and zeros, a mask, or whether it holds for both halves. */
#define __PK_COMPARISON(name, expression)                                     \
  __PK_BINARY(__h##name, __h##name##2, bool, expression)                      \
  inline unsigned __h##name##2_mask(__PK_PAIR a, __PK_PAIR b) {               \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; \
  }                                                                           \
  inline bool __hb##name##2(__PK_PAIR a, __PK_PAIR b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define __PK_COMPARISONS(name, expression) \
  __PK_COMPARISON(name, expression) __PK_COMPARISON(name##u, expression || std::isunordered(a, b))
__PK_COMPARISONS(eq, a == b)
__PK_COMPARISONS(ne, std::islessgreater(a, b))
__PK_COMPARISONS(lt, a < b)
__PK_COMPARISONS(le, a <= b)
__PK_COMPARISONS(gt, a > b)
__PK_COMPARISONS(ge, a >= b)

/* Both operands have the same type, so an operation with a float or an integer is done in float. As templates, these
 * give way to a source's own operators. */
#define __PK_ONLY(Type) template <class Value, typename std::enable_if<std::is_same<Value, Type>::value, int>::type = 0>
#define __PK_OPERATOR(Type, Result, operation, name) \
  __PK_ONLY(Type) Result operator operation(Value a, Value b) { return name(a, b); }
#define __PK_ASSIGNING_OPERATOR(Type, operation, name) \
  __PK_OPERATOR(Type, Type, operation, name)           \
  __PK_ONLY(Type) Type& operator operation## = (Value & a, Type b) { return a = name(a, b); }
#define __PK_OPERATORS(Type, all, two, divide, one)                  \
  __PK_ASSIGNING_OPERATOR(Type, +, __hadd##two)                      \
  __PK_ASSIGNING_OPERATOR(Type, -, __hsub##two)                      \
  __PK_ASSIGNING_OPERATOR(Type, *, __hmul##two)                      \
  __PK_ASSIGNING_OPERATOR(Type, /, divide)                           \
  __PK_OPERATOR(Type, bool, ==, all##eq##two)                        \
  __PK_OPERATOR(Type, bool, !=, all##neu##two)                       \
  __PK_OPERATOR(Type, bool, <, all##lt##two)                         \
  __PK_OPERATOR(Type, bool, <=, all##le##two)                        \
  __PK_OPERATOR(Type, bool, >, all##gt##two)                         \
  __PK_OPERATOR(Type, bool, >=, all##ge##two)                        \
  __PK_ONLY(Type) Type operator+(Value x) { return x; }              \
  __PK_ONLY(Type) Type operator-(Value x) { return __hneg##two(x); } \
  __PK_ONLY(Type) Type& operator++(Value& x) { return x += one; }    \
  __PK_ONLY(Type) Type& operator--(Value& x) { return x -= one; }    \
  __PK_ONLY(Type) Type operator++(Value& x, int) {                   \
    const Type old = x;                                              \
    ++x;                                                             \
    return old;                                                      \
  }                                                                  \
  __PK_ONLY(Type) Type operator--(Value& x, int) {                   \
    const Type old = x;                                              \
    --x;                                                             \
    return old;                                                      \
  }
__PK_OPERATORS(__PK_SMALL, __h, , __hdiv, 1)
__PK_OPERATORS(__PK_PAIR, __hb, 2, __h2div, __PK_BOTH(1))

#undef __PK_OPERATORS
#undef __PK_ASSIGNING_OPERATOR
#undef __PK_OPERATOR
#undef __PK_ONLY
#undef __PK_COMPARISONS
#undef __PK_COMPARISON
#undef __PK_ARITHMETIC
#undef __PK_BINARY
#undef __PK_UNARY
#undef __PK_ROUNDED
#undef __PK_TO_AND_FROM
#undef __PK_FROM
}
#endif

#undef __PK_BOTH
#undef __PK_NAME
#undef __PK_FRACTION_BITS
#undef __PK_PAIR_RAW
#undef __PK_PAIR
#undef __PK_SMALL_RAW
#undef __PK_SMALL
