#include "array/ops/qr/factors.hpp"

#include "array/ops/copy/copy.hpp"
#include "array/plan/iteration_space.hpp"

namespace pk::array::linalg {
namespace {

void multiply_columns(Context& context, const Reflectors& reflectors, const Array& corner, const Array& target) {
  if (corner.storage == nullptr) return reflect(context, reflectors, target, Reflection::first_columns);
  place(context, target, identity);
  place(context, block(target, 0, 0, rows_of(corner), columns_of(corner)), everything, corner);
  reflect(context, reflectors, target, Reflection::product);
}

}  // namespace

QrFactors::QrFactors(Context& context, const Array& a, bool is_full) : context_(context) {
  const Sizes& sizes = sizes_for(context);
  const int64_t rows = rows_of(a);
  const int64_t columns = columns_of(a);
  const int64_t height = std::max(sizes.slab_rows, power_above(sizes.slab_ratio * columns));
  if (a.shape[0] != 1 || is_full || columns == 0 || rows <= sizes.unsplit_rows || rows < 2 * height + columns) {
    reflectors_ = factor_qr(context, a);
    return;
  }
  const int64_t count = (rows - columns) / height;
  kept_rows_ = rows - count * height;
  reflectors_ = factor_qr(context, slabs(a, height));
  const Array stack = context.allocate(a.dtype, {1, kept_rows_ + count * columns, columns});
  place(context, stack.slice(1, 0, kept_rows_), everything, a);
  place(context, slabs(stack, columns), upper_triangle, reflectors_.packed);
  of_stack_ = std::make_unique<QrFactors>(context, stack, false);
}

Array QrFactors::slabs(const Array& matrix, int64_t height) const {
  return reshape(context_, rest(matrix, kept_rows_, 0),
                 {(rows_of(matrix) - kept_rows_) / height, height, columns_of(matrix)});
}

Array QrFactors::triangle(int64_t rows) const {
  if (of_stack_) return of_stack_->triangle(rows);
  const Array& packed = reflectors_.packed;
  Array result = context_.allocate(packed.dtype, {packed.shape[0], rows, columns_of(packed)});
  place(context_, result, upper_triangle, packed);
  return result;
}

void QrFactors::multiply(const Array& corner, const Array& target) const {
  if (!of_stack_) return multiply_columns(context_, reflectors_, corner, target);
  const Array& packed = reflectors_.packed;
  const int64_t columns = columns_of(packed);
  const Array stack = context_.allocate(target.dtype, {1, kept_rows_ + packed.shape[0] * columns, columns});
  of_stack_->multiply(corner, stack);
  place(context_, target.slice(1, 0, kept_rows_), everything, stack);
  multiply_columns(context_, reflectors_, slabs(stack, columns), slabs(target, rows_of(packed)));
}

}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_qr(pk_queue queue, pk_array a, uint64_t flags, pk_array* q, pk_array* r) {
  return named_guard(__func__, [&] {
    const Outputs outputs{q, r};
    check_flags(flags, PK_LINALG_FULL);
    const Array given = matrices_of(a, "a");
    const LockedContext context(queue);
    const Batch batch(context, given);
    const bool is_full = (flags & PK_LINALG_FULL) != 0;
    const QrFactors factors(context, batch.flatten(given), is_full);
    const int64_t inner = is_full ? rows_of(given) : std::min(rows_of(given), columns_of(given));
    Array orthogonal;
    if (q != nullptr) {
      orthogonal = context->allocate(batch.dtype(), {batch.count(), rows_of(given), inner});
      factors.multiply({}, orthogonal);
    }
    outputs.deliver({batch.restore(orthogonal), r != nullptr ? batch.restore(factors.triangle(inner)) : Array()});
  });
}
