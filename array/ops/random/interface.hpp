// The settings and arguments of random.cu, which also needs the type Stored.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

enum class Distribution : Setting { uniform, normal, any_integer, bounded_integer };

struct RandomSettings {
  Distribution distribution;
  Setting group_length;  // the elements that 128 random bits give
  Setting rounds;        // the groups of each thread
};

template <class Count>
struct RandomArguments {
  uint64_t seed, position;
  uint64_t low, range;  // of bounded integers
  Count length;
  bool aligned;  // for vectors
};

}  // namespace pk::array
