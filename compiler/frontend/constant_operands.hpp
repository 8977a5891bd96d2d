// 1u << 32   ->   0u | 0u
//
// Clang folds such an operation or cast on constants itself, to an undefined value or to another one than
// CUDA's. This gives it the value that passes/define_arithmetic.cpp gives at run time.
#pragma once

#include <clang/AST/DeclBase.h>

namespace pk::compiler {

// For the functions and variables in a declaration, before their code is generated.
void define_constant_operations(clang::Decl& declaration);

}  // namespace pk::compiler
