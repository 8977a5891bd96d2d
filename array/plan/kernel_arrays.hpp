// The arrays that one launch reads and writes, and the ways in which it can walk them.
#pragma once

#include "array/expression/expression.hpp"
#include "array/plan/iteration_space.hpp"

namespace pk::array {

// An expression's operands and then its outputs. An array's place in this list is its slot.
class KernelArrays {
 public:
  KernelArrays(const Expression& expression, std::span<const Array> outputs);

  size_t size() const { return arrays_.size(); }
  const Array& operator[](size_t slot) const { return *arrays_[slot]; }
  const Expression& expression() const { return expression_; }
  std::span<const Array> outputs() const { return outputs_; }

  // Whether the kernel loads or stores the slot's elements.
  bool moves(size_t slot) const {
    return slot >= expression_.operands.size() || expression_.operands[slot].kind == Operand::Kind::elements;
  }

  // The operand with the most bytes to read, or a graph's layout.
  size_t largest_operand() const;

  // Whether operand 0 is the only one whose elements are loaded.
  bool reads_only_first() const;

  // Of the elements that are moved, or 1.
  int64_t largest_element(bool with_outputs = true) const;

  // Those axes of `shape` that are in `chosen`, or with `invert` are not, in row-major order. The slots' axes line up
  // with the shape's last ones.
  IterationSpace space(const Shape& shape, const AxisList& chosen, bool invert = false) const;

  // Whether runs of `width` along the first axis of `along` are aligned for vectors, wherever the spaces start them.
  bool allow_vectors(int64_t width, const IterationSpace& along, const IterationSpace* other = nullptr,
                     bool with_outputs = true) const;

  bool allows_vectors(size_t slot, int64_t width, const IterationSpace& along, const IterationSpace* other) const;

  // Whether positions or offsets may need more than 31 bits.
  bool need_wide_indices(const Shape& shape) const;

 private:
  const Expression& expression_;
  std::span<const Array> outputs_;
  SmallVector<const Array*, 6> arrays_;
};

// Kernels count a tile or so past the end.
inline bool needs_wide_indices(int64_t count) { return count >= (int64_t{1} << 31) - (int64_t{1} << 24); }

}  // namespace pk::array
