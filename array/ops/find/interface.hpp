// The settings and arguments of find_first.cu and compact.cu, which also needs the type Kept.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

struct FindSettings {
  Setting rank;
  Setting width;  // the elements in a run; over 1 only with a rank of 1
  Setting chunks, chunk_length;

  // For compact.cu alone.
  Setting keeps_values;
  LookBackSettings look_back;
};

struct FindFirstArguments {
  unsigned tiles;
};

// The places of find_first.cu's counters, which are zero between launches. Each block's find follows, as two words:
// its tile inverted, and the place in it.
enum FindCounter { arrivals, tickets, best_tile_inverted, finds };

template <class Count>
struct CompactArguments {
  LookBackArguments look_back;
  Count room;  // no more are written, whatever the expression does
};

}  // namespace pk::array
