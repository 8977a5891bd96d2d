// Gives ptxas the forms of code that it compiles best.
#pragma once

#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

void count_rounds_apart(llvm::Function& function);
std::string extract_fields_by_shifting(llvm::StringRef ptx);

}  // namespace pk::compiler
