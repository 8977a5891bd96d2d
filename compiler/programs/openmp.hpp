// Fits a host module's OpenMP calls to headers/polykern/detail/openmp.h.
#pragma once

#include <llvm/IR/Module.h>

namespace pk::compiler {

void adapt_openmp(llvm::Module& module);

}  // namespace pk::compiler
