// What the kernels of a pass have in common: their parameters, and where a line lies.
#pragma once

#include "array/kernels/threads.cuh"
#include "array/ops/fft/butterflies.cuh"
#include "array/ops/fft/interface.hpp"

namespace pk::array::fft {

using Value = Pair<Part>;

// The input's imaginary parts are multiplied by `sign`, and the results' parts by the scales. That makes the inverse
// transform out of the forward one. tables.hpp describes the tables.
#define PK_PASS_PARAMETERS                                                                                             \
  Part sign, Part real_scale, Part imaginary_scale, const Part *input, Part *output,                                   \
      const Value *__restrict__ twiddles, const Value *__restrict__ fold_roots, const Value *__restrict__ split_roots, \
      const Value *__restrict__ chirp, const Value *__restrict__ chirp_spectrum

struct Line {
  Index input, output;
  Count turn;
};

// Past the last line, it gives that one again.
PK_INLINE Line locate(const PassArguments<Count>& arguments, unsigned rank, Count number) {
  number = least(number, arguments.lines - 1);
  Count input = 0, output = 0, turn = 0;
  PK_UNROLL_OR_KEEP
  for (unsigned axis = 0; axis < rank; ++axis) {
    const BatchAxis<Count>& along = arguments.axes[axis];
    const Count rest = axis + 1 < rank ? divide(number, along.length) : 0, place = number - rest * along.length.value;
    input += place * along.input;
    output += place * along.output;
    turn += place * along.turn;
    number = rest;
  }
  return {Index(input), Index(output), turn};
}

}  // namespace pk::array::fft
