// What becomes of a product's sums.
#pragma once

namespace pk::array {

// As in the BLAS, 0 leaves its term out, even if that is not finite.
template <class T>
PK_INLINE T scale(T factor, T term) {
  if constexpr (Complex<T>) {
    if (factor == T(1)) return term;
  }
  return factor == T(0) ? T(0) : multiply_plainly(factor, term);
}

}  // namespace pk::array
