// The factorisations of linalg.h, by LAPACK's test ratios and by spectra that are known from the matrices' making.
#include <algorithm>
#include <cmath>

#include "conformance/linalg/matrices.hpp"
#include "support/harness.hpp"

namespace pk::test::algebra {
namespace {

constexpr size_t regular_spectra = 4;
constexpr size_t all_spectra = 7;

// One matrix of each spectrum. Only the first few have an inverse.
struct Case {
  Field field;
  int64_t rows, columns;
  int64_t copies = 1;

  std::vector<Matrix> matrices(size_t count, bool is_hermitian = false) const {
    std::vector<Matrix> result;
    for (size_t index = 0; index < count; ++index)
      result.push_back(field.matrix(static_cast<Spectrum>(index), rows, columns, is_hermitian));
    return result;
  }

  void check_values(const Matrix& found, size_t spectrum) const {
    const int64_t count = std::min(rows, columns);
    const Matrix expected{1, count, field.values(static_cast<Spectrum>(spectrum), count)};
    field.check_ratio(found, expected, expected.norm(), std::max(rows, columns));
  }

  void check_inverse() const {
    const auto a = matrices(regular_spectra);
    const auto inverses = Field::download(linalg::inv(field.upload(a, copies)), a.size());
    for (size_t k = 0; k < a.size(); ++k)
      field.check_ratio(a[k] * inverses[k], Matrix::identity(rows), a[k].norm() * inverses[k].norm(), rows);
  }

  void check_lu() const {
    const auto a = matrices(regular_spectra);
    const Array given = field.upload(a, copies);
    const linalg::Lu lu = linalg::lu(given);
    for (const Matrix& x : Field::download(linalg::solve(lu, given), a.size()))
      field.check_ratio(x, Matrix::identity(rows), 20, rows);
    const auto logarithms = Field::download(linalg::slogdet(given).logarithm.reshape({-1, 1}), a.size());
    for (size_t k = 0; k < a.size(); ++k) {
      double expected = 0;
      for (const Number value : field.values(static_cast<Spectrum>(k), rows)) expected += std::log(value.real());
      CHECK(logarithms[k](0, 0).real() == doctest::Approx(expected).epsilon(1e-4));
    }
  }

  void check_cholesky() const {
    const auto a = matrices(regular_spectra, true);
    const auto factors = Field::download(linalg::cholesky(field.upload(a, copies)), a.size());
    for (size_t k = 0; k < a.size(); ++k) field.check_ratio(factors[k] * factors[k].adjoint(), a[k], a[k].norm(), rows);
  }

  void check_qr() const {
    const auto a = matrices(all_spectra);
    const linalg::Qr qr = linalg::qr(field.upload(a, copies));
    const auto q = Field::download(qr.q, a.size());
    const auto r = Field::download(qr.r, a.size());
    for (size_t k = 0; k < a.size(); ++k) {
      field.check_orthonormal(q[k]);
      field.check_ratio(q[k] * r[k], a[k], a[k].norm(), rows);
    }
  }

  void check_eigh(size_t count = all_spectra) const {
    const auto a = matrices(count, true);
    const linalg::Eigensystem system = linalg::eigh(field.upload(a, copies));
    auto values = Field::download(system.values, a.size());
    const auto vectors = Field::download(system.vectors, a.size());
    for (size_t k = 0; k < a.size(); ++k) {
      field.check_orthonormal(vectors[k]);
      field.check_ratio(a[k] * vectors[k], vectors[k] * Matrix::diagonal(rows, rows, values[k].cells), a[k].norm(),
                        rows);
      std::ranges::reverse(values[k].cells);
      check_values(values[k], k);
    }
  }

  void check_svd(size_t count = all_spectra) const {
    const auto a = matrices(count);
    const linalg::Svd svd = linalg::svd(field.upload(a, copies));
    const auto u = Field::download(svd.u, a.size());
    const auto values = Field::download(svd.values, a.size());
    const auto vh = Field::download(svd.vh, a.size());
    for (size_t k = 0; k < a.size(); ++k) {
      field.check_orthonormal(u[k]);
      field.check_orthonormal(vh[k].adjoint());
      field.check_ratio(u[k] * Matrix::diagonal(vh[k].rows, vh[k].rows, values[k].cells) * vh[k], a[k], a[k].norm(),
                        std::max(rows, columns));
      check_values(values[k], k);
    }
  }

