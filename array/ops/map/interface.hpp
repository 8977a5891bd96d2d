// The settings and arguments of map.cu and tiled_map.cu.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

struct MapSettings {
  Setting rank;
  Setting width;          // the elements in a run
  Setting rounds;         // the runs of each thread
  Setting single_rounds;  // likewise, where runs are single elements, or 0 if they never are
};

struct MapArguments {
  unsigned share;   // a block's runs
  bool in_vectors;  // where addresses don't allow vectors, runs are single elements
};

// The elements of a row-major array that lie around a box in it. The slowest axis comes first.
struct Border {
  static constexpr unsigned most_axes = 4;

  unsigned first_block;  // the first to copy them
  unsigned share;        // a block's elements
  unsigned origin;       // of the box
  struct Axis {
    unsigned stride, start, length;  // the last two are the box's
    unsigned gap;    // the elements of a step along the slower axis that are outside the box on this one
    unsigned count;  // of all such elements, where the slower axes are inside the box
  } axes[most_axes];
};

struct TiledMapSettings {
  Setting along_rank, across_rank, rest_rank;
  Setting area;    // the elements in a tile
  Setting staged;  // a bit for each operand that goes through shared memory
};

template <class Count>
struct TiledMapArguments {
  Count along_bits, across_bits;  // of a tile's sides
  Divisor<Count> along_tiles, across_tiles;
};

}  // namespace pk::array
