#include "compat/cusolver/solver.hpp"

namespace pk::cusolver {
namespace {

using layer::require;

uint64_t flags_of(cublasFillMode_t fill) {
  require(fill == CUBLAS_FILL_MODE_LOWER || fill == CUBLAS_FILL_MODE_UPPER, "the fill mode is neither lower nor upper");
  return fill == CUBLAS_FILL_MODE_UPPER ? uint64_t{PK_LINALG_UPPER} : 0;
}

constexpr uint64_t adjoint = PK_LINALG_TRANSPOSE | PK_LINALG_CONJUGATE;

uint64_t flags_of(cublasOperation_t operation) {
  require(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C, "the operation is unknown");
  return operation == CUBLAS_OP_C ? adjoint : operation == CUBLAS_OP_T ? uint64_t{PK_LINALG_TRANSPOSE} : 0;
}

}  // namespace

Solver::Solver(Queue queue, pk_dtype dtype, int* info)
    : queue_(std::move(queue)),
      dtype_(dtype),
      real_(detail::info_of<pk_dtype_info>(pk_dtype_get_info, dtype).real),
      info_(layer::array_at(queue_, &layer::required(info, "info"), PK_DTYPE_INT32, {}, {})) {}

Array Solver::view(Matrix matrix, int rows, int columns) const {
  return layer::matrix_at(queue_, matrix.first, dtype_, rows, columns, matrix.leading);
}

Array Solver::vector(const void* first, pk_dtype dtype, int length) const {
  require(length >= 0, "a count is negative");
  return layer::array_at(queue_, first, dtype, {length}, {1});
}

// To LAPACK, a negative code would name a bad argument.
void Solver::report_convergence(const Array& code) const {
  info_.assign(Array::apply(queue_, PK_FUNCTION_ABS, {code}));
}

void Solver::factor_lu(int rows, int columns, Matrix a, int* pivots) const {
  const Array matrix = view(a, rows, columns);
  require(pivots != nullptr || matrix.size() == 0, "LU without pivoting is not offered; pass room for the pivots",
          layer::Problem::not_supported);
  const Array rows_from_1 = vector(pivots, PK_DTYPE_INT32, std::min(rows, columns));
  const linalg::Lu lu = linalg::lu(matrix);
  matrix.assign(lu.factors);
  rows_from_1.assign(lu.pivots + 1);
  info_.assign(lu.info);
}

void Solver::solve_lu(cublasOperation_t operation, int size, int count, Matrix a, const int* pivots, Matrix b) const {
  const Array sides = view(b, size, count);
  const linalg::Lu lu{view(a, size, size), vector(pivots, PK_DTYPE_INT32, size) - 1};
  sides.assign(linalg::solve(lu, sides, flags_of(operation) | PK_LINALG_UNCHECKED));
  info_.assign(0);
}

void Solver::factor_cholesky(cublasFillMode_t fill, int size, Matrix a) const {
  const Array matrix = view(a, size, size);
  pk_array factor = nullptr;
  pk_array code = nullptr;
  check(pk_linalg_cholesky(queue_.get(), matrix.get(), flags_of(fill), &factor, &code));
  const Array result = own(factor);
  info_.assign(own(code));
  // The other triangle stays as it is.
  const Array columns = Array::arange(queue_, 0, size);
  const pk_function is_inside = flags_of(fill) != 0 ? PK_FUNCTION_LESS_EQUAL : PK_FUNCTION_GREATER_EQUAL;
  const Array inside = Array::apply(queue_, is_inside, {columns.reshape({size, 1}), columns});
  matrix.assign(Array::apply(queue_, PK_FUNCTION_WHERE, {inside, result, matrix}));
}

void Solver::solve_cholesky(cublasFillMode_t fill, int size, int count, Matrix a, Matrix b) const {
  const Array factor = view(a, size, size);
  const Array sides = view(b, size, count);
  const uint64_t first = flags_of(fill) != 0 ? PK_LINALG_UPPER | adjoint : 0;
  for (const uint64_t flags : {first, first ^ adjoint}) {
    check(pk_linalg_solve_triangular(queue_.get(), factor.get(), sides.get(), flags | PK_LINALG_UNCHECKED, sides.get(),
                                     nullptr));
  }
  info_.assign(0);
}

void Solver::factor_qr(int rows, int columns, Matrix a, void* taus) const {
  const Array matrix = view(a, rows, columns);
  const Array scales = vector(taus, dtype_, std::min(rows, columns));
  const auto [packed, found] = detail::results_of<linalg::Qr, 2>(matrix, pk_linalg_householder);
  matrix.assign(packed);
  scales.assign(found);
  info_.assign(0);
}

void Solver::form_q(int rows, int columns, int count, Matrix a, const void* taus) const {
  require(count <= columns && columns <= rows, "the sizes must have k <= n <= m");
  const Array matrix = view(a, rows, columns);
  const Array identity = Array::make(queue_, pk_array_eye, dtype_, int64_t{rows}, int64_t{columns}, int64_t{0});
  matrix.assign(Array::make(queue_, pk_linalg_apply_householder, matrix.get(), vector(taus, dtype_, count).get(),
                            identity.get(), uint64_t{0}));
  info_.assign(0);
}

void Solver::multiply_by_q(cublasSideMode_t side, cublasOperation_t operation, int rows, int columns, int count,
                           Matrix a, const void* taus, Matrix c) const {
  require(side == CUBLAS_SIDE_LEFT || side == CUBLAS_SIDE_RIGHT, "the side is neither left nor right");
  const bool is_right = side == CUBLAS_SIDE_RIGHT;
  const Array target = view(c, rows, columns);
  target.assign(Array::make(queue_, pk_linalg_apply_householder, view(a, is_right ? columns : rows, count).get(),
                            vector(taus, dtype_, count).get(), target.get(),
                            flags_of(operation) | (is_right ? uint64_t{PK_LINALG_RIGHT} : 0)));
  info_.assign(0);
}

void Solver::decompose_hermitian(cusolverEigMode_t mode, cublasFillMode_t fill, int size, Matrix a,
                                 void* values) const {
  require(mode == CUSOLVER_EIG_MODE_VECTOR || mode == CUSOLVER_EIG_MODE_NOVECTOR, "the mode is unknown");
  const Array matrix = view(a, size, size);
  const Array target = vector(values, real_, size);
  const bool wants_vectors = mode == CUSOLVER_EIG_MODE_VECTOR;
  const auto [found, vectors, code] = detail::results_of<std::array<Array, 3>, 3>(
      matrix, [&](auto queue, auto given, auto first, auto second, auto third) {
        return pk_linalg_eigh(queue, given, flags_of(fill), first, wants_vectors ? second : nullptr, third);
      });
  target.assign(found);
  if (wants_vectors) matrix.assign(vectors);
  report_convergence(code);
}

void Solver::decompose(int left_job, int right_job, int rows, int columns, Matrix a, void* values, Matrix u,
                       Matrix vt) const {
  for (const int job : {left_job, right_job})
    require(job == 'A' || job == 'S' || job == 'O' || job == 'N', "a job is none of 'A', 'S', 'O' and 'N'");
  require(left_job != 'O' || right_job != 'O', "only one set of vectors can overwrite the matrix");
  const int count = std::min(rows, columns);
  const int left_count = left_job == 'A' ? rows : count;
  const int right_count = right_job == 'A' ? columns : count;
  const Array matrix = view(a, rows, columns);
  const Array target = vector(values, real_, count);
  const uint64_t flags = left_count != count || right_count != count ? uint64_t{PK_LINALG_FULL} : 0;
  const auto [left, found, right, code] = detail::results_of<std::array<Array, 4>, 4>(
      matrix, [&](auto queue, auto given, auto first, auto second, auto third, auto fourth) {
        return pk_linalg_svd(queue, given, flags, left_job != 'N' ? first : nullptr, second,
                             right_job != 'N' ? third : nullptr, fourth);
      });
  target.assign(found);
  if (left_job != 'N') view(left_job == 'O' ? a : u, rows, left_count).assign(left.slice(1, 0, left_count));
  if (right_job != 'N') view(right_job == 'O' ? a : vt, right_count, columns).assign(right.slice(0, 0, right_count));
  report_convergence(code);
}

}  // namespace pk::cusolver
