// The operators of reductions and scans, and the types that they work in.
#pragma once

#include "array/plan/launch.hpp"

namespace pk::array {

enum class Family : uint8_t {
  arithmetic,  // sums, products and counts
  bound,       // the least or greatest value
  bitwise,
  custom,
  mean,
  spread,    // the variance or the deviation
  position,  // of the least or greatest value
};

// What to combine with. Of the options, `map` has been applied already.
struct Combiner {
  explicit Combiner(pk_reduction kind);

  // Checks a caller's arguments. `flags` are those that the function takes.
  Combiner(pk_reduction kind, const pk_reduce_options* given, uint64_t flags);

  const char* name() const;
  const char* spelling() const;  // in operators.cuh
  bool has_initial() const { return options.initial.kind != PK_VALUE_NONE; }
  // Whether `kind` says all about it.
  bool is_plain() const { return kind != PK_REDUCE_CUSTOM && !has_initial() && options.correction == 0; }
  bool is_extreme() const { return family == Family::position; }
  // Whether its state is just the result so far, as scans and initial values need.
  bool has_running_value() const { return family != Family::mean && family != Family::spread && !is_extreme(); }

  // Whether it combines a line's elements in row-major order.
  bool keeps_order() const { return kind == PK_REDUCE_CUSTOM || is_extreme(); }

  // Whether it runs none of the caller's code; and whether its bits are the same in any kernel, when it combines in
  // `dtype`. Products that contract with sums make them differ.
  bool takes_plain_elements() const { return options.map == nullptr && kind != PK_REDUCE_CUSTOM; }
  bool can_fuse(pk_dtype dtype) const {
    return takes_plain_elements() && !(kind == PK_REDUCE_PRODUCT && is_complex(dtype));
  }

  // For elements that are combined in `dtype`. The scale is what a mean or a variance of `count` of them divides by.
  pk_dtype result_type(pk_dtype dtype) const;
  int64_t state_size(pk_dtype dtype) const;
  Operand scale(int64_t count, pk_dtype dtype) const;

  Shape result_shape(const Shape& shape, const AxisList& axes) const;

  // The caller's map over `array`, or its plain elements.
  Expression elements_of(const Context& context, const Array& array) const;

  // Chooses the types for a map whose value has the C++ type `own`, unless that is PK_DTYPE_AUTO. A line runs along
  // `axes`.
  void choose_types(Expression& expression, pk_dtype own, const AxisList& axes, bool doubles) const;

  // The type that elements are combined in. It may change what `expression` converts its value to.
  pk_dtype prepare(Expression& expression, bool doubles) const;

  // Gives a kernel its operator, and adds `initial` to its arguments.
  void configure(Launch& launch, pk_dtype dtype) const;
  void add_initial(Launch& launch, pk_dtype dtype) const;

  pk_reduction kind;
  Family family;
  pk_reduce_options options{};
  bool deduces = false;  // `options.dtype` was PK_DTYPE_DEDUCED
};

}  // namespace pk::array
