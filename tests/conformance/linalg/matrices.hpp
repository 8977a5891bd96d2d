// Matrices on the host with chosen spectra, and LAPACK's test ratios.
#pragma once

#include <polykern/polykern.hpp>

#include <complex>
#include <vector>

namespace pk::test::algebra {

using Number = std::complex<double>;

struct Matrix {
  int64_t rows, columns;
  std::vector<Number> cells = std::vector<Number>(rows * columns);

  Number& operator()(int64_t i, int64_t j) { return cells[i * columns + j]; }
  Number operator()(int64_t i, int64_t j) const { return cells[i * columns + j]; }

  static Matrix diagonal(int64_t rows, int64_t columns, const std::vector<Number>& values);
  static Matrix identity(int64_t size) { return diagonal(size, size, std::vector<Number>(size, 1)); }
  Matrix adjoint() const;

  // The largest sum of a column's magnitudes.
  double norm() const;
};

Matrix operator*(const Matrix& a, const Matrix& b);

enum class Spectrum : uint8_t { spread, clustered, huge, tiny, graded, deficient, zero };

// The element type under test.
class Field {
 public:
  explicit Field(pk_dtype dtype);

  // They descend, and none is negative.
  std::vector<Number> values(Spectrum spectrum, int64_t count) const;

  // Its singular values are those. A Hermitian one has them for its eigenvalues.
  Matrix matrix(Spectrum spectrum, int64_t rows, int64_t columns, bool is_hermitian = false) const;

  // A batch of these, `copies` times over.
  Array upload(const std::vector<Matrix>& matrices, int64_t copies = 1) const;

  // The last `count` of a batch of matrices, or of vectors as single rows.
  static std::vector<Matrix> download(const Array& batch, size_t count);

  // The size of the difference, over `length` times epsilon times `scale`, must be small.
  void check_ratio(const Matrix& found, const Matrix& expected, double scale, int64_t length) const;
  void check_orthonormal(const Matrix& q) const {
    check_ratio(q.adjoint() * q, Matrix::identity(q.columns), 1, q.rows);
  }

 private:
  pk_dtype dtype_;
  pk_dtype_info info_;
};

}  // namespace pk::test::algebra
