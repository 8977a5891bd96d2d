// One 16-bit float type and its functions, included once for each type. The functions are no
// templates, so that their arguments convert as they do in CUDA.
//   __PK_SMALL        the type
//   __PK_SMALL_RAW    the struct of its bits
//   __PK_NATIVE       Clang's type of the same format
//   __PK_DIGITS       the bits of its significand
//   __PK_NAME(a, b)   a function's name, with the type's short name between `a` and `b`

struct __PK_SMALL_RAW {
  unsigned short x;
};

struct __PK_SMALL {
  static constexpr int __pk_digits = __PK_DIGITS;
  unsigned short __x;

  __PK_SMALL() = default;
  __host__ __PK_BUILTIN constexpr __PK_SMALL(__PK_SMALL_RAW raw) : __x(raw.x) {}

  template <class Source>
    requires(__is_arithmetic(Source) || __is_enum(Source))
  __host__ __PK_BUILTIN constexpr __PK_SMALL(Source x) : __x(pk::detail::round_small<__PK_NATIVE>(+x)) {}

  template <pk::detail::SmallFloat Other>
    requires(Other::__pk_digits != __PK_DIGITS)
  __PK_BUILTIN explicit __PK_SMALL(Other x) : __PK_SMALL(static_cast<float>(x)) {}

  // As templates, these leave the type trivially copyable.
  template <pk::detail::OneOf<__PK_SMALL> Self>
  __PK_BUILTIN __PK_SMALL(const volatile Self& other) : __x(other.__x) {}
  template <class = void>
  __PK_BUILTIN void operator=(__PK_SMALL other) volatile {
    __x = other.__x;
  }

  __PK_BUILTIN operator __PK_SMALL_RAW() const { return {__x}; }
  __PK_BUILTIN operator float() const { return pk::detail::widen<__PK_NATIVE>(__x); }
  __PK_BUILTIN operator float() const volatile { return pk::detail::widen<__PK_NATIVE>(__x); }

  template <class Integer>
    requires(__is_integral(Integer) && !__is_same(Integer, bool))
  __PK_BUILTIN explicit operator Integer() const {
    return pk::detail::to_integer<Integer, pk::detail::Rounding::toward_zero>(static_cast<float>(*this));
  }
};

#define __PK_FROM_BITS(bits) __PK_SMALL(__PK_SMALL_RAW{static_cast<unsigned short>(bits)})
#define __PK_AS_NATIVE(x) __builtin_bit_cast(__PK_NATIVE, x)

__PK_BUILTIN float __PK_NAME(__, 2float)(__PK_SMALL x) { return x; }
__host__ __PK_BUILTIN __PK_SMALL __PK_NAME(__float2, )(float x) { return x; }
__host__ __PK_BUILTIN __PK_SMALL __PK_NAME(__double2, )(double x) { return x; }
__PK_BUILTIN short __PK_NAME(__, _as_short)(__PK_SMALL x) { return x.__x; }
__PK_BUILTIN unsigned short __PK_NAME(__, _as_ushort)(__PK_SMALL x) { return x.__x; }
__PK_BUILTIN __PK_SMALL __PK_NAME(__short_as_, )(short bits) { return __PK_FROM_BITS(bits); }
__PK_BUILTIN __PK_SMALL __PK_NAME(__ushort_as_, )(unsigned short bits) { return __PK_FROM_BITS(bits); }
__PK_BUILTIN signed char __PK_NAME(__, 2char_rz)(__PK_SMALL x) { return static_cast<signed char>(x); }
__PK_BUILTIN unsigned char __PK_NAME(__, 2uchar_rz)(__PK_SMALL x) { return static_cast<unsigned char>(x); }

// A function template's body is instantiated only where it is used, which keeps this header cheap.
#define __PK_FROM(name, Source, suffix, mode)                                                \
  template <class Native = __PK_NATIVE>                                                      \
  __PK_BUILTIN __PK_SMALL __PK_NAME(__##name##2, suffix)(Source x) {                         \
    return __PK_FROM_BITS((pk::detail::round_small<Native, pk::detail::Rounding::mode>(x))); \
  }
