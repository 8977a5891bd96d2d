// The LU factorisation, and the solutions, inverses and determinants that come from it. A large matrix's columns are
// halved until they are a panel for one team.
#include "array/ops/lu/lu.hpp"

#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/linalg/team_launch.hpp"
#include "array/ops/linalg/verdicts.hpp"
#include "array/ops/lu/interface.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/triangular/triangular.hpp"

namespace pk::array::linalg {
namespace {

constexpr Kernel lu_kernel = {"linalg::factor_lu", "array/ops/lu/lu.cu", "array/ops/lu/lu_tile.cu"};

// By `count` pivots from `first` on, in all but `gap_length` columns from `first` on.
// On the CPU, the rows of `a` are contiguous.
void exchange_rows(Context& context, const Array& a, const Array& pivots, int64_t first, int64_t count,
                   int64_t gap_length, bool reverses = false) {
  const int64_t columns = columns_of(a) - gap_length;
  if (columns == 0 || count == 0) return;
  const bool by_teams = count >= tile_sizes.fewest_exchanges && has_fast_warps(context);
  const int64_t jobs = by_teams ? divide_up(columns, exchange_width) : context.tuning().serial() ? 1 : columns;
  TeamLaunch launch(context, {"linalg::exchange_rows", "array/ops/lu/exchange_rows.cu"}, a.dtype, a.shape[0] * jobs,
                    count * columns);
  if (by_teams) launch.set_team(2 * std::clamp<int64_t>(power_above(count), 32, tile_sizes.most_side));
  launch.run(ExchangeArguments{.target = layout_of(a),
                               .pivot_stride = batch_stride(pivots),
                               .rows = static_cast<int>(rows_of(a)),
                               .columns = static_cast<int>(columns_of(a)),
                               .gap = static_cast<int>(first),
                               .gap_length = static_cast<int>(gap_length),
                               .first = static_cast<int>(first),
                               .count = static_cast<int>(count),
                               .reverses = reverses},
             {{"pivots", pivots}, {"target", a}});
}

struct Elimination {
  Context& context;
  const Verdicts& verdicts;
  Array a;
  Array pivots;

  void factor_panel(const Array& source, const Array& target, int64_t corner) const {
    const int64_t rows = rows_of(source);
    const int64_t columns = columns_of(source);
    TeamLaunch(context, lu_kernel, a.dtype, a.shape[0],
               {.rows = rows,
                .columns = columns,
                .sharing = Sharing::updates,
                .tile = tile_for(context, a.dtype, rows, columns)})
        .run(LuArguments{.source = layout_of(source),
                         .target = layout_of(target),
                         .pivot_stride = batch_stride(pivots),
                         .corner = static_cast<int>(corner)},
             {{"source", source},
              {"sides", {}},
              {"target", target},
              {"pivots", pivots},
              {"codes", verdicts.codes()},
              {"any_failed", verdicts.any_failed()}});
  }

  // Applies the `width` factored columns from `corner` on to the `count` that follow.
  void update(int64_t corner, int64_t width, int64_t count) const {
    const int64_t next = corner + width;
    const int64_t below = rows_of(a) - next;
    const Array upper = block(a, corner, next, width, count);
    solve_triangular(context, block(a, corner, corner, width, width), upper, PK_LINALG_UNIT_DIAGONAL);
    subtract_product(context, block(a, next, next, below, count), block(a, next, corner, below, width), upper);
  }

  void factor_columns(int64_t corner, int64_t width) const {
    const int64_t panel = panel_width(context, a.dtype, rows_of(a) - corner);
    if (width <= panel) {
      const Array columns = rest(a, corner, corner).slice(2, 0, width);
      factor_panel(columns, columns, corner);
      return exchange_rows(context, a, pivots, corner, width, width);
    }
    const int64_t half = middle_of(width, panel);
    factor_columns(corner, half);
    update(corner, half, width - half);
    factor_columns(corner + half, width - half);
  }

