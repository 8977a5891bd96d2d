// Gives each cycle a single way in.
//
//   goto b; a: ...; b: ...; goto a;   ->   to = b; hub: switch (to) { a: ...; b: ...; to = a; goto hub; }
//
// LLVM 22's fix-irreducible loses phi values where a branch leads into two nested cycles. Going round
// that through memory makes every entry's values live in the whole cycle, which drivers choke on.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CycleInfo.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

struct Edge {
  BasicBlock* from;
  unsigned successor;
};

// An edge within the cycle to a later entry stays, so that threads still meet there in the same round.
std::vector<Edge> edges_for_hub(const Cycle& cycle, BasicBlock* entry) {
  std::vector<Edge> edges;
  for (BasicBlock* from : SetVector<BasicBlock*>(pred_begin(entry), pred_end(entry))) {
    if (cycle.contains(from) && entry != cycle.getHeader()) continue;
    for (const auto& [index, to] : enumerate(successors(from))) {
      if (to == entry) edges.push_back({from, static_cast<unsigned>(index)});
    }
  }
  return edges;
}

void add_hub(Function& function, const Cycle& cycle) {
  BasicBlock* hub = BasicBlock::Create(function.getContext(), "hub", &function);
  Builder builder(hub);
  PHINode* target = builder.CreatePHI(builder.getInt32Ty(), 0, "target");
  SwitchInst* dispatch = builder.CreateSwitch(target, cycle.getHeader());
  builder.SetInsertPoint(dispatch);
  // A thread goes to one entry at a time, so the entries share the phis that carry their values.
  DenseMap<std::pair<Type*, unsigned>, PHINode*> carriers;
  for (const auto& [number, entry] : enumerate(cycle.entries())) {
    if (entry != cycle.getHeader()) dispatch->addCase(builder.getInt32(number), entry);
    DenseMap<Type*, unsigned> counts;
    std::vector<std::pair<PHINode*, PHINode*>> carried;
    for (PHINode& phi : entry->phis()) {
      PHINode*& carrier = carriers[{phi.getType(), counts[phi.getType()]++}];
      if (carrier == nullptr) carrier = builder.CreatePHI(phi.getType(), 0);
      carried.emplace_back(&phi, carrier);
    }
    for (const auto [from, successor] : edges_for_hub(cycle, entry)) {
      if (from == hub) continue;
      BasicBlock* way = BasicBlock::Create(function.getContext(), "to_hub", &function);
      BranchInst::Create(hub, way);
      from->getTerminator()->setSuccessor(successor, way);
      target->addIncoming(builder.getInt32(number), way);
      for (const auto& [phi, carrier] : carried) carrier->addIncoming(phi->removeIncomingValue(from, false), way);
    }
    for (const auto& [phi, carrier] : carried) phi->addIncoming(carrier, hub);
  }
  for (PHINode& carrier : hub->phis()) {
    for (BasicBlock* way : target->blocks()) {
      if (carrier.getBasicBlockIndex(way) < 0) carrier.addIncoming(UndefValue::get(carrier.getType()), way);
    }
  }
}

const Cycle* outermost_irreducible(const CycleInfo& cycles) {
  for (const Cycle* top : cycles.toplevel_cycles()) {
    for (const Cycle* cycle : depth_first(top)) {
      if (!cycle->isReducible()) return cycle;
    }
  }
  return nullptr;
}

}  // namespace

void make_reducible(Function& function, const Machine& machine) {
  if (function.isDeclaration()) return;
  for (bool changed = false;; changed = true) {
    CycleInfo cycles;
    cycles.compute(function);
    const Cycle* cycle = outermost_irreducible(cycles);
    if (cycle == nullptr) {
      if (changed) machine.run(function, "lower-switch");
      return;
    }
    add_hub(function, *cycle);
  }
}

}  // namespace pk::compiler
