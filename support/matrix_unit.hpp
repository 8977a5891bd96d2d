// A matrix instruction, and which lane holds which element of its operands.
#pragma once

#include <polykern/matrix.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string>

namespace pk::support {

struct MatrixType {
  const char* name;
  uint32_t bits;
};

// By PK_MATRIX_*.
inline constexpr std::array<MatrixType, 8> matrix_types{{{"float16", 16},
                                                         {"bfloat16", 16},
                                                         {"tf32", 32},
                                                         {"float32", 32},
                                                         {"float64", 64},
                                                         {"int8", 8},
                                                         {"uint8", 8},
                                                         {"int32", 32}}};

// Whether a cooperative matrix with these two types is of use to us.
constexpr bool is_matrix_pair(uint32_t input, uint32_t accumulator) {
  if (input == PK_MATRIX_INT8 || input == PK_MATRIX_UINT8) return accumulator == PK_MATRIX_INT32;
  if (input == PK_MATRIX_FLOAT16 && accumulator == PK_MATRIX_FLOAT16) return true;
  return (input == PK_MATRIX_FLOAT16 || input == PK_MATRIX_BFLOAT16) && accumulator == PK_MATRIX_FLOAT32;
}

// Each bit of a position along an axis has a letter. These are the letters of bit 0.
enum class MatrixAxis : char { m = 'a', n = 'i', k = 'q' };
inline constexpr uint32_t max_matrix_extent = 256;

// Stands for a bit that makes no difference, so that two places hold the same element.
inline constexpr char repeated_bit = 'z';

// The letters of the bits that count from 0 to `extent`, in steps of `step`.
inline std::string letters_of(MatrixAxis axis, uint32_t extent, uint32_t step = 1) {
  std::string letters;
  for (; step < extent; step *= 2) letters += static_cast<char>(static_cast<char>(axis) + std::countr_zero(step));
  return letters;
}

// The axes of the rows and the columns of A, B and the accumulator.
inline constexpr std::array<std::array<MatrixAxis, 2>, 3> operand_axes{
    {{MatrixAxis::m, MatrixAxis::k}, {MatrixAxis::k, MatrixAxis::n}, {MatrixAxis::m, MatrixAxis::n}}};
inline constexpr uint32_t accumulator_operand = 2;

struct MatrixShape {
  uint32_t m, n, k;

  uint32_t extent(MatrixAxis axis) const { return axis == MatrixAxis::m ? m : axis == MatrixAxis::n ? n : k; }
  std::string letters(MatrixAxis axis) const { return letters_of(axis, extent(axis)); }
  std::string letters(uint32_t operand) const {
    return letters(operand_axes.at(operand)[0]) + letters(operand_axes.at(operand)[1]);
  }
};

// What each bit of a lane's number, and of an index among that lane's elements, is in the element's position.
// The lowest bit comes first.
struct MatrixLayout {
  std::string lane, index;

  uint32_t count() const { return 1U << index.size(); }
  bool operator==(const MatrixLayout&) const = default;

  // Whether it has each of `letters` once, and otherwise only repeats.
  bool holds_exactly(const std::string& letters) const {
    std::string own = lane + index;
    std::erase(own, repeated_bit);
    return std::ranges::is_permutation(own, letters);
  }
};

// The layouts of PTX's mma instructions, continued to larger shapes. `bits` is the width of the inputs.
inline MatrixLayout ptx_layout(uint32_t operand, MatrixShape shape, uint32_t bits) {
  using enum MatrixAxis;
  if (operand == accumulator_operand) {
    return {letters_of(n, 8, 2) + letters_of(m, 8),
            letters_of(n, 2) + letters_of(m, shape.m, 8) + letters_of(n, shape.n, 8)};
  }
  const uint32_t packed = std::max(32 / bits, 1U);
  const std::string further_depth = letters_of(k, shape.k, 4 * packed);
  const std::string further =
      operand == 0 ? letters_of(m, std::min(shape.m, 16U), 8) + further_depth + letters_of(m, shape.m, 16)
                   : further_depth + letters_of(n, shape.n, 8);
  return {letters_of(k, 4 * packed, packed) + letters_of(operand == 0 ? m : n, 8), letters_of(k, packed) + further};
}

struct MatrixUnit {
  MatrixShape shape;
  uint32_t input, accumulator;  // PK_MATRIX_*
  std::array<MatrixLayout, 3> layouts;

  static MatrixUnit like_ptx(MatrixShape shape, uint32_t input, uint32_t accumulator) {
    const uint32_t bits = matrix_types.at(input).bits;
    return {shape,
            input,
            accumulator,
            {ptx_layout(0, shape, bits), ptx_layout(1, shape, bits), ptx_layout(2, shape, bits)}};
  }

  uint32_t type_of(uint32_t operand) const { return operand == accumulator_operand ? accumulator : input; }

  // Whether a warp can run it, with each of its layouts complete.
  bool is_valid() const {
    constexpr size_t most_index_bits = 7;
    for (const uint32_t extent : {shape.m, shape.n, shape.k}) {
      if (!std::has_single_bit(extent) || extent > max_matrix_extent) return false;
    }
    for (uint32_t operand = 0; operand < layouts.size(); ++operand) {
      const MatrixLayout& layout = layouts.at(operand);
      if (layout.lane.size() != layouts[0].lane.size() || layout.lane.size() > 5 ||
          layout.index.size() > most_index_bits || !layout.holds_exactly(shape.letters(operand)))
        return false;
    }
    return true;
  }

  // As docs/kernel-abi.md describes it.
  std::string trait() const {
    std::string text = "matrix-" + std::to_string(shape.m) + "x" + std::to_string(shape.n) + "x" +
                       std::to_string(shape.k) + "-" + matrix_types.at(input).name + "-" +
                       matrix_types.at(accumulator).name;
    if (layouts == like_ptx(shape, input, accumulator).layouts) return text;
    for (const MatrixLayout& layout : layouts) text += "-" + layout.lane + "." + layout.index;
    return text;
  }
};

}  // namespace pk::support
