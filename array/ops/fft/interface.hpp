// The settings and arguments of block_pass.cu and vector_pass.cu, which also need the type Part.
//
// A pass reads lines, transforms each, and writes it. The transform is Stockham's: stages of butterflies, each of one
// radix, that leave the results in order.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array::fft {

inline constexpr unsigned most_stages = 10, most_batch_axes = 6;

// The CPU's kernel has a butterfly for each small radix, loops for larger primes, and room for lines of this size.
inline constexpr unsigned largest_vector_radix = 8, largest_vector_prime = 61, largest_vector_size = 8192;
inline constexpr unsigned vector_bytes = 32;

// How a transform of real numbers is made from a complex one of `length`.
enum class Symmetry : Setting {
  none,
  folded_output,  // pairs of real inputs are transformed as complex numbers, and the results then taken apart
  folded_input,   // the reverse
  half_output,    // an odd length: half of the results are dropped
  half_input,     // an odd length: the other half of the input is its mirror image
};

// Where an element's imaginary part is.
enum class Parts : Setting { adjacent, apart, absent };

// A GPU's kernel is compiled for one form. The CPU's takes it as an argument.
struct PassForm {
  Setting size;  // the product of the radices
  Setting stage_count;
  Setting radices[most_stages];  // NOLINT(modernize-avoid-c-arrays): kernels don't include <array>
  Setting is_chirped;            // Bluestein's method: the line is convolved with a chirp, by two transforms of `size`
  Setting is_twiddled;           // the pass is a factor of a longer transform, and others follow
  Symmetry symmetry;
  Parts input_parts, output_parts;
  Setting rank;  // of the batch
};

struct SideSettings {
  Setting is_dense;   // a line's numbers are contiguous
  Setting is_across;  // neighbouring threads take neighbouring lines
};

struct BlockSettings {
  PassForm form;
  SideSettings input, output;
  Setting lines;  // of a block
  Setting blocks_per_unit;
  Setting shared_size;
};

// Strides count real numbers.
template <class Count>
struct BatchAxis {
  Divisor<Count> length;
  Count input, output;
  Count turn;  // a twiddled result k is multiplied by the root number k times its line's turn
};

template <class Count>
struct SideArguments {
  std::make_signed_t<Count> stride, part_stride;
};

template <class Count>
struct PassArguments {
  Count lines;
  Count length;  // the form's size, unless it is chirped
  Count root_shift;
  SideArguments<Count> input, output;
  BatchAxis<Count> axes[most_batch_axes];  // NOLINT(modernize-avoid-c-arrays): the fastest comes first
};

template <class Count>
struct VectorArguments {
  PassForm form;
  PassArguments<Count> pass;
  Count block_lines;
};

}  // namespace pk::array::fft
