#include "compiler/programs/dialect.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace pk::compiler {
namespace {

using namespace clang;

constexpr StringRef program_headers = "/polykern/program/include";

class DialectSwitch : public PPCallbacks {
 public:
  explicit DialectSwitch(CompilerInstance& clang)
      : language_(clang.getLangOpts()), preprocessor_(clang.getPreprocessor()) {
    // The parser is one token ahead of what it acts on, so the rules change one token after the file does.
    preprocessor_.setTokenWatcher([this](const Token& /*token*/) {
      language_.CPlusPlus20 = was_ours_;
      was_ours_ = is_ours_;
    });
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason /*reason*/, SrcMgr::CharacteristicKind /*kind*/,
                        FileID /*previous*/, SourceLocation /*place*/) override {
    const auto entry = preprocessor_.getSourceManager().getFileEntryRefForID(file);
    const bool is_ours = entry && entry->getName().starts_with(program_headers);
    if (std::exchange(is_ours_, is_ours) == is_ours) return;
    for (const tok::TokenKind keyword : {tok::kw_concept, tok::kw_requires}) {
      IdentifierInfo& word = *preprocessor_.getIdentifierInfo(tok::getKeywordSpelling(keyword));
      word.setIsFutureCompatKeyword(false);
      if (is_ours) {
        word.revertIdentifierToTokenID(keyword);
      } else {
        word.revertTokenIDToIdentifier();
      }
    }
  }

 private:
  LangOptions& language_;
  Preprocessor& preprocessor_;
  bool is_ours_ = false;   // the file being read
  bool was_ours_ = false;  // that of the previous token
};

}  // namespace

void switch_dialect_in_our_headers(CompilerInstance& clang) {
  if (!clang.getLangOpts().CPlusPlus20) clang.getPreprocessor().addPPCallbacks(std::make_unique<DialectSwitch>(clang));
}

}  // namespace pk::compiler
