#include "array/ops/reduce/combiner.hpp"

#include <bit>
#include "array/expression/deduction.hpp"

namespace pk::array {
namespace {

struct Operator {
  pk_reduction key;
  const char* name;
  const char* spelling;  // in operators.cuh
  Family family;
};

constexpr ConstantTable operators = std::to_array<Operator>({
    {PK_REDUCE_SUM, "sum", "Total", Family::arithmetic},
    {PK_REDUCE_PRODUCT, "product", "Product", Family::arithmetic},
    {PK_REDUCE_MIN, "min", "Least", Family::bound},
    {PK_REDUCE_MAX, "max", "Greatest", Family::bound},
    {PK_REDUCE_AND, "and", "And", Family::bitwise},
    {PK_REDUCE_OR, "or", "Or", Family::bitwise},
    {PK_REDUCE_XOR, "xor", "Xor", Family::bitwise},
    {PK_REDUCE_ANY, "any", "Or", Family::bitwise},
    {PK_REDUCE_ALL, "all", "And", Family::bitwise},
    {PK_REDUCE_COUNT, "count", "Total", Family::arithmetic},
    {PK_REDUCE_CUSTOM, "the custom operator", "Custom", Family::custom},
    {PK_REDUCE_MEAN, "mean", "Mean", Family::mean},
    {PK_REDUCE_VARIANCE, "variance", "Variance", Family::spread},
    {PK_REDUCE_DEVIATION, "deviation", "Deviation", Family::spread},
    {PK_REDUCE_ARGMIN, "argmin", "ArgLeast", Family::position},
    {PK_REDUCE_ARGMAX, "argmax", "ArgGreatest", Family::position},
});

const Operator& operator_of(pk_reduction kind) {
  if (!operators.contains(kind)) fail(PK_ERROR_INVALID_ARGUMENT, "{} is no reduction; pass one of PK_REDUCE_*", kind);
  return operators[kind];
}

bool divides(pk_reduction kind) {
  return operators[kind].family == Family::mean || operators[kind].family == Family::spread;
}

bool takes_truths(pk_reduction kind) {
  return kind == PK_REDUCE_ANY || kind == PK_REDUCE_ALL || kind == PK_REDUCE_COUNT;
}

pk_dtype natural_type(pk_reduction kind, pk_dtype elements, bool doubles) {
  if (kind == PK_REDUCE_COUNT) return PK_DTYPE_INT64;
  if (!is_exact(elements)) return elements;
  if (kind == PK_REDUCE_SUM || kind == PK_REDUCE_PRODUCT)
    return kind_of(elements) == PK_VALUE_UINT ? PK_DTYPE_UINT64 : PK_DTYPE_INT64;
  return divides(kind) ? default_float(doubles) : elements;
}

}  // namespace

Combiner::Combiner(pk_reduction kind) : kind(kind), family(operator_of(kind).family) {}

Combiner::Combiner(pk_reduction kind, const pk_reduce_options* given, uint64_t flags)
    : kind(kind), family(operator_of(kind).family), options(read_optional(given, "options")) {
  if ((options.flags & ~flags) != 0)
    fail(PK_ERROR_INVALID_ARGUMENT, "the flags {:#x} don't apply here", options.flags & ~flags);
  deduces = options.dtype == PK_DTYPE_DEDUCED;
  if (deduces) options.dtype = PK_DTYPE_AUTO;
  if (has_initial()) {
    if (!has_running_value()) fail(PK_ERROR_INVALID_ARGUMENT, "{} takes no initial value", name());
    options.initial = checked_number(options.initial, "`initial`");
  }
  if (kind == PK_REDUCE_CUSTOM) {
    required(options.combine, "combine");
    options.identity = checked_number(options.identity, "`identity`");
  }
}

const char* Combiner::name() const { return operators[kind].name; }

const char* Combiner::spelling() const { return operators[kind].spelling; }

pk_dtype Combiner::result_type(pk_dtype dtype) const {
  if (is_extreme()) return PK_DTYPE_INT64;
  return family == Family::spread ? type_of(dtype).real : dtype;
}

int64_t Combiner::state_size(pk_dtype dtype) const {
  const int64_t value_size = size_of(widened(dtype));
  if (family == Family::spread) return 3 * value_size;
  return is_extreme() ? 2 * std::max<int64_t>(value_size, 8) : value_size;
}

Operand Combiner::scale(int64_t count, pk_dtype dtype) const {
  const double divisor = static_cast<double>(count) - (family == Family::spread ? options.correction : 0);
  return Operand::of_number(pk_value_float(std::max(divisor, 0.0)),
                            is_exact(dtype) ? pk_dtype{PK_DTYPE_FLOAT32} : widened(type_of(dtype).real));
}

Shape Combiner::result_shape(const Shape& shape, const AxisList& axes) const {
  const bool keeps_axes = (options.flags & PK_REDUCE_KEEP_AXES) != 0;
  Shape kept;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (keeps_axes || !contains(axes, axis)) kept.push_back(contains(axes, axis) ? 1 : shape[axis]);
  }
  return kept;
}

