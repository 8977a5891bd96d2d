// cuBLAS's triangular solve.
#include <polykern/linalg.h>

#include "compat/cublas/call.hpp"

using namespace pk;
using namespace pk::blas;

namespace {

void solve(const Call& call, cublasSideMode_t side, cublasFillMode_t part, cublasDiagType_t diagonal, int rows,
           int columns, Pointer alpha, const Matrices& a, const Matrices& b) {
  require(static_cast<unsigned>(side) <= CUBLAS_SIDE_RIGHT && static_cast<unsigned>(diagonal) <= CUBLAS_DIAG_UNIT &&
              static_cast<unsigned>(part) <= CUBLAS_FILL_MODE_UPPER,
          "there is no such side, kind of diagonal or triangle");
  const Array target = call.matrices(b, rows, columns);
  if (target.size() == 0) return;
  const Scalar scale = call.scalar(alpha);
  if (scale.is_known_zero()) return target.assign(0);
  const int order = side == CUBLAS_SIDE_LEFT ? rows : columns;
  const Array triangle = call.matrices(a, order, order);
  if (scale.array || scale.value.real != 1 || scale.value.imag != 0)
    map_into(target, "times(x, y)", nullptr, {scale.value, target});
  // The view has applied the transposition, which moves the triangle to the other side.
  const bool is_upper = (part == CUBLAS_FILL_MODE_UPPER) == (a.operation == CUBLAS_OP_N);
  const uint64_t flags = PK_LINALG_UNCHECKED | (is_upper ? PK_LINALG_UPPER : 0) |
                         (diagonal == CUBLAS_DIAG_UNIT ? PK_LINALG_UNIT_DIAGONAL : 0) |
                         (a.is_conjugated() ? PK_LINALG_CONJUGATE : 0) |
                         (side == CUBLAS_SIDE_RIGHT ? PK_LINALG_RIGHT : 0);
  check(pk_linalg_solve_triangular(call.queue().get(), triangle.get(), target.get(), flags, target.get(), nullptr));
}

}  // namespace

// clang-format off
#define PK_SOLVE(X, T) \
  PK_BLAS_CALL(cublas##X##trsm_v2, \
               (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, \
                cublasDiagType_t diag, int m, int n, const T* alpha, const T* a, int lda, T* b, int ldb), \
               solve(call, side, uplo, diag, m, n, alpha, {a, lda, trans}, {b, ldb}))
PK_SOLVE(S, float)
PK_SOLVE(D, double)
PK_SOLVE(C, cuComplex)
PK_SOLVE(Z, cuDoubleComplex)
// clang-format on
