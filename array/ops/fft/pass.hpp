// One launch that transforms the lines along the last axis.
#pragma once

#include "array/ops/fft/sizes.hpp"
#include "array/plan/context.hpp"

namespace pk::array::fft {

// Kernels only transform forwards. An inverse transform conjugates its input and its results.
struct Scales {
  double sign = 1;                 // of the input's imaginary parts
  double real = 1, imaginary = 1;  // of the results' parts
};

struct Pass {
  const Array &input, &output;  // they are the same elements, or don't overlap
  int64_t length;               // of the complex transform
  Scales scales;
  Symmetry symmetry = Symmetry::none;

  // For a twiddled pass: the length of the whole transform, and how a line's turn grows along each other axis.
  int64_t whole_length = 0;
  Shape turns;
};

Batch batch_of(const Array& input, const Array& output);

// Neighbouring real numbers along the last axis as complex ones, where they lie as those do.
std::optional<Array> as_complex(const Array& reals);

// For a chirped length, the rows of `chirp` are the chirp and its transform, divided by its size.
void run_pass(Context& context, const Pass& pass, const Array& chirp);

}  // namespace pk::array::fft
