#include "conformance/linalg/matrices.hpp"

#include <random>

#include "support/harness.hpp"

namespace pk::test::algebra {
namespace {

// Multiplies by a few random reflectors, which keeps the singular values.
Matrix mixed(Matrix a, bool is_complex, uint32_t seed) {
  std::mt19937 random(seed);
  std::normal_distribution normal;
  for (int round = 0; round < 4; ++round) {
    Matrix v{a.rows, 1};
    for (Number& cell : v.cells) cell = {normal(random), is_complex ? normal(random) : 0};
    const Number factor = 2.0 / (v.adjoint() * v)(0, 0).real();
    const Matrix change = v * (v.adjoint() * a);
    for (size_t index = 0; index < a.cells.size(); ++index) a.cells[index] -= factor * change.cells[index];
  }
  return a;
}

template <class T>
Array upload_as(const std::vector<Number>& cells) {
  std::vector<T> converted;
  for (const Number& cell : cells) {
    if constexpr (std::is_floating_point_v<T>) {
      converted.push_back(static_cast<T>(cell.real()));
    } else {
      converted.emplace_back(cell);
    }
  }
  return Array::from_host(pk::Queue(borrow, queue()), converted);
}

template <class T>
std::vector<Number> read_as(const Array& array) {
  const std::vector<T> elements = array.read<T>();
  return {elements.begin(), elements.end()};
}

}  // namespace

Matrix Matrix::diagonal(int64_t rows, int64_t columns, const std::vector<Number>& values) {
  Matrix result{rows, columns};
  for (int64_t k = 0; k < std::ssize(values); ++k) result(k, k) = values[k];
  return result;
}

Matrix Matrix::adjoint() const {
  Matrix result{columns, rows};
  for (int64_t index = 0; index < rows * columns; ++index)
    result(index % columns, index / columns) = conj(cells[index]);
  return result;
}

double Matrix::norm() const {
  std::vector<double> sums(columns);
  for (int64_t index = 0; index < rows * columns; ++index) sums[index % columns] += abs(cells[index]);
  double largest = 0;
  for (const double sum : sums) largest = std::isnan(sum) || sum > largest ? sum : largest;
  return largest;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  REQUIRE(a.columns == b.rows);
  Matrix product{a.rows, b.columns};
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t k = 0; k < a.columns; ++k) {
      for (int64_t j = 0; j < b.columns; ++j) product(i, j) += a(i, k) * b(k, j);
    }
  }
  return product;
}

Field::Field(pk_dtype dtype) : dtype_(dtype), info_(detail::info_of<pk_dtype_info>(pk_dtype_get_info, dtype)) {}

std::vector<Number> Field::values(Spectrum spectrum, int64_t count) const {
  std::vector<Number> result;
  for (int64_t k = 0; k < count; ++k) {
    const double place = static_cast<double>(k) / static_cast<double>(count);
    const double spread = 2 - 1.9 * place;
    switch (spectrum) {
      case Spectrum::spread:
        result.emplace_back(spread);
        break;
      case Spectrum::clustered:
        result.emplace_back(3 - std::floor(3 * place) - 4 * info_.epsilon * static_cast<double>(k));
        break;
      case Spectrum::huge:
        result.emplace_back(spread * (info_.float_max / 1e6));
        break;
      case Spectrum::tiny:
        result.emplace_back(spread * info_.smallest_normal / info_.epsilon * 1e3);
        break;
      case Spectrum::graded:
        result.emplace_back(std::pow(info_.epsilon, place));
        break;
      case Spectrum::deficient:
        result.emplace_back(place < 0.3 ? 1 : 0);
        break;
      case Spectrum::zero:
        result.emplace_back(0);
    }
  }
  return result;
}

Matrix Field::matrix(Spectrum spectrum, int64_t rows, int64_t columns, bool is_hermitian) const {
  const bool is_complex = info_.kind == PK_VALUE_COMPLEX;
  const Matrix values = Matrix::diagonal(columns, rows, this->values(spectrum, std::min(rows, columns)));
  return mixed(mixed(values, is_complex, 1).adjoint(), is_complex, is_hermitian ? 1 : 2);
}

Array Field::upload(const std::vector<Matrix>& matrices, int64_t copies) const {
  std::vector<Number> cells;
  for (int64_t copy = 0; copy < copies; ++copy) {
    for (const Matrix& matrix : matrices) cells.insert(cells.end(), matrix.cells.begin(), matrix.cells.end());
  }
  const auto upload = dtype_ == PK_DTYPE_FLOAT32     ? upload_as<float>
                      : dtype_ == PK_DTYPE_FLOAT64   ? upload_as<double>
                      : dtype_ == PK_DTYPE_COMPLEX64 ? upload_as<std::complex<float>>
                                                     : upload_as<Number>;
  return upload(cells).reshape({-1, matrices[0].rows, matrices[0].columns});
}

std::vector<Matrix> Field::download(const Array& batch, size_t count) {
  const pk_dtype dtype = batch.dtype();
  const auto read = dtype == PK_DTYPE_INT32       ? read_as<int32_t>
                    : dtype == PK_DTYPE_FLOAT32   ? read_as<float>
                    : dtype == PK_DTYPE_FLOAT64   ? read_as<double>
                    : dtype == PK_DTYPE_COMPLEX64 ? read_as<std::complex<float>>
                                                  : read_as<Number>;
  const std::vector<Number> cells = read(batch);
  const pk::Shape shape = batch.shape();
  std::vector<Matrix> matrices(count, Matrix{shape.size() == 3 ? shape[1] : 1, shape.back()});
  auto next = cells.end() - static_cast<ptrdiff_t>(count * matrices[0].cells.size());
  for (Matrix& matrix : matrices) {
    for (Number& cell : matrix.cells) cell = *next++;
  }
  return matrices;
}

void Field::check_ratio(const Matrix& found, const Matrix& expected, double scale, int64_t length) const {
  REQUIRE(std::pair(found.rows, found.columns) == std::pair(expected.rows, expected.columns));
  Matrix difference = found;
  for (size_t index = 0; index < found.cells.size(); ++index) difference.cells[index] -= expected.cells[index];
  const double error = difference.norm();
  CHECK((error == 0 ? 0 : error / scale / static_cast<double>(length) / info_.epsilon) < 30);
}

}  // namespace pk::test::algebra
