// What the kernels of linear algebra share. Each also needs the types Scalar and ScalarPart, which is the real one.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array::linalg {

// A team is the threads that work on one matrix: a single thread, part of a warp, or a whole block.
struct TeamSettings {
  Setting team;
  Setting group;                  // the threads of a team that share a column
  Setting shared_cells;           // of the team's workspace, where that is in shared memory
  Setting rows, columns;          // of the workspace, where that is in registers
  Setting own_rows, own_columns;  // that each thread holds of a tile
  Setting variant;                // each kernel gives it a meaning
};

// A job is what one team does at a time. Its workspace is column-major.
struct Teams {
  int64_t jobs;
  int64_t span;   // the jobs that one team takes
  int64_t cells;  // of a workspace
  int rows, columns, pitch;
};

// The strides of a batch of matrices, in elements.
struct Layout {
  int64_t matrix, row, column;
};

// What a copy puts on one side of the diagonal, or on it.
enum class Fill : uint32_t { source, zero, one };

struct PlaceArguments {
  Teams teams;
  Layout source, target;
  int rows, columns;
  Fill below, diagonal, above;
  unsigned has_factors;   // each column is multiplied by one
  unsigned conjugates;    // the factors
  int64_t factor_stride;  // between two matrices' factors
};

inline constexpr int place_tile_side = 32;

}  // namespace pk::array::linalg