#define __PK_TO_AND_FROM(name, Integer, suffix, mode)                                         \
  __PK_FROM(name, Integer, suffix, mode)                                                      \
  template <class Result = Integer>                                                           \
  __PK_BUILTIN Result __PK_NAME(__, 2##name##suffix)(__PK_SMALL x) {                          \
    return pk::detail::to_integer<Result, pk::detail::Rounding::mode>(static_cast<float>(x)); \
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

__PK_BUILTIN __PK_SMALL __hneg(__PK_SMALL x) { return __PK_FROM_BITS(x.__x ^ 0x8000); }
__PK_BUILTIN __PK_SMALL __habs(__PK_SMALL x) { return __PK_FROM_BITS(x.__x & 0x7fff); }
__PK_BUILTIN bool __hisnan(__PK_SMALL x) { return isnan(float(x)); }
__PK_BUILTIN int __hisinf(__PK_SMALL x) { return (float(x) == INFINITY) - (float(x) == -INFINITY); }

#define __PK_ARITHMETIC(name, operation)                                                               \
  __PK_BUILTIN __PK_SMALL name(__PK_SMALL a, __PK_SMALL b) {                                           \
    if (!__pk_has(pk::detail::Trait::nvidia)) return name##_rn(a, b);                                  \
    return __builtin_bit_cast(__PK_SMALL, __PK_NATIVE(__PK_AS_NATIVE(a) operation __PK_AS_NATIVE(b))); \
  }                                                                                                    \
  __PK_BUILTIN __PK_SMALL name##_sat(__PK_SMALL a, __PK_SMALL b) { return __saturatef(name(a, b)); }

__PK_BUILTIN __PK_SMALL __hadd_rn(__PK_SMALL a, __PK_SMALL b) {
#pragma clang fp contract(off)
  return float(a) + float(b);
}
__PK_BUILTIN __PK_SMALL __hmul_rn(__PK_SMALL a, __PK_SMALL b) {
#pragma clang fp contract(off)
  return float(a) * float(b);
}
__PK_BUILTIN __PK_SMALL __hsub_rn(__PK_SMALL a, __PK_SMALL b) { return __hadd_rn(a, __hneg(b)); }
__PK_BUILTIN __PK_SMALL __hdiv(__PK_SMALL a, __PK_SMALL b) { return float(a) / float(b); }
__PK_ARITHMETIC(__hadd, +)
__PK_ARITHMETIC(__hsub, -)
__PK_ARITHMETIC(__hmul, *)
#undef __PK_ARITHMETIC

__PK_BUILTIN __PK_SMALL __hmin(__PK_SMALL a, __PK_SMALL b) { return pk::detail::ordered_min(a, b); }
__PK_BUILTIN __PK_SMALL __hmax(__PK_SMALL a, __PK_SMALL b) { return __hneg(__hmin(__hneg(a), __hneg(b))); }
__PK_BUILTIN __PK_SMALL __hmin_nan(__PK_SMALL a, __PK_SMALL b) {
  return __hisnan(a) || __hisnan(b) ? __PK_FROM_BITS(0x7fff) : __hmin(a, b);
}
__PK_BUILTIN __PK_SMALL __hmax_nan(__PK_SMALL a, __PK_SMALL b) {
  return __hisnan(a) || __hisnan(b) ? __PK_FROM_BITS(0x7fff) : __hmax(a, b);
}

__PK_BUILTIN __PK_SMALL __hfma(__PK_SMALL a, __PK_SMALL b, __PK_SMALL c) {
  if (!__pk_has(pk::detail::Trait::nvidia)) return pk::detail::odd_multiply_add(a, b, c);
  return __builtin_bit_cast(__PK_SMALL,
                            __builtin_elementwise_fma(__PK_AS_NATIVE(a), __PK_AS_NATIVE(b), __PK_AS_NATIVE(c)));
}
__PK_BUILTIN __PK_SMALL __hfma_sat(__PK_SMALL a, __PK_SMALL b, __PK_SMALL c) { return __saturatef(__hfma(a, b, c)); }
__PK_BUILTIN __PK_SMALL __hfma_relu(__PK_SMALL a, __PK_SMALL b, __PK_SMALL c) {
  return __hmax_nan(__hfma(a, b, c), __PK_FROM_BITS(0));
}

// The second form is also true where an operand is a NaN.
#define __PK_COMPARISON(name, expression)                       \
  __PK_BUILTIN bool name(__PK_SMALL first, __PK_SMALL second) { \
    const float a = first, b = second;                          \
    return expression;                                          \
  }                                                             \
  __PK_BUILTIN bool name##u(__PK_SMALL a, __PK_SMALL b) { return name(a, b) || __hisnan(a) || __hisnan(b); }
__PK_COMPARISON(__heq, a == b)
__PK_COMPARISON(__hne, (a < b) || (a > b))
__PK_COMPARISON(__hlt, a < b)
__PK_COMPARISON(__hle, a <= b)
__PK_COMPARISON(__hgt, a > b)
__PK_COMPARISON(__hge, a >= b)
#undef __PK_COMPARISON

#define __PK_FUNCTION(name) \
  __PK_BUILTIN __PK_SMALL h##name(__PK_SMALL x) { return name##f(x); }
__PK_SMALL_FUNCTIONS(__PK_FUNCTION)
#undef __PK_FUNCTION
__PK_BUILTIN __PK_SMALL hrcp(__PK_SMALL x) { return 1 / float(x); }

template <pk::detail::OneOf<__PK_SMALL> Small>
__PK_BUILTIN Small atomicAdd(Small* address, pk::detail::Exactly<Small> value) {
  if (!__pk_has(pk::detail::Trait::nvidia))
    return pk::detail::atomic_update(address, [=](Small old) { return __hadd(old, value); });
  return __builtin_bit_cast(
      Small, __atomic_fetch_add(reinterpret_cast<__PK_NATIVE*>(address), __PK_AS_NATIVE(value), __ATOMIC_RELAXED));
}

#undef __PK_AS_NATIVE
#undef __PK_FROM_BITS
