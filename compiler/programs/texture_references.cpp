#include "compiler/programs/texture_references.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "compiler/frontend/raw_tokens.hpp"

namespace pk::compiler {
namespace {

using llvm::StringRef;

// In place of a type's name, `__device__` would mark a parameter, a member or an alias.
bool starts_variable(llvm::ArrayRef<RawToken> before, bool in_directive) {
  const auto is_among = [](const RawToken& token, std::initializer_list<StringRef> words) {
    return llvm::is_contained(words, token.text);
  };
  for (const RawToken& token : llvm::reverse(before)) {
    if (token.in_directive != in_directive || is_among(token, {"static", "extern", "const"})) continue;
    return !is_among(token, {"(", ",", "<", "=", "typedef", "__device__"});
  }
  return true;
}

}  // namespace

void TextureReferences::note(const clang::Diagnostic& error) {
  if (error.getID() != clang::diag::err_no_template && error.getID() != clang::diag::err_no_template_suggest) return;
  const clang::SourceManager& sources = error.getSourceManager();
  const clang::SourceLocation place = sources.getSpellingLoc(error.getLocation());
  const StringRef text = sources.getBufferData(sources.getFileID(place));
  const auto [file, offset] = position(sources, place);
  const std::vector<RawToken> tokens = raw_tokens(text, 0, offset + 1);
  if (tokens.empty() || (tokens.back().text != "texture" && tokens.back().text != "surface")) return;
  const bool is_variable = starts_variable(llvm::ArrayRef(tokens).drop_back(), tokens.back().in_directive);
  prefixes_[file][offset] = is_variable ? "__device__ __pk_" : "__pk_";
}

bool TextureReferences::declare(Files& files, clang::CompilerInvocation& invocation) const {
  for (const auto& [file, prefixes] : prefixes_) {
    std::string text = (*files.getBufferForFile(file))->getBuffer().str();
    for (const auto& [offset, prefix] : llvm::reverse(prefixes)) text.insert(offset, prefix);
    files.set(file, std::move(text));
  }
  if (prefixes_.empty()) return false;
  invocation.getPreprocessorOpts().Includes.emplace_back("polykern/cuda_texture_references.h");
  return true;
}

bool is_texture_reference(const clang::VarDecl& variable) {
  const clang::CXXRecordDecl* type = variable.getType()->getAsCXXRecordDecl();
  return variable.isFileVarDecl() && type != nullptr && type->getName() == "__pk_texture";
}

}  // namespace pk::compiler
