// Leaving a host declaration out must not change what the rest means. So its names are poisoned:
// each lookup that could have found one is an error, until the code that makes it is left out too.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include "compiler/frontend/declarations.hpp"

namespace clang {
class ASTContext;
}

namespace pk::compiler {

// Begins the names of what is written in the place of a declaration.
inline constexpr llvm::StringLiteral placeholder_prefix = "__pk_left_out_";

struct LeftOut : DeclaredName {
  LeftOut(DeclaredName name, std::string its_file) : DeclaredName(std::move(name)), file(std::move(its_file)) {}

  std::string file;
  std::string alias;  // a placeholder that names the very class, for a full specialization
};

struct PoisonedUse {
  clang::SourceLocation place;
  const LeftOut* name;
};

// Looks through a translation unit that has no errors.
std::vector<PoisonedUse> find_poisoned_uses(clang::ASTContext& context, llvm::ArrayRef<const LeftOut*> names);

}  // namespace pk::compiler
