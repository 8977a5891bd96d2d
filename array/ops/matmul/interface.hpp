// The settings and arguments of matmul.cu, which also needs the type Stored.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

struct MatmulSettings {
  Setting rank;  // of the batch
  Setting tile_rows, tile_columns;
  Setting patch_rows, patch_columns;
  Setting slab;
  Setting blocks_per_unit;
  Setting left_width, right_width;              // the elements in one load of each factor
  Setting left_along_inner, right_along_inner;  // whether those lie along the inner axis
  Setting is_split;                             // the inner axis has several parts
  Setting is_chained;                           // a part has several chains
};

// A factor's outer axis is the result's rows for the left one, and its columns for the right one.
template <class Count>
struct Matrix {
  Count outer;
  std::make_signed_t<Count> outer_stride, inner_stride;
};

// The inner axis is cut into parts of `span`, each with its own blocks and its own result, `part_stride` apart. A
// block adds a chain of products at a time, from zero, so that rounding errors don't grow with the axis.
template <class Count>
struct MatmulArguments {
  Matrix<Count> left, right, result;
  Count depth, span, chain_length, part_blocks;
  std::make_signed_t<Count> part_stride;
};

}  // namespace pk::array
