// The Cholesky factor of a small matrix, or of a block on a large one's diagonal. It reads the lower triangle.
#include "array/ops/cholesky/interface.hpp"
#include "array/ops/linalg/team.cuh"

namespace pk::array::linalg {

__global__ __launch_bounds__(threads) void factor_cholesky(CholeskyArguments arguments, const Scalar* source,
                                                           Scalar* target, int* codes, int64_t* any_failed,
                                                           Scalar* scratch) {
  const int size = rows_of(arguments.teams);
  each_job(arguments.teams, scratch, [&](int64_t matrix, Work a) PK_LAMBDA {
    const Strided from(source, arguments.source, matrix);
    each_cell(size, size, from.is_row_major(), [&](int i, int j) PK_LAMBDA {
      if (i >= j) a(i, j) = from(i, j);
    });
    sync();
    // A column is divided by its pivot's root only at the end, so that a step needs one barrier and no root.
    int code = 0;
    in_turn(0, size, [&](int k) PK_LAMBDA {
      const Real pivot = real_part(a(k, k));
      if (code == 0 && !(pivot > 0)) code = arguments.corner + k + 1;
      across(k + 1, size, [&](int j) PK_LAMBDA {
        const Scalar factor = conjugate(a(j, k)) / pivot;
        down(j, size, [&](auto i) PK_LAMBDA { a(i, j) -= times(a(i, k), factor); });
      });
      sync();
    });
    deal(0, size, [&](int k) PK_LAMBDA { a(k, k) = sqrt(real_part(a(k, k))); });
    sync();
    across(0, size, [&](int j) PK_LAMBDA {
      const Real root = real_part(a(j, j));
      down(0, j, [&](auto i) PK_LAMBDA { a(i, j) = 0; });
      down(j + 1, size, [&](auto i) PK_LAMBDA { a(i, j) = a(i, j) / root; });
    });
    sync();
    store({target, arguments.target, matrix}, a, size, size);
    if (leads()) Report{codes + matrix, any_failed}.set(code, arguments.corner == 0);
  });
}

}  // namespace pk::array::linalg
