#include "compiler/frontend/declarations.hpp"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <vector>

namespace pk::compiler {
namespace {

// Each token is a piece of the text.
using Tokens = llvm::ArrayRef<llvm::StringRef>;

std::vector<llvm::StringRef> tokens_outside_directives(llvm::StringRef text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  std::vector<llvm::StringRef> tokens;
  bool in_directive = false;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) in_directive = token.is(clang::tok::hash);
    if (!in_directive) tokens.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
  return tokens;
}

// Takes one declaration from the front. The opening or closing of a namespace counts as one.
Tokens take_declaration(Tokens& tokens) {
  bool is_function = false;
  int depth = 0;
  size_t count = 0;
  while (count < tokens.size()) {
    const llvm::StringRef token = tokens[count++];
    const llvm::StringRef next = count < tokens.size() ? tokens[count] : "";
    if (depth == 0) {
      const bool opens_scope =
          token == "{" && count > 1 &&
          (tokens[count - 2].starts_with("\"") || llvm::is_contained(tokens.take_front(count), "namespace"));
      const bool is_label = token == ":" && count == 2;
      if (token == ";" || token == "}" || opens_scope || is_label) break;
      is_function |=
          token == "(" && count > 1 && !tokens[count - 2].starts_with("__") && tokens[count - 2] != "alignas";
    }
    depth += static_cast<int>(token == "{" || token == "(") - static_cast<int>(token == "}" || token == ")");
    if (depth == 0 && token == "}" && is_function && next != "," && next != "{" && next != ";") break;
  }
  const Tokens declaration = tokens.take_front(count);
  tokens = tokens.drop_front(count);
  return declaration;
}

}  // namespace

std::optional<TextRange> host_declaration_at(llvm::StringRef text, unsigned offset,
                                             llvm::ArrayRef<unsigned> device_marks) {
  const std::vector<llvm::StringRef> all = tokens_outside_directives(text);
  bool in_class = false;
  for (Tokens rest = all; !rest.empty();) {
    const Tokens declaration = take_declaration(rest);
    const TextRange range{static_cast<unsigned>(declaration.front().begin() - text.begin()),
                          static_cast<unsigned>(declaration.back().end() - text.begin())};
    if (!range.contains(offset)) continue;
    if (llvm::none_of(device_marks, [&](unsigned mark) { return range.contains(mark); })) {
      // Without a field or a virtual function, a class would have another layout than the host's.
      const auto* parenthesis = llvm::find(declaration, "(");
      const bool is_plain_function =
          parenthesis + 1 < declaration.end() && parenthesis[1] != "*" && !llvm::is_contained(declaration, "virtual") &&
          llvm::is_contained({"}", ")", "const", "noexcept"},
                             declaration.back() == ";" ? declaration.end()[-2] : declaration.back());
      return !in_class || is_plain_function ? std::optional(range) : std::nullopt;
    }
    const auto* body = llvm::find(declaration, "{");
    if (body == declaration.end() || declaration.back() != ";") break;
    rest = Tokens(body + 1, declaration.end());
    in_class = true;
  }
  return std::nullopt;
}

void blank(std::string& text, TextRange range) {
  for (const llvm::StringRef token : tokens_outside_directives(text)) {
    const auto begin = static_cast<unsigned>(token.begin() - text.data());
    if (!range.contains(begin)) continue;
    for (size_t index = begin; index < begin + token.size(); ++index) {
      if (text[index] != '\n') text[index] = ' ';
    }
  }
}

}  // namespace pk::compiler
