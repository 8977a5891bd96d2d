// The settings and arguments of convolve.cu, which also needs the types Signal, Tap, Work and Stored.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

struct ConvolveSettings {
  Setting items;  // the results of each thread
  Setting chunk;  // the taps that a block takes at once
};

// Result i is the sum of signal[start + i + t] * taps[t * tap_stride] over those t at which there is a signal.
struct ConvolveArguments {
  int64_t length, tap_count, result_count;
  int64_t start, tap_stride;
  int64_t share;   // of the taps, for each row of results
  unsigned tiles;  // in a row
};

}  // namespace pk::array
