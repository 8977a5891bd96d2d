// The roots of unity that transforms use.
#pragma once

#include "array/ops/fft/interface.hpp"
#include "array/plan/context.hpp"

namespace pk::array::fft {

// Root k of n is exp(-2 pi i k / n). All tables have the complex type `dtype`.

// For a stage after transforms of `span`: at r * span + k, root r * k of span * radix. After the form's size follow all
// roots of each radix that the CPU has no butterfly for.
Array stage_twiddles(Context& context, pk_dtype dtype, const PassForm& form);

// The first `length` roots of twice that.
Array fold_roots(Context& context, pk_dtype dtype, int64_t length);

// All roots of `length`, in the room of twice its square root: the first 2^shift, each less one, and then every
// 2^shift-th.
Array split_roots(Context& context, pk_dtype dtype, int64_t length);
int64_t split_shift(int64_t length);

}  // namespace pk::array::fft
