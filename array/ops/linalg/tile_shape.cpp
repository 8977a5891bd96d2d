#include "array/ops/linalg/tile_shape.hpp"

#include "array/plan/iteration_space.hpp"

namespace pk::array::linalg {
namespace {

constexpr int64_t warp = 32;

// The widest tile for so many rows. It may have no groups.
TileShape widest(pk_dtype dtype, int64_t rows) {
  const TileSizes& sizes = tile_sizes;
  const int64_t height = power_above(rows);
  const int64_t cells = sizes.own_bytes / size_of(dtype);
  const int64_t own_rows = std::min({sizes.own_rows, cells / sizes.own_columns, height / sizes.least_group});
  const int64_t group = height / own_rows;
  return {.group = group, .groups = sizes.threads / group, .own_rows = own_rows, .own_columns = cells / own_rows};
}

}  // namespace

bool has_fast_warps(const Context& context) {
  if (context.tuning().serial()) return false;
  const pk_device_info device = info_from(pk_device_get_info, context.device().handle.get());
  return device.kind != PK_DEVICE_SOFTWARE && device.subgroup_size >= warp &&
         device.max_block_threads >= tile_sizes.threads && device.max_shared_size >= tile_sizes.shared_bytes;
}

int64_t widest_tile(const Context& context, pk_dtype dtype, int64_t rows) {
  if (rows < tile_sizes.fewest_rows || !has_fast_warps(context)) return 0;
  const int64_t columns = widest(dtype, rows).columns();
  return columns < tile_sizes.fewest_columns ? 0 : std::min(columns, tile_sizes.most_columns);
}

int64_t largest_square_tile(const Context& context, pk_dtype dtype) {
  int64_t side = tile_sizes.most_side;
  while (side > widest_tile(context, dtype, side)) side /= 2;
  return side;
}

int64_t whole_side(const Context& context, pk_dtype dtype) {
  const int64_t side = largest_square_tile(context, dtype);
  return side != 0 ? side : sizes_for(context).whole_side;
}

int64_t panel_width(const Context& context, pk_dtype dtype, int64_t rows) {
  const int64_t widest = widest_tile(context, dtype, rows);
  return widest != 0 ? widest : sizes_for(context).panel;
}

std::optional<TileShape> tile_for(const Context& context, pk_dtype dtype, int64_t rows, int64_t columns) {
  if (columns == 0 || columns > widest_tile(context, dtype, rows)) return {};
  TileShape shape = widest(dtype, rows);
  const int64_t width = std::max(power_above(columns), tile_sizes.fewest_columns);
  shape.groups = std::clamp(width / tile_sizes.own_columns, divide_up(warp, shape.group), shape.groups);
  shape.own_columns = width / shape.groups;
  return shape;
}

std::optional<TileShape> strip_for(const Context& context, const Array& matrices) {
  const int64_t columns = matrices.shape[2];
  if (widest_tile(context, matrices.dtype, matrices.shape[1]) == 0) return {};
  TileShape shape = widest(matrices.dtype, matrices.shape[1]);
  shape.groups =
      std::clamp(shape.group, divide_up(warp, shape.group), divide_up(tile_sizes.strip_threads, shape.group));
  const bool is_busy = matrices.shape[0] * columns * shape.group >= context.tuning().units * tile_sizes.busy_threads;
  shape.own_columns = is_busy ? std::min(tile_sizes.own_columns, divide_up(power_above(columns), shape.groups)) : 1;
  return shape;
}

}  // namespace pk::array::linalg
