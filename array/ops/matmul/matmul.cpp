// Matrix products, and the sums of products that are built on them or on reductions.
#include "array/ops/matmul/matmul.hpp"
#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/matmul/interface.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/plan/context.hpp"
#include "array/plan/launch.hpp"

namespace pk::array {
namespace {

pk_dtype common_type(const Context& context, const Array& left, const Array& right) {
  Promotion promotion(context.doubles());
  promotion.add(left.dtype);
  promotion.add(right.dtype);
  return promotion.result();
}

Array sum_products(Context& context, const char* code, const Array& left, const Array& right, size_t axis,
                   const Array* into) {
  const pk_dtype dtype = common_type(context, left, right);
  // The products of 16-bit floats are not rounded, as in the tiled kernel.
  Combiner sum(PK_REDUCE_SUM);
  sum.options.dtype = widened(dtype);
  Expression products{.code = code,
                      .operands = {Operand::elements(left, dtype), Operand::elements(right, dtype)},
                      .dtype = widened(dtype)};
  Shape shape = products.shape();
  shape.erase(axis);
  const Array result = context.target(into, dtype, shape);
  return reduce(context, sum, std::move(products), {axis}, &result);
}

// One factor: its lengths and strides, in elements, along the result's axis and along the inner one.
struct Factor {
  int64_t outer, outer_stride, inner_stride;
  bool along_inner;
  int64_t width = 1;

  Factor(const Array& array, size_t outer_axis, size_t inner_axis, const Tuning& tuning)
      : outer(array.shape[outer_axis]) {
    const int64_t size = size_of(array.dtype);
    outer_stride = array.strides[outer_axis] / size;
    inner_stride = array.strides[inner_axis] / size;
    along_inner = std::abs(inner_stride) <= std::abs(outer_stride);
    const size_t fastest = along_inner ? inner_axis : outer_axis;
    const int64_t wanted = std::min<int64_t>(16 / size, 4);
    uint64_t bits = array.address() | array.shape[fastest] * size;
    for (size_t axis = 0; axis < array.rank(); ++axis) bits |= axis != fastest ? array.strides[axis] : 0;
    if (!tuning.serial() && array.strides[fastest] == size && bits % (wanted * size) == 0) width = wanted;
  }

  template <class Count>
  void describe(Matrix<Count>& matrix) const {
    matrix.outer = outer;
    matrix.outer_stride = outer_stride;
    matrix.inner_stride = inner_stride;
  }
};

// How blocks share a product. matmul.cu explains the names.
struct MatmulPlan {
  int64_t side, slab;
  int64_t part_blocks;
  int64_t parts = 1, span, chain_length;

  MatmulPlan(const Tuning& tuning, pk_dtype dtype, const Shape& shape, int64_t depth) : span(depth) {
    const int64_t rows = shape[shape.size() - 2];
    const int64_t columns = shape.back();
    const auto tiles = [&](int64_t length) {
      return divide_up(rows, length) * divide_up(columns, length) * (count_of(shape) / rows / columns);
    };
    const int64_t sum_size = size_of(widened(dtype));
    const bool is_large =
        !tuning.serial() && sum_size <= 4 && tiles(128) >= tuning.units && std::min(rows, columns) > 64;
    side = is_large ? 128 : 64;
    slab = tuning.serial() ? tuning.matmul_slab * 4 / std::max<int64_t>(sum_size, 4)
           : sum_size > 8  ? 4
           : is_large      ? tuning.matmul_slab
                           : 8;
    part_blocks = tiles(side);

    // A shorter part would spend its time on storing its sums.
    constexpr int64_t shortest = 256;
    if (part_blocks < tuning.units && depth >= 8 * shortest) {
      const int64_t wanted = tuning.units * (tuning.serial() ? 2 : 4) / part_blocks;
      span = divide_up(std::max(divide_up(depth, wanted), shortest), slab) * slab;
      parts = divide_up(depth, span);
    }
    // A chain's error grows with its length, and that of their total with their number.
    const int64_t usual = tuning.serial() ? 4096 : is_large ? 2048 : 512;
    const int64_t root = int64_t{1} << log2_of(power_above(span)) / 2;
    chain_length = span <= 2 * usual || is_exact(dtype) ? span : std::max(usual, root);
  }

