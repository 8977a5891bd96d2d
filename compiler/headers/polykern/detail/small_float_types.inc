// One 16-bit float type, its pair, and their functions whose names a source could use for its own.
//   __PK_SMALL, __PK_PAIR           the types
//   __PK_SMALL_RAW, __PK_PAIR_RAW   the structs of their bits
//   __PK_NATIVE                     Clang's type of the same format
//   __PK_DIGITS                     the bits of its significand
//   __PK_MAKE_PAIR                  the name of the function that makes a pair

struct __PK_SMALL_RAW {
  unsigned short x;
};

struct __PK_SMALL {
  using __pk_native = __PK_NATIVE;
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

__PK_BUILTIN __PK_PAIR __PK_MAKE_PAIR(__PK_SMALL low, __PK_SMALL high) { return {low, high}; }

// As templates, their bodies cost nothing until they are used.
#define __PK_FUNCTION(name, single)                          \
  template <class Float = float>                             \
  __PK_BUILTIN __PK_SMALL h##name(__PK_SMALL x) {            \
    return single(static_cast<Float>(x));                    \
  }                                                          \
  template <class Float = float>                             \
  __PK_BUILTIN __PK_PAIR h2##name(__PK_PAIR pair) {          \
    return {h##name<Float>(pair.x), h##name<Float>(pair.y)}; \
  }
__PK_FUNCTION(ceil, ::ceil)
__PK_FUNCTION(cos, ::cos)
__PK_FUNCTION(exp, ::exp)
__PK_FUNCTION(exp10, ::exp10)
__PK_FUNCTION(exp2, ::exp2)
__PK_FUNCTION(floor, ::floor)
__PK_FUNCTION(log, ::log)
__PK_FUNCTION(log10, ::log10)
__PK_FUNCTION(log2, ::log2)
__PK_FUNCTION(rint, ::rint)
__PK_FUNCTION(rsqrt, ::rsqrt)
__PK_FUNCTION(sin, ::sin)
__PK_FUNCTION(sqrt, ::sqrt)
__PK_FUNCTION(tanh, ::tanh)
__PK_FUNCTION(tanh_approx, ::tanh)
__PK_FUNCTION(trunc, ::trunc)
__PK_FUNCTION(rcp, 1 /)
#undef __PK_FUNCTION

#undef __PK_MAKE_PAIR
#undef __PK_DIGITS
#undef __PK_NATIVE
#undef __PK_PAIR_RAW
#undef __PK_SMALL_RAW
#undef __PK_PAIR
#undef __PK_SMALL
