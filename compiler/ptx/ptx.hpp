// Inline PTX and NVIDIA's intrinsics, for targets that lack them.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/passes/pipeline.hpp"
#include "compiler/program.hpp"

namespace pk::compiler {

// Replaces each statement that the target lacks by ordinary code over the primitives. One that can't be translated
// stays, with the reason in the string attribute `refusal_attribute` of its call.
void translate_ptx(Program& program, const Machine& machine);
inline constexpr llvm::StringLiteral refusal_attribute = "ptx-refusal";

// Such a statement only holds back the optimiser, and stays until that has run.
bool is_empty_assembly(const llvm::CallInst& call);

// After inlining: makes values of the registers that outlast their statements, and a return of each `exit`.
void join_ptx_statements(llvm::Module& module);

}  // namespace pk::compiler
