// *(int4*)&tile[i]   ->   *(int4*)(void*)&tile[i]
//
// Clang gives such an access only the alignment of the variable's elements, and so splits it, even into single bytes.
// nvcc takes the type of the cast at its word. Only shared memory is sure to be aligned well enough.
#pragma once

#include <clang/AST/Expr.h>

namespace pk::compiler {

void trust_cast_of_shared(clang::CastExpr& cast, clang::ASTContext& context);

}  // namespace pk::compiler
