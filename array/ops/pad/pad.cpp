// Padding, as one map that finds each element's source from its position.
#include <polykern/algorithms.h>

#include "array/model/handles.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/plan/kernel_arrays.hpp"

using namespace pk::array;

namespace {

const char* border_function(pk_padding padding) {
  switch (padding) {
    case PK_PAD_CONSTANT:
    case PK_PAD_EDGE:
      return "at_edge";
    case PK_PAD_REFLECT:
      return "reflected";
    case PK_PAD_SYMMETRIC:
      return "symmetric";
    case PK_PAD_WRAP:
      return "wrapped";
    default:
      fail(PK_ERROR_INVALID_ARGUMENT, "{} is no padding; pass one of PK_PAD_*", padding);
  }
}

Shape padded_shape(const Array& source, pk_padding padding, std::span<const int64_t> widths) {
  if (widths.size() != 2 * source.rank())
    fail(PK_ERROR_INVALID_ARGUMENT, "got {} widths for the shape {}; pass two for each axis", widths.size(),
         describe(source.shape));
  Shape shape = source.shape;
  for (size_t side = 0; side < widths.size(); ++side) {
    if (widths[side] < 0) fail(PK_ERROR_INVALID_ARGUMENT, "a width is {}; pass 0 or more", widths[side]);
    if (widths[side] != 0 && source.shape[side / 2] == 0 && padding != PK_PAD_CONSTANT)
      fail(PK_ERROR_INVALID_ARGUMENT, "axis {} has no elements to repeat; pad it with a constant", side / 2);
    check_size({widths[side]});
    shape[side / 2] += widths[side];
  }
  check_size(shape);
  return shape;
}

Operand constant_for(const pk_value* constants, size_t side, pk_dtype dtype) {
  Operand constant = Operand::of(constants != nullptr ? constants[side] : pk_value_bool(0), dtype, "constants");
  if (constant.array.rank() != 0)
    fail(PK_ERROR_INVALID_ARGUMENT, "a constant has the shape {}; pass a number", describe(constant.array.shape));
  return constant;
}

}  // namespace

pk_status pk_array_pad(pk_queue queue, pk_array array, pk_padding padding, const int64_t* widths,
                       const pk_value* constants, uint32_t count, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const Array source = array_of(array);
    const char* border = border_function(padding);
    const Shape shape = padded_shape(source, padding, required_array(widths, count, "widths"));
    if (shape == source.shape) return copy(context, source);
    const auto [begin, end] = source.extent();
    // A period is twice an axis's length.
    const bool wide = needs_wide_indices(2 * std::max(count_of(shape), end - begin));
    const pk_dtype index_type = wide ? PK_DTYPE_INT64 : PK_DTYPE_INT32;

    Expression expression{.dtype = source.dtype, .header = "array/ops/pad/borders.cuh"};
    std::string names, offset = "0", frames, closing;
    const auto add = [&](const char* stem, size_t axis, const Operand& operand) {
      names += text("{}{},", stem, axis);
      expression.operands.push_back(operand);
    };
    Array lines = source;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == source.shape[axis]) continue;
      Operand index = Operand::position(shape, axis);
      index.seen = index_type;
      index.array.offset = -widths[2 * axis];
      add("index", axis, index);
      add("length", axis, Operand::of_number(pk_value_int(source.shape[axis]), index_type));
      add("stride", axis, Operand::of_number(pk_value_int(source.strides[axis] / size_of(source.dtype)), index_type));
      offset += text(" + {0}(index{1}, length{1}) * stride{1}", border, axis);
      lines.shape[axis] = 1;
      if (padding != PK_PAD_CONSTANT) continue;
      add("before", axis, constant_for(constants, 2 * axis, source.dtype));
      add("after", axis, constant_for(constants, 2 * axis + 1, source.dtype));
      frames = text("framed(index{0}, length{0}, before{0}, after{0}, {1}", axis, frames);
      closing += ")";
    }
    const bool is_empty = source.size() == 0;
    add("lines", 0, is_empty ? Operand::of_number(pk_value_bool(0), source.dtype) : Operand::table(lines));
    const std::string code = frames + (is_empty ? "lines0" : text("widen(lines0[{}])", offset)) + closing;
    expression.code = code.c_str();
    expression.names = names.c_str();
    return map(context, expression);
  });
}
