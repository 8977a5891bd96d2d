// The QR factorisation of a small matrix or a narrow panel. R is stored on and above the diagonal.
#include "array/ops/qr/householder.cuh"
#include "array/ops/qr/interface.hpp"

namespace pk::array::linalg {

__global__ __launch_bounds__(threads) void factor_qr(QrArguments arguments, const Scalar* source, Scalar* target,
                                                     Scalar* taus, Scalar* scratch) {
  const int rows = rows_of(arguments.teams), columns = columns_of(arguments.teams);
  each_job(arguments.teams, scratch, [&](int64_t matrix, Work a) PK_LAMBDA {
    load(a, {source, arguments.source, matrix}, rows, columns);
    sync();
    in_turn(0, least(rows, columns), [&](int k) PK_LAMBDA {
      const Reflector reflector = make_reflector(a.column(k), k, rows);
      reflect_columns(a.column(k), conjugate(reflector.tau), k, rows, a, k + 1, columns);
      sync();
      if (leads()) {
        a(k, k) = reflector.beta;
        taus[matrix * arguments.tau_stride + k] = reflector.tau;
      }
    });
    sync();
    store({target, arguments.target, matrix}, a, rows, columns);
  });
}

}  // namespace pk::array::linalg
