#include "compiler/frontend/system_headers.hpp"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <cstdio>

#include "compiler/resources.hpp"
#include "support/header_folders.hpp"

namespace pk::compiler {
namespace {

std::string ask_host_compiler() {
  // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): no part of the command comes from a user
  FILE* pipe = popen("g++ -x c++ -E -v /dev/null -o /dev/null 2>&1", "re");
  if (pipe == nullptr) return "";
  std::string listing;
  std::array<char, BUFSIZ> line{};
  while (fgets(line.data(), line.size(), pipe) != nullptr) listing += line.data();
  pclose(pipe);
  return listing;
}

class MacroHider : public clang::PPCallbacks {
 public:
  explicit MacroHider(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason /*reason*/,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                        clang::SourceLocation /*place*/) override {
    clang::IdentifierInfo& macro = *preprocessor_.getIdentifierInfo("__POLYKERN_NVCC__");
    const auto entry = preprocessor_.getSourceManager().getFileEntryRefForID(file);
    if (macro.hadMacroDefinition()) macro.setHasMacroDefinition(entry && entry->getName().starts_with(resource_root));
  }

 private:
  clang::Preprocessor& preprocessor_;
};

}  // namespace

const std::vector<std::string>& system_folders() {
  static const std::vector<std::string> folders = support::header_folders(ask_host_compiler());
  return folders;
}

bool is_stand_in(llvm::StringRef path) {
  return path.consume_front(resource_root) && !path.starts_with("program/") && !path.starts_with("cccl/") &&
         !path.starts_with("include/polykern/");
}

// A macro such as -DA=1 or -Dsize=8 would replace the headers' own names, so it is hidden from them. Macros that
// configure headers are in capitals, or start with an underscore.
std::string prologue(const clang::PreprocessorOptions& options) {
  std::string before;
  std::string after;
  for (const auto& macro : options.Macros) {
    const llvm::StringRef text = macro.first;
    const std::string name = text.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; }).str();
    if (name.empty() || name.starts_with('_') || (name.size() > 2 && llvm::none_of(name, llvm::isLower))) continue;
    before += (llvm::Twine("#pragma push_macro(\"") + name + "\")\n#undef " + name + "\n").str();
    after += (llvm::Twine("#pragma pop_macro(\"") + name + "\")\n").str();
  }
  return before + "#include <polykern/cuda_device.h>\n#include <cuda_runtime.h>\n" + after;
}

void hide_program_macro(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<MacroHider>(preprocessor));
}

}  // namespace pk::compiler
