// Describes a source's kernels, variables and their types.
#pragma once

#include "compiler/program.hpp"

namespace clang {
class ASTContext;
class CodeGenerator;
class NamedDecl;
class VarDecl;
}  // namespace clang

namespace pk::compiler {

// A source gets one such variable for each instantiation, with its number appended.
inline constexpr llvm::StringLiteral instantiation_prefix = "__pk_instantiation_";
inline constexpr llvm::StringLiteral instantiation_file = "<instantiation>";

// Adds them to the image, and gives them symbols that survive linking with the other sources.
void reflect(clang::ASTContext& context, clang::CodeGenerator& generator, size_t source, Program& program);

// Whether the source itself marks it __device__ or __constant__, outside any function.
bool is_device_variable(const clang::VarDecl& variable);

// A kernel or a variable that a program's host code knows by `symbol`.
struct Registered {
  const clang::NamedDecl* declaration;
  std::string symbol;
  bool is_managed;  // the device then has only its address
};

format::Image reflect_registered(clang::ASTContext& context, llvm::ArrayRef<Registered> entries);

}  // namespace pk::compiler
