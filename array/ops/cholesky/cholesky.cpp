// The Cholesky factorisation. A large matrix is halved until its diagonal blocks suit one team.
#include "array/ops/cholesky/interface.hpp"
#include "array/ops/linalg/team_launch.hpp"
#include "array/ops/linalg/verdicts.hpp"
#include "array/ops/matmul/matmul.hpp"
#include "array/ops/triangular/triangular.hpp"

namespace pk::array::linalg {
namespace {

constexpr Kernel cholesky_kernel = {"linalg::factor_cholesky", "array/ops/cholesky/cholesky.cu",
                                    "array/ops/cholesky/cholesky_tile.cu"};

void factor_block(Context& context, const Array& source, const Array& target, int64_t corner,
                  const Verdicts& verdicts) {
  const int64_t size = rows_of(source);
  TeamLaunch(
      context, cholesky_kernel, source.dtype, source.shape[0],
      {.rows = size, .columns = size, .sharing = Sharing::updates, .tile = tile_for(context, source.dtype, size, size)})
      .run(
          CholeskyArguments{
              .source = layout_of(source), .target = layout_of(target), .corner = static_cast<int>(corner)},
          {{"source", source}, {"target", target}, {"codes", verdicts.codes()}, {"any_failed", verdicts.any_failed()}});
}

// `a` is some columns of the matrix, from the diagonal down. Taking the rows below along saves a recursion for them.
void factor_columns(Context& context, const Array& a, int64_t corner, const Verdicts& verdicts) {
  const int64_t width = columns_of(a);
  const int64_t leaf = std::max(sizes_for(context).block, largest_square_tile(context, a.dtype));
  if (width <= leaf) {
    const Array diagonal = block(a, 0, 0, width, width);
    factor_block(context, diagonal, diagonal, corner, verdicts);
    return solve_triangular(context, diagonal, transposed(rest(a, width, 0)), PK_LINALG_CONJUGATE);
  }
  const int64_t half = middle_of(width, leaf);
  factor_columns(context, a.slice(2, 0, half), corner, verdicts);
  const Array below = block(a, half, 0, rows_of(a) - half, half);
  multiply_into(
      context, below, transposed(below.slice(1, 0, width - half)), rest(a, half, half),
      {.alpha = pk_value_int(-1), .beta = pk_value_int(1), .conjugate_right = true, .part = ResultPart::lower});
  factor_columns(context, rest(a, half, half), corner + half, verdicts);
}

void factor(Context& context, const Array& source, const Array& target, const Verdicts& verdicts) {
  if (source.size() == 0) return verdicts.pass_all();
  if (rows_of(source) <= whole_side(context, source.dtype)) return factor_block(context, source, target, 0, verdicts);
  place(context, target, lower_triangle, source);
  factor_columns(context, target, 0, verdicts);
}

}  // namespace
}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_cholesky(pk_queue queue, pk_array a, uint64_t flags, pk_array* factor, pk_array* info) {
  return named_guard(__func__, [&] {
    const Outputs outputs{factor, info};
    check_flags(flags, PK_LINALG_UPPER);
    const Array given = squares_of(a, "a");
    const LockedContext context(queue);
    const Batch batch(context, given);
    const Array source = batch.flatten(given);
    const Array result = context->allocate(source.dtype, source.shape);
    const Verdicts verdicts(context, batch, info == nullptr);
    // The transpose of U^H U is L L^H, where L is the transpose of U.
    const bool is_upper = (flags & PK_LINALG_UPPER) != 0;
    linalg::factor(context, is_upper ? transposed(source) : source, is_upper ? transposed(result) : result, verdicts);
    outputs.deliver({batch.restore(result), verdicts.finish(Trouble::indefinite)});
  });
}
