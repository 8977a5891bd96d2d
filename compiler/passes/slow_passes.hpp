// Some of LLVM's passes take time that grows with the square of a function's blocks. Where a driver
// optimises the code again anyway, huge functions go without them.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>

namespace pk::compiler {

void let_huge_functions_skip_slow_passes(llvm::Module& module);

// Does nothing for a module that the above has not marked.
void skip_slow_passes(llvm::PassInstrumentationCallbacks& callbacks, const llvm::Module& module);

}  // namespace pk::compiler
