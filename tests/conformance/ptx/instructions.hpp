// Compares PTX instructions with references on the host that follow NVIDIA's manual. The cuda backend runs the
// instructions themselves, which checks the references. The others run their translations.
#pragma once

#include "conformance/language/expressions.hpp"

// The reference is an expression in the sources a, b and c, each cut to its register's width.
#define INSTRUCTION(name, kinds, ...)                                                                           \
  instruction(name, kinds, [=]([[maybe_unused]] u64 a, [[maybe_unused]] u64 b, [[maybe_unused]] u64 c) -> u64 { \
    return __VA_ARGS__;                                                                                         \
  })

namespace pk::test::ptx {

using namespace language;

__extension__ using i128 = __int128;

// `kinds` has a letter for the result and then one for each source:
//   h, r, l   16, 32 or 64 bits
//   p         a predicate, which as a source is the operand's lowest bit
//   f, d      a float or a double, with all NaNs alike
//   H, B      a half or a bfloat16, likewise
//   X, Y      a pair of those
// `text` is an instruction's name, or whole statements with the operands %0 to %3.
Expression instruction(const std::string& text, const std::string& kinds, std::function<u64(u64, u64, u64)> reference);

using Instructions = std::vector<Expression>;

inline void add(Instructions& all, const Instructions& more) { all.insert(all.end(), more.begin(), more.end()); }

std::string own_target();

// Devices before sm_80 get translations, as other backends do.
inline bool has_sm90_instructions() { return !own_target().starts_with("cuda:sm_8"); }

// Leaves out the instructions that a CUDA device lacks.
void compare_instructions(Instructions instructions, const std::vector<Operands>& operands);

struct IntegerType {
  std::string name;
  unsigned bits;
  bool is_signed;

  // The register for it.
  std::string kinds(size_t count) const { return std::string(count, bits <= 16 ? 'h' : bits == 32 ? 'r' : 'l'); }
  i128 value(u64 raw) const;
  i128 clamp(i128 exact) const;
};

// From a name such as "s32".
IntegerType integer_type(const std::string& name);

// Edge values in all pairs, and random words, of which some are small.
std::vector<Operands> integer_operands();

}  // namespace pk::test::ptx
