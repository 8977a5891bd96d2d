// The axes that a kernel walks, with each operand's and output's strides along them.
#pragma once

#include <bit>

#include "array/model/shape.hpp"

namespace pk::array {

constexpr int64_t divide_up(int64_t number, int64_t divisor) { return (number + divisor - 1) / divisor; }

// The nearest powers of two, and 1 for 0.
constexpr int64_t power_above(int64_t number) { return static_cast<int64_t>(std::bit_ceil<uint64_t>(number)); }
constexpr int64_t power_below(int64_t number) { return static_cast<int64_t>(std::bit_floor<uint64_t>(number | 1)); }
constexpr int log2_of(int64_t power) { return std::countr_zero<uint64_t>(power); }

struct Axis {
  int64_t length;
  SmallVector<int64_t, 6> strides;  // in elements, for each slot
};

// The fastest axis comes first. There is at least one.
struct IterationSpace {
  SmallVector<Axis, 4> axes;

  const Axis& first() const { return axes[0]; }
  int64_t rank() const { return static_cast<int64_t>(axes.size()); }
  int64_t size() const;
  int64_t runs(int64_t width) const;

  // Puts first the axes along which `slot` takes the shortest steps.
  void order_by(size_t slot);

  // Joins neighbouring axes that every slot walks as one.
  void merge();
};

}  // namespace pk::array
