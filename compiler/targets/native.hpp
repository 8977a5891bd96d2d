// What the targets with a code generator in LLVM have in common.
#pragma once

#include "compiler/passes/passes.hpp"

namespace pk::compiler {

// Optimises a GPU's module, and gives its kernels their launch records.
void optimize_for_gpu(Program& program, const Machine& machine);

// Gives atomics the named scope, or the system's where their pointer is volatile.
void scope_atomics(llvm::Module& module, llvm::StringRef device_scope);

// Writes the text if that is what was asked for, and says whether it was.
bool write_text(Program& program, const Machine& machine);

// Links one object against the named embedded libraries.
std::string link_shared_object(llvm::StringRef object, llvm::ArrayRef<llvm::StringRef> libraries);

}  // namespace pk::compiler
