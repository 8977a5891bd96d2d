// Norms. They are formulas over the public functions, so that they fuse with the work that makes their operand.
#include <cmath>

#include "array/model/number.hpp"
#include "array/ops/linalg/matrices.hpp"

namespace pk::array::linalg {
namespace {

using Handle = Owned<pk_array>;

class Formula {
 public:
  explicit Formula(pk_queue queue) : queue_(queue) {}

  Handle apply(pk_function function, std::initializer_list<pk_value> operands) const {
    return make<pk_array>(pk_array_apply, queue_, function, std::data(operands), operands.size(), nullptr);
  }
  Handle apply(pk_function function, const Handle& x) const { return apply(function, {pk_value_array(x.get())}); }
  Handle power(const Handle& x, double exponent) const {
    return apply(PK_FUNCTION_POW, {pk_value_array(x.get()), pk_value_float(exponent)});
  }

  // Bools and integers become floats first.
  Handle magnitudes(pk_array x) const {
    if (!is_exact(info_from(pk_array_get_info, x).dtype)) return apply(PK_FUNCTION_ABS, {pk_value_array(x)});
    const pk_dtype dtype = default_float(LockedContext(queue_)->doubles());
    return apply(PK_FUNCTION_ABS, make<pk_array>(pk_array_copy, queue_, x, dtype));
  }

  // The largest of no magnitudes is 0.
  Handle reduce(pk_reduction kind, const Handle& x, std::span<const int32_t> axes, bool keeps_axes,
                pk_dtype dtype = PK_DTYPE_AUTO) const {
    const pk_reduce_options options{.struct_size = sizeof options,
                                    .flags = keeps_axes ? uint64_t{PK_REDUCE_KEEP_AXES} : 0,
                                    .axes = axes.data(),
                                    .axis_count = static_cast<uint32_t>(axes.size()),
                                    .dtype = dtype,
                                    .initial = kind == PK_REDUCE_MAX ? pk_value_int(0) : pk_value{}};
    return make<pk_array>(pk_array_reduce, queue_, kind, x.get(), &options, nullptr);
  }

  Handle vector_norm(pk_array x, double order, std::span<const int32_t> axes, bool keeps_axes) const {
    if (std::isnan(order)) fail(PK_ERROR_INVALID_ARGUMENT, "the order of a norm can't be NaN");
    const Handle sizes = magnitudes(x);
    if (std::isinf(order)) return reduce(order > 0 ? PK_REDUCE_MAX : PK_REDUCE_MIN, sizes, axes, keeps_axes);
    const pk_dtype dtype = info_from(pk_array_get_info, sizes.get()).dtype;
    const auto sum = [&](const Handle& terms) { return reduce(PK_REDUCE_SUM, terms, axes, keeps_axes, dtype); };
    if (order == 0) return sum(apply(PK_FUNCTION_NOT_EQUAL, {pk_value_array(x), pk_value_int(0)}));
    if (order == 1) return sum(sizes);
    if (order == 2) return apply(PK_FUNCTION_SQRT, sum(apply(PK_FUNCTION_SQUARE, sizes)));
    return power(sum(power(sizes, order)), 1 / order);
  }

  // The result lacks the matrices' axes.
  Handle matrix_norm(pk_array a, pk_matrix_norm kind) const {
    constexpr std::array<int32_t, 2> both = {-2, -1};
    const std::span down = std::span(both).first(1);
    const std::span along = std::span(both).last(1);
    const auto of_sums = [&](pk_reduction extreme, std::span<const int32_t> axis) {
      return reduce(extreme, reduce(PK_REDUCE_SUM, magnitudes(a), axis, false), along, false);
    };
    const auto of_singular_values = [&](pk_reduction reduction) {
      const auto find = [&](pk_array* values) {
        return pk_linalg_svd(queue_, a, 0, nullptr, values, nullptr, nullptr);
      };
      return reduce(reduction, make<pk_array>(find), along, false);
    };
    switch (kind) {
      case PK_NORM_FROBENIUS:
        return vector_norm(a, 2, both, false);
      case PK_NORM_LARGEST_COLUMN_SUM:
        return of_sums(PK_REDUCE_MAX, down);
      case PK_NORM_SMALLEST_COLUMN_SUM:
        return of_sums(PK_REDUCE_MIN, down);
      case PK_NORM_LARGEST_ROW_SUM:
        return of_sums(PK_REDUCE_MAX, along);
      case PK_NORM_SMALLEST_ROW_SUM:
        return of_sums(PK_REDUCE_MIN, along);
      case PK_NORM_LARGEST_SINGULAR_VALUE:
        return of_singular_values(PK_REDUCE_MAX);
      case PK_NORM_SMALLEST_SINGULAR_VALUE:
        return of_singular_values(PK_REDUCE_MIN);
      case PK_NORM_NUCLEAR:
        return of_singular_values(PK_REDUCE_SUM);
      default:
        fail(PK_ERROR_INVALID_ARGUMENT, "`kind` is {}; pass one of PK_NORM_*", kind);
    }
  }

 private:
  pk_queue queue_;
};

}  // namespace
}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_vector_norm(pk_queue queue, pk_array x, double order, const int32_t* axes, uint32_t count,
                                uint64_t flags, pk_array* norm) {
  return named_guard(__func__, [&] {
    pk_array& result = cleared(norm, "norm");
    check_flags(flags, PK_LINALG_KEEP_AXES);
    result = Formula(queue).vector_norm(x, order, {axes, axes != nullptr ? count : 0}, flags != 0).release();
  });
}

pk_status pk_linalg_matrix_norm(pk_queue queue, pk_array a, pk_matrix_norm kind, uint64_t flags, pk_array* norm) {
  return named_guard(__func__, [&] {
    pk_array& result = cleared(norm, "norm");
    check_flags(flags, PK_LINALG_KEEP_AXES);
    if (info_from(pk_array_get_info, a).rank < 2) matrices_of(a, "a");
    Handle norms = Formula(queue).matrix_norm(a, kind);
    constexpr std::array<int32_t, 2> last = {-2, -1};
    result = (flags != 0 ? make<pk_array>(pk_array_expand, norms.get(), last.data(), last.size()) : std::move(norms))
                 .release();
  });
}
