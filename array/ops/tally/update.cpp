// Updating the elements that indices name, as often as they name them.
#include <polykern/algorithms.h>

#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/index/indexing.hpp"
#include "array/ops/tally/tally.hpp"

using namespace pk::array;

namespace {

Update update_for(pk_function function, pk_dtype dtype) {
  const char* name = nullptr;
  uint32_t operand_count = 0;
  check(pk_function_get_info(function, &name, &operand_count));
  const auto unless = [&](bool is_refused, Update update) {
    if (is_refused) fail(PK_ERROR_INVALID_TYPE, "{} can't update {} in place; convert the array", name, name_of(dtype));
    return update;
  };
  switch (function) {
    case PK_FUNCTION_ADD:
      return Update::add;
    case PK_FUNCTION_SUBTRACT:
      return unless(dtype == PK_DTYPE_BOOL, Update::add);
    case PK_FUNCTION_MULTIPLY:
      return unless(is_complex(dtype), Update::multiply);
    case PK_FUNCTION_DIVIDE:
      return unless(kind_of(dtype) != PK_VALUE_FLOAT, Update::divide);
    case PK_FUNCTION_MINIMUM:
      return unless(is_complex(dtype), Update::minimum);
    case PK_FUNCTION_MAXIMUM:
      return unless(is_complex(dtype), Update::maximum);
    case PK_FUNCTION_BITWISE_AND:
      return unless(!is_exact(dtype), Update::bitwise_and);
    case PK_FUNCTION_BITWISE_OR:
      return unless(!is_exact(dtype), Update::bitwise_or);
    case PK_FUNCTION_BITWISE_XOR:
      return unless(!is_exact(dtype), Update::bitwise_xor);
    default:
      fail(PK_ERROR_INVALID_ARGUMENT,
           "{} can't update an element several times; use add, subtract, multiply, divide, minimum, maximum, or a "
           "bitwise and, or, or xor",
           name);
  }
}

}  // namespace

pk_status pk_array_update(pk_queue queue, pk_function function, pk_array array, const pk_index* indices, uint32_t count,
                          const pk_value* value) {
  return named_guard(__func__, [&] {
    const LockedContext context(queue);
    const Array given = array_of(array);
    const Update update = update_for(function, given.dtype);
    const pk_dtype common = promoted(std::array{pk_value_array(array), *required(value, "value")}, context->doubles());
    if (!takes_kind_of(given.dtype, common) && !(is_integer(given.dtype) && is_integer(common))) {
      fail(PK_ERROR_INVALID_TYPE, "the results are {}, which the array, of {}, can't hold; convert the value",
           name_of(common), name_of(given.dtype));
    }
    const Array whole = context->target(&given, given.dtype, given.shape);
    const Selection selection = selection_of(context, whole, required_array(indices, count, "indices"));
    const Shape shape = selection.shape();
    const Operand operand = assigned_operand(*value, whole.dtype, shape);
    check_indices(context, selection.index_arrays);
    if (count_of(shape) == 0) return;

    // Places count from the array's lowest element.
    const int64_t size = size_of(whole.dtype);
    const auto [begin, end] = whole.extent();
    Array start{.offset = (selection.base.offset - begin) / size, .shape = selection.base.shape};
    for (const int64_t stride : selection.base.strides) start.strides.push_back(stride / size);
    Expression expression{.operands = {operand, {Operand::Kind::position, PK_DTYPE_INT64, start}},
                          .header = "array/kernels/functions.cuh"};
    std::string names = "value, start", place = "start";
    for (size_t index = 0; index < selection.index_arrays.size(); ++index) {
      const IndexArray& each = selection.index_arrays[index];
      expression.operands.push_back(Operand::elements(each.indices, PK_DTYPE_INT64));
      expression.operands.push_back(Operand::integer(each.length));
      expression.operands.push_back(Operand::integer(each.stride));
      names += text(", index{0}, length{0}, stride{0}", index);
      place += text(" + (index{0} < 0 ? index{0} + length{0} : index{0}) * stride{0}", index);
    }
    const std::string code =
        text("both({}, {})", place, function == PK_FUNCTION_SUBTRACT ? "negative(value)" : "value");
    expression.code = code.c_str();
    expression.names = names.c_str();
    separate_operands(context, expression, whole, false);
    tally(context, update, expression, shape, {whole.storage, begin, whole.dtype, {(end - begin) / size}, {size}});
  });
}
