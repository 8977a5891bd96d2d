// Element types and the conversions between them. It comes before the host's settings and the user's code.
#pragma once

#include "array/kernels/interface.hpp"

#define PK_INLINE __device__ __forceinline__
#define PK_LAMBDA __attribute__((always_inline))

namespace pk::array {

// A byte that is true unless it is 0, since a view of other data may hold any.
struct Bool {
  uint8_t byte;
};

template <class T, class... Options>
concept OneOf = (__is_same(T, Options) || ...);
template <class T>
concept Integer = __is_integral(T);
template <class T>
concept Real = OneOf<T, float, double>;
template <class T>
concept Complex = requires(T z) { z.im; };
template <class T>
concept SmallFloat = requires { T::__pk_digits; };

template <size_t size>
using Bits =
    std::conditional_t<size == 1, uint8_t,
                       std::conditional_t<size == 2, uint16_t, std::conditional_t<size == 4, uint32_t, uint64_t>>>;

template <class T>
PK_INLINE auto bits_of(T value) {
  return __builtin_bit_cast(Bits<sizeof(T)>, value);
}

// The form in which a stored element takes part in arithmetic.
template <class T>
PK_INLINE auto widen(T stored) {
  if constexpr (__is_same(T, Bool)) {
    return stored.byte != 0;
  } else if constexpr (SmallFloat<T>) {
    return static_cast<float>(stored);
  } else {
    return stored;
  }
}

template <class T>
using Wide = decltype(widen(T()));

template <class To, class From>
PK_INLINE To convert(From from) {
  if constexpr (__is_same(To, From)) {
    return from;
  } else if constexpr (!__is_same(From, Wide<From>)) {
    return convert<To>(widen(from));
  } else if constexpr (__is_same(To, Bool)) {
    return {!(from == From(0))};
  } else if constexpr (Complex<From> && !Complex<To>) {
    return convert<To>(from.re);
  } else if constexpr (Real<From> && Integer<To>) {
    // Devices disagree on a cast of what the type can't hold, so the cast sees none of that. Both ends are exact.
    constexpr To lowest = std::numeric_limits<To>::min(), highest = std::numeric_limits<To>::max();
    constexpr From low = From(lowest), past_high = From(highest / 2 + 1) * 2;
    const To inside = To(from > low && from < past_high ? from : From(0));
    return from >= past_high ? highest : from <= low ? lowest : inside;
  } else {
    return To(from);
  }
}

// Rounded to the stored type T, unless that is void.
template <class T, class From>
PK_INLINE auto as(From from) {
  if constexpr (__is_same(T, void)) {
    return from;
  } else {
    return widen(convert<T>(from));
  }
}

template <class T>
PK_INLINE bool is_nan(T x) {
  if constexpr (Integer<T>) {
    return false;
  } else {
    return !(x == x);
  }
}

// Unsigned arithmetic wraps, where signed arithmetic may not overflow.
template <class T>
PK_INLINE auto wrapping(T x) {
  if constexpr (Integer<T>) {
    return static_cast<Bits<sizeof(T) < 4 ? 4 : sizeof(T)>>(x);
  } else {
    return x;
  }
}

// NumPy orders complex numbers by their real parts first.
template <class T>
PK_INLINE bool precedes(T a, T b) {
  if constexpr (Complex<T>) {
    return a.re == b.re ? a.im < b.im : a.re < b.re && !is_nan(a.im) && !is_nan(b.im);
  } else {
    return a < b;
  }
}

template <class T>
PK_INLINE T add(T a, T b) {
  return T(wrapping(a) + wrapping(b));
}

template <class T>
PK_INLINE T multiply(T a, T b) {
  return T(wrapping(a) * wrapping(b));
}

// For long sums and products of complex numbers, where a test of each term for infinities would cost more than the
// term.
template <class T>
PK_INLINE T multiply_plainly(T a, T b) {
  if constexpr (Complex<T>) {
    return plain_product(a, b);
  } else {
    return multiply(a, b);
  }
}

template <class T>
PK_INLINE T minimum(T a, T b) {
  return precedes(a, b) || is_nan(a) ? a : b;
}

template <class T>
PK_INLINE T maximum(T a, T b) {
  return precedes(b, a) || is_nan(a) ? a : b;
}

template <class T>
PK_INLINE T conjugate(T x) {
  if constexpr (Complex<T>) x.im = -x.im;
  return x;
}

// In a kernel whose blocks work together, a thread that ended early could leave the others waiting.
__attribute__((unavailable("only the expression of a map may assert or trap"))) __device__ void no_faults_here();

// The kinds of operand, which kernels/operands.cuh defines. `Seen` is the type that the expression gets.
template <class Stored, class Seen>
struct Elements;
template <class Seen>
struct Number;
template <class Seen>
struct Position;
template <class Stored>
struct Table;
template <class Members>
struct Numbers;

// The result of an expression for two outputs.
template <class First, class Second>
struct Both {
  First first;
  Second second;
};

template <class First, class Second>
PK_INLINE Both<First, Second> both(First first, Second second) {
  return {first, second};
}

// What an expression's value holds for one output.
template <unsigned output, class T>
PK_INLINE auto part(T value) {
  if constexpr (requires { value.template at<output>(); }) {
    return value.template at<output>();
  } else {
    return value;
  }
}

template <unsigned output, class First, class Second>
PK_INLINE auto part(Both<First, Second> value) {
  if constexpr (output == 0) {
    return value.first;
  } else {
    return value.second;
  }
}

template <unsigned>
struct Tag {};

}  // namespace pk::array
