// Conversions between floats and integers of 65 to 128 bits, for which no target has an instruction.
#pragma once

#include <llvm/IR/Function.h>

namespace pk::compiler {

void expand_wide_conversions(llvm::Function& function);

}  // namespace pk::compiler
