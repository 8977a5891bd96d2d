#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "compiler/ptx/syntax.hpp"

namespace pk::compiler::ptx {

using namespace llvm;

bool Spelling::has(StringRef word) const { return is_contained(words, word); }

StringRef Spelling::type(unsigned index) const {
  for (const std::string& word : words) {
    if (type_bits(word) != 0 && index-- == 0) return word;
  }
  return "";
}

unsigned type_bits(StringRef word) {
  const unsigned count = word.consume_back("x2") ? 2 : 1;
  unsigned bits = 0;
  if (!word.empty() && StringRef("bsuf").contains(word.front()) && !word.drop_front().getAsInteger(10, bits))
    return count * bits;
  return count * StringSwitch<unsigned>(word)
                     .Case("pred", 1)
                     .Cases({"e4m3", "e5m2"}, 8)
                     .Case("bf16", 16)
                     .Case("tf32", 32)
                     .Default(0);
}

bool matches(StringRef pattern, const Spelling& spelling) {
  const auto offers = [](StringRef choice, StringRef word) {
    return is_contained(split(choice.rtrim('?'), '|'), word);
  };
  const auto [first, rest] = pattern.split('.');
  if (!offers(first, spelling.words.front())) return false;
  SmallVector<StringRef, 16> choices;
  SplitString(rest, choices, ".");
  auto* after_types = choices.begin();
  for (const std::string& word : drop_begin(spelling.words)) {
    const bool is_type = type_bits(word) != 0;
    auto* found = std::find_if(is_type ? after_types : choices.begin(), choices.end(),
                               [&](StringRef choice) { return offers(choice, word); });
    if (found == choices.end()) return false;
    *found = "?";
    if (is_type) after_types = found;
  }
  return all_of(choices, [](StringRef choice) { return choice.ends_with("?"); });
}

}  // namespace pk::compiler::ptx
