#include "compiler/frontend/raw_tokens.hpp"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace pk::compiler {

std::vector<RawToken> raw_tokens(llvm::StringRef text, size_t begin, size_t end) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin() + begin, text.end());
  std::vector<RawToken> tokens;
  bool in_directive = false;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const size_t start = lexer.getCurrentBufferOffset() - token.getLength();
    if (start >= end) break;
    if (token.isAtStartOfLine()) in_directive = token.is(clang::tok::hash);
    tokens.push_back({text.substr(start, token.getLength()), token.is(clang::tok::raw_identifier), in_directive});
  }
  return tokens;
}

}  // namespace pk::compiler