  bool is_chained() const { return chain_length < span; }
};

// All three have one rank, and the result overlaps neither factor. Each part has a result, `part_stride` elements on.
void launch_tiles(Context& context, const MatmulPlan& plan, const Array& left, const Array& right, const Array& result,
                  int64_t part_stride) {
  const Tuning& tuning = context.tuning();
  const size_t rows = result.rank() - 2;
  const size_t columns = rows + 1;
  const Factor left_factor(left, rows, columns, tuning);
  const Factor right_factor(right, columns, rows, tuning);
  const Expression factors{.operands = {Operand::elements(left), Operand::elements(right)}};
  const KernelArrays arrays(factors, {&result, 1});
  IterationSpace batch = arrays.space(result.shape, {rows, columns}, true);
  batch.merge();

  const int64_t sum_size = size_of(widened(left.dtype));
  const int64_t side = plan.side;
  Launch launch(context, "matmul", "array/ops/matmul/matmul.cu", tuning.threads,
                arrays.need_wide_indices(result.shape) || needs_wide_indices(left.shape[columns]));
  launch.define_type("Stored", left.dtype);
  launch.configure(MatmulSettings{.rank = batch.rank(),
                                  .tile_rows = side,
                                  .tile_columns = side,
                                  .patch_rows = side / 16,
                                  .patch_columns = tuning.serial() ? std::min<int64_t>(64 / sum_size, 16) : side / 16,
                                  .slab = plan.slab,
                                  .blocks_per_unit = sum_size > 8 ? 1 : 2,
                                  .left_width = left_factor.width,
                                  .right_width = right_factor.width,
                                  .left_along_inner = left_factor.along_inner,
                                  .right_along_inner = right_factor.along_inner,
                                  .is_split = plan.parts > 1,
                                  .is_chained = plan.is_chained()});
  launch.bind(arrays, nullptr);
  launch.add_arguments<MatmulArguments>([&](auto& arguments) {
    left_factor.describe(arguments.left);
    right_factor.describe(arguments.right);
    Factor(result, rows, columns, tuning).describe(arguments.result);
    arguments.depth = left.shape[columns];
    arguments.span = plan.span;
    arguments.chain_length = plan.chain_length;
    arguments.part_blocks = plan.part_blocks;
    arguments.part_stride = part_stride;
  });
  launch.add_space("batch", batch);
  launch.run(plan.parts * plan.part_blocks);
}

void multiply_tiles(Context& context, const Array& left, const Array& right, const Array& result) {
  const MatmulPlan plan(context.tuning(), left.dtype, result.shape, left.shape.back());
  const pk_dtype sums = widened(left.dtype);
  // Sums that are added to later must not be rounded to the result's type meanwhile.
  if (plan.parts == 1 && !result.may_overlap_itself() && (!plan.is_chained() || result.dtype == sums))
    return launch_tiles(context, plan, left, right, result, 0);
  Shape shape = result.shape;
  shape.insert(0, plan.parts);
  const Array parts = context.allocate(sums, shape);
  launch_tiles(context, plan, left, right, parts.pick(0, 0), result.size());
  Combiner sum(PK_REDUCE_SUM);
  sum.options.dtype = sums;
  reduce(context, sum, Expression::of(parts), {0}, &result);
}

// Both have at least two axes.
Array multiply(Context& context, Array left, Array right, const Array* into) {
  while (left.rank() < right.rank()) left = left.expand(0);
  while (right.rank() < left.rank()) right = right.expand(0);
  const size_t rows = left.rank() - 2;
  const size_t columns = rows + 1;
  const Array left_terms = left.expand(columns + 1);
  const Array right_terms = right.expand(rows);
  // A tile would be mostly empty.
  const int64_t area = left.shape[rows] * right.shape[columns];
  if (std::min(left.shape[rows], right.shape[columns]) < 4 || area <= 256 || left.shape[columns] == 0) {
    return sum_products(context, "multiply(x, y)", left_terms, right_terms, columns, into);
  }
  const pk_dtype dtype = common_type(context, left, right);
  Shape shape = broadcast_shapes(left_terms.shape, right_terms.shape);
  shape.erase(columns);
  Array result = context.target(into, dtype, shape);
  if (result.size() == 0) return result;
  for (Array* factor : {&left, &right}) {
    if (factor->dtype != dtype || may_overlap(*factor, result))
      *factor = copy(context, factor->distinct(), dtype).broadcast(factor->shape);
  }
  multiply_tiles(context, left, right, result);
  return result;
}

[[noreturn]] void fail_shapes(const Array& left, const Array& right, const char* rule) {
  fail(PK_ERROR_INVALID_ARGUMENT, "the shapes {} and {} can't be multiplied; {}", describe(left.shape),
       describe(right.shape), rule);
}

Array matmul(Context& context, const Array& left, const Array& right, const Array* into) {
  if (left.rank() == 0 || right.rank() == 0) fail_shapes(left, right, "each needs an axis");
  const Array left_matrix = left.rank() == 1 ? left.expand(0) : left;
  const Array right_matrix = right.rank() == 1 ? right.expand(1) : right;
  if (left.shape.back() != right_matrix.shape[right_matrix.rank() - 2])
    fail_shapes(left, right, "the left one's columns must be as many as the right one's rows");
  const auto batch_of = [](const Array& matrix) { return Shape({matrix.shape.data(), matrix.rank() - 2}); };
  Shape shape = broadcast_shapes(batch_of(left_matrix), batch_of(right_matrix));
  const size_t rows = shape.size();
  if (left.rank() > 1) shape.push_back(left.shape[left.rank() - 2]);
  if (right.rank() > 1) shape.push_back(right.shape.back());
  Array result = context.target(into, common_type(context, left, right), shape);
  Array matrices = left.rank() == 1 ? result.expand(rows) : result;
  if (right.rank() == 1) matrices = matrices.expand(rows + 1);
  multiply(context, left_matrix, right_matrix, &matrices);
  return result;
}

// As a matrix with the axes in `summed` as its columns. The others' lengths are added to `shape`.
Array as_matrix(Context& context, const Array& array, const AxisList& summed, Shape& shape) {
  AxisList order;
  Shape sides = {1, 1};
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    sides[contains(summed, axis) ? 1 : 0] *= array.shape[axis];
    if (contains(summed, axis)) continue;
    order.push_back(axis);
    shape.push_back(array.shape[axis]);
  }
  order.append(summed);
  return reshape(context, array.transpose(order), sides);
}

}  // namespace

