// The tables of tiles, and the choice among them by an estimate of their time.
#include <polykern/matrix.h>

#include "array/ops/matmul/hardware.hpp"
#include "array/ops/matmul/tiles.hpp"
#include "array/plan/iteration_space.hpp"

namespace pk::array {
namespace {

struct Tile {
  TileSettings settings;  // its slab counts the bytes of a line, and is half as deep without asynchronous copies
  double efficiency;      // the share of the top rate that its inner loop reaches
};

// clang-format off
//                      rows columns warps  slab stages blocks
constexpr Tile patch_tiles[] = {
                      {{128, 256,    2, 4,   64, 4,     1}, 1.0},
                      {{128, 128,    4, 2,   64, 3,     2}, 0.92},
                      {{128,  64,    4, 2,   64, 4,     2}, 0.8},
                      {{ 64,  64,    4, 2,   64, 4,     3}, 0.62},
                      {{ 32,  32,    2, 2,   64, 4,     6}, 0.4},
                      {{ 16, 128,    1, 4,   64, 4,     4}, 0.6},
                      {{128,  16,    4, 1,   64, 4,     4}, 0.6}};
constexpr Tile matrix_tiles[] = {
                      {{128, 256,    2, 4,  128, 4,     1}, 1.0},
                      {{128, 128,    2, 2,  128, 3,     2}, 0.95},
                      {{128, 128,    2, 4,  128, 4,     1}, 0.8},
                      {{128,  64,    2, 2,  128, 4,     2}, 0.7},
                      {{ 64,  64,    2, 2,  128, 4,     3}, 0.55},
                      {{ 32,  32,    2, 2,  256, 4,     3}, 0.25},
                      {{ 16,  64,    1, 4,  256, 4,     2}, 0.25},
                      {{ 64,  16,    4, 1,  256, 4,     2}, 0.25}};
constexpr Tile group_tiles[] = {
                      {{128, 256,    8, 1,  128, 4,     1}, 1.0},
                      {{128, 128,    8, 1,  128, 6,     1}, 0.8},
                      {{128,  64,    8, 1,  128, 8,     1}, 0.5},
                      {{ 64, 128,    4, 1,  128, 8,     1}, 0.5}};
// For a large batch of matrices that one warp's tile covers.
constexpr Tile lone_patch_tile =
                      {{ 16,  16,    1, 1,   64, 3,    16}, 0.25};
constexpr Tile lone_matrix_tile =
                      {{ 16,  16,    1, 1,  128, 3,    16}, 0.25};
// clang-format on

// An H100's figures for one multiprocessor, in microseconds. Other GPUs have much the same proportions.
constexpr double patch_rate = 2e5;        // products of 4-byte numbers
constexpr double half_matrix_rate = 2e6;  // products of 2-byte numbers
constexpr double group_rate = 3e6;        // the same with wgmma
constexpr double double_matrix_rate = 2.2e5;
constexpr double byte_rate = 4e4, bulk_byte_rate = 8e4;  // from the second-level cache
constexpr double load_latency = 0.7, block_latency = 1.5, launch_time = 4;
constexpr int64_t shortest_span = 128;
constexpr int64_t least_tile_products = 1024, least_batch_products = 1 << 20;  // below which a reduction is as fast
constexpr int64_t reserved_shared_size = 1024;  // for each block, by the driver or the compiler

// On a CPU, the right slab takes 256 KiB.
constexpr int64_t panel_slab = 256, most_panel_rows = 528, panel_line_size = 1024;
constexpr int64_t longest_panel_span = 256 * panel_slab;
constexpr int64_t least_block_products = 1 << 18;
constexpr int64_t line_size = 8192, largest_small_side = 8;

bool has_matrix_unit(const Hardware& hardware, const Product& product) {
  switch (product.stored) {
    case PK_DTYPE_FLOAT16:
      return hardware.multiplies(PK_MATRIX_FLOAT16);
    case PK_DTYPE_BFLOAT16:
      return hardware.multiplies(PK_MATRIX_BFLOAT16);
    case PK_DTYPE_FLOAT32:
      return product.allows_tf32 && hardware.multiplies(PK_MATRIX_TF32);
    case PK_DTYPE_FLOAT64:
      return hardware.multiplies(PK_MATRIX_FLOAT64);
    case PK_DTYPE_INT8:
    case PK_DTYPE_UINT8:
      return size_of(product.sums) <= 4 &&
             hardware.multiplies(product.stored == PK_DTYPE_INT8 ? PK_MATRIX_INT8 : PK_MATRIX_UINT8);
    default:
      return false;
  }
}

// A chain's error grows with its length, and that of their total with their number.
int64_t chain_length_for(const Product& product, const Tiling& tiling) {
  const bool has_spare_digits = size_of(product.stored) == 2 || needs_doubles(product.sums);
  const int64_t usual = has_spare_digits ? 8192 : tiling.rows * tiling.columns >= 128 * 128 ? 2048 : 512;
  const int64_t root = int64_t{1} << log2_of(power_above(tiling.span)) / 2;
  return tiling.span <= 2 * usual || is_exact(product.sums) ? tiling.span : std::max(usual, root);
}

void cut_into_spans(Tiling& tiling, int64_t depth, int64_t wanted) {
  tiling.span = divide_up(divide_up(depth, wanted), tiling.tile.slab) * tiling.tile.slab;
  tiling.spans = divide_up(depth, tiling.span);
  tiling.chain_length = tiling.span;
}

int64_t stage_size_of(const Product& product, InnerLoop loop, const TileSettings& tile) {
  const int64_t cell_size = size_of(loop == InnerLoop::patches ? product.sums : product.stored);
  if (loop == InnerLoop::warp_groups) return (tile.rows + tile.columns) * tile.slab * cell_size;
  const auto cells = [&](const Array& factor, size_t inner_axis, int64_t side) {
    return SlabLayout(loop, side, tile.slab, shortest_axis(factor) == inner_axis, cell_size).cells();
  };
  return (cells(product.left, product.column_axis(), tile.rows) +
          cells(product.right, product.row_axis(), tile.columns)) *
         cell_size;
}

int64_t shared_size_of(const Product& product, InnerLoop loop, const TileSettings& tile) {
  const int64_t slabs_size = tile.stages * stage_size_of(product, loop, tile);
  const auto strips_size = [&](int64_t rows, int64_t columns) {
    return tile.warps_down * tile.warps_across * rows * (columns + strip_padding) *
           std::max<int64_t>(size_of(product.sums), 4);
  };
  switch (loop) {
    case InnerLoop::patches:
      return slabs_size;
    case InnerLoop::warp_groups:
      // Each stage has two signals.
      return slabs_size + strips_size(group_strip_rows, group_strip_columns(tile.columns)) + tile.stages * 16;
    default:
      return std::max(slabs_size, strips_size(strip_rows, tile.columns / tile.warps_across));
  }
}

// Makes the slabs as deep and as many as suits shared memory.
void fit_stages(TileSettings& tile, const Product& product, InnerLoop loop, int64_t shared_size) {
  const int64_t room = (shared_size + reserved_shared_size) / tile.blocks_per_unit - reserved_shared_size;
  // Shallow slabs cost less than too few of them.
  if (3 * stage_size_of(product, loop, tile) > room) tile.slab /= 2;
  const int64_t most = product.depth() <= tile.slab ? 2 : tile.stages;
  tile.stages = std::clamp<int64_t>(room / stage_size_of(product, loop, tile), 2, most);
}

// The tile as this product can use it, if its sums fit in registers and its slabs in shared memory.
std::optional<Tiling> fit(const Context& context, const Product& product, InnerLoop loop, TileSettings tile) {
  const Hardware& hardware = hardware_of(context);
  const bool has_patches = loop == InnerLoop::patches;
  const int64_t cell_size = size_of(has_patches ? product.sums : product.stored);
  const int64_t sum_size = std::max<int64_t>(size_of(product.sums), 4);
  const int64_t warps = tile.warps_down * tile.warps_across;
  const int64_t sum_registers = tile.rows * tile.columns * sum_size / 4 / (warps * 32);
  const bool is_small = is_modest(context.tuning());
  if (sum_registers > (is_small ? 32 : hardware.has_many_registers && sum_size <= 8 ? 128 : 64)) return std::nullopt;
  // Patches need their slabs along the outer axes. An asynchronous copy transposes an element at a time, which costs
  // large tiles more than it gains.
  const bool transposes =
      shortest_axis(product.left) == product.column_axis() || shortest_axis(product.right) == product.row_axis();
  const bool suits_copies = product.stored == product.sums && cell_size >= 4 &&
                            !(transposes && sum_size == 4 && tile.rows * tile.columns >= 128 * 128);
  const bool is_asynchronous = hardware.has_asynchronous_copies && (!has_patches || suits_copies);

  if (has_patches) {
    tile.slab = is_small ? 4 : tile.slab / sum_size;
    tile.blocks_per_unit = divide_up(tile.blocks_per_unit * 4, sum_size);
  } else {
    tile.slab /= cell_size * (is_asynchronous ? 1 : 2);
  }
  // Each thread must find its runs at the same place in every line.
  if (std::max({tile.rows, tile.columns, tile.slab}) > warps * 32 * (has_patches || cell_size >= 4 ? 1 : 8))
    return std::nullopt;
  // A kernel for SPIR-V may need some shared memory of its own.
  const bool reserves = hardware.has_asynchronous_copies;
  const int64_t room = reserves ? hardware.shared_size : context.tuning().shared_size - reserved_shared_size;
  if (!is_asynchronous) {
    tile.stages = 2;
    if (has_patches && !is_small && shared_size_of(product, loop, tile) > room) tile.slab /= 2;
  } else if (loop != InnerLoop::warp_groups) {
    fit_stages(tile, product, loop, room);
  }
  const int64_t shared_size = shared_size_of(product, loop, tile);
  if (shared_size > room) return std::nullopt;
  return Tiling{.inner_loop = loop,
                .tile = tile,
                .rows = tile.rows,
                .columns = tile.columns,
                .shared_size = shared_size,
                .copies_asynchronously = is_asynchronous,
                .reserves_shared = reserves,
                .knows_lanes = hardware.has_known_lanes && !has_patches && cell_size == 2};
}

int64_t tiles_of(const Product& product, const Tiling& tiling) {
  return divide_up(product.rows(), tiling.rows) * divide_up(product.columns(), tiling.columns) * product.matrices();
}

double top_rate(const Product& product, InnerLoop loop) {
  if (loop == InnerLoop::patches) return patch_rate * 4 / std::max<double>(size_of(product.sums), 4);
  if (loop == InnerLoop::warp_groups) return group_rate;
  return size_of(product.stored) == 8 ? double_matrix_rate : half_matrix_rate * 2 / size_of(product.stored);
}

double estimate_time(const Product& product, const Tiling& tiling, double efficiency, int64_t units) {
  const auto real = [](int64_t number) { return static_cast<double>(number); };
  const double stored_size = size_of(product.stored), sum_size = size_of(product.sums);
  // Products of doubles take so long that a small tile's other work hardly shows.
  if (tiling.inner_loop == InnerLoop::wide_doubles) efficiency = (3 + efficiency) / 4;
  const double rate = top_rate(product, tiling.inner_loop);
  const double copy_rate = tiling.inner_loop == InnerLoop::warp_groups ? bulk_byte_rate : byte_rate;
  const double rounds = real(divide_up(tiles_of(product, tiling) * tiling.spans, units));
  const double together = std::min(rounds, real(tiling.tile.blocks_per_unit));
  const double area = real(tiling.rows * tiling.columns);
  // One step along the inner axis waits for the arithmetic, the cache, or a load's way there and back.
  const double step =
      std::max({area / (rate * efficiency), real(tiling.rows + tiling.columns) * stored_size / copy_rate,
                load_latency / (real(tiling.tile.slab * (tiling.tile.stages - 1)) * together)});
  // With wgmma, one block takes the tiles of all rounds.
  const double latency = tiling.inner_loop == InnerLoop::warp_groups ? block_latency / rounds : block_latency;
  const double block = real(tiling.span) * step + (area * sum_size / byte_rate + latency) / together;
  const double partial_size = real(tiling.spans) * real(product.result.size()) * sum_size;
  return rounds * block + (tiling.spans > 1 ? launch_time + 2 * partial_size / (byte_rate * real(units)) : 0);
}

// A tensor map has no negative strides, and counts in 31 bits. Factors that take the matrix units are aligned for it.
bool suits_bulk_copies(const Array& factor) {
  constexpr int64_t most = INT32_MAX / 2;
  int64_t reach = 0;
  for (size_t axis = 0; axis < factor.rank(); ++axis) {
    const int64_t length = factor.shape[axis], stride = factor.strides[axis];
    if (axis + 2 >= factor.rank() ? length == 1 || length > most || stride <= 0 : length > 1 && stride < 0)
      return false;
    reach += (length - 1) * stride;
  }
  return reach / 16 <= most;
}

Tiling choose_for_gpu(const Context& context, const Product& product, InnerLoop usual_loop) {
  const int64_t units = context.tuning().units;
  std::optional<Tiling> best;
  double least_time = 0;
  const auto consider = [&](InnerLoop loop, const Tile& tile) {
    std::optional<Tiling> tiling = fit(context, product, loop, tile.settings);
    if (!tiling) return;
    const int64_t tiles = tiles_of(product, *tiling);
    for (int64_t rounds = 0; rounds <= 4; ++rounds) {
      const int64_t spans = rounds == 0 ? 1 : std::min(rounds * units / tiles, product.depth() / shortest_span);
      if (rounds != 0 && spans < 2) continue;
      cut_into_spans(*tiling, product.depth(), spans);
      const double time = estimate_time(product, *tiling, tile.efficiency, units);
      if (!best || time < least_time) best = tiling, least_time = time;
    }
  };
  for (const Tile& tile : usual_loop == InnerLoop::patches ? std::span<const Tile>(patch_tiles) : matrix_tiles)
    consider(usual_loop, tile);
  const Tile& lone = usual_loop == InnerLoop::patches ? lone_patch_tile : lone_matrix_tile;
  if (product.matrices() >= units && product.rows() <= lone.settings.rows && product.columns() <= lone.settings.columns)
    consider(usual_loop, lone);
  if (hardware_of(context).has_warp_groups && usual_loop == InnerLoop::matrices && size_of(product.stored) == 2 &&
      suits_bulk_copies(product.left) && suits_bulk_copies(product.right)) {
    for (const Tile& tile : group_tiles) consider(InnerLoop::warp_groups, tile);
  }
  if (!best)
    fail(PK_ERROR_UNSUPPORTED, "the device has too little shared memory for a product of {}", name_of(product.stored));
  best->chain_length = chain_length_for(product, *best);
  return *best;
}

Tiling choose_for_small(const Context& context, const Product& product) {
  const int64_t depth = product.depth();
  const int64_t most_rows = least_block_products / 8 / (depth * product.columns());
  return {.inner_loop = InnerLoop::small,
          .tile = {0, product.columns(), 1, 1, depth, 1, 1},
          .rows = std::min(product.rows(), most_rows),
          .columns = product.columns(),
          .spans = 1,
          .span = depth,
          .chain_length = depth,
          .share = divide_up(most_rows, product.rows()),
          .vector_size = hardware_of(context).vector_size};
}

// Cuts the inner axis where the tiles are too few for the cores, and where it is too long to add up accurately.
void cut_for_cores(Tiling& tiling, const Product& product, int64_t units) {
  const int64_t shortest = std::max(panel_slab, least_block_products / (tiling.rows * tiling.columns));
  const int64_t for_cores = std::min(units / tiles_of(product, tiling), product.depth() / shortest);
  cut_into_spans(tiling, product.depth(), std::max(for_cores, divide_up(product.depth(), longest_panel_span)));
}

Tiling choose_for_lines(const Context& context, const Product& product) {
  const int64_t units = context.tuning().units;
  const int64_t most = line_size / size_of(product.sums);
  const bool along_inner = shortest_axis(product.right) == product.row_axis();
  // Lines along the inner axis can be shared out in any number, but the others are best left long.
  const int64_t wanted =
      along_inner ? std::max(divide_up(product.columns(), 4 * units), least_block_products / 4 / product.depth())
                  : divide_up(product.columns(), divide_up(product.columns(), most));
  Tiling tiling{.inner_loop = InnerLoop::lines,
                .tile = {product.rows(), most, 1, 1, panel_slab, 1, 1},
                .rows = product.rows(),
                .columns = std::min(divide_up(std::min(wanted, product.columns()), 16) * 16, most),
                .vector_size = hardware_of(context).vector_size};
  cut_for_cores(tiling, product, along_inner ? units : 4 * units);
  return tiling;
}

Tiling choose_for_panels(const Context& context, const Product& product) {
  const int64_t units = context.tuning().units;
  const int64_t vector_size = hardware_of(context).vector_size;
  const int64_t lane_size = product.sums == PK_DTYPE_BOOL ? 4 : std::max<int64_t>(size_of(product.sums), 2);
  const int64_t patch_rows = panel_rows(vector_size), patch_columns = 2 * vector_size / lane_size;
  Tiling tiling{.inner_loop = InnerLoop::panels,
                .tile = {most_panel_rows, panel_line_size / lane_size, 1, 1, panel_slab, 1, 1},
                .vector_size = vector_size};
  int64_t down = divide_up(product.rows(), tiling.tile.rows);
  int64_t across = divide_up(product.columns(), tiling.tile.columns);
  // Each tile packs its own factors, so tiles shrink only to give the cores even shares.
  for (;; ++(tiling.rows >= tiling.columns ? down : across)) {
    tiling.rows = divide_up(divide_up(product.rows(), down), patch_rows) * patch_rows;
    tiling.columns = divide_up(divide_up(product.columns(), across), patch_columns) * patch_columns;
    const int64_t tiles = tiles_of(product, tiling);
    const bool is_even = tiles % units == 0 || tiles >= 6 * units;
    if (is_even || std::max(tiling.rows, tiling.columns) < 96 ||
        product.depth() < 2 * least_block_products / (tiling.rows * tiling.columns))
      break;
  }
  cut_for_cores(tiling, product, units);
  return tiling;
}

std::optional<InnerLoop> choose_for_cpu(const Product& product) {
  const auto [narrow, broad] = std::minmax({product.rows(), product.columns()});
  // Each small shape has a kernel of its own, which a few rows don't repay.
  if (std::max(product.columns(), product.depth()) <= largest_small_side && product.matrices() * product.rows() >= 1024)
    return InnerLoop::small;
  if (narrow >= 4) return narrow * broad > 32 ? std::optional(InnerLoop::panels) : std::nullopt;
  const Array& matrix = product.rows() > product.columns() ? product.left : product.right;
  const size_t axis = shortest_axis(matrix);
  const bool has_long_lines =
      matrix.dtype == product.stored && matrix.shape[axis] >= 16 && is_aligned_for(matrix, axis, 1);
  const bool suits_vectors = !is_exact(product.sums) && !is_complex(product.sums);
  return has_long_lines && suits_vectors && broad >= 4 ? std::optional(InnerLoop::lines) : std::nullopt;
}

}  // namespace

std::optional<InnerLoop> choose_inner_loop(const Context& context, const Product& product) {
  const auto [narrow, broad] = std::minmax({product.rows(), product.columns()});
  const int64_t area = narrow * broad, depth = product.depth();
  if (depth == 0) return std::nullopt;
  if (context.tuning().serial()) return choose_for_cpu(product);

  const Hardware& hardware = hardware_of(context);
  const bool has_unit = has_matrix_unit(hardware, product);
  // A reduction has too much arithmetic for each byte of narrow numbers to keep up with the memory.
  const bool is_narrow_and_large =
      has_unit && size_of(product.stored) <= 2 && broad >= 64 && depth >= (1 << 22) / broad && depth >= 64;
  const bool is_slight = area * depth <= least_tile_products || product.result.size() * depth < least_batch_products;
  const bool is_tiny = area <= 64 || (area <= 256 && depth < 256 && is_slight);
  if ((narrow < 4 || is_tiny) && !is_narrow_and_large) return std::nullopt;
  if (!has_unit) return InnerLoop::patches;
  return needs_doubles(product.stored) && hardware.has_wide_doubles ? InnerLoop::wide_doubles : InnerLoop::matrices;
}

Tiling choose_tiling(const Context& context, const Product& product, InnerLoop loop) {
  switch (loop) {
    case InnerLoop::panels:
      return choose_for_panels(context, product);
    case InnerLoop::lines:
      return choose_for_lines(context, product);
    case InnerLoop::small:
      return choose_for_small(context, product);
    default:
      return choose_for_gpu(context, product, loop);
  }
}

}  // namespace pk::array
