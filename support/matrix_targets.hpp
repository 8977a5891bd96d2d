// The matrix units that a target has.
#pragma once

#include <charconv>
#include <optional>
#include <vector>

#include "support/matrix_unit.hpp"

namespace pk::support {
namespace matrix_targets {

// Takes the text before `separator` off the front, and the separator too.
inline std::string_view take(std::string_view& text, char separator) {
  const std::string_view word = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

// 0 if the text does not start with one.
inline uint32_t leading_number(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

inline uint32_t type_named(std::string_view name) {
  return std::ranges::find(matrix_types, name, &MatrixType::name) - matrix_types.begin();
}

// The shapes of PTX's wmma instructions.
inline std::vector<MatrixUnit> nvidia_units(uint32_t sm) {
  std::vector<MatrixUnit> units;
  const auto add = [&](uint32_t input, uint32_t accumulator) {
    for (const MatrixShape shape : {MatrixShape{16, 16, 16}, {32, 8, 16}, {8, 32, 16}})
      units.push_back(MatrixUnit::like_ptx(shape, input, accumulator));
  };
  add(PK_MATRIX_FLOAT16, PK_MATRIX_FLOAT32);
  add(PK_MATRIX_FLOAT16, PK_MATRIX_FLOAT16);
  if (sm < 72) return units;
  add(PK_MATRIX_INT8, PK_MATRIX_INT32);
  add(PK_MATRIX_UINT8, PK_MATRIX_INT32);
  if (sm < 80) return units;
  add(PK_MATRIX_BFLOAT16, PK_MATRIX_FLOAT32);
  units.push_back(MatrixUnit::like_ptx({16, 16, 8}, PK_MATRIX_TF32, PK_MATRIX_FLOAT32));
  units.push_back(MatrixUnit::like_ptx({8, 8, 4}, PK_MATRIX_FLOAT64, PK_MATRIX_FLOAT64));
  return units;
}

// WMMA in waves of 32. A lane has a row of A, and a column of the others. On RDNA 3, both halves of a wave hold all
// of A and B, and every second row of the accumulator. On RDNA 4, each has one half of all three.
inline std::vector<MatrixUnit> amd_units(bool is_rdna4) {
  using enum MatrixAxis;
  const auto input = [&](MatrixAxis axis) {
    return is_rdna4 ? MatrixLayout{letters_of(axis, 16) + letters_of(k, 16, 8), letters_of(k, 8)}
                    : MatrixLayout{letters_of(axis, 16) + repeated_bit, letters_of(k, 16)};
  };
  const MatrixLayout sums = is_rdna4 ? MatrixLayout{letters_of(n, 16) + letters_of(m, 16, 8), letters_of(m, 8)}
                                     : MatrixLayout{letters_of(n, 16) + letters_of(m, 2), letters_of(m, 16, 2)};
  const auto unit = [&](uint32_t type, uint32_t accumulator) {
    return MatrixUnit{{16, 16, 16}, type, accumulator, {input(m), input(n), sums}};
  };
  return {unit(PK_MATRIX_FLOAT16, PK_MATRIX_FLOAT32), unit(PK_MATRIX_BFLOAT16, PK_MATRIX_FLOAT32),
          unit(PK_MATRIX_INT8, PK_MATRIX_INT32), unit(PK_MATRIX_UINT8, PK_MATRIX_INT32)};
}

}  // namespace matrix_targets

inline std::optional<MatrixUnit> parse_matrix_trait(std::string_view trait) {
  using namespace matrix_targets;
  std::string_view rest = trait;
  if (take(rest, '-') != "matrix") return std::nullopt;
  const MatrixShape shape{leading_number(take(rest, 'x')), leading_number(take(rest, 'x')),
                          leading_number(take(rest, '-'))};
  const uint32_t input = type_named(take(rest, '-'));
  const uint32_t accumulator = type_named(take(rest, '-'));
  if (std::max(input, accumulator) >= matrix_types.size() ||
      std::max({shape.m, shape.n, shape.k}) > max_matrix_extent || !is_matrix_pair(input, accumulator))
    return std::nullopt;
  MatrixUnit unit = MatrixUnit::like_ptx(shape, input, accumulator);
  for (MatrixLayout& layout : unit.layouts) {
    if (!rest.empty()) layout = {std::string(take(rest, '.')), std::string(take(rest, '-'))};
  }
  return unit.is_valid() && unit.trait() == trait ? std::optional(unit) : std::nullopt;
}

// `target` is a full name, as images record it.
inline std::vector<MatrixUnit> matrix_units(std::string_view target) {
  using namespace matrix_targets;
  constexpr std::string_view cuda = "cuda:sm_";
  if (target.starts_with(cuda)) return nvidia_units(leading_number(target.substr(cuda.size())));
  if (target.find("wavefrontsize64") == std::string_view::npos) {
    if (target.starts_with("hip:gfx11")) return amd_units(false);
    if (target.starts_with("hip:gfx120") || target.starts_with("hip:gfx12-generic")) return amd_units(true);
  }
  std::vector<MatrixUnit> units;
  if (take(target, ':') != "vulkan") return units;
  while (!target.empty()) {
    if (const auto unit = parse_matrix_trait(take(target, ','))) units.push_back(*unit);
  }
  return units;
}

}  // namespace pk::support