void multiply_into(Context& context, const Array& left, const Array& right, const Array& result,
                   const ProductOptions& options) {
  if (result.size() == 0) return;
  const auto factor = [&](const Array& array, bool conjugates) {
    if (!conjugates || !is_complex(array.dtype)) return array;
    return map(context, {.code = "conjugate(x)", .operands = {Operand::elements(array)}, .dtype = array.dtype});
  };
  const Array sums =
      multiply(context, factor(left, options.conjugate_left), factor(right, options.conjugate_right), nullptr);
  const pk_dtype dtype = widened(result.dtype);
  const Expression finish{
      .code = options.part == ResultPart::all     ? "add(scale(alpha, sum), scale(beta, old))"
              : options.part == ResultPart::lower ? "row >= column ? add(scale(alpha, sum), scale(beta, old)) : old"
                                                  : "row <= column ? add(scale(alpha, sum), scale(beta, old)) : old",
      .operands = {Operand::elements(sums, dtype), Operand::elements(result, dtype),
                   Operand::of_number(options.alpha, dtype), Operand::of_number(options.beta, dtype),
                   Operand::position(result.shape, result.rank() - 2),
                   Operand::position(result.shape, result.rank() - 1)},
      .dtype = result.dtype,
      .names = "sum, old, alpha, beta, row, column",
      .header = "array/ops/matmul/scaling.cuh"};
  run_map(context, finish, {&result, 1}, result.shape);
}

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_matmul(pk_queue queue, pk_array left, pk_array right, pk_array into, pk_array* result) {
  return named_guard(__func__, [&] {
    const Destination destination(into, result);
    destination.deliver(
        matmul(LockedContext(queue), array_of(left, "left"), array_of(right, "right"), destination.into()));
  });
}

pk_status pk_array_tensordot(pk_queue queue, pk_array left, pk_array right, const int32_t* left_axes,
                             const int32_t* right_axes, uint32_t count, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const Array first = array_of(left, "left");
    const Array second = array_of(right, "right");
    const AxisList first_axes = named_axes(left_axes, count, first.rank(), "left_axes");
    const AxisList second_axes = named_axes(right_axes, count, second.rank(), "right_axes");
    for (size_t pair = 0; pair < count; ++pair) {
      if (first.shape[first_axes[pair]] != second.shape[second_axes[pair]])
        fail_shapes(first, second, "paired axes must have one length");
    }
    Shape shape;
    const Array rows = as_matrix(context, first, first_axes, shape);
    const Array columns = as_matrix(context, second, second_axes, shape).transpose({1, 0});
    return *matmul(context, rows, columns, nullptr).reshape(shape);
  });
}

pk_status pk_array_vecdot(pk_queue queue, pk_array left, pk_array right, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&] {
    const Array first = array_of(left, "left");
    const Array second = array_of(right, "right");
    const size_t rank = std::max(first.rank(), second.rank());
    const size_t place = checked_axis(axis, rank);
    const size_t from_end = rank - place;
    if (from_end > std::min(first.rank(), second.rank()) ||
        first.shape[first.rank() - from_end] != second.shape[second.rank() - from_end]) {
      fail_shapes(first, second, "both need the summed axis, with one length");
    }
    return sum_products(LockedContext(queue), "multiply(conjugate(x), y)", first, second, place, nullptr);
  });
}
