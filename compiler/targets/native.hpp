// What the targets with a code generator in LLVM have in common.
#pragma once

#include "compiler/passes/passes.hpp"

namespace pk::compiler {

// Each brings the scopes and orders of atomics into the form that its code generator honours.
using AtomicLowering = void(llvm::Function& function, const Target& target);
AtomicLowering lower_nvptx_atomics;
AtomicLowering lower_amdgpu_atomics;

// Optimises a GPU's module, and gives its kernels their launch records.
void optimize_for_gpu(Program& program, const Machine& machine, AtomicLowering lower_atomics);

// Writes the text if that is what was asked for, and says whether it was.
bool write_text(Program& program, const Machine& machine);

// Links one object against the named embedded libraries.
std::string link_shared_object(llvm::StringRef object, llvm::ArrayRef<llvm::StringRef> libraries);

}  // namespace pk::compiler
