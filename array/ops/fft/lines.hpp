// Transforms of any length along the last axis, made of passes.
#pragma once

#include "array/ops/fft/pass.hpp"

namespace pk::array::fft {

// In all of these, the arrays have one precision, and are not empty. They don't overlap, except that a complex
// transform may be in place.

// The input is complex or real.
void transform_lines(Context& context, const Array& input, const Array& output, const Scales& scales);

// Between real lines and the first halves of their spectra. The real side's sign or imaginary scale is not used.
void transform_from_real(Context& context, const Array& input, const Array& output, const Scales& scales);
void transform_to_real(Context& context, const Array& input, const Array& output, const Scales& scales);

// A new array like `model`, with its axes in the same order in memory, and `length` along the last.
Array allocate_like(const Context& context, const Array& model, pk_dtype dtype, int64_t length);

}  // namespace pk::array::fft
