// The libraries of bitcode that the compiler embeds.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

namespace pk::compiler {

// For use with `module`. The bodies of its functions are read only when they are linked.
std::unique_ptr<llvm::Module> open_library(llvm::Module& module, llvm::StringRef name);

// Defines what `module` declares of it, with internal linkage.
void link_needed(llvm::Module& module, std::unique_ptr<llvm::Module> library);

}  // namespace pk::compiler