  void factor_in_place() const {
    const int64_t steps = pivots.shape[1];
    factor_columns(0, steps);
    update(0, steps, columns_of(a) - steps);
  }
};

bool suits_one_team(const Context& context, pk_dtype dtype, int64_t rows, int64_t columns) {
  if (const int64_t widest = widest_tile(context, dtype, rows); widest != 0) return columns <= widest;
  const int64_t side = sizes_for(context).whole_side;
  return rows <= side && columns <= 2 * side;
}

// A GPU's threads lie along the columns of a tall panel.
Elimination prepare(Context& context, const Verdicts& verdicts, pk_dtype dtype, const Shape& shape, bool has_panels) {
  return {context, verdicts,
          has_panels && !context.tuning().serial() ? allocate_column_major(context, dtype, shape)
                                                   : context.allocate(dtype, shape),
          context.allocate(PK_DTYPE_INT32, {shape[0], std::min(shape[1], shape[2])})};
}

Elimination factor(Context& context, const Array& a, const Verdicts& verdicts) {
  const bool is_whole = suits_one_team(context, a.dtype, rows_of(a), columns_of(a));
  Elimination lu = prepare(context, verdicts, a.dtype, a.shape, !is_whole);
  if (a.size() == 0) {
    verdicts.pass_all();
  } else if (is_whole) {
    lu.factor_panel(a, lu.a, 0);
  } else {
    place(context, lu.a, everything, a);
    lu.factor_in_place();
  }
  return lu;
}

// Overwrites the sides `x`.
void solve_factored(Context& context, const Array& factors, const Array& pivots, const Array& x, uint64_t flags) {
  const bool is_transposed = (flags & PK_LINALG_TRANSPOSE) != 0;
  const uint64_t lower = flags | PK_LINALG_UNIT_DIAGONAL;
  const uint64_t upper = flags | PK_LINALG_UPPER;
  if (!is_transposed) exchange_rows(context, x, pivots, 0, rows_of(x), 0);
  solve_triangular(context, factors, x, is_transposed ? upper : lower);
  solve_triangular(context, factors, x, is_transposed ? lower : upper);
  if (is_transposed) exchange_rows(context, x, pivots, 0, rows_of(x), 0, true);
}

// Sides without storage stand for the identity.
Array solve(Context& context, const Array& a, const Array& sides, const Verdicts& verdicts) {
  const bool inverts = sides.storage == nullptr;
  const int64_t size = rows_of(a);
  const int64_t count = inverts ? size : columns_of(sides);
  if (size == 0 || count == 0) {
    verdicts.pass_all();
    return context.allocate(a.dtype, {a.shape[0], size, count});
  }
  if (size > tile_sizes.fused_rows && tile_for(context, a.dtype, size, size)) {
    const Elimination lu = factor(context, a, verdicts);
    Array x = context.allocate(a.dtype, {a.shape[0], size, count});
    place(context, x, inverts ? identity : everything, sides);
    solve_factored(context, lu.a, lu.pivots, x, 0);
    return x;
  }
  if (suits_one_team(context, a.dtype, size, size + count)) {
    Array x = context.allocate(a.dtype, {a.shape[0], size, count});
    TeamLaunch launch(context, lu_kernel, a.dtype, a.shape[0], {size, size + count, Sharing::updates});
    launch.set_variant(LuVariant::solve);
    launch.run(
        LuArguments{.source = layout_of(a), .sides = layout_of(sides), .target = layout_of(x), .inverts = inverts},
        {{"source", a},
         {"sides", sides},
         {"target", x},
         {"pivots", {}},
         {"codes", verdicts.codes()},
         {"any_failed", verdicts.any_failed()}});
    return x;
  }
  // As further columns of the matrix, the sides get their exchanges and the forward substitution on the way.
  const Elimination lu = prepare(context, verdicts, a.dtype, {a.shape[0], size, size + count}, true);
  const Array factors = lu.a.slice(2, 0, size);
  Array x = lu.a.slice(2, size, count);
  place(context, factors, everything, a);
  place(context, x, inverts ? identity : everything, sides);
  lu.factor_in_place();
  solve_triangular(context, factors, x, PK_LINALG_UPPER);
  return x;
}

struct Determinants {
  Array values, signs, logarithms;
};

void walk_diagonal(Context& context, const Array& factors, const Array& pivots, const Determinants& results,
                   const Verdicts* verdicts) {
  const int64_t size = rows_of(factors);
  TeamLaunch launch(context, {"linalg::walk_diagonal", "array/ops/lu/diagonal.cu"}, factors.dtype, factors.shape[0],
                    8 * size);
  if (size >= 32 && has_fast_warps(context)) launch.set_team(32);
  launch.run(
      DiagonalArguments{
          .factors = layout_of(factors), .pivot_stride = batch_stride(pivots), .size = static_cast<int>(size)},
      {{"factors", size != 0 ? factors : Array()},
       {"pivots", size != 0 ? pivots : Array()},
       {"determinants", results.values},
       {"signs", results.signs},
       {"logarithms", results.logarithms},
       {"codes", verdicts != nullptr ? verdicts->codes() : Array()},
       {"any_failed", verdicts != nullptr ? verdicts->any_failed() : Array()}});
}

// As int32, in which a pivot that is too large still names no row.
Array callers_pivots(Context& context, const Batch& batch, const Array& pivots, const Array& factors) {
  Shape expected = factors.shape;
  expected.truncate(factors.rank() - 1);
  if (!is_integer(pivots.dtype)) fail(PK_ERROR_INVALID_TYPE, "`pivots` is {}; pass integers", name_of(pivots.dtype));
  if (pivots.shape != expected) {
    fail(PK_ERROR_INVALID_ARGUMENT, "`pivots` has the shape {}, but the factors need {}", describe(pivots.shape),
         describe(expected));
  }
  const Array narrow = pivots.dtype == PK_DTYPE_INT32 ? pivots
                                                      : map(context, {.code = "uint64_t(x) >> 31 != 0 ? -1 : int(x)",
                                                                      .operands = {Operand::elements(pivots)},
                                                                      .dtype = PK_DTYPE_INT32});
  return contiguous(context, batch.flatten_as(narrow, 1, PK_DTYPE_INT32));
}

}  // namespace

void check_factors(Context& context, const Batch& batch, const Array& factors, const Array& pivots) {
  const Verdicts verdicts(context, batch, true);
  walk_diagonal(context, factors, pivots, {}, &verdicts);
  verdicts.finish(Trouble::singular);
}

}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_solve(pk_queue queue, pk_array a, pk_array b, pk_array* x, pk_array* info) {
  return named_guard(__func__, [&] {
    const Outputs outputs{x, info};
    const Array given = squares_of(a, "a");
    const Sides sides(b, given, rows_of(given));
    const LockedContext context(queue);
    const Batch batch(context, given, &sides.matrices);
    const Verdicts verdicts(context, batch, info == nullptr);
    const Array solution = solve(context, batch.flatten(given), batch.flatten(sides.matrices), verdicts);
    outputs.deliver({sides.like_given(batch.restore(solution)), verdicts.finish(Trouble::singular)});
  });
}

