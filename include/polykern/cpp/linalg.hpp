// Linear algebra, by NumPy's names. Include <polykern/polykern.hpp> for it. A matrix that a function can't handle
// throws pk::Error with the code PK_ERROR_LINALG, and `flags` are those of the function in linalg.h.
#ifndef POLYKERN_CPP_LINALG_HPP
#define POLYKERN_CPP_LINALG_HPP

#include <polykern/linalg.h>
#include <polykern/cpp/array.hpp>

#include <array>
#include <optional>

namespace pk {
namespace detail {

// call(queue, a, outputs) fills the outputs, which become the members of `Result`.
template <class Result, size_t... index, class Call>
Result results_of(const Array& a, std::index_sequence<index...>, Call call) {
  std::array<pk_array, sizeof...(index)> outputs{};
  check(call(a.queue().get(), a.get(), &std::get<index>(outputs)...));
  return {Array(adopt, a.queue(), std::get<index>(outputs))...};
}

template <class Result, size_t count = 1, class Call>
Result results_of(const Array& a, Call call) {
  return results_of<Result>(a, std::make_index_sequence<count>(), call);
}

}  // namespace detail

namespace linalg {

struct Lu {
  Array factors, pivots, info;
};
struct SignedLogarithm {
  Array sign, logarithm;
};
struct Qr {
  Array q, r;
};
struct Eigensystem {
  Array values, vectors;
};
struct Svd {
  Array u, values, vh;
};
struct LeastSquares {
  Array x, residuals, rank, values;
};

// Relative to the largest singular value.
using Tolerance = std::optional<Value>;

inline Array solve(const Array& a, const Array& b) {
  return detail::results_of<Array>(
      a, [&](auto queue, auto matrix, auto x) { return pk_linalg_solve(queue, matrix, b.get(), x, nullptr); });
}

inline Array inv(const Array& a) {
  return detail::results_of<Array>(a, [](auto... arguments) { return pk_linalg_inverse(arguments..., nullptr); });
}

inline Array solve_triangular(const Array& a, const Array& b, uint64_t flags) {
  return Array::make(a.queue(), pk_linalg_solve_triangular, a.get(), b.get(), flags, nullptr);
}

// A singular matrix has factors too, and its `info` is not 0.
inline Lu lu(const Array& a) { return detail::results_of<Lu, 3>(a, pk_linalg_lu); }

inline Array solve(const Lu& a, const Array& b, uint64_t flags = 0) {
  return Array::make(a.factors.queue(), pk_linalg_lu_solve, a.factors.get(), a.pivots.get(), b.get(), flags);
}

inline Array det(const Array& a) {
  return detail::results_of<Array>(
      a, [](auto... arguments) { return pk_linalg_determinant(arguments..., nullptr, nullptr); });
}

inline SignedLogarithm slogdet(const Array& a) {
  return detail::results_of<SignedLogarithm, 2>(a, [](auto queue, auto matrix, auto... outputs) {
    return pk_linalg_determinant(queue, matrix, nullptr, outputs...);
  });
}

inline Array cholesky(const Array& a, uint64_t flags = 0) {
  return detail::results_of<Array>(a, [&](auto queue, auto matrix, auto factor) {
    return pk_linalg_cholesky(queue, matrix, flags, factor, nullptr);
  });
}

inline Qr qr(const Array& a, uint64_t flags = 0) {
  return detail::results_of<Qr, 2>(
      a, [&](auto queue, auto matrix, auto... outputs) { return pk_linalg_qr(queue, matrix, flags, outputs...); });
}

inline Eigensystem eigh(const Array& a, uint64_t flags = 0) {
  return detail::results_of<Eigensystem, 2>(a, [&](auto queue, auto matrix, auto... outputs) {
    return pk_linalg_eigh(queue, matrix, flags, outputs..., nullptr);
  });
}

inline Array eigvalsh(const Array& a, uint64_t flags = 0) {
  return detail::results_of<Array>(a, [&](auto queue, auto matrix, auto values) {
    return pk_linalg_eigh(queue, matrix, flags, values, nullptr, nullptr);
  });
}

inline Eigensystem eig(const Array& a) { return detail::results_of<Eigensystem, 2>(a, pk_linalg_eig); }

inline Array eigvals(const Array& a) {
  return detail::results_of<Array>(a, [](auto... arguments) { return pk_linalg_eig(arguments..., nullptr); });
}

inline Svd svd(const Array& a, uint64_t flags = 0) {
  return detail::results_of<Svd, 3>(a, [&](auto queue, auto matrix, auto... outputs) {
    return pk_linalg_svd(queue, matrix, flags, outputs..., nullptr);
  });
}

inline Array svdvals(const Array& a) {
  return detail::results_of<Array>(a, [](auto queue, auto matrix, auto values) {
    return pk_linalg_svd(queue, matrix, 0, nullptr, values, nullptr, nullptr);
  });
}

inline Array matrix_rank(const Array& a, const Tolerance& tolerance = {}) {
  return Array::make(a.queue(), pk_linalg_rank, a.get(), tolerance ? &*tolerance : nullptr);
}

inline Array pinv(const Array& a, const Tolerance& tolerance = {}) {
  return Array::make(a.queue(), pk_linalg_pseudoinverse, a.get(), tolerance ? &*tolerance : nullptr);
}

inline LeastSquares lstsq(const Array& a, const Array& b, const Tolerance& tolerance = {}) {
  return detail::results_of<LeastSquares, 4>(a, [&](auto queue, auto matrix, auto... outputs) {
    return pk_linalg_least_squares(queue, matrix, b.get(), tolerance ? &*tolerance : nullptr, outputs...);
  });
}

inline Array matrix_power(const Array& a, int64_t exponent) {
  return Array::make(a.queue(), pk_linalg_matrix_power, a.get(), exponent);
}

// Over `axes`, or all if there are none.
inline Array vector_norm(const Array& x, double order = 2, const std::vector<int32_t>& axes = {}, uint64_t flags = 0) {
  return Array::make(x.queue(), pk_linalg_vector_norm, x.get(), order, axes.empty() ? nullptr : axes.data(),
                     static_cast<uint32_t>(axes.size()), flags);
}

inline Array matrix_norm(const Array& a, pk_matrix_norm kind = PK_NORM_FROBENIUS, uint64_t flags = 0) {
  return Array::make(a.queue(), pk_linalg_matrix_norm, a.get(), kind, flags);
}

}  // namespace linalg
}  // namespace pk

#endif
