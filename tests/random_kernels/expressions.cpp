#include "random_kernels/expressions.hpp"

#include <algorithm>

namespace pk::test::random {
namespace {

// $ is any integer and # a type. Arithmetic that could overflow is unsigned.
const std::vector<std::string> operations = {
    "#(u64($) + u64($))",
    "#(u64($) + u64($))",
    "#(u64($) - u64($))",
    "#(u64($) * u64($))",
    "#(u32($) * 2654435761u)",
    "(i32(i16($)) * i32(i8($)) - u8($))",
    "(i64(i32($)) * i64(i32($)) >> 32)",
    "(#($) ^ #($))",
    "(#($) ^ #($))",
    "(#($) | #($))",
    "(#($) & ~#($))",
    "(#($) / safe_divisor<#>($))",
    "(#($) % safe_divisor<#>($))",
    "(#($) / 10)",
    "(#($) % 7)",
    "(#($) >> u32($) % (8 * sizeof(#)))",
    "#(u64($) << u32($) % (8 * sizeof(#)))",
    "smaller<#>($, $)",
    "larger<#>($, $)",
    "rotate<u32>($, $)",
    "rotate<u64>($, $)",
    "rotate<u8>($, $)",
    "__builtin_popcountll(#($))",
    "__builtin_clz(u32($) | 1)",
    "__builtin_bswap32($)",
    "i32(float(i8($)) * float(u8($)) / 4)",
    "i64(double(i32($)) + double(u16($)))",
    "in[u32($) % 16]",
    "at<#>((void*)in, 64, $)",
};

const std::vector<std::string> comparisons = {
    "(#($) < #($))",     "(#($) >= #($))",    "((u32($) >> 3 & 1) != 0)",
    "(u32($) % 3 == 0)", "(u32($) % 5 != 0)", "(u8($) % 4 != u8($) % 4)",
};

// These are built with braces, which roll the dice in order.
struct Value : Code {
  Value(std::string text, std::vector<Code> parts = {}) : Code{std::move(text), std::move(parts), "1", true} {}
};

struct Pointer : Code {
  Pointer(std::string text, std::vector<Code> parts = {}) : Code{std::move(text), std::move(parts), "global"} {}
};

}  // namespace

std::string substitute(const std::string& pattern, const std::string& text) {
  std::string result;
  for (const char letter : pattern) result += letter == '#' ? text : std::string(1, letter);
  return result;
}

Code Expressions::fill_in(const std::string& pattern, Group group, int depth) {
  Code code = Value{substitute(pattern, dice_.type())};
  for (auto count = std::ranges::count(pattern, '$'); count > 0; --count) code.parts.push_back(value(group, depth));
  return code;
}

Code Expressions::leaf(Group group) {
  if (dice_.one_in(8)) return Value{dice_.number_below(20)};
  if (dice_.one_in(12))
    return Value{dice_.pick({"0x7F", "0x80", "0xFFFF", "0x7FFFFFFF", "0x80000000u", "(-1)", "(1ull << 63)"})};
  std::vector<std::string> names;
  for (const Variable& variable : in_scope) {
    if (variable.agreed_by <= group) names.push_back(variable.name);
  }
  return Value{dice_.pick(names)};
}

Code Expressions::load(int depth) {
  if (!features_.barriers || !dice_.one_in(3)) return Value{"(+$)", {place(depth)}};
  return fill_in("at<#>(board, 8 * threads, $)", Group::thread, depth);
}

Code Expressions::value(Group group, int depth) {
  if (depth <= 0 || dice_.one_in(3)) return leaf(group);
  if (group == Group::thread && dice_.one_in(4)) return load(depth - 1);
  if (dice_.one_in(10)) return condition(group, depth - 1);
  if (dice_.one_in(10)) {
    return Value{substitute("($ ? #($) : #($))", dice_.type()),
                 {condition(group, depth - 1), value(group, depth - 1), value(group, depth - 1)}};
  }
  return fill_in(dice_.pick(operations), group, depth - 1);
}

Code Expressions::condition(Group group, int depth) {
  if (depth > 0 && dice_.one_in(5)) {
    return Value{dice_.pick({"($ && $)", "($ || $)", "(!$ != !$)"}),
                 {condition(group, depth - 1), condition(group, depth - 1)}};
  }
  if (group == Group::thread && features_.pointers && dice_.one_in(12))
    return Value{"($ == $)", {pointer(0), pointer(0)}};
  return fill_in(dice_.pick(comparisons), group, depth - 1);
}

Code Expressions::pointer(int depth) {
  if (!features_.pointers || dice_.one_in(4)) return Pointer{dice_.pick({"global", "shared", "local"})};
  switch (depth <= 0 ? 0 : dice_.below(8)) {
    case 1:
      return Pointer{"($ ? $ : $)", {condition(Group::thread, 1), pointer(depth - 1), pointer(depth - 1)}};
    case 2:
      return Pointer{"either($, $, $)", {condition(Group::thread, 1), pointer(depth - 1), pointer(depth - 1)}};
    case 3:
      return Pointer{"table[u32($) % 3]", {value(Group::thread, 1)}};
    case 4:
      return Pointer{"(local + ($ & 1))", {value(Group::thread, 1)}};
    case 5:
      return Pointer{"parked[t]"};
    default:
      return Pointer{"p" + dice_.number_below(2)};
  }
}

Code Expressions::place(int depth) {
  switch (dice_.below(7)) {
    case 0:
      return {"narrow[t]"};
    case 1:
      return {"list[u32($) % 5]", {value(Group::thread, depth)}};
    case 2:
      return {"$->" + dice_.pick({"word", "wide", "low", "high", "last"}), {pointer(depth)}};
    case 3:
      return {dice_.pick({"$->bytes[u32($) % 3]", "$->pairs[$ & 1].tag", "$->pairs[$ & 1].half"}),
              {pointer(depth), value(Group::thread, depth)}};
    default:
      return {substitute("at<#>($, 32, $)", dice_.type()), {pointer(depth), value(Group::thread, depth)}};
  }
}

}  // namespace pk::test::random
