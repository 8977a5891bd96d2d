// What traced Julia functions need beyond C++'s operators and <cmath>.
namespace julia {

template <class T>
constexpr bool is_whole = std::is_integral_v<T>;

// Julia's integers wrap, and in C++ only unsigned ones do.
template <class T>
auto wrapping(T x) {
  if constexpr (is_whole<T>) {
    return std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>(x);
  } else {
    return x;
  }
}

// -1, 0 or 1 by the exact values of any two real types, and 2 for a NaN.
template <class A, class B>
int order(A a, B b) {
  if constexpr (is_whole<A> && is_whole<B>) {
    if ((a < A(0)) != (b < B(0))) return a < A(0) ? -1 : 1;
    return (uint64_t(a) > uint64_t(b)) - (uint64_t(a) < uint64_t(b));
  } else if constexpr (is_whole<A>) {
    if (B(a) != b) return order(B(a), b);
    return b >= 2 * B(std::numeric_limits<A>::max() / 2 + 1) ? -1 : order(a, A(b));
  } else if constexpr (is_whole<B>) {
    return a != a ? 2 : -order(b, a);
  } else {
    return a < b ? -1 : a == b ? 0 : a > b ? 1 : 2;
  }
}

template <class To, class From>
bool fits(From x) {
  using Limits = std::numeric_limits<To>;
  return order(x, Limits::min()) >= 0 && order(x, Limits::max()) <= 0 && order(x, To(x)) == 0;
}

template <class T, class Count>
T shift_left(T x, Count count) {
  constexpr uint64_t bits = 8 * sizeof(T);
  if (count >= Count(0)) return uint64_t(count) < bits ? T(wrapping(x) << count) : T(0);
  return -uint64_t(count) < bits ? T(x >> -uint64_t(count)) : x < T(0) ? T(-1) : T(0);
}

template <class T, class Count>
T shift_right(T x, Count count) {
  return shift_left(x, order(count, 64) > 0 ? -64 : order(count, -64) < 0 ? 64 : -int(count));
}

template <class T>
T whole_power(T base, uint64_t exponent) {
  T result(1);
  for (; exponent != 0; exponent /= 2, base = wrapping(base) * wrapping(base)) {
    if (exponent % 2 != 0) result = wrapping(result) * wrapping(base);
  }
  return result;
}

}  // namespace julia
