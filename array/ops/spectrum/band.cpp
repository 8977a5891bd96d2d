#include "array/ops/spectrum/band.hpp"

#include "array/ops/linalg/team_launch.hpp"
#include "array/ops/matmul/matmul.hpp"

namespace pk::array::linalg {
namespace {

// The threads that share the sums for one root. Lone ones waste the least, but few of them leave a GPU idle.
int64_t merge_team(const Context& context, int64_t roots, int64_t length) {
  if (!has_fast_warps(context)) return 1;
  const int64_t busy = context.tuning().units * tile_sizes.busy_threads;
  if (roots * 32 <= busy || length >= tile_sizes.long_merge) return 32;
  return roots <= busy || length >= tile_sizes.short_merge ? 4 : 1;
}

// Replaces the vectors of each two pieces, [sides, pieces, length, length], by those of their union.
Array merge_pairs(Context& context, const Band& band, const BandSpectrum& pieces, Spectrum kind, bool wants_vectors) {
  const pk_dtype dtype = pieces.values.dtype;
  const auto sides = static_cast<int64_t>(kind);
  const int64_t pairs = pieces.vectors.shape[1] / 2;
  const int64_t half = pieces.vectors.shape[2];
  const int64_t length = 2 * half;
  const Array factors = context.allocate(dtype, {sides * pairs, length, length});
  const Array reals = context.allocate(dtype, {pairs, merge_real_vectors, length});
  const Array integers = context.allocate(PK_DTYPE_INT32, {pairs, merge_integer_vectors, length});
  const int64_t team = merge_team(context, pairs * length, length);
  for (const MergePhase phase : {MergePhase::sort, MergePhase::deflate, MergePhase::find_roots,
                                 MergePhase::find_weights, MergePhase::build_vectors}) {
    TeamLaunch launch(context, {"linalg::merge", "array/ops/spectrum/merge.cu"}, dtype,
                      phase == MergePhase::deflate ? pairs : pairs * length, 8 * length, sides);
    launch.set_team(team);
    launch.run(MergeArguments{.phase = phase,
                              .size = static_cast<int>(pieces.values.shape[1]),
                              .length = static_cast<int>(length),
                              .pairs = static_cast<int>(pairs / pieces.values.shape[0]),
                              .all_pairs = pairs},
               {{"bands", band.diagonals},
                {"scales", band.scales},
                {"vectors", pieces.vectors},
                {"values", pieces.values},
                {"factors", factors},
                {"reals", reals},
                {"integers", integers}});
  }
  if (!wants_vectors) return {};
  Array merged = context.allocate(dtype, {sides, pairs, length, length});
  const Shape halves = {sides * pairs, 2, half, length};
  multiply_into(context, pieces.vectors.reshape({sides * pairs, 2, half, half}).value(),
                transposed(factors).reshape(halves).value(), merged.reshape(halves).value());
  return merged;
}

}  // namespace

Band condense(Context& context, const Array& a, Spectrum kind, const Verdicts& verdicts) {
  const Sizes& sizes = sizes_for(context);
  const Tuning& tuning = context.tuning();
  const int64_t count = a.shape[0];
  const int64_t size = rows_of(a);
  const pk_dtype real = type_of(a.dtype).real;
  const bool is_hermitian = kind == Spectrum::eigenvalues;
  const bool is_whole = size <= sizes.condensed_side || count >= tuning.units;
  const auto parts_for = [&](int64_t lines) {
    return std::min(divide_up(lines, sizes.part_lines),
                    divide_up(tuning.serial() ? tuning.units : tuning.blocks(), count));
  };
  const bool has_own_products = is_hermitian && tuning.serial() && !is_whole;
  const int64_t columns = size + condense_vectors + (has_own_products ? parts_for(size) - 1 : 0);
  const Array packed = allocate_column_major(context, a.dtype, {count, size, columns});
  const Array taus = context.allocate(a.dtype, {count, 2, size});
  Band band{context.allocate(real, {count, 2, size}), context.allocate(real, {count})};

  TeamLaunch launch(context,
                    {"linalg::condense", "array/ops/spectrum/condense.cu", "array/ops/spectrum/condense_tile.cu"},
                    a.dtype, count,
                    {.rows = size,
                     .columns = columns,
                     .is_given = true,
                     .may_be_near = is_whole,
                     .tile = tile_for(context, a.dtype, size, size)});
  launch.set_variant(kind);
  const auto run = [&](CondensePhase phase, int64_t step, int64_t parts) {
    if (!is_whole) launch.set_jobs(count * parts);
    launch.run(
        CondenseArguments{
            .source = layout_of(a), .phase = phase, .step = static_cast<int>(step), .parts = static_cast<int>(parts)},
        {{"source", a},
         {"packed", packed},
         {"taus", taus},
         {"bands", band.diagonals},
         {"scales", band.scales},
         {"codes", verdicts.codes()},
         {"any_failed", verdicts.any_failed()}});
  };
  run(is_whole ? CondensePhase::all : CondensePhase::start, 0, 1);
  for (int64_t step = 0; !is_whole && step < size; ++step) {
    run(CondensePhase::column_reflector, step, 1);
    if (step + 1 == size) break;
    const int64_t parts = parts_for(has_own_products ? size : size - step - 1);
    run(CondensePhase::update_columns, step, parts);
    if (is_hermitian) continue;
    run(CondensePhase::row_reflector, step, 1);
    run(CondensePhase::multiply_rows, step, parts);
  }

  const Array square = packed.slice(2, 0, size);
  if (!is_hermitian) band.left = {square, taus.pick(1, 0)};
  band.right = {block(is_hermitian ? square : transposed(square), 1, 0, size - 1, size - 1),
                taus.pick(1, is_hermitian ? 0 : 1).slice(1, 0, size - 1)};
  return band;
}

BandSpectrum diagonalize(Context& context, const Band& band, Spectrum kind, bool wants_vectors,
                         const Verdicts& verdicts) {
  const pk_dtype dtype = band.diagonals.dtype;
  const auto sides = static_cast<int64_t>(kind);
  const int64_t count = band.diagonals.shape[0];
  const int64_t size = band.diagonals.shape[2];
  int64_t pieces = size <= longest_leaf ? 1 : power_above(divide_up(size, sizes_for(context).leaf));
  const int64_t length = divide_up(size, pieces);
  BandSpectrum spectrum{context.allocate(dtype, {count, size}),
                        context.allocate(dtype, {sides, count * pieces, length, length})};
  TeamLaunch launch(context, {"linalg::iterate", "array/ops/spectrum/iterate.cu"}, dtype, count * pieces,
                    {length, sides * length, Sharing::warp});
  launch.set_variant(kind);
  launch.run(IterateArguments{.size = static_cast<int>(size), .pieces = static_cast<int>(pieces)},
             {{"bands", band.diagonals},
              {"scales", band.scales},
              {"values", spectrum.values},
              {"vectors", spectrum.vectors},
              {"codes", verdicts.codes()},
              {"any_failed", verdicts.any_failed()}});
  // Each merge needs the vectors of the one before it.
  for (; pieces > 1; pieces /= 2)
    spectrum.vectors = merge_pairs(context, band, spectrum, kind, wants_vectors || pieces > 2);
  if (wants_vectors) spectrum.vectors = spectrum.vectors.slice(2, 0, size).slice(3, 0, size);
  return spectrum;
}

}  // namespace pk::array::linalg
