#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <array>
#include <bit>

#include "compiler/ptx/syntax.hpp"

namespace pk::compiler::ptx {
namespace {

using namespace llvm;

// C's, from the one that binds least.
const std::array<std::vector<StringRef>, 6> binary_operators{
    {{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/"}}};

constexpr uint64_t max_register_count = 1 << 16;

bool is_name_letter(char letter) { return isAlnum(letter) || StringRef("_$%.").contains(letter); }

// Hints for the caches change no result. Without clusters, each block is a cluster of its own.
Spelling spell(const std::string& text) {
  Spelling spelling{text};
  for (const StringRef word : split(text, '.')) {
    if (word.starts_with("L1::") || word.starts_with("L2::")) continue;
    spelling.words.emplace_back(StringSwitch<StringRef>(word)
                                    .Cases({"shared::cta", "shared::cluster"}, "shared")
                                    .Case("cluster", "cta")
                                    .Default(word));
  }
  return spelling;
}

class Parser {
 public:
  explicit Parser(StringRef text) : rest_(text) { skip_space(); }

  Statement whole() {
    Statement all{Statement::Kind::block};
    // A brace that closes nothing here belongs to an earlier `asm` statement.
    while (!rest_.empty()) append_range(all.body, block().body);
    return all;
  }

 private:
  void skip_space() {
    for (rest_ = rest_.ltrim(); rest_.starts_with("//") || rest_.starts_with("/*"); rest_ = rest_.ltrim())
      rest_ = rest_.drop_front(2).split(rest_.starts_with("//") ? "\n" : "*/").second;
  }

  bool accept(StringRef token) {
    if (!rest_.consume_front(token)) return false;
    skip_space();
    return true;
  }

  [[noreturn]] void complain(const Twine& expected) const {
    const StringRef place = rest_.take_until([](char letter) { return letter == '\n' || letter == ';'; });
    refuse("inline PTX has " + (rest_.empty() ? "nothing" : "`" + (place.empty() ? ";" : place.str()) + "`") +
           " where " + expected + " should be");
  }

  void expect(StringRef token) {
    if (!accept(token)) complain("`" + token + "`");
  }

  std::string word() {
    size_t length = 0;
    const auto continues_exponent = [&] {
      const StringRef before = rest_.take_front(length);
      return StringRef("+-").contains(rest_[length]) && before.ends_with_insensitive("e") && isDigit(before.front()) &&
             before.drop_back().find_first_not_of("0123456789.") == StringRef::npos;
    };
    while (length < rest_.size()) {
      if (rest_.substr(length).starts_with("::")) {
        length += 2;
      } else if (is_name_letter(rest_[length]) || continues_exponent()) {
        ++length;
      } else {
        break;
      }
    }
    if (length == 0) complain("a name or a number");
    std::string found = rest_.take_front(length).str();
    accept(found);
    return found;
  }

  static Operand number(StringRef text) {
    Operand result{Operand::Kind::integer};
    StringRef digits = text;
    result.is_single = digits.consume_front_insensitive("0f");
    if (result.is_single || digits.consume_front_insensitive("0d")) {
      result.kind = Operand::Kind::real;
      if (!digits.getAsInteger(16, result.bits)) return result;
    } else if (!text.rtrim('U').getAsInteger(0, result.bits)) {
      return result;
    } else if (double value = 0; !text.getAsDouble(value)) {
      return {.kind = Operand::Kind::real, .bits = std::bit_cast<uint64_t>(value)};
    }
    refuse("`" + text + "` is not a number in PTX");
  }

  Operand primary() {
    for (const StringRef sign : {"-", "+", "!", "~"}) {
      if (accept(sign)) return {.kind = Operand::Kind::operation, .text = sign.str(), .parts = {primary()}};
    }
    if (accept("(")) return closed_by(")", expression());
    if (accept("[")) return closed_by("]", {.kind = Operand::Kind::address, .parts = operands()});
    if (accept("{")) return closed_by("}", {.kind = Operand::Kind::list, .parts = operands()});
    const std::string text = word();
    return isDigit(text.front()) || text.front() == '.' ? number(text) : Operand{Operand::Kind::name, text};
  }

  Operand closed_by(StringRef bracket, Operand inner) {
    expect(bracket);
    return inner;
  }

  Operand expression(size_t level = 0) {
    if (level == binary_operators.size()) return primary();
    Operand left = expression(level + 1);
    for (;;) {
      const auto found = find_if(binary_operators[level], [&](StringRef sign) { return accept(sign); });
      if (found == binary_operators[level].end()) return left;
      left = {.kind = Operand::Kind::operation, .text = found->str(), .parts = {left, expression(level + 1)}};
    }
  }

  std::vector<Operand> operands() {
    std::vector<Operand> all{expression()};
    while (accept(",")) all.push_back(expression());
    return all;
  }

  // "r<3>" declares r0, r1 and r2.
  std::vector<Operand> register_names() {
    std::vector<Operand> names;
    do {
      const std::string name = word();
      if (!accept("<")) {
        names.push_back({Operand::Kind::name, name});
        continue;
      }
      const uint64_t count = closed_by(">", number(word())).bits;
      if (count > max_register_count) refuse("inline PTX declares " + Twine(count) + " registers at once");
      for (uint64_t index = 0; index < count; ++index)
        names.push_back({Operand::Kind::name, name + std::to_string(index)});
    } while (accept(","));
    return names;
  }

  Statement statement() {
    if (accept("{")) return block();
    Statement result{Statement::Kind::instruction};
    if (accept("@")) result.guard = primary();
    std::string name = word();
    if (accept(":")) return {.kind = Statement::Kind::label, .spelling = {name}};
    while (rest_.starts_with(".")) name += word();
    result.spelling = spell(name);
    if (StringRef(name).starts_with(".reg.")) {
      result.kind = Statement::Kind::registers;
      result.operands = register_names();
    } else if (name.front() == '.') {
      refuse("the PTX directive `" + name + "` works only on the cuda backend");
    } else if (!rest_.starts_with(";")) {
      result.operands = operands();
    }
    if (StringRef(name).contains("L2::cache_hint") && !result.operands.empty()) result.operands.pop_back();
    expect(";");
    return result;
  }

  Statement block() {
    Statement result{Statement::Kind::block};
    while (!rest_.empty() && !result.is_closed) {
      if (rest_.starts_with(".pragma")) {
        rest_ = rest_.drop_until([](char letter) { return letter == ';'; });
      } else if (accept("}")) {
        result.is_closed = true;
      } else if (!accept(";")) {
        result.body.push_back(statement());
      }
    }
    return result;
  }

  StringRef rest_;
};

}  // namespace

Statement parse(StringRef text) { return Parser(text).whole(); }

}  // namespace pk::compiler::ptx
