// Loops in which a thread waits for another, which may be of its own block or warp.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {

// Whether it is an atomic or volatile read, which may see another thread's write.
bool is_poll(const llvm::Instruction& instruction);

// Whether it is, or may lead to, a barrier or a warp operation.
bool meets_other_lanes(const llvm::CallInst& call);

// Whether `write` may be what a loop that makes this poll waits for.
bool may_end_wait(const llvm::Instruction& write, const llvm::Instruction& poll);

struct Wait {
  llvm::Loop* loop;
  llvm::SmallVector<llvm::Instruction*, 2> polls;
};

// Leaves out the loops that end without help: searches, counted loops and retried updates.
std::vector<Wait> find_waits(const llvm::LoopInfo& loops);

// Gives each edge back to the loop's header a block of its own, and returns those.
std::vector<llvm::BasicBlock*> split_back_edges(const llvm::Loop& loop);

// For a target that has calls, since the passes below look at one function alone.
void inline_waits(llvm::Module& module, const Machine& machine);

// Where the compiler schedules a block's threads: a waiting loop gets a site, at which the others run.
void add_poll_sites(llvm::Function& kernel);

// Where lanes run in step, and the hardware switches between warps. The first comes before the target's library is
// linked, whose warp operations drop their masks. It adds calls of `meeting_name`, which the second removes.
void mark_meetings(llvm::Module& module, const Target& target);
inline constexpr llvm::StringLiteral meeting_name = "__pk_meeting";

// `hide` gives a value in a form that no later optimiser sees through. Returns whether it has added library calls.
using Hider = llvm::function_ref<llvm::Value*(Builder&, llvm::Value*)>;
bool take_turns(llvm::Function& function, const Target& target, Hider hide);

}  // namespace pk::compiler
