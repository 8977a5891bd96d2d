// What the text of a declaration does to the preprocessor, which must still happen when it is left out.
#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <llvm/ADT/StringMap.h>

#include "compiler/frontend/parse_result.hpp"

namespace pk::compiler {

class Effects : public clang::PPCallbacks {
 public:
  Effects(clang::Preprocessor& preprocessor, ParseResult& result) : preprocessor_(preprocessor), result_(result) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                        clang::FileID previous, clang::SourceLocation place) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange range,
                    const clang::MacroArgs* arguments) override;
  void PragmaDirective(clang::SourceLocation place, clang::PragmaIntroducerKind introducer) override;

 private:
  clang::Preprocessor& preprocessor_;
  ParseResult& result_;
};

}  // namespace pk::compiler
