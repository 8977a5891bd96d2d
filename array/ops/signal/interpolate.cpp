// Linear interpolation in a table, as one map.
#include <polykern/algorithms.h>

#include "array/model/handles.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"

using namespace pk::array;

pk_status pk_array_interpolate(pk_queue queue, pk_array points, pk_array known, pk_array heights, const pk_value* left,
                               const pk_value* right, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    const Array x = array_of(points, "points"), xs = array_of(known, "known"), ys = array_of(heights, "heights");
    if (xs.rank() != 1 || xs.shape != ys.shape || xs.size() == 0 || xs.size() > UINT32_MAX) {
      fail(PK_ERROR_INVALID_ARGUMENT,
           "the known points have the shape {} and their heights {}; pass two vectors of one length, from 1 to {}",
           describe(xs.shape), describe(ys.shape), UINT32_MAX);
    }
    if (is_complex(x.dtype) || is_complex(xs.dtype))
      fail(PK_ERROR_INVALID_TYPE, "the points are complex; only their heights may be");
    const pk_dtype real = default_float(context->doubles());
    const pk_dtype dtype = is_complex(ys.dtype) ? complex_of(real) : real;
    const int64_t segments = xs.size() - 1;
    const auto beyond = [&](const pk_value* given, int64_t end, const char* name) {
      return given != nullptr ? Operand::of(*given, dtype, name) : Operand::elements(ys.pick(0, end), dtype);
    };
    return map(context, {.code = "interpolate(x, known, heights, segments, left, right)",
                         .operands = {Operand::elements(x, real), Operand::table(contiguous(context, xs).pick(0, 0)),
                                      Operand::table(contiguous(context, ys).pick(0, 0)),
                                      Operand::of_number(pk_value_int(segments), PK_DTYPE_UINT32),
                                      beyond(left, 0, "`left`"), beyond(right, segments, "`right`")},
                         .dtype = dtype,
                         .names = "x, known, heights, segments, left, right",
                         .header = "array/ops/signal/interpolate.cuh"});
  });
}
