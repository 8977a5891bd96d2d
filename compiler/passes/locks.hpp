// Loops in which a thread waits for a lock, or for its turn, that another lane of its warp may hold.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {

// Whether it is an atomic or volatile read, which may see another thread's write.
bool is_poll(const llvm::Instruction& instruction);

// Whether it is, or may lead to, a barrier or a warp operation.
bool meets_other_lanes(const llvm::CallInst& call);

// Whether the loop branches on the instruction's result.
bool steers(const llvm::Instruction& instruction, const llvm::Loop& loop);

// Whether the loop only repeats an update until no other thread comes between, and so never waits.
bool is_retried_update(const llvm::Instruction& poll, const llvm::Loop& loop);

// The first write on each way from `poll` that may be what other lanes in `loop` wait for.
std::vector<llvm::Instruction*> find_releases(llvm::Instruction& poll, const llvm::Loop& loop,
                                              const llvm::DominatorTree& dominators);

// Gives a value in a form that no later optimiser sees through.
using Hider = llvm::function_ref<llvm::Value*(Builder&, llvm::Value*)>;

// Returns the block that ends each round, for each loop that it changed.
std::vector<llvm::BasicBlock*> keep_releases_in_loops(llvm::Function& function, Hider hide);

// Where a warp's lanes must be in step: at volatile accesses of shared memory, and at the end of a
// round that polls with them. But a lane that holds a lock is alone, and must not wait for the others.
std::vector<llvm::Instruction*> places_in_step(llvm::Function& function, llvm::ArrayRef<llvm::BasicBlock*> round_ends);

// For a target that has calls, since the above looks at one function alone.
void inline_locks(llvm::Module& module, const Machine& machine);

}  // namespace pk::compiler
