// The public functions that make arrays from a rule.
#include <cmath>

#include "array/model/handles.hpp"
#include "array/model/promotion.hpp"
#include "array/ops/fusion/defer.hpp"

using namespace pk::array;

namespace {

pk_value real_number(const pk_value* value, int64_t fallback, const char* name) {
  const pk_value number = value != nullptr ? checked_number(*value, name) : pk_value_int(fallback);
  if (number.kind == PK_VALUE_COMPLEX) fail(PK_ERROR_INVALID_TYPE, "{} is complex; pass a real number", name);
  return number;
}

__extension__ using Wide = __int128;

Wide integer_of(const pk_value& number) {
  return number.kind == PK_VALUE_UINT ? Wide{static_cast<uint64_t>(number.integer)} : Wide{number.integer};
}

// Doubles give what NumPy does, and are used wherever the device has them.
Operand precise(const Context& context, const pk_value& number, bool is_complex = false) {
  const pk_dtype real = default_float(context.doubles());
  return Operand::of_number(number, is_complex ? complex_of(real) : real);
}

Operand counting(int64_t count, pk_dtype seen) {
  Operand index = Operand::position({count}, 0);
  index.seen = seen;
  return index;
}

constexpr int64_t too_many = int64_t{1} << 62;

Array integer_range(Context& context, pk_dtype dtype, const std::array<pk_value, 3>& numbers) {
  const Wide start = integer_of(numbers[0]);
  const Wide step = integer_of(numbers[2]);
  const Wide count =
      std::clamp<Wide>((integer_of(numbers[1]) - start + step - (step < 0 ? -1 : 1)) / step, 0, too_many);
  const Wide last = start + (count - 1) * step;
  const bool is_unsigned = std::max(start, last) > INT64_MAX;
  for (const Wide end : {start, last}) {
    if (count != 0)
      encode(end < 0 ? pk_value_int(static_cast<int64_t>(end)) : pk_value_uint(static_cast<uint64_t>(end)), dtype);
  }
  // The sums wrap, so only the last conversion cares for the sign.
  const auto bits = [](const pk_value& number) { return Operand::integer(number.integer); };
  return defer_map(
      context, {.code = is_unsigned ? "uint64_t(add(y, multiply(x, z)))" : "add(y, multiply(x, z))",
                .operands = {counting(static_cast<int64_t>(count), PK_DTYPE_INT64), bits(numbers[0]), bits(numbers[2])},
                .dtype = dtype,
                .label = "arange",
                .weight = 3});
}

// The column less the row, less `diagonal`.
Operand above_diagonal(int64_t rows, int64_t columns, int64_t diagonal) {
  check_size({rows, columns});
  Operand operand = Operand::position({rows, columns}, 1);
  operand.array.strides[0] = -1;
  operand.array.offset = -std::clamp(diagonal, -rows, columns);
  return operand;
}

}  // namespace

pk_status pk_array_create(pk_queue queue, pk_dtype dtype, const int64_t* shape, uint32_t rank, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    return context->allocate(context->or_default(dtype), checked_shape(shape, rank));
  });
}

pk_status pk_array_full(pk_queue queue, pk_dtype dtype, const int64_t* shape, uint32_t rank, const pk_value* value,
                        pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const pk_dtype chosen =
        dtype != PK_DTYPE_AUTO ? dtype : promoted(required_array(value, 1, "value"), context->doubles());
    return defer_full(context, chosen, checked_shape(shape, rank), *required(value, "value"));
  });
}

pk_status pk_array_arange(pk_queue queue, pk_dtype dtype, const pk_value* start, const pk_value* stop,
                          const pk_value* step, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const std::array numbers = {real_number(start, 0, "`start`"), real_number(required(stop, "stop"), 0, "`stop`"),
                                real_number(step, 1, "`step`")};
    if (dtype == PK_DTYPE_AUTO) dtype = promoted(numbers, context->doubles());
    if (real_of(numbers[2]) == 0) fail(PK_ERROR_INVALID_ARGUMENT, "`step` is 0");
    if (std::ranges::all_of(numbers, is_in_integer)) {
      return integer_range(context, dtype, numbers);
    }
    for (const pk_value& number : numbers) {
      if (number.kind == PK_VALUE_BIG_INT) encode(number, dtype);
    }
    const double count = std::ceil((real_of(numbers[1]) - real_of(numbers[0])) / real_of(numbers[2]));
    if (std::isnan(count)) fail(PK_ERROR_INVALID_ARGUMENT, "the range has no length; pass finite numbers");
    const Operand first = precise(context, numbers[0]);
    const Operand index = counting(static_cast<int64_t>(std::clamp<double>(count, 0, too_many)), first.seen);
    return defer_map(context, {.code = "unfused(x, z, y)",
                               .operands = {index, first, precise(context, numbers[2])},
                               .dtype = dtype,
                               .header = "array/kernels/functions.cuh",
                               .label = "arange",
                               .weight = 3});
  });
}

pk_status pk_array_linspace(pk_queue queue, pk_dtype dtype, const pk_value* start, const pk_value* stop, int64_t count,
                            uint32_t with_stop, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const std::array numbers = {checked_number(*required(start, "start"), "`start`"),
                                checked_number(*required(stop, "stop"), "`stop`"), pk_value_float(0)};
    const pk_dtype common = promoted(numbers, context->doubles());
    if (dtype == PK_DTYPE_AUTO) dtype = common;
    check_size({count});
    const auto steps = static_cast<double>(std::max<int64_t>(with_stop != 0 ? count - 1 : count, 1));
    pk_value step = pk_value_complex((real_of(numbers[1]) - real_of(numbers[0])) / steps,
                                     (numbers[1].imag - numbers[0].imag) / steps);
    if (!is_complex(common)) step.kind = PK_VALUE_FLOAT;
    const auto operand = [&](const pk_value& number) { return precise(context, number, is_complex(common)); };
    // The last element is `stop` itself, and integers are rounded down.
    return defer_map(
        context, {.code = is_integer(dtype) && !is_complex(common) ? "floor(index == last ? w : unfused(x, z, y))"
                                                                   : "index == last ? w : unfused(x, z, y)",
                  .operands = {counting(count, default_float(context->doubles())), operand(numbers[0]), operand(step),
                               operand(numbers[1]), counting(count, PK_DTYPE_INT64),
                               Operand::integer(with_stop != 0 && count > 1 ? count - 1 : -1)},
                  .dtype = dtype,
                  .names = "x, y, z, w, index, last",
                  .header = "array/kernels/functions.cuh",
                  .label = "linspace",
                  .weight = 5});
  });
}

pk_status pk_array_eye(pk_queue queue, pk_dtype dtype, int64_t rows, int64_t columns, int64_t diagonal,
                       pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    return defer_map(context, {.code = "x == 0",
                               .operands = {above_diagonal(rows, columns, diagonal)},
                               .dtype = context->or_default(dtype),
                               .label = "eye"});
  });
}

pk_status pk_array_triangle(pk_queue queue, pk_array array, uint32_t upper, int64_t diagonal, pk_array* result) {
  return make_array(__func__, result, [&] {
    const Array whole = view_of(array);
    if (whole.rank() < 2)
      fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} has fewer than two axes", describe(whole.shape));
    return defer_map(LockedContext(queue),
                     {.code = upper != 0 ? "y >= 0 ? x : decltype(x)(0)" : "y <= 0 ? x : decltype(x)(0)",
                      .operands = {Operand::elements(whole),
                                   above_diagonal(whole.shape[whole.rank() - 2], whole.shape.back(), diagonal)},
                      .dtype = whole.dtype,
                      .label = "triangle"});
  });
}
