// Cuts a kernel at its sites into parts that can be run one at a time, with no heap and no calls.
//
//   a = ...                  a = ...; store a, slot; store the site's operands
//   r = suspend(...)   ->    [suspend]  - - - - - - - - - - - - - - - - - - -
//   use(a, r)                [resume] use(load slot, load result)
//
// The function keeps its shape, but no value is live on the edge from a suspend block to its resume
// block. The caller may send that edge anywhere, as long as each thread gets its slots back.
#pragma once

#include <llvm/ADT/BitVector.h>

#include "compiler/passes/convergence.hpp"

namespace pk::compiler {

struct Resumable {
  struct Site {
    Sync kind;
    bool is_collective;
    llvm::BasicBlock* suspend;
    llvm::BasicBlock* resume;
  };

  struct Slot {
    llvm::AllocaInst* place;
    bool is_uniform;       // at collective sites
    llvm::BitVector live;  // by site
  };

  // What a site's block stores, and what a resume block loads. Only warp operations use them.
  llvm::AllocaInst* mask;
  llvm::AllocaInst* value;
  llvm::AllocaInst* source;
  llvm::AllocaInst* result;

  std::vector<Site> sites;
  std::vector<Slot> slots;
};

Resumable make_resumable(llvm::Function& function, llvm::ArrayRef<llvm::CallInst*> sites, Convergence convergence);

}  // namespace pk::compiler
