// Which matrices a block can hold in its registers, and how tile.cuh then spreads them over its threads.
#pragma once

#include <optional>

#include "array/ops/linalg/tuning.hpp"

namespace pk::array::linalg {

struct TileShape {
  int64_t group, groups, own_rows, own_columns;

  int64_t columns() const { return groups * own_columns; }
};

// Whether the device has CUDA's limits, and warps that are not emulated.
bool has_fast_warps(const Context& context);

// The most columns that a tile of so many rows can have, or 0.
int64_t widest_tile(const Context& context, pk_dtype dtype, int64_t rows);

// The side of the largest square one, or 0.
int64_t largest_square_tile(const Context& context, pk_dtype dtype);

// The side of the largest matrix that one team factors, in a tile or not.
int64_t whole_side(const Context& context, pk_dtype dtype);

// The columns that one team factors at a time of a larger one.
int64_t panel_width(const Context& context, pk_dtype dtype, int64_t rows);

// For a matrix that one block factors.
std::optional<TileShape> tile_for(const Context& context, pk_dtype dtype, int64_t rows, int64_t columns);

// For a batch whose columns are independent of each other, so that each block may take a few.
std::optional<TileShape> strip_for(const Context& context, const Array& matrices);

}  // namespace pk::array::linalg
