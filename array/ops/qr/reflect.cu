// Multiplies by the product of a few short reflectors, or by its adjoint. A job takes some columns of one matrix.
#include "array/ops/qr/householder.cuh"
#include "array/ops/qr/interface.hpp"

namespace pk::array::linalg {

__global__ __launch_bounds__(threads) void reflect(ReflectArguments arguments, const Scalar* reflectors,
                                                   const Scalar* taus, Scalar* target, Scalar* scratch) {
  const int rows = rows_of(arguments.teams), count = in_registers ? settings.variant : arguments.count;
  const int width = columns_of(arguments.teams) - count;
  const int chunks = (arguments.target_columns + width - 1) / width;
  each_job(arguments.teams, scratch, [&](int64_t job, Work v) PK_LAMBDA {
    const int64_t matrix = job / chunks;
    const int first = job % chunks * width, columns = least(width, arguments.target_columns - first);
    const Strided packed(reflectors, arguments.reflectors, matrix);
    const Strided part(target + first * arguments.target.column, arguments.target, matrix);
    const Work a = v.from_column(count);
    each_cell(rows, count, packed.is_row_major(), [&](int i, int j) PK_LAMBDA {
      if (i >= j) v(i, j) = i == j ? Scalar(1) : packed(i, j);
    });
    each_cell(rows, columns, part.is_row_major(), [&](int i, int j) PK_LAMBDA {
      a(i, j) = arguments.starts_as_identity ? Scalar(i == first + j ? 1 : 0) : part(i, j);
    });
    sync();
    const auto apply = [&](int k, bool is_adjoint) PK_LAMBDA {
      const Scalar tau = taus[matrix * arguments.tau_stride + k];
      // The identity's first columns are still zero in the rows that the reflector changes.
      const int begin = arguments.starts_as_identity && !is_adjoint ? std::max(k - first, 0) : 0;
      reflect_columns(v.column(k), is_adjoint ? conjugate(tau) : tau, k, rows, a, begin, columns);
      sync();
    };
    if (in_registers && arguments.is_adjoint) {
      in_turn(0, count, [&](int k) PK_LAMBDA { apply(k, true); });
    } else {
      const bool is_adjoint = !in_registers && arguments.is_adjoint;
      in_turn(0, count, [&](int step) PK_LAMBDA { apply(is_adjoint ? step : count - 1 - step, is_adjoint); });
    }
    store(part, a, rows, columns);
  });
}

}  // namespace pk::array::linalg
