#pragma once

#include <llvm/IR/Module.h>

namespace pk::compiler {

// It changes only functions that must be inlined, and leaves the inlining into all others to LLVM's pass.
void simplify_before_inlining(llvm::Module& module);

}  // namespace pk::compiler
