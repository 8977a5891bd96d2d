#include "array/expression/expression.hpp"

#include <sstream>
#include "array/expression/tokens.hpp"
#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"

namespace pk::array {

Operand Operand::position(const Shape& shape, size_t axis) {
  Operand operand{Kind::position, PK_DTYPE_INT64, {.shape = shape, .strides = Shape(shape.size(), 0)}};
  operand.array.strides[axis] = 1;
  return operand;
}

Operand Operand::deferrable(const pk_value& value, pk_dtype seen, const char* name) {
  if (value.kind == PK_VALUE_ARRAY) return elements(*pin_view(value.array, name), seen);
  return of_number(checked_number(value, name), seen);
}

Operand Operand::of(const pk_value& value, pk_dtype seen, const char* name) {
  Operand operand = deferrable(value, seen, name);
  if (operand.kind == Kind::elements) operand.array.storage->settle(Storage::Use::read);
  return operand;
}

Expression Expression::of(const Array& array, pk_dtype dtype) {
  Expression plain{.dtype = dtype != PK_DTYPE_AUTO ? dtype : array.dtype};
  plain.operands.emplace_back(Operand::Kind::elements, array.dtype, array);
  return plain;
}

Array Expression::stored_layout() const {
  Array layout = operands[0].array.with_type(operands[0].seen);
  layout.offset *= size_of(layout.dtype);
  for (int64_t& stride : layout.strides) stride *= size_of(layout.dtype);
  return layout;
}

void Expression::settle_operands() const {
  for (const Operand& operand : operands) {
    if (operand.kind == Operand::Kind::elements) operand.array.storage->settle(Storage::Use::read);
  }
}

size_t Expression::rank() const {
  size_t highest = 0;
  for (const Operand& operand : operands) highest = std::max(highest, operand.array.rank());
  return highest;
}

Shape Expression::shape() const {
  Shape result = !operands.empty() ? operands[0].array.shape : Shape();
  for (const Operand& operand : operands) {
    if (operand.array.shape != result) result = broadcast_shapes(result, operand.array.shape);
  }
  return result;
}

Expression callers_expression(const pk_expression* given, const Array* first, bool doubles) {
  if (given == nullptr && first != nullptr) return Expression::of(*first);
  const pk_expression source = read_sized(given, "expression");
  // Its products and sums may contract, in a way that depends on the code around them. So it takes stored operands.
  if (first != nullptr) first->storage->settle(Storage::Use::read);
  if (source.operand_count > most_operands) {
    fail(PK_ERROR_OUT_OF_RANGE, "{} operands are past the limit of {}", source.operand_count, most_operands);
  }
  const std::span values = required_array(source.operands, source.operand_count, "operands");
  Expression expression{
      .code = required(source.code, "code"), .names = source.names, .preamble = source.preamble, .is_callers = true};
  Promotion promotion(doubles);
  if (first != nullptr)
    promotion.add(expression.operands.emplace_back(Operand::Kind::elements, first->dtype, *first).seen);
  const size_t given_first = expression.operands.size();
  for (const pk_value& value : values) {
    if (value.kind != PK_VALUE_ARRAY) {
      promotion.add_number(checked_number(value, "an operand"));
      expression.operands.emplace_back(Operand::Kind::number);
      continue;
    }
    const Pin array = pin_array(value.array, "operand");
    promotion.add(expression.operands.emplace_back(Operand::Kind::elements, array->dtype, *array).seen);
  }
  // A number without a type gets the one that all the operands promote to.
  const pk_dtype common = promotion.result();
  for (size_t index = 0; index < values.size(); ++index) {
    const pk_value& value = values[index];
    if (value.kind == PK_VALUE_ARRAY) continue;
    Operand& number = expression.operands[given_first + index];
    number.seen = value.dtype != PK_DTYPE_AUTO ? value.dtype : common;
    number.number = encode(checked_number(value, "operand"), number.seen);
  }
  if (source.dtype == PK_DTYPE_AUTO) expression.deduction.mode = Deduction::Mode::promoted;
  if (source.dtype == PK_DTYPE_DEDUCED) expression.deduction.mode = Deduction::Mode::deduced;
  expression.dtype = expression.deduction.is_wanted() ? common : source.dtype;
  return expression;
}

SmallVector<std::string, 4> operand_names(const char* names, size_t count) {
  SmallVector<std::string, 4> list;
  if (names == nullptr) {
    for (size_t index = 0; index < std::min<size_t>(count, 4); ++index) list.emplace_back(1, "xyzw"[index]);
  }
  std::string spaced = names != nullptr ? names : "";
  std::ranges::replace(spaced, ',', ' ');
  std::istringstream words(spaced);
  for (std::string name; words >> name; list.push_back(name)) {
    if (!is_identifier(name)) fail(PK_ERROR_INVALID_ARGUMENT, "`{}` can't name an operand; use a C++ identifier", name);
  }
  if (list.size() != count) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the expression has {} operands and {} names; set `names` to one for each", count,
         list.size());
  }
  return list;
}

}  // namespace pk::array