pk_status pk_linalg_inverse(pk_queue queue, pk_array a, pk_array* inverse, pk_array* info) {
  return named_guard(__func__, [&] {
    const Outputs outputs{inverse, info};
    const Array given = squares_of(a, "a");
    const LockedContext context(queue);
    const Batch batch(context, given);
    const Verdicts verdicts(context, batch, info == nullptr);
    outputs.deliver(
        {batch.restore(solve(context, batch.flatten(given), {}, verdicts)), verdicts.finish(Trouble::singular)});
  });
}

pk_status pk_linalg_lu(pk_queue queue, pk_array a, pk_array* factors, pk_array* pivots, pk_array* info) {
  return named_guard(__func__, [&] {
    const Outputs outputs{factors, pivots, info};
    const Array given = matrices_of(a, "a");
    const LockedContext context(queue);
    const Batch batch(context, given);
    const Verdicts verdicts(context, batch, info == nullptr);
    const Elimination lu = factor(context, batch.flatten(given), verdicts);
    outputs.deliver({batch.restore(lu.a), batch.restore(lu.pivots), verdicts.finish(Trouble::singular)});
  });
}

pk_status pk_linalg_lu_solve(pk_queue queue, pk_array factors, pk_array pivots, pk_array b, uint64_t flags,
                             pk_array* x) {
  return make_array(__func__, x, [&] {
    check_flags(flags, PK_LINALG_TRANSPOSE | PK_LINALG_CONJUGATE | PK_LINALG_UNCHECKED);
    const Array given = squares_of(factors, "factors");
    const Array given_pivots = array_of(pivots, "pivots");
    const Sides sides(b, given, rows_of(given));
    const LockedContext context(queue);
    const Batch batch(context, given, &sides.matrices);
    const Array rows = callers_pivots(context, batch, given_pivots, given);
    const Array lu = batch.flatten(given);
    if ((flags & PK_LINALG_UNCHECKED) == 0) check_factors(context, batch, lu, rows);
    const Array solution = copy(context, batch.flatten(sides.matrices));
    solve_factored(context, lu, rows, solution, flags);
    return sides.like_given(batch.restore(solution));
  });
}

pk_status pk_linalg_determinant(pk_queue queue, pk_array a, pk_array* determinant, pk_array* sign,
                                pk_array* logarithm) {
  return named_guard(__func__, [&] {
    const Outputs outputs{determinant, sign, logarithm};
    const Array given = squares_of(a, "a");
    const LockedContext context(queue);
    const Batch batch(context, given);
    const Verdicts ignored(context, batch, false);
    const Elimination lu = factor(context, batch.flatten(given), ignored);
    const auto room = [&](const pk_array* output, pk_dtype dtype) {
      return output != nullptr ? context->allocate(dtype, batch.shape()) : Array();
    };
    const Determinants results{room(determinant, batch.dtype()), room(sign, batch.dtype()),
                               room(logarithm, type_of(batch.dtype()).real)};
    walk_diagonal(context, lu.a, lu.pivots, results, nullptr);
    outputs.deliver({results.values, results.signs, results.logarithms});
  });
}
