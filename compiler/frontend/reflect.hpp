// Describes a source's kernels, variables and their types.
#pragma once

#include "compiler/program.hpp"

namespace clang {
class ASTContext;
class CodeGenerator;
}  // namespace clang

namespace pk::compiler {

// A source gets one such variable for each instantiation, with its number appended.
inline constexpr llvm::StringLiteral instantiation_prefix = "__pk_instantiation_";

// Adds them to the image, and gives them symbols that survive linking with the other sources.
void reflect(clang::ASTContext& context, clang::CodeGenerator& generator, size_t source, Program& program);

}  // namespace pk::compiler
