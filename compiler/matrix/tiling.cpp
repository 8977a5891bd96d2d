// A product of any shape, from a unit's instruction. If the unit has fewer lanes than a warp, each group of lanes
// computes its own tiles of the result. Emulation is a unit of one lane that multiplies two numbers.
#include "compiler/matrix/products.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using support::accumulator_operand;
using support::repeated_bit;

std::string only(std::string letters, StringRef kept) {
  std::erase_if(letters, [&](char letter) { return !kept.contains(letter); });
  return letters;
}

std::string repeating_others(std::string letters, StringRef kept) {
  std::ranges::replace_if(letters, [&](char letter) { return !kept.contains(letter); }, repeated_bit);
  return letters;
}

// The bits of a position that lie outside one tile.
struct Tiling {
  std::string groups;  // those that tell a warp's groups of lanes apart
  std::string steps;   // those that tell a group's instructions apart, with the depth last

  // `wanted` has the lanes of the accumulator as it is kept.
  Tiling(const MatrixUnit& unit, MatrixShape shape, StringRef wanted)
      : steps(support::letters_of(MatrixAxis::m, shape.m, unit.shape.m) +
              support::letters_of(MatrixAxis::n, shape.n, unit.shape.n)) {
    groups = repeating_others(wanted.drop_front(unit.layouts[0].lane.size()).str(), steps);
    std::erase_if(steps, [&](char letter) { return is_contained(groups, letter); });
    for (char& letter : groups) {
      if (letter != repeated_bit || steps.empty()) continue;
      letter = steps.front();
      steps.erase(0, 1);
    }
    steps += support::letters_of(MatrixAxis::k, shape.k, unit.shape.k);
  }

  MatrixLayout layout(const MatrixUnit& unit, MatrixShape shape, unsigned operand) const {
    const std::string letters = shape.letters(operand);
    const MatrixLayout& tile = unit.layouts.at(operand);
    return {tile.lane + repeating_others(groups, letters), tile.index + only(steps, letters)};
  }
};

// The nearest layout that has `count` elements in a lane. Lanes give up their repeats if they must.
MatrixLayout fit(const MatrixLayout& layout, StringRef letters, unsigned count) {
  MatrixLayout result{repeating_others(layout.lane, letters), only(layout.index, letters)};
  for (; result.count() > count; result.index.pop_back())
    result.lane.at(result.lane.rfind(repeated_bit)) = result.index.back();
  result.index.resize(Log2_32(count), repeated_bit);
  return result;
}

}  // namespace

const MatrixUnit* best_unit(ArrayRef<MatrixUnit> units, MatrixShape shape,
                            function_ref<bool(const MatrixUnit&)> is_usable) {
  // The least padding, and then the fewest instructions.
  const auto cost = [&](const MatrixUnit& unit) {
    const auto [m, n, k] = unit.shape;
    return std::pair(std::max(m, shape.m) * std::max(n, shape.n) * std::max(k, shape.k), ~(m * n * k));
  };
  const MatrixUnit* best = nullptr;
  for (const MatrixUnit& unit : units) {
    if (is_usable(unit) && (best == nullptr || cost(unit) < cost(*best))) best = &unit;
  }
  return best;
}

MatrixLayout layout_of(MatrixKind kind, ArrayRef<MatrixUnit> units) {
  const auto operand = static_cast<unsigned>(kind.use);
  const MatrixShape shape = shape_of(kind);
  const std::string letters = shape.letters(operand);
  MatrixLayout usual = fit(support::ptx_layout(operand, shape, bits_of(kind.element)), letters, kind.count);
  const MatrixUnit* unit = best_unit(units, shape, [&](const MatrixUnit& candidate) {
    if (kind.has_ptx_layout || kind.element == MatrixElement::float64) return false;
    return candidate.accumulator != PK_MATRIX_FLOAT16 &&
           (operand == accumulator_operand || candidate.input == static_cast<uint32_t>(kind.element));
  });
  if (unit == nullptr) return usual;
  const Tiling tiling(*unit, shape, support::ptx_layout(accumulator_operand, shape, 32).lane);
  const MatrixLayout own = fit(tiling.layout(*unit, shape, operand), letters, kind.count);
  // The order within a lane costs nothing, and some programs count on NVIDIA's.
  return own.lane == usual.lane ? usual : own;
}

Fragment multiply_in_tiles(Builder& builder, const Target& target, const Product& product, const MatrixUnit& unit,
                           Instructor instruction) {
  const Tiling tiling(unit, product.shape, product.c.layout.lane);
  std::array operands{product.a, product.b, product.c};
  for (const auto& [operand, fragment] : enumerate(operands))
    fragment = rearrange(builder, target, fragment, tiling.layout(unit, product.shape, operand));
  // Lanes that took different ways may be at different parts of the kernel, and the instruction needs them together.
  if (schedules_lanes(target) && !unit.layouts[0].lane.empty()) sync_warp(builder);
  for (unsigned step = 0; step < 1U << tiling.steps.size(); ++step) {
    const auto tile = [&](unsigned operand) {
      const std::string own = only(tiling.steps, product.shape.letters(operand));
      size_t number = 0;
      for (const auto& [bit, letter] : enumerate(own)) number |= (step >> tiling.steps.find(letter) & 1) << bit;
      const size_t count = unit.layouts.at(operand).count();
      return MutableArrayRef(operands.at(operand).elements).slice(number * count, count);
    };
    copy(instruction(tile(0), tile(1), tile(accumulator_operand)), tile(accumulator_operand).begin());
  }
  return operands.back();
}

}  // namespace pk::compiler
