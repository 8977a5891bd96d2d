// The public matrix products, and the sums of products that are built on them or on reductions.
#include <polykern/product.h>

#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/fusion/defer.hpp"
#include "array/ops/matmul/matmul.hpp"

namespace pk::array {
namespace {

// A caller's options, checked, with their arrays.
struct Request {
  uint64_t flags = 0;
  pk_dtype dtype = PK_DTYPE_AUTO;
  std::optional<Array> addend;
  std::array<pk_value, 2> numbers = {pk_value_bool(1), pk_value_bool(0)};  // alpha and beta
  std::array<std::optional<Array>, 2> number_arrays;

  bool has(uint64_t flag) const { return (flags & flag) != 0; }
};

Request read_request(const pk_product_options* given) {
  const pk_product_options options = read_optional(given, "options");
  check_flags(options.flags, 2 * PK_PRODUCT_DISTINCT - 1);
  Request request{options.flags, options.dtype};
  if (request.has(PK_PRODUCT_LOWER) && request.has(PK_PRODUCT_UPPER))
    fail(PK_ERROR_INVALID_ARGUMENT, "both triangles are asked for; for the whole result, set neither flag");
  if (options.addend != nullptr) {
    request.addend = array_of(options.addend, "addend");
    request.numbers[1] = pk_value_bool(1);
  } else if (options.beta.kind != PK_VALUE_NONE) {
    fail(PK_ERROR_INVALID_ARGUMENT, "`beta` has nothing to scale; give an `addend`, which may be the result's array");
  }
  for (size_t index = 0; index < 2; ++index) {
    const pk_value& value = index == 0 ? options.alpha : options.beta;
    const char* name = index == 0 ? "alpha" : "beta";
    if (value.kind == PK_VALUE_ARRAY) {
      const Array& array = request.number_arrays[index].emplace(array_of(value.array, name));
      if (array.rank() != 0)
        fail(PK_ERROR_INVALID_ARGUMENT, "`{}` has the shape {}; pass a number, or an array without axes", name,
             describe(array.shape));
    } else if (value.kind != PK_VALUE_NONE) {
      request.numbers[index] = checked_number(value, name);
    }
  }
  return request;
}

pk_dtype result_type(const Context& context, pk_dtype common, const Request& request) {
  Promotion promotion(context.doubles());
  promotion.add(common);
  if (request.addend) promotion.add(request.addend->dtype);
  for (size_t index = 0; index < 2; ++index) {
    const std::optional<Array>& array = request.number_arrays[index];
    array ? promotion.add(array->dtype) : promotion.add_number(request.numbers[index]);
  }
  const pk_dtype promoted = promotion.result();
  if (request.dtype == PK_DTYPE_AUTO) return promoted;
  if (!takes_kind_of(request.dtype, promoted)) {
    fail(PK_ERROR_INVALID_TYPE, "the operands are {}, which the `dtype` {} can't hold; convert them yourself",
         name_of(promoted), name_of(request.dtype));
  }
  return request.dtype;
}

// Factors stay narrow where the kernels widen them on the way.
pk_dtype factor_type(pk_dtype common, pk_dtype result) {
  const bool widens = is_integer(common) ? size_of(common) == 1 && is_integer(result) && size_of(result) > 1
                                         : widened(common) == result;
  return widens ? common : result;
}

[[noreturn]] void fail_shapes(const Array& left, const Array& right, const char* rule) {
  fail(PK_ERROR_INVALID_ARGUMENT, "the shapes {} and {} can't be multiplied; {}", describe(left.shape),
       describe(right.shape), rule);
}

// The arrays are matrices. Whatever the kernels would overwrite before they have read it is copied first.
void multiply_safely(Context& context, const Array& left, const Array& right, const Array& addend, const Array& result,
                     pk_dtype dtype, const Request& request) {
  if (result.may_overlap_itself()) {
    const Array values = copy(context, result);
    multiply_safely(context, left, right, addend, values, dtype, request);
    return assign(context, result, values);
  }
  const auto apart = [&](const Array& array, bool is_safe = false) {
    return is_safe || !may_overlap(array, result) ? array : copy(context, array.distinct()).broadcast(array.shape);
  };
  const auto number = [&](size_t index) {
    const std::optional<Array>& array = request.number_arrays[index];
    return array ? Operand::elements(apart(*array), widened(dtype))
                 : Operand::of_number(request.numbers[index], widened(dtype));
  };
  const bool is_distinct = request.has(PK_PRODUCT_DISTINCT);
  Product product(apart(left, is_distinct), apart(right, is_distinct), result,
                  factor_type(common_type(context, left, right), dtype), widened(dtype));
  product.scale(number(0), number(1), apart(addend, addend.dtype == result.dtype && same_elements(addend, result)));
  product.conjugate_left = request.has(PK_PRODUCT_CONJUGATE_LEFT);
  product.conjugate_right = request.has(PK_PRODUCT_CONJUGATE_RIGHT);
  product.allows_tf32 = request.has(PK_PRODUCT_TF32);
  if (request.has(PK_PRODUCT_LOWER)) product.part = ResultPart::lower;
  if (request.has(PK_PRODUCT_UPPER)) product.part = ResultPart::upper;
  multiply(context, std::move(product));
}

Array matmul(Context& context, const Array& left, const Array& right, const Request& request, const Array* into) {
  if (left.rank() == 0 || right.rank() == 0) fail_shapes(left, right, "each needs an axis");
  if (request.has(PK_PRODUCT_LOWER | PK_PRODUCT_UPPER) && (into == nullptr || left.rank() == 1 || right.rank() == 1))
    fail(PK_ERROR_INVALID_ARGUMENT, "a triangle needs two matrices as factors, and `into` for the rest of the result");
  const Array left_matrix = left.rank() == 1 ? left.expand(0) : left;
  const Array right_matrix = right.rank() == 1 ? right.expand(1) : right;
  if (left.shape.back() != right_matrix.shape[right_matrix.rank() - 2])
    fail_shapes(left, right, "the left one's columns must be as many as the right one's rows");
  const auto batch_of = [](const Array& matrix) { return Shape({matrix.shape.data(), matrix.rank() - 2}); };
  Shape shape = broadcast_shapes(batch_of(left_matrix), batch_of(right_matrix));
  const size_t rows = shape.size();
  if (left.rank() > 1) shape.push_back(left.shape[left.rank() - 2]);
  if (right.rank() > 1) shape.push_back(right.shape.back());

  const pk_dtype dtype = result_type(context, common_type(context, left, right), request);
  Array result = context.target(into, dtype, shape);
  const auto as_matrices = [&](Array array) {
    if (left.rank() == 1) array.insert_axis(rows);
    if (right.rank() == 1) array.insert_axis(rows + 1);
    return array;
  };
  multiply_safely(context, left_matrix, right_matrix,
                  as_matrices(request.addend ? request.addend->broadcast(shape) : result), as_matrices(result), dtype,
                  request);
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

pk_status multiply_add(const char* function, pk_queue queue, pk_array left, pk_array right,
                       const pk_product_options* options, pk_array into, pk_array* result) {
  return named_guard(function, [&] {
    const Destination destination(into, result);
    const LockedContext context(queue);
    if (const Array vector = view_of(left, "left"); vector.rank() == 1 && options == nullptr && into == nullptr) {
      if (const auto sum = defer_dot(context, vector, view_of(right, "right"), 0)) return destination.deliver(*sum);
    }
    const Array first = array_of(left, "left");
    const Array second = array_of(right, "right");
    destination.deliver(matmul(context, first, second, read_request(options), destination.into()));
  });
}

}  // namespace
}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_matmul(pk_queue queue, pk_array left, pk_array right, pk_array into, pk_array* result) {
  return multiply_add(__func__, queue, left, right, nullptr, into, result);
}

pk_status pk_array_multiply_add(pk_queue queue, pk_array left, pk_array right, const pk_product_options* options,
                                pk_array into, pk_array* result) {
  return multiply_add(__func__, queue, left, right, options, into, result);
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
    return *matmul(context, rows, columns, {}, nullptr).reshape(shape);
  });
}

pk_status pk_array_vecdot(pk_queue queue, pk_array left, pk_array right, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&]() -> Array {
    const Array first = view_of(left, "left");
    const Array second = view_of(right, "right");
    const size_t rank = std::max(first.rank(), second.rank());
    const size_t place = checked_axis(axis, rank);
    const size_t from_end = rank - place;
    if (from_end > std::min(first.rank(), second.rank()) ||
        first.shape[first.rank() - from_end] != second.shape[second.rank() - from_end]) {
      fail_shapes(first, second, "both need the summed axis, with one length");
    }
    const LockedContext context(queue);
    if (const auto sums = defer_dot(context, first, second, first.rank() - from_end)) return *sums;
    for (const Array* factor : {&first, &second}) factor->storage->settle(Storage::Use::read);
    const pk_dtype dtype = common_type(context, first, second);
    Shape shape = broadcast_shapes(first.shape, second.shape);
    shape.erase(place);
    Array sums = context->allocate(dtype, shape);
    sum_products(context, "multiply(conjugate(x), y)", Operand::elements(first, dtype),
                 Operand::elements(second, dtype), place, sums);
    return sums;
  });
}
