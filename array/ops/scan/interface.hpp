// The settings and arguments of scan.cu, which also needs PK_OPERATOR.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

struct ScanSettings {
  Setting kept_rank;
  Setting width, rounds, depth;
  Setting line_lanes, line_warps;
  Setting blocks_per_unit;
  Setting columns, exclusive;
  Setting has_several_tiles;  // in a line
  Setting prefetches;
  LookBackSettings look_back;
};

template <class Count>
struct ScanArguments {
  LookBackArguments look_back;
  // While a tile waits for those before it, the memory would lie idle. So it has the cache fetch the tile that starts
  // `prefetch_distance` elements later, by one element in every `prefetch_stride`.
  Count prefetch_distance, prefetch_stride;
  bool has_initial;
};

}  // namespace pk::array
