// Chooses a product's method: tiles, or a reduction where a tile would be mostly empty.
#include "array/ops/matmul/matmul.hpp"

#include "array/model/promotion.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/matmul/tiles.hpp"
#include "array/ops/reduce/reduce.hpp"

namespace pk::array {
namespace {

void sum_along(Context& context, Expression&& terms, size_t axis, const Array& result) {
  Combiner sum(PK_REDUCE_SUM);
  sum.options.dtype = terms.dtype;
  reduce(context, sum, std::move(terms), {axis}, &result);
}

// Has `compute` put the plain product in an array, and makes the result from that.
template <class Compute>
void finish(Context& context, const Product& product, const Compute& compute) {
  const Array& result = product.result;
  if (!product.is_scaled && product.part == ResultPart::all) return compute(result);
  const Array sums = context.allocate(product.sums, result.shape);
  compute(sums);
  Expression value{.code = "add(scale(alpha, sum), scale(beta, addend))",
                   .operands = {Operand::elements(sums), Operand::elements(product.addend, product.sums), product.alpha,
                                product.beta},
                   .dtype = result.dtype,
                   .names = "sum, addend, alpha, beta",
                   .header = "array/ops/matmul/scaling.cuh"};
  if (product.part != ResultPart::all) {
    const bool is_lower = product.part == ResultPart::lower;
    value.code =
        "high >= low ? convert<std::remove_const_t<decltype(old)>>(add(scale(alpha, sum), scale(beta, addend))) : old";
    value.names = "sum, addend, alpha, beta, old, high, low";
    value.operands.push_back(Operand::elements(result));
    value.operands.push_back(Operand::position(result.shape, is_lower ? product.row_axis() : product.column_axis()));
    value.operands.push_back(Operand::position(result.shape, is_lower ? product.column_axis() : product.row_axis()));
  }
  run_map(context, value, {&result, 1}, result.shape);
}

void multiply_by_reduction(Context& context, const Product& product) {
  const char* code = product.conjugate_left
                         ? (product.conjugate_right ? "conjugate(multiply(x, y))" : "multiply(conjugate(x), y)")
                         : (product.conjugate_right ? "multiply(x, conjugate(y))" : "multiply(x, y)");
  const pk_dtype seen = widened(product.stored) == product.sums ? product.stored : product.sums;
  const auto terms = [&](const Array& factor, size_t new_axis) {
    Array expanded = factor.expand(new_axis);
    // The other factor may not span the batch either.
    for (size_t axis = 0; axis < product.row_axis(); ++axis) {
      if (expanded.shape[axis] == 1) expanded.shape[axis] = product.result.shape[axis], expanded.strides[axis] = 0;
    }
    return Operand::elements(expanded, seen);
  };
  finish(context, product, [&](const Array& sums) {
    sum_products(context, code, terms(product.left, product.column_axis() + 1),
                 terms(product.right, product.row_axis()), product.column_axis(), sums);
  });
}

Array transposed(const Array& matrices) { return matrices.move_axis(matrices.rank() - 1, matrices.rank() - 2); }

// Kernels store along rows.
bool lies_by_columns(const Product& product) {
  const Shape& strides = product.result.strides;
  return product.rows() > 1 && product.columns() > 1 &&
         std::abs(strides[product.row_axis()]) < std::abs(strides.back());
}

// Computes the result's transpose instead.
void turn(Product& product) {
  std::swap(product.left, product.right);
  std::swap(product.conjugate_left, product.conjugate_right);
  for (Array* array : {&product.left, &product.right, &product.addend, &product.result}) *array = transposed(*array);
  if (product.part != ResultPart::all)
    product.part = product.part == ResultPart::lower ? ResultPart::upper : ResultPart::lower;
}

// A batch that shares its right factor is one tall matrix, if the strides allow.
void stack_rows(Product& product) {
  if (product.row_axis() == 0 || product.part != ResultPart::all || product.depth() == 0) return;
  const int64_t rows = product.matrices() * product.rows();
  if (product.left.size() != rows * product.depth() || product.right.size() != product.depth() * product.columns())
    return;
  const auto left = product.left.reshape({rows, product.depth()});
  const auto right = product.right.reshape({product.depth(), product.columns()});
  const auto addend = product.addend.reshape({rows, product.columns()});
  const auto result = product.result.reshape({rows, product.columns()});
  if (!left || !right || !addend || !result) return;
  product.left = *left, product.right = *right, product.addend = *addend, product.result = *result;
}

// Converts a factor. The matrix units' copies also need lines that are aligned for whole vectors.
void prepare_factor(Context& context, Array& factor, pk_dtype dtype, bool needs_vectors) {
  if (factor.dtype == dtype && (!needs_vectors || is_aligned_for(factor, shortest_axis(factor), 16))) return;
  Array source = factor.distinct();
  const size_t rank = factor.rank();
  for (size_t axis = rank - 2; axis < rank; ++axis) source.shape[axis] = factor.shape[axis];
  const bool is_turned = shortest_axis(factor) != rank - 1;
  if (is_turned) source = transposed(source);
  Shape padded = source.shape;
  padded.back() = static_cast<int64_t>(round_up(padded.back(), 16 / size_of(dtype)));
  const Array copied = context.allocate(dtype, padded).slice(rank - 1, 0, source.shape.back());
  assign(context, copied, source);
  factor = is_turned ? transposed(copied) : copied;
}

void multiply_by_tiles(Context& context, Product& product, InnerLoop loop) {
  for (Array* factor : {&product.left, &product.right})
    prepare_factor(context, *factor, product.stored, loop == InnerLoop::matrices && size_of(product.stored) < 4);
  const Tiling tiling = choose_tiling(context, product, loop);
  // Sums that are added to later must not be rounded to the result's type meanwhile.
  if (tiling.spans == 1 && (!tiling.is_chained() || product.result.dtype == product.sums))
    return launch_tiles(context, product, tiling, 0);

  Shape shape = product.result.shape;
  shape.insert(0, tiling.spans);
  const Array partial = context.allocate(product.sums, shape);
  Product plain = product;
  plain.result = plain.addend = partial.pick(0, 0);
  plain.is_scaled = false;
  plain.part = ResultPart::all;
  launch_tiles(context, plain, tiling, product.result.size());
  finish(context, product, [&](const Array& sums) {
    sum_along(context, {.operands = {Operand::elements(partial)}, .dtype = product.sums}, 0, sums);
  });
}

}  // namespace

pk_dtype common_type(const Context& context, const Array& left, const Array& right) {
  Promotion promotion(context.doubles());
  promotion.add(left.dtype);
  promotion.add(right.dtype);
  return promotion.result();
}

void sum_products(Context& context, const char* code, const Operand& left, const Operand& right, size_t axis,
                  const Array& result) {
  sum_along(context, {.code = code, .operands = {left, right}, .dtype = widened(left.seen)}, axis, result);
}

void multiply(Context& context, Product product) {
  if (product.result.size() == 0) return;
  if (!is_complex(product.stored)) product.conjugate_left = product.conjugate_right = false;
  stack_rows(product);
  if (lies_by_columns(product)) turn(product);
  const std::optional<InnerLoop> loop = choose_inner_loop(context, product);
  if (loop == InnerLoop::lines && product.rows() > product.columns()) turn(product);
  loop ? multiply_by_tiles(context, product, *loop) : multiply_by_reduction(context, product);
}

void multiply_into(Context& context, const Array& left, const Array& right, const Array& result,
                   const ProductOptions& options) {
  Product product(left, right, result, result.dtype, widened(result.dtype));
  product.scale(Operand::of_number(options.alpha, product.sums), Operand::of_number(options.beta, product.sums),
                result);
  product.conjugate_left = options.conjugate_left;
  product.conjugate_right = options.conjugate_right;
  product.part = options.part;
  multiply(context, std::move(product));
}

}  // namespace pk::array
