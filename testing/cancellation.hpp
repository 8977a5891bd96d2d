// Telling a small element that is wrong from one that is the difference of large terms, and has their rounding errors.
#pragma once

#include <cstdint>
#include <vector>

namespace pk::testing {

// Two finite values of one element.
struct Gap {
  int64_t position;
  double size;  // of the larger
  double distance;
  double allowed;  // by its own tolerance
};

// Of a comparison's elements that are not both zero, gives the positions of those that are outside their own tolerance
// but look like chance cancellation. Such an element is the tail of a range of sizes with no wide break, and is off by
// little more than the elements just above it. `most` bounds what is forgiven.
std::vector<int64_t> explained_by_cancellation(std::vector<Gap> gaps, double relative_tolerance, double most);

}  // namespace pk::testing