Expression Combiner::elements_of(const Context& context, const Array& array) const {
  array.storage->settle(Storage::Use::read);
  Expression expression = callers_expression(options.map, &array, context.doubles());
  Deduction& deduction = expression.deduction;
  if (deduces && (deduction.is_wanted() || (kind == PK_REDUCE_CUSTOM && options.map == nullptr))) {
    deduction.mode = Deduction::Mode::deduced;
    expression.is_callers = true;
  }
  if (!deduction.is_wanted()) return expression;
  if (takes_truths(kind) || options.dtype != PK_DTYPE_AUTO) {
    expression.convert_to(takes_truths(kind) ? pk_dtype{PK_DTYPE_BOOL} : options.dtype);
  } else if (kind == PK_REDUCE_CUSTOM && deduction.mode == Deduction::Mode::deduced) {
    deduction.combine = options.combine;
    deduction.combine_preamble = options.preamble;
  }
  return expression;
}

void Combiner::choose_types(Expression& expression, pk_dtype own, const AxisList& axes, bool doubles) const {
  if (own == PK_DTYPE_AUTO || own == expression.dtype) return;
  const pk_dtype deduced = deduced_type(own, expression.dtype, doubles);
  if (expression.deduction.mode == Deduction::Mode::deduced) return void(expression.dtype = deduced);
  const pk_dtype result = natural_type(kind, expression.dtype, doubles);
  if (!holds(result, deduced)) fail_to_hold(result, deduced);
  if (kind == PK_REDUCE_SUM && is_exact(deduced) && !is_exact(result)) {
    // A float counts no further than its digits go.
    const Shape shape = expression.shape();
    int64_t length = 1;
    for (const size_t axis : axes) length *= shape[axis];
    if (length > int64_t{1} << type_of(result).digits) fail_to_hold(result, natural_type(kind, deduced, doubles));
  }
  // The result's type is its own natural one, so it stays.
  if (!holds(expression.dtype, deduced)) expression.dtype = result;
}

pk_dtype Combiner::prepare(Expression& expression, bool doubles) const {
  if (takes_truths(kind)) expression.dtype = PK_DTYPE_BOOL;
  const pk_dtype dtype = options.dtype != PK_DTYPE_AUTO ? options.dtype : natural_type(kind, expression.dtype, doubles);
  if ((family == Family::bitwise && !is_exact(dtype)) || (divides(kind) && is_exact(dtype))) {
    fail(PK_ERROR_INVALID_TYPE, "{} can't be taken in {}; use {} type", name(), name_of(dtype),
         divides(kind) ? "a float" : "an integer");
  }
  return dtype;
}

void Combiner::configure(Launch& launch, pk_dtype dtype) const {
  launch.define_as("PK_OPERATOR", spelling());
  if (kind != PK_REDUCE_CUSTOM) return;
  const auto [low, high] = std::bit_cast<std::array<int64_t, 2>>(encode(options.identity, dtype));
  launch.define("PK_IDENTITY_LOW", low);
  launch.define("PK_IDENTITY_HIGH", high);
  launch.combine_with(options.combine, options.preamble);
}

void Combiner::add_initial(Launch& launch, pk_dtype dtype) const {
  launch.add_number("initial", has_initial() ? encode(options.initial, dtype) : Bytes{}, dtype);
}

}  // namespace pk::array
