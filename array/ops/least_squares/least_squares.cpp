// Ranks, pseudoinverses and least squares, all from the singular values that are not negligible.
#include <cmath>

#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/matmul/matmul.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/ops/spectrum/spectrum.hpp"

namespace pk::array::linalg {
namespace {

class Truncation {
 public:
  Truncation(Context& context, const Batch& batch, const Array& a, const pk_value* tolerance, Vectors vectors)
      : context_(context), tolerance_(tolerance_for(batch, a, tolerance)) {
    const Verdicts verdicts(context, batch, true);
    svd_ = decompose(context, a, vectors, verdicts);
    verdicts.finish(Trouble::no_spectrum);
  }

  const Svd& svd() const { return svd_; }

  Array rank() const {
    Combiner count(PK_REDUCE_COUNT);
    return reduce(context_, count,
                  {.code = "x > y * z",
                   .operands = {Operand::elements(svd_.values), largest(), tolerance_},
                   .dtype = PK_DTYPE_BOOL},
                  {1});
  }

  // V diag(1 / values) rows, with 0 for the inverse of a negligible value.
  Array divide_and_rotate(const Array& rows) const {
    Operand values = Operand::elements(svd_.values);
    Operand bound = largest();
    Operand tolerance = tolerance_;
    for (Operand* operand : {&values, &bound, &tolerance}) {
      if (operand->kind == Operand::Kind::elements) operand->array.insert_axis(2);
    }
    const Array divided = map(context_, {.code = "x > y * z ? w / x : decltype(w)(0)",
                                         .operands = {values, bound, tolerance, Operand::elements(rows)},
                                         .dtype = rows.dtype});
    return adjoint_times(svd_.vh, divided);
  }

  Array adjoint_times(const Array& left, const Array& right) const {
    Array product = context_.allocate(right.dtype, {right.shape[0], columns_of(left), columns_of(right)});
    multiply_into(context_, transposed(left), right, product, {.conjugate_left = true});
    return product;
  }

 private:
  static Operand tolerance_for(const Batch& batch, const Array& a, const pk_value* given) {
    const ElementType& real = type_of(type_of(a.dtype).real);
    const double usual = std::ldexp(static_cast<double>(std::max(rows_of(a), columns_of(a))), 1 - real.digits);
    const pk_value value = given != nullptr ? *given : pk_value_float(usual);
    Operand operand = Operand::of(value, real.key, "tolerance");
    if (operand.kind != Operand::Kind::elements) return operand;
    if (is_complex(operand.array.dtype)) fail(PK_ERROR_INVALID_TYPE, "`tolerance` is complex; pass real numbers");
    return Operand::elements(batch.flatten_as(operand.array, 0, real.key).expand(1));
  }

  Operand largest() const {
    return Operand::elements(svd_.values.slice(1, 0, std::min<int64_t>(columns_of(svd_.values), 1)));
  }

  Context& context_;
  Operand tolerance_;
  Svd svd_;
};

// An array of tolerances must be up to date before the queue is locked.
void settle(const pk_value* tolerance) {
  if (tolerance != nullptr && tolerance->kind == PK_VALUE_ARRAY) array_of(tolerance->array, "tolerance");
}

Array squared_residuals(Context& context, const Array& a, const Array& x, const Array& b) {
  const Array differences = copy(context, b);
  subtract_product(context, differences, a, x);
  return reduce(context, Combiner(PK_REDUCE_SUM),
                {.code = "multiply_plainly(conjugate(x), x)",
                 .operands = {Operand::elements(differences)},
                 .dtype = type_of(b.dtype).real},
                {1});
}

}  // namespace
}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_rank(pk_queue queue, pk_array a, const pk_value* tolerance, pk_array* rank) {
  return make_array(__func__, rank, [&] {
    const Array given = matrices_of(a, "a");
    settle(tolerance);
    const LockedContext context(queue);
    const Batch batch(context, given);
    return batch.restore(Truncation(context, batch, batch.flatten(given), tolerance, Vectors::none).rank());
  });
}

pk_status pk_linalg_pseudoinverse(pk_queue queue, pk_array a, const pk_value* tolerance, pk_array* inverse) {
  return make_array(__func__, inverse, [&] {
    const Array given = matrices_of(a, "a");
    settle(tolerance);
    const LockedContext context(queue);
    const Batch batch(context, given);
    const Truncation truncation(context, batch, batch.flatten(given), tolerance, Vectors::reduced);
    return batch.restore(truncation.divide_and_rotate(conjugated(context, transposed(truncation.svd().u))));
  });
}

pk_status pk_linalg_least_squares(pk_queue queue, pk_array a, pk_array b, const pk_value* tolerance, pk_array* x,
                                  pk_array* residuals, pk_array* rank, pk_array* values) {
  return named_guard(__func__, [&] {
    const Outputs outputs{x, residuals, rank, values};
    const Array given = matrices_of(a, "a");
    const Sides sides(b, given, rows_of(given));
    settle(tolerance);
    const LockedContext context(queue);
    const Batch batch(context, given, &sides.matrices);
    const Array left = batch.flatten(given);
    const Array right = batch.flatten(sides.matrices);
    const Truncation truncation(context, batch, left, tolerance, Vectors::reduced);
    const Array solution = truncation.divide_and_rotate(truncation.adjoint_times(truncation.svd().u, right));
    outputs.deliver(
        {sides.like_given(batch.restore(solution)),
         residuals != nullptr ? sides.like_given(batch.restore(squared_residuals(context, left, solution, right)))
                              : Array(),
         rank != nullptr ? batch.restore(truncation.rank()) : Array(), batch.restore(truncation.svd().values)});
  });
}
