// Launches the kernels that multiply tiles.
#include "array/ops/matmul/tiles.hpp"

#include "array/plan/launch_cache.hpp"

namespace pk::array {
namespace {

// `wanted` neighbours along `axis` if they can move at once, else 1. A CPU needs no alignment.
int64_t width_along(const Array& array, size_t axis, int64_t wanted, InnerLoop loop) {
  const int64_t size = size_of(array.dtype);
  return is_aligned_for(array, axis, is_for_cpu(loop) ? size : std::min<int64_t>(wanted * size, 16)) ? wanted : 1;
}

FactorSettings factor_settings(const Array& factor, size_t inner_axis, bool conjugates, const Tiling& tiling) {
  const size_t axis = shortest_axis(factor);
  const bool along_inner = axis == inner_axis;
  const int64_t size = size_of(factor.dtype);
  int64_t wanted = 16 / size;
  if (is_for_cpu(tiling.inner_loop)) wanted = 2;
  // The slabs of patches lie along the outer axis, and an asynchronous copy can't spread its elements.
  if (tiling.inner_loop == InnerLoop::patches)
    wanted = along_inner && tiling.copies_asynchronously ? 1 : SlabLayout::run_length(size);
  const int64_t width = width_along(factor, axis, wanted, tiling.inner_loop);
  return {.along_inner = along_inner,
          .width = width,
          .is_ragged = !is_for_cpu(tiling.inner_loop) && factor.shape[axis] % width != 0,
          .conjugates = conjugates};
}

ProductSettings settings_of(const Product& product, const Tiling& tiling, int64_t rank, int64_t span_stride) {
  const InnerLoop loop = tiling.inner_loop;
  const int64_t run = is_for_cpu(loop) ? tiling.vector_size : SlabLayout::run_length(size_of(product.sums));
  const auto row_width = [&](const Array& array) {
    return is_for_cpu(loop) || span_stride % run == 0 ? width_along(array, product.column_axis(), run, loop) : 1;
  };
  return {.rank = rank,
          .left = factor_settings(product.left, product.column_axis(), product.conjugate_left, tiling),
          .right = factor_settings(product.right, product.row_axis(), product.conjugate_right, tiling),
          .result_width = row_width(product.result),
          .addend_width = product.is_scaled ? row_width(product.addend) : 1,
          .is_scaled = product.is_scaled,
          .part = static_cast<Setting>(product.part),
          .is_chained = tiling.is_chained(),
          .inner_loop = loop,
          .tile = tiling.tile,
          .copies_asynchronously = tiling.copies_asynchronously,
          .reserves_shared = tiling.reserves_shared,
          .knows_lanes = tiling.knows_lanes,
          .shared_size = tiling.shared_size,
          .vector_size = tiling.vector_size};
}

template <class Count>
void set_strides(MatrixStrides<Count>& strides, const Array& array, size_t outer_axis, size_t inner_axis) {
  strides.outer = array.strides[outer_axis] / size_of(array.dtype);
  strides.inner = array.strides[inner_axis] / size_of(array.dtype);
}

Launch start_launch(Context& context, const Tiling& tiling, bool wide) {
  const int64_t threads = tiling.tile.warps_down * tiling.tile.warps_across * context.tuning().lanes();
  switch (tiling.inner_loop) {
    case InnerLoop::panels:
      return {context, "matmul_panels", "array/ops/matmul/panels.cu", threads, wide};
    case InnerLoop::lines:
      return {context, "matmul_lines", "array/ops/matmul/lines.cu", threads, wide};
    case InnerLoop::small:
      return {context, "matmul_small", "array/ops/matmul/small.cu", threads, wide};
    case InnerLoop::patches:
      return {context, "matmul_patches", "array/ops/matmul/patches.cu", threads, wide};
    case InnerLoop::warp_groups:
      return {context, "matmul_warp_groups", "array/ops/matmul/warp_groups.cu",
              threads + copying_warps(tiling.columns) * context.tuning().lanes(), wide};
    default:
      return {context, "matmul_matrices", "array/ops/matmul/matrices.cu", threads, wide};
  }
}

}  // namespace

size_t shortest_axis(const Array& matrices) {
  const auto step = [&](size_t axis) {
    return matrices.shape[axis] == 1 || matrices.strides[axis] == 0 ? INT64_MAX : std::abs(matrices.strides[axis]);
  };
  const size_t last = matrices.rank() - 1;
  return step(last) <= step(last - 1) ? last : last - 1;
}

bool is_aligned_for(const Array& array, size_t axis, int64_t alignment) {
  uint64_t bits = array.address();
  for (size_t other = 0; other < array.rank(); ++other) {
    if (other != axis && array.shape[other] > 1) bits |= array.strides[other];
  }
  return array.strides[axis] == size_of(array.dtype) && bits % alignment == 0;
}

void launch_tiles(Context& context, const Product& product, const Tiling& tiling, int64_t span_stride) {
  const Expression operands{.code = "left",
                            .operands = {Operand::elements(product.left), Operand::elements(product.right),
                                         Operand::elements(product.addend), product.alpha, product.beta},
                            .names = "left, right, addend, alpha, beta"};
  const Shape& shape = product.result.shape;
  const KernelArrays arrays(operands, {&product.result, 1});
  const LaunchCache cache(context, arrays, shape,
                          {'p', static_cast<int64_t>(tiling.inner_loop), span_stride, product.is_scaled,
                           static_cast<int64_t>(product.part), product.conjugate_left, product.conjugate_right,
                           tiling.spans, tiling.chain_length, tiling.rows, tiling.columns});
  if (cache.relaunch()) return;

  const size_t rows = product.row_axis();
  const size_t columns = product.column_axis();
  IterationSpace batch = arrays.space(shape, {rows, columns}, true);
  batch.merge();
  const int64_t tiles_down = divide_up(product.rows(), tiling.rows);
  const int64_t tiles_across = divide_up(product.columns(), tiling.columns);
  const int64_t span_blocks = tiles_down * tiles_across * divide_up(product.matrices(), tiling.share);
  const int64_t work_count = tiling.spans * span_blocks;
  const bool is_wide = arrays.need_wide_indices(shape) || needs_wide_indices(product.depth()) ||
                       needs_wide_indices(span_stride * tiling.spans);

  Launch launch = start_launch(context, tiling, is_wide);
  launch.define_type("Stored", product.stored);
  launch.define_type("StoredSums", product.sums);
  launch.configure(settings_of(product, tiling, batch.rank(), span_stride));
  launch.bind(arrays, nullptr);
  launch.add_arguments<ProductArguments>([&](auto& arguments) {
    set_strides(arguments.left, product.left, rows, columns);
    set_strides(arguments.right, product.right, columns, rows);
    set_strides(arguments.addend, product.addend, rows, columns);
    set_strides(arguments.result, product.result, rows, columns);
    arguments.span_stride = span_stride;
    arguments.rows = product.rows();
    arguments.columns = product.columns();
    arguments.depth = product.depth();
    arguments.span = tiling.span;
    arguments.chain_length = tiling.chain_length;
    arguments.tile_rows = tiling.rows;
    arguments.tile_columns = tiling.columns;
    arguments.tiles_down = tiles_down;
    arguments.tiles_across = tiles_across;
    arguments.span_blocks = span_blocks;
    arguments.work_count = work_count;
    arguments.share = tiling.share;
  });
  launch.add_space("batch", batch);
  if (tiling.reserves_shared) launch.reserve_shared(tiling.shared_size);
  int64_t blocks = work_count;
  if (tiling.inner_loop == InnerLoop::warp_groups) {
    blocks = std::min(blocks, context.tuning().units * tiling.tile.blocks_per_unit);
    launch.add_array("maps", context.counters(blocks * 2 * tensor_map_size / 4));
  }
  launch.run(blocks);
  cache.keep(launch);
}

}  // namespace pk::array
