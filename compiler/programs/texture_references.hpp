// texture<float, 2> image;   ->   __device__ __pk_texture<float, 2> image;
//
// Since CUDA 12, programs may give `texture` and `surface` meanings of their own. So this is a repair, as those of
// frontend/repair.hpp are, of a source in which they name no template.
#pragma once

#include "compiler/frontend/parse.hpp"

namespace clang {
class CompilerInvocation;
class VarDecl;
}  // namespace clang

namespace pk::compiler {

class TextureReferences {
 public:
  void note(const clang::Diagnostic& error);

  // Edits the files, and has the next attempt include the templates. False if no error called for that.
  bool declare(Files& files, clang::CompilerInvocation& invocation) const;

 private:
  std::map<std::string, std::map<unsigned, const char*>> prefixes_;  // by file and offset
};

// The host reads and writes its own copy of such a variable.
bool is_texture_reference(const clang::VarDecl& variable);

}  // namespace pk::compiler
