// Complex arithmetic for transforms, on numbers or on vectors of them.
#pragma once

namespace pk::array::fft {

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T re, im;

  PK_INLINE Pair operator+(const Pair& other) const { return {re + other.re, im + other.im}; }
  PK_INLINE Pair operator-(const Pair& other) const { return {re - other.re, im - other.im}; }
  template <class Factor>
  PK_INLINE Pair operator*(const Pair<Factor>& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }

  template <class Factor>
  PK_INLINE Pair scaled(const Factor& factor) const {
    return {re * factor, im * factor};
  }
  PK_INLINE Pair conjugate() const { return {re, -im}; }
  PK_INLINE Pair times_minus_i() const { return {im, -re}; }
};

// From a table that split_roots() made: a root of unity, and the relative step from it to root number `exponent`.
template <class T, class Exponent>
PK_INLINE Both<Pair<T>, Pair<T>> split_root_parts(const Pair<T>* table, unsigned shift, Exponent exponent) {
  const Exponent fine_count = Exponent(1) << shift;
  return {table[fine_count + (exponent >> shift)], table[exponent & (fine_count - 1)]};
}

template <class T, class Exponent>
PK_INLINE Pair<T> split_root(const Pair<T>* table, unsigned shift, Exponent exponent) {
  const auto [coarse, fine] = split_root_parts(table, shift, exponent);
  return coarse + coarse * fine;
}

// Links the transform of 2 n real numbers with that of their n pairs. From elements k and n - k of either, and root k
// of 2 n, it gives the same two of the other: doubled for the real one, and with conjugates on both sides for the
// pairs'.
template <class T, class Root>
PK_INLINE Both<Pair<T>, Pair<T>> fold(const Pair<T>& low, const Pair<T>& high, const Pair<Root>& root) {
  const Pair<T> even = low + high.conjugate(), odd = ((low - high.conjugate()) * root).times_minus_i();
  return {even + odd, (even - odd).conjugate()};
}

}  // namespace pk::array::fft
