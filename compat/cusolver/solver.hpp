// LAPACK's in-place routines, for one element type, over <polykern/linalg.h>.
#pragma once

#include <cusolverDn.h>

#include "compat/libraries/layer.hpp"

namespace pk::cusolver {

// A caller's column-major matrix.
struct Matrix {
  const void* first;
  int leading;
};

class Solver {
 public:
  Solver(Queue queue, pk_dtype dtype, int* info);

  void factor_lu(int rows, int columns, Matrix a, int* pivots) const;
  void solve_lu(cublasOperation_t operation, int size, int count, Matrix a, const int* pivots, Matrix b) const;
  void factor_cholesky(cublasFillMode_t fill, int size, Matrix a) const;
  void solve_cholesky(cublasFillMode_t fill, int size, int count, Matrix a, Matrix b) const;
  void factor_qr(int rows, int columns, Matrix a, void* taus) const;
  void form_q(int rows, int columns, int count, Matrix a, const void* taus) const;
  void multiply_by_q(cublasSideMode_t side, cublasOperation_t operation, int rows, int columns, int count, Matrix a,
                     const void* taus, Matrix c) const;
  void decompose_hermitian(cusolverEigMode_t mode, cublasFillMode_t fill, int size, Matrix a, void* values) const;
  void decompose(int left_job, int right_job, int rows, int columns, Matrix a, void* values, Matrix u, Matrix vt) const;

 private:
  Array view(Matrix matrix, int rows, int columns) const;
  Array vector(const void* first, pk_dtype dtype, int length) const;
  Array own(pk_array handle) const { return {adopt, queue_, handle}; }
  void report_convergence(const Array& code) const;

  Queue queue_;
  pk_dtype dtype_, real_;
  Array info_;
};

}  // namespace pk::cusolver
