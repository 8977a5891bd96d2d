// What LLVM's optimiser lacks for threads that run in warps and whose stack is slow. Each pass has a file of its name.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "compiler/passes/utilities.hpp"

namespace llvm {
class PassBuilder;
class ScalarEvolution;
}  // namespace llvm

namespace pk::compiler {

// Makes the passes below part of the full optimisation.
void add_gpu_passes(llvm::PassBuilder& builder);

void keep_loops_whole(llvm::Function& function);

// These three say whether they changed the function.
bool fold_exact_powers(llvm::Function& function);
bool forward_copies(llvm::Function& function);
bool hoist_invariant_choices(const llvm::LoopInfo& loops);

// It marks the functions, and returns those that will grow.
llvm::SmallVector<llvm::Function*> inline_users_of_locals(llvm::Module& module);

// These only tell LLVM's own passes what to do.
void leave_short_strides(llvm::Loop& loop, llvm::ScalarEvolution& evolution);
void unroll_over_arrays(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

}  // namespace pk::compiler
