#include "array/ops/linalg/tile_shape.hpp"

#include "array/plan/iteration_space.hpp"

namespace pk::array::linalg {
namespace {
int64_t knob(const char* name, int64_t otherwise) { const char* v = getenv(name); return v ? atoi(v) : otherwise; } //KNOB

constexpr int64_t warp = 32;

// A thread's rows and columns, and a group, for a tile of this many rows.
TileShape fullest(const Context& context, pk_dtype dtype, int64_t rows) {
  const TileSizes& sizes = tile_sizes;
  const int64_t height = power_above(rows);
  const int64_t most = std::min(knob("LA_OR", sizes.own_rows), knob("LA_OR", sizes.own_rows) * 8 / size_of(dtype)); //KNOB
  const int64_t own_rows = std::min(most, height / sizes.least_group);
  (void)context; //KNOB
  return {.group = height / own_rows, .own_rows = own_rows, .own_columns = knob("LA_OC", sizes.own_columns)};
}

}  // namespace

bool has_fast_warps(const Context& context) {
  if (context.tuning().serial()) return false;
  const pk_device_info device = info_from(pk_device_get_info, context.device().handle.get());
  return device.kind != PK_DEVICE_SOFTWARE && device.subgroup_size >= warp &&
         device.max_block_threads >= tile_sizes.threads && device.max_shared_size >= tile_sizes.shared_bytes;
}

int64_t widest_tile(const Context& context, pk_dtype dtype, int64_t rows) {
  if (rows < knob("LA_MIN", tile_sizes.fewest_rows) || rows > tile_sizes.most_rows || !has_fast_warps(context)) return 0;
  const TileShape shape = fullest(context, dtype, rows);
  const int64_t groups = knob("LA_T", tile_sizes.threads) / shape.group;
  return groups < 2 && knob("LA_T", 512) == 512 ? 0 : std::min(groups * shape.own_columns, tile_sizes.most_columns);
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
  if (columns > widest_tile(context, dtype, rows)) return {};
  TileShape shape = fullest(context, dtype, rows);
  const int64_t width = std::max(power_above(columns), tile_sizes.fewest_columns);
  shape.own_columns = std::min(shape.own_columns, std::max<int64_t>(width * shape.group / std::max(warp, std::min(knob("LA_LT", 32), width * shape.group * shape.own_rows / 8)), 1));
  shape.groups = width / shape.own_columns;
  return shape;
}

std::optional<TileShape> strip_for(const Context& context, const Array& matrices) {
  if (widest_tile(context, matrices.dtype, matrices.shape[1]) == 0) return {};
  TileShape shape = fullest(context, matrices.dtype, matrices.shape[1]);
  shape.groups = std::clamp(shape.group, divide_up(warp, shape.group), divide_up(tile_sizes.strip_threads, shape.group));
  const int64_t threads = matrices.shape[0] * matrices.shape[2] * shape.group;
  if (matrices.shape[2] <= shape.groups || threads < context.tuning().units * knob("LA_BUSY", tile_sizes.busy_threads)) shape.own_columns = 1;
  else shape.own_columns = std::min(knob("LA_SC", 4), power_above(matrices.shape[2]) / shape.groups);
  return shape;
}

}  // namespace pk::array::linalg
