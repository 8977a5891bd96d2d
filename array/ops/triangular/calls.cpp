// The C function for triangular systems.
#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/lu/lu.hpp"
#include "array/ops/triangular/triangular.hpp"

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_solve_triangular(pk_queue queue, pk_array a, pk_array b, uint64_t flags, pk_array into,
                                     pk_array* x) {
  return named_guard(__func__, [&] {
    const Destination destination(into, x);
    check_flags(flags, PK_LINALG_UPPER | PK_LINALG_UNIT_DIAGONAL | PK_LINALG_TRANSPOSE | PK_LINALG_CONJUGATE |
                           PK_LINALG_RIGHT | PK_LINALG_UNCHECKED);
    const bool is_right = (flags & PK_LINALG_RIGHT) != 0;
    const Array given = squares_of(a, "a");
    const Sides sides(b, given, rows_of(given), is_right);
    const LockedContext context(queue);
    const Batch batch(context, given, &sides.matrices);
    const Array source = batch.flatten(sides.matrices);
    const Array triangles = batch.flatten(given);
    Shape shape = batch.shape();
    shape.append({source.shape.data() + 1, 2});
    if (sides.added_from_end) shape.erase(shape.size() - *sides.added_from_end);
    const Array result = context->target(destination.into(), batch.dtype(), shape);
    if ((flags & (PK_LINALG_UNCHECKED | PK_LINALG_UNIT_DIAGONAL)) == 0) check_factors(context, batch, triangles, {});

    const std::optional<Array> view = result.reshape(source.shape);
    const bool is_direct =
        view && result.dtype == batch.dtype() && !result.may_overlap_itself() && !may_overlap(result, triangles);
    const Array work = is_direct ? *view : context->allocate(batch.dtype(), source.shape);
    assign(context, work, source);
    solve_triangular(context, triangles, is_right ? transposed(work) : work,
                     is_right ? flags ^ PK_LINALG_TRANSPOSE : flags);
    if (!is_direct) assign(context, result, reshape(context, work, shape));
    destination.deliver(result);
  });
}
