// Walks the diagonal of a triangular factor. It reports a zero, or a pivot that names no row, and gives the
// determinant. Each of the pointers but `factors` may be null.
#include "array/ops/linalg/team.cuh"
#include "array/ops/lu/interface.hpp"

namespace pk::array::linalg {

// The exponent is kept apart, so that the product overflows only if the determinant does.
struct Product {
  Scalar fraction = 1;
  int exponent = 0;

  PK_INLINE Scalar without_power(Scalar value) {
    const Real power = power_below(rough_size(value));
    if (power == infinity) return value;
    exponent +=
        int(bits_of(power) >> (std::numeric_limits<Real>::digits - 1)) - std::numeric_limits<Real>::max_exponent + 1;
    return value / power;
  }

  PK_INLINE void include(Scalar factor) { fraction = without_power(times(fraction, without_power(factor))); }
};

template <class T>
PK_INLINE T with_exponent(T fraction, int exponent) {
  if constexpr (Complex<T>) {
    return {ldexp(fraction.re, exponent), ldexp(fraction.im, exponent)};
  } else {
    return ldexp(fraction, exponent);
  }
}

__global__ __launch_bounds__(threads) void walk_diagonal(DiagonalArguments arguments, const Scalar* factors,
                                                         const int* pivots, Scalar* determinants, Scalar* signs,
                                                         Real* logarithms, int* codes, int64_t* any_failed) {
  each_job(arguments.teams, [&](int64_t matrix) PK_LAMBDA {
    const Strided a(factors, arguments.factors, matrix);
    Product product;
    int code = 0;
    deal(0, arguments.size, [&](int k) PK_LAMBDA {
      const int row = pivots != nullptr ? pivots[matrix * arguments.pivot_stride + k] : k;
      if (code == 0) code = row < 0 || row >= arguments.size ? -k - 1 : a(k, k) == Scalar(0) ? k + 1 : 0;
      product.include(row == k ? a(k, k) : -a(k, k));
    });
    code =
        combine_over<team>(code, [](int p, int q) PK_LAMBDA { return q == 0 || (p != 0 && abs(p) < abs(q)) ? p : q; });
    product = combine_over<team>(product, [](Product p, Product q) PK_LAMBDA {
      p.exponent += q.exponent;
      p.include(q.fraction);
      return p;
    });
    if (!leads()) return;
    if (codes != nullptr) Report{codes + matrix, any_failed}.set(code, true);
    if (code != 0) product = {0, 0};
    const Real size = sqrt(squared(product.fraction));
    if (determinants != nullptr) determinants[matrix] = with_exponent(product.fraction, product.exponent);
    if (signs != nullptr) {
      const bool is_real = imaginary_part(product.fraction) == 0 && size > 0;
      signs[matrix] = is_real     ? Scalar(copysign(Real(1), real_part(product.fraction)))
                      : size == 0 ? Scalar(0)
                                  : product.fraction / size;
    }
    if (logarithms != nullptr) logarithms[matrix] = log(size) + Real(product.exponent) * Real(0.693147180559945309417);
  });
}

}  // namespace pk::array::linalg
