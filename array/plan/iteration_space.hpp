// The axes that a kernel walks, with each operand's and output's strides along them.
#pragma once

#include <bit>

#include "array/expression/expression.hpp"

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
struct Space {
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

// An expression's operands and then its outputs.
class Slots {
 public:
  Slots(const Expression& expression, std::span<const Array> outputs);

  size_t size() const { return arrays_.size(); }
  const Array& operator[](size_t slot) const { return *arrays_[slot]; }
  const Expression& expression() const { return expression_; }
  std::span<const Array> outputs() const { return outputs_; }

  // Whether the kernel loads or stores the slot's elements.
  bool moves(size_t slot) const {
    return slot >= expression_.operands.size() || expression_.operands[slot].kind == Operand::Kind::elements;
  }

  // The operand with the most bytes to read.
  size_t largest_operand() const;

  // Whether operand 0 is the only one whose elements are loaded.
  bool reads_only_first() const;

  // Of the elements that are moved, or 1.
  int64_t largest_element(bool with_outputs = true) const;

  // Those axes of `shape` that are in `chosen`, or with `invert` are not, in row-major order. The slots' axes line up
  // with the shape's last ones.
  Space space(const Shape& shape, const AxisList& chosen, bool invert = false) const;

  // Whether runs of `width` along the first axis of `along` are aligned for vectors, wherever the spaces start them.
  bool allow_vectors(int64_t width, const Space& along, const Space* other = nullptr, bool with_outputs = true) const;

  // Whether positions or offsets may need more than 31 bits.
  bool need_wide(const Shape& shape) const;

 private:
  const Expression& expression_;
  std::span<const Array> outputs_;
  SmallVector<const Array*, 6> arrays_;
};

// Kernels count a tile or so past the end.
inline bool needs_wide(int64_t count) { return count >= (int64_t{1} << 31) - (int64_t{1} << 24); }

}  // namespace pk::array
