// Finds which values are the same in all threads of a block, and which sites they reach together.
// A site is a call of __pk_suspend (library/sync.h).
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/library/sync.h"
#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

inline constexpr llvm::StringLiteral suspend_name = "__pk_suspend";

Sync site_kind(const llvm::CallInst& site);
llvm::CallInst* add_site(llvm::Instruction* before, Sync kind);

// Gives each site a block of its own with one way in and out, and returns them in program order.
std::vector<llvm::CallInst*> isolate_sites(llvm::Function& function);

// Old CUDA code relies on a warp's lanes making each of these together.
std::vector<llvm::Instruction*> volatile_shared_accesses(llvm::Function& function);

struct Convergence {
  // Values that may differ between the threads that meet at a site. After the last site, more may.
  llvm::DenseSet<const llvm::Value*> varying;
  // Sites that some threads may reach while others wait elsewhere. All other sites are collective:
  // every thread that will still reach any site reaches this one next.
  llvm::DenseSet<const llvm::CallInst*> partial;
  // Edges on which some threads leave for good while others go on to a site.
  llvm::SetVector<std::pair<llvm::BasicBlock*, llvm::BasicBlock*>> early_exits;

  bool is_lockstep() const { return partial.empty() && early_exits.empty(); }
};

// The sites must be isolated.
Convergence analyze_convergence(llvm::Function& function);

}  // namespace pk::compiler
