#include "compiler/frontend/effects.hpp"

#include <clang/Lex/Preprocessor.h>

namespace pk::compiler {

void Effects::LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                               clang::FileID /*previous*/, clang::SourceLocation /*place*/) {
  const auto entry = preprocessor_.getSourceManager().getFileEntryRefForID(file);
  if (entry && reason == LexedFileChangeReason::EnterFile && kind == clang::SrcMgr::C_User)
    ++result_.inclusions[entry->getName().str()];
}

void Effects::MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*macro*/, clang::SourceRange range,
                           const clang::MacroArgs* /*arguments*/) {
  if (name.getIdentifierInfo()->isStr("__COUNTER__"))
    result_.effects[position(preprocessor_.getSourceManager(), range.getBegin())] += "static_assert(__COUNTER__>=0);";
}

void Effects::PragmaDirective(clang::SourceLocation place, clang::PragmaIntroducerKind introducer) {
  if (introducer != clang::PIK__Pragma) return;
  const auto& lexer = *static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer());
  const llvm::StringRef text = llvm::StringRef(lexer.getBufferLocation()).split('\n').first.trim();
  const auto begins_it = [&](llvm::StringRef words) { return text.starts_with(words); };
  if (llvm::none_of(std::array{"push_macro", "pop_macro", "once", "clang attribute", "clang force_"}, begins_it))
    return;
  std::string& effect = result_.effects[position(preprocessor_.getSourceManager(), place)];
  effect += "_Pragma(\"" + clang::Lexer::Stringify(text) + "\")";
}

}  // namespace pk::compiler
