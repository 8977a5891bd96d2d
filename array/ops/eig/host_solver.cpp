#include "array/ops/eig/host_solver.hpp"

#include <utility>

#define EIGEN_MPL2_ONLY
#define EIGEN_NO_DEBUG
#define EIGEN_NO_IO
#include <Eigen/Eigenvalues>

namespace pk::array::linalg {
namespace {

using Complex = std::complex<double>;

template <class Scalar, int order = Eigen::ColMajor>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, order>;

// Replaces `a` by D^-1 a D, with powers of two that even out the sizes of each row and its column, and gives D's
// diagonal. A badly scaled matrix would otherwise lose its small eigenvalues.
template <class Scalar>
Eigen::VectorXd balance(Matrix<Scalar>& a) {
  Eigen::VectorXd scales = Eigen::VectorXd::Ones(a.rows());
  constexpr double widest = 0x1p200;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (Eigen::Index k = 0; k < a.rows(); ++k) {
      const double column = a.col(k).norm();
      const double row = a.row(k).norm();
      if (column == 0 || row == 0) continue;
      const double factor = std::ldexp(1.0, (std::ilogb(row) - std::ilogb(column)) / 2);
      const double scale = scales[k] * factor;
      if (column * factor + row / factor >= 0.95 * (column + row) || scale > widest || scale < 1 / widest) continue;
      a.col(k) *= factor;
      a.row(k) *= 1 / factor;
      scales[k] = scale;
      has_changed = true;
    }
  }
  return scales;
}

template <class Solver, class Scalar>
bool solve_with(int64_t size, const Scalar* matrix, Complex* values, Complex* vectors) {
  Matrix<Scalar> a = Eigen::Map<const Matrix<Scalar, Eigen::RowMajor>>(matrix, size, size);
  const double largest = std::max(a.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  const double scale = std::ldexp(1.0, std::ilogb(largest));
  a *= 1 / scale;
  const Eigen::VectorXd row_scales = balance(a);
  const Solver solver(a, vectors != nullptr);
  if (solver.info() != Eigen::Success) return false;
  for (int64_t k = 0; k < size; ++k) values[k] = solver.eigenvalues()[k] * scale;
  if (vectors == nullptr) return true;
  Matrix<Complex> columns = solver.eigenvectors();
  for (int64_t k = 0; k < size; ++k) columns.row(k) *= row_scales[k];
  for (int64_t k = 0; k < size; ++k) columns.col(k).normalize();
  Eigen::Map<Matrix<Complex, Eigen::RowMajor>>(vectors, size, size) = columns;
  return true;
}

}  // namespace

bool solve_on_host(int64_t size, const double* matrix, Complex* values, Complex* vectors) {
  return solve_with<Eigen::EigenSolver<Matrix<double>>>(size, matrix, values, vectors);
}

bool solve_on_host(int64_t size, const Complex* matrix, Complex* values, Complex* vectors) {
  return solve_with<Eigen::ComplexEigenSolver<Matrix<Complex>>>(size, matrix, values, vectors);
}

}  // namespace pk::array::linalg
