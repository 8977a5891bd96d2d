// How lengths are cut into passes and stages, and the shapes of the passes' blocks.
#pragma once

#include "array/model/shape.hpp"
#include "array/ops/fft/interface.hpp"
#include "array/plan/tuning.hpp"

namespace pk::array::fft {

using Factors = SmallVector<int64_t, 12>;

// A batch of lines as the planner sees it.
struct Batch {
  int64_t lines;
  int64_t element_size;  // of a complex number
  bool is_across;        // on some side, neighbouring lines lie closer than neighbouring elements
};

// The lengths of a transform's passes. There are none if it is to be a convolution of several passes.
Factors pass_lengths(const Tuning& tuning, int64_t length, const Batch& batch);

// Whether the length has a prime factor that no stage takes.
bool is_chirped(const Tuning& tuning, int64_t length);

// The length of the transforms that convolve a line with its chirp.
int64_t chirped_size(int64_t length);

// Sets the size and the stages, and whether the pass is chirped.
PassForm form_for(const Tuning& tuning, int64_t length);

// Completes settings that have their form and their sides, and gives the threads of a block.
int64_t shape_block(const Tuning& tuning, const Batch& batch, BlockSettings& settings);

// The lines of a block on the CPU.
int64_t vector_block_lines(int64_t size, int64_t element_size);

}  // namespace pk::array::fft
