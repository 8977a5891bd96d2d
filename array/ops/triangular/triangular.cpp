// A large triangle is halved until its pieces suit one team, and matrix products join the pieces.
#include "array/ops/triangular/triangular.hpp"

#include "array/ops/linalg/team_launch.hpp"
#include "array/ops/triangular/interface.hpp"

namespace pk::array::linalg {
namespace {

constexpr Kernel triangle_kernel = {"linalg::solve_triangle", "array/ops/triangular/triangular.cu",
                                    "array/ops/triangular/triangular_tile.cu"};

void solve_small_upper(Context& context, const Array& a, const Array& sides, uint64_t flags) {
  const int64_t size = rows_of(a);
  const int64_t count = columns_of(sides);
  const int64_t strip = strip_bytes / size_of(a.dtype);
  const std::optional<TileShape> tile = strip_for(context, sides);
  const int64_t width = tile                         ? tile->columns()
                        : !context.tuning().serial() ? std::min(count, sizes_for(context).chunk)
                        : count > strip / 8 && size + count > sizes_for(context).register_columns ? strip
                                                                                                  : count;
  TeamLaunch(context, triangle_kernel, a.dtype, a.shape[0] * divide_up(count, width),
             {.rows = size, .columns = size + width, .sharing = Sharing::updates, .tile = tile})
      .run(TriangularArguments{.triangle = layout_of(a),
                               .sides = layout_of(sides),
                               .side_count = static_cast<int>(count),
                               .has_unit_diagonal = (flags & PK_LINALG_UNIT_DIAGONAL) != 0,
                               .conjugates = (flags & PK_LINALG_CONJUGATE) != 0},
           {{"triangles", a}, {"sides", sides}});
}

}  // namespace

void solve_triangular(Context& context, const Array& a, const Array& sides, uint64_t flags) {
  if (sides.size() == 0) return;
  if ((flags & PK_LINALG_TRANSPOSE) != 0)
    return solve_triangular(context, transposed(a), sides, flags ^ (PK_LINALG_TRANSPOSE | PK_LINALG_UPPER));
  const bool is_upper = (flags & PK_LINALG_UPPER) != 0;
  const int64_t size = rows_of(a);
  const int64_t leaf = std::max(sizes_for(context).block, largest_square_tile(context, a.dtype));
  if (size <= leaf) {
    return is_upper ? solve_small_upper(context, a, sides, flags)
                    : solve_small_upper(context, a.flip(1).flip(2), sides.flip(1), flags);
  }
  struct Range {
    int64_t begin, length;
  };
  const int64_t half = middle_of(size, leaf);
  Range first{0, half};
  Range second{half, size - half};
  if (is_upper) std::swap(first, second);
  const auto part = [&](Range rows, Range columns) {
    return block(a, rows.begin, columns.begin, rows.length, columns.length);
  };
  const Array solved = sides.slice(1, first.begin, first.length);
  const Array open = sides.slice(1, second.begin, second.length);
  solve_triangular(context, part(first, first), solved, flags);
  subtract_product(context, open, part(second, first), solved, (flags & PK_LINALG_CONJUGATE) != 0);
  solve_triangular(context, part(second, second), open, flags);
}

}  // namespace pk::array::linalg
