// The expressions of the maps between the passes of a long transform.
#pragma once

#include "array/ops/fft/pairs.cuh"

namespace pk::array::fft {

template <class T>
PK_INLINE Pair<T> pair_of(complex<T> value, T sign = 1) {
  return {value.re, value.im * sign};
}

template <class T>
PK_INLINE complex<T> scaled_parts(const Pair<T>& value, complex<T> scales) {
  return {value.re * scales.re, value.im * scales.im};
}

template <class T>
PK_INLINE Pair<T> root_in(const complex<T>* table, int64_t shift, uint64_t exponent) {
  return split_root(reinterpret_cast<const Pair<T>*>(table), shift, exponent);
}

// exp(pi i k^2 / length) for k from -length to length, wrapped round `size`.
template <class T>
PK_INLINE complex<T> chirp_at(int64_t index, int64_t length, int64_t size, const complex<T>* roots, int64_t shift) {
  const uint64_t distance = 2 * index > size ? size - index : index;
  if (distance >= length) return {0, 0};
  return scaled_parts(root_in(roots, shift, distance * distance % (2 * length)), {1, -1});
}

template <class T>
PK_INLINE complex<T> modulate(complex<T> value, complex<T> factor, T sign, complex<T> scales) {
  return scaled_parts(pair_of(value, sign) * pair_of(factor), scales);
}

// At index 0, a Hermitian line's ends count as real, and the transform of pairs wraps round.
template <class T>
PK_INLINE auto fold_ends(complex<T> low, complex<T> high, int64_t index, const complex<T>* roots, int64_t shift, T sign,
                         complex<T> scales, bool is_hermitian) {
  if (index == 0 && is_hermitian) low.im = high.im = 0;
  if (index == 0 && !is_hermitian) high = low;
  const auto folded = fold(pair_of(low, sign), pair_of(high, sign), root_in(roots, shift, index));
  return both(scaled_parts(folded.first, scales), scaled_parts(folded.second, scales));
}

// In the real parts of a transform, an element of a Hermitian line of odd length can stand for its mirror image too.
template <class T>
PK_INLINE complex<T> with_mirror_image(complex<T> value, int64_t index) {
  return index == 0 ? complex<T>{value.re, 0} : complex<T>{2 * value.re, 2 * value.im};
}

}  // namespace pk::array::fft
