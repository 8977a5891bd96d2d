// The settings and arguments of map.cu and tiled_map.cu.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

struct MapSettings {
  Setting rank;
  Setting width;          // the elements in a run
  Setting rounds;         // the runs of each thread
  Setting single_rounds;  // likewise, where runs are single elements
};

struct MapArguments {
  unsigned share;   // a block's runs
  bool in_vectors;  // where addresses don't allow vectors, runs are single elements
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