  void check_all() const {
    INFO(rows, " x ", columns);
    check_qr();
    check_svd();
    if (rows != columns) return;
    check_inverse();
    check_lu();
    check_cholesky();
    check_eigh();
  }
};

Case single_precision(int64_t size, int64_t copies = 1) { return {Field(PK_DTYPE_FLOAT32), size, size, copies}; }

// Each kind of workspace has kernels of its own, and the rigs are slow to compile them.
TEST_CASE("linalg: small matrices meet LAPACK's ratios") {
  const Case small = single_precision(7);
  small.check_inverse();
  small.check_cholesky();
  small.check_qr();
  small.check_eigh();
}

TEST_CASE("linalg: blocked matrices and joined pieces meet them" * only_if(is_cpu_backend)) {
  single_precision(90).check_all();
}

TEST_CASE("linalg: a matrix that fails is named, or gets a code") {
  const Field field(PK_DTYPE_FLOAT32);
  std::vector<Matrix> a(6, Matrix::identity(7));
  a[4](2, 2) = a[5](0, 0) = 0;
  const Array batch = field.upload(a).reshape({2, 3, 7, 7});
  pk_array result = batch.get();
  pk_array info = nullptr;
  fails(pk_linalg_inverse(queue(), batch.get(), &result, nullptr), PK_ERROR_LINALG, {"Singular", "[1, 1]", "column 2"});
  CHECK(result == nullptr);
  fails(pk_linalg_cholesky(queue(), batch.get(), 0, &result, nullptr), PK_ERROR_LINALG, {"[1, 1]", "3 x 3"});
  ok(pk_linalg_cholesky(queue(), batch.get(), 0, nullptr, &info));
  CHECK(Array(adopt, batch.queue(), info).read<int32_t>() == std::vector{0, 0, 0, 0, 3, 1});

  a[1](6, 0) = NAN;
  a[2](3, 3) = INFINITY;
  ok(pk_linalg_eigh(queue(), field.upload(a).get(), 0, nullptr, nullptr, &info));
  CHECK(Array(adopt, batch.queue(), info).read<int32_t>() == std::vector{0, -1, -1, 0, 0, 0});

  fails(pk_linalg_inverse(queue(), batch.slice(3, 0, 6).get(), &result, nullptr), PK_ERROR_INVALID_ARGUMENT,
        {"must be equal"});
  fails(pk_linalg_qr(queue(), batch.get(), PK_LINALG_UPPER, &result, nullptr), PK_ERROR_INVALID_ARGUMENT, {"flags"});
}

void check_triangular(const Field& field, int64_t size, uint64_t flags) {
  INFO("flags ", flags);
  const auto has = [&](uint64_t flag) { return (flags & flag) != 0; };
  Matrix stored = field.matrix(Spectrum::spread, size, size, true);
  Matrix used{size, size};
  for (int64_t index = 0; index < size * size; ++index) {
    const int64_t i = index / size;
    const int64_t j = index % size;
    const bool is_read = i == j ? !has(PK_LINALG_UNIT_DIAGONAL) : (i < j) == has(PK_LINALG_UPPER);
    const Number value = is_read ? stored(i, j) : i == j ? 1 : 0;
    (has(PK_LINALG_TRANSPOSE) ? used(j, i) : used(i, j)) = has(PK_LINALG_CONJUGATE) ? conj(value) : value;
    if (!is_read) stored(i, j) = NAN;
  }
  const bool is_right = has(PK_LINALG_RIGHT);
  const Matrix b = field.matrix(Spectrum::spread, is_right ? 19 : size, is_right ? size : 19);
  const Array sides = field.upload({b});
  ok(pk_linalg_solve_triangular(queue(), field.upload({stored}).get(), sides.get(), flags, sides.get(), nullptr));
  const Matrix x = Field::download(sides, 1)[0];
  field.check_ratio(is_right ? x * used : used * x, b, used.norm() * x.norm(), size);
}

TEST_CASE("linalg: triangular solves in place, with each flag") {
  for (uint64_t flags = 0; flags < 2 * PK_LINALG_RIGHT; ++flags)
    check_triangular(Field(PK_DTYPE_COMPLEX64), 6, flags | PK_LINALG_UNCHECKED);
}

void check_each_method(pk_dtype dtype) {
  const Field field(dtype);
  Case{field, 3, 3, 80}.check_all();
  for (const int64_t size : {1, 16, 17, 33, 64, 128, 150}) Case{field, size, size}.check_all();
  Case{field, 600, 20}.check_all();
  Case{field, 10, 70}.check_all();
  // Alone, such a matrix is reduced by many blocks.
  Case{field, 270, 270}.check_eigh(1);
  Case{field, 270, 270}.check_svd(1);
  for (uint64_t flags = 0; flags < 2 * PK_LINALG_RIGHT; flags += 3) check_triangular(field, 100, flags);
}

bool has_doubles() { return has_feature(PK_FEATURE_FLOAT64); }

TEST_CASE("linalg, at length: float32" * doctest::test_suite("large")) { check_each_method(PK_DTYPE_FLOAT32); }
TEST_CASE("linalg, at length: complex64" * doctest::test_suite("large")) { check_each_method(PK_DTYPE_COMPLEX64); }
TEST_CASE("linalg, at length: float64" * doctest::test_suite("large") * only_if(has_doubles)) {
  check_each_method(PK_DTYPE_FLOAT64);
}
TEST_CASE("linalg, at length: complex128" * doctest::test_suite("large") * only_if(has_doubles)) {
  check_each_method(PK_DTYPE_COMPLEX128);
}

}  // namespace
}  // namespace pk::test::algebra
