#include "compiler/frontend/conditions.hpp"

#include <clang/Lex/Preprocessor.h>

#include "compiler/frontend/raw_tokens.hpp"

namespace pk::compiler {
namespace {

std::vector<RawToken> tokens_between(const clang::SourceManager& sources, clang::SourceLocation begin, size_t end) {
  const auto [file, offset] = sources.getDecomposedLoc(begin);
  const llvm::StringRef text = sources.getBufferData(file);
  return raw_tokens(text, text.rfind('#', offset), end);
}

bool is_host_function(const Declaration& declaration) {
  return !declaration.must_stay && !declaration.shapes_parent &&
         llvm::all_of(declaration.names,
                      [](const DeclaredName& name) { return name.kind == DeclaredName::Kind::host_function; });
}

}  // namespace

void Conditions::If(clang::SourceLocation place, clang::SourceRange /*condition*/, ConditionValueKind /*value*/) {
  test_condition(place, place);
}

void Conditions::Elif(clang::SourceLocation place, clang::SourceRange /*condition*/, ConditionValueKind value,
                      clang::SourceLocation start) {
  if (value != CVK_NotEvaluated) test_condition(start, place);
}

void Conditions::Ifdef(clang::SourceLocation place, const clang::Token& name, const clang::MacroDefinition& /*macro*/) {
  llvm::StringSet<> seen;
  if (!preprocessor_.getSourceManager().isInSystemHeader(place)) {
    test_name(place, name.getIdentifierInfo()->getName(), seen);
  }
}

void Conditions::Ifndef(clang::SourceLocation place, const clang::Token& name, const clang::MacroDefinition& macro) {
  Ifdef(place, name, macro);
}

void Conditions::test_condition(clang::SourceLocation start, clang::SourceLocation place) {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  if (sources.isInSystemHeader(place)) return;
  // The preprocessor has just read the directive.
  const size_t end = static_cast<clang::Lexer*>(preprocessor_.getCurrentFileLexer())->getCurrentBufferOffset();
  llvm::StringSet<> seen;
  for (const RawToken& token : tokens_between(sources, place, end)) {
    if (token.is_identifier) test_name(start, token.text, seen);
  }
}

void Conditions::test_name(clang::SourceLocation start, llvm::StringRef name, llvm::StringSet<>& seen) {
  if (!seen.insert(name).second) return;
  if (const auto derived = derived_.find(name); derived != derived_.end()) {
    open_.try_emplace(start, derived->second);
  } else if (const clang::MacroInfo* macro = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name))) {
    for (const clang::Token& token : macro->tokens()) {
      if (token.is(clang::tok::identifier)) test_name(start, token.getIdentifierInfo()->getName(), seen);
    }
  } else if (absent_.would_define(name)) {
    open_.try_emplace(start, name);
  }
}

void Conditions::Endif(clang::SourceLocation place, clang::SourceLocation start) {
  const auto open = open_.find(start);
  if (open == open_.end()) return;
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  std::vector<Token> code;
  bool is_marked = false;
  llvm::StringRef previous;
  for (const RawToken& token : tokens_between(sources, start, sources.getFileOffset(place))) {
    if (!token.in_directive) {
      const bool is_keyword =
          token.is_identifier && preprocessor_.getIdentifierInfo(token.text)->isKeyword(preprocessor_.getLangOpts());
      code.push_back({token.text.str(), token.is_identifier && !is_keyword});
      is_marked |= llvm::is_contained({"__global__", "__device__", "__constant__", "__shared__"}, token.text);
    } else if (previous == "define" || previous == "undef") {
      derived_.try_emplace(token.text, open->second);
    } else if (previous == "include" && token.text.starts_with("\"")) {
      // The source's own header may hold anything.
      is_marked = true;
    }
    previous = token.text;
  }
  doubts_.push_back({start, open->second, false, is_marked || !code.empty(),
                     !is_marked && llvm::all_of(find_declarations(code), is_host_function)});
}

void Conditions::MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
                              clang::SourceRange range, const clang::MacroArgs* /*arguments*/) {
  if (derived_.empty() || preprocessor_.isParsingIfOrElifDirective()) return;
  if (const auto derived = derived_.find(name.getIdentifierInfo()->getName()); derived != derived_.end()) {
    doubts_.push_back({range.getBegin(), derived->second, true, true, false});
  }
}

bool can_reach_device_code(const Doubt& doubt, size_t next, llvm::ArrayRef<Declaration> declarations) {
  if (!doubt.holds_code) return false;
  const auto innermost = llvm::find_if(llvm::reverse(declarations), [&](const Declaration& declaration) {
    return declaration.begin < next + (doubt.is_macro_use ? 1 : 0) && next < declaration.end;
  });
  if (innermost == declarations.rend()) return !doubt.holds_only_host_functions;
  const bool is_between_members = llvm::any_of(
      innermost->names, [](const DeclaredName& name) { return name.kind == DeclaredName::Kind::class_type; });
  return is_between_members ? !doubt.holds_only_host_functions : !is_host_function(*innermost);
}

}  // namespace pk::compiler
