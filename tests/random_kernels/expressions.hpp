// Random integer and pointer expressions. None has a side effect, so their order of evaluation is free.
#pragma once

#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "random_kernels/code.hpp"

namespace pk::test::random {

// The standard's distributions differ between libraries; its engines don't.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t word() { return engine_(); }
  uint32_t below(size_t limit) { return static_cast<uint32_t>(engine_() % limit); }
  bool one_in(uint32_t chances) { return below(chances) == 0; }
  std::string number_below(uint32_t limit) { return std::to_string(below(limit)); }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  std::string type() { return pick({"u8", "i8", "u16", "i16", "u32", "i32", "u32", "i32", "u64", "i64"}); }

 private:
  std::mt19937_64 engine_;
};

// The threads that reach a place together, or that agree on a value. Each holds the next.
enum class Group { block, lanes, thread };

struct Variable {
  std::string name;
  Group agreed_by;
};

// Each kernel leaves some features out, since a compiler takes other paths without them.
struct Features {
  bool barriers, warps, returns, gotos, pointers, calls, atomics;
};

inline constexpr uint32_t variable_count = 6;

class Expressions {
 public:
  Expressions(Dice& dice, const Features& features) : dice_(dice), features_(features) {}

  // On these, all of `group` agree.
  Code value(Group group, int depth = 3);
  Code condition(Group group, int depth = 2);

  // To one of the thread's own cells.
  Code pointer(int depth = 2);

  // An integer that only this thread uses.
  Code place(int depth = 1);

  std::vector<Variable> in_scope;

 private:
  Code leaf(Group group);
  Code load(int depth);
  Code fill_in(const std::string& pattern, Group group, int depth);

  Dice& dice_;
  const Features& features_;
};

// Replaces each # in `pattern` with `text`.
std::string substitute(const std::string& pattern, const std::string& text);

}  // namespace pk::test::random
