#include "compiler/passes/convergence.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

CallInst* site_of(BasicBlock* block) {
  return callee_name(&block->front()) == suspend_name ? cast<CallInst>(&block->front()) : nullptr;
}

// Post-dominators in the graph whose ends are some of the sites. Ways that reach none don't count,
// since a thread that takes one is never waited for.
class Joins {
 public:
  Joins(Function& function, function_ref<bool(Sync)> is_end) {
    const auto ends_here = [&](BasicBlock* block) {
      return site_of(block) != nullptr && is_end(site_kind(*site_of(block)));
    };
    blocks_.push_back(nullptr);
    for (BasicBlock& block : function) {
      if (ends_here(&block)) add(&block);
    }
    const size_t first_inner = blocks_.size();
    for (size_t index = 1; index < blocks_.size(); ++index) {
      for (BasicBlock* predecessor : predecessors(blocks_[index])) add(predecessor);
    }
    // In breadth-first order, each block comes after its post-dominators.
    parents_.assign(blocks_.size(), unknown);
    std::fill_n(parents_.begin(), first_inner, 0);
    for (bool changed = true; changed;) {
      changed = false;
      for (size_t index = first_inner; index < blocks_.size(); ++index) {
        unsigned parent = unknown;
        for (BasicBlock* successor : successors(blocks_[index]))
          parent = meet(parent, numbers_.lookup_or(successor, unknown));
        changed |= std::exchange(parents_[index], parent) != parent;
      }
    }
  }

  bool leads_to_end(BasicBlock* block) const { return numbers_.contains(block); }

  // The first block on every way from `block` to an end, if there is one.
  BasicBlock* after(BasicBlock* block) const {
    return leads_to_end(block) ? blocks_[parents_[numbers_.at(block)]] : nullptr;
  }

 private:
  static constexpr unsigned unknown = UINT32_MAX;

  void add(BasicBlock* block) {
    if (numbers_.try_emplace(block, blocks_.size()).second) blocks_.push_back(block);
  }

  unsigned meet(unsigned first, unsigned second) const {
    if (second == unknown || parents_[second] == unknown) return first;
    if (first == unknown) return second;
    while (first != second) {
      unsigned& later = first > second ? first : second;
      later = parents_[later];
    }
    return first;
  }

  std::vector<BasicBlock*> blocks_;
  DenseMap<BasicBlock*, unsigned> numbers_;
  std::vector<unsigned> parents_;
};

bool is_source_of_difference(const Instruction& instruction) {
  if (isa<AllocaInst>(instruction) || instruction.isAtomic() || instruction.isVolatile()) return true;
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || isa<IntrinsicInst>(call)) return false;
  return !is_contained({"__pk_block_index", "__pk_block_size", "__pk_grid_size", "__pk_launch_field",
                        "__pk_shared_base", "__pk_static_shared_size"},
                       callee_name(call));
}

class Analysis {
 public:
  explicit Analysis(Function& function)
      : sites_(function, [](Sync) { return true; }),
        barriers_(function, [](Sync kind) { return kind == Sync::barrier; }) {
    for (Instruction& instruction : instructions(function)) {
      if (is_source_of_difference(instruction)) mark(&instruction);
    }
    for (BasicBlock& block : function) {
      if (site_of(&block) != nullptr && site_kind(*site_of(&block)) == Sync::poll) run_ahead_from(&block);
    }
    while (!pending_.empty()) {
      Instruction* instruction = pending_.pop_back_val();
      if (instruction->isTerminator()) diverge(instruction->getParent());
      for (User* user : instruction->users()) mark(cast<Instruction>(user));
    }
  }

  Convergence result;

 private:
  void mark(Instruction* instruction) {
    if (result.varying.insert(instruction).second) pending_.push_back(instruction);
  }

  void mark_phis(BasicBlock* block) {
    for (PHINode& phi : block->phis()) mark(&phi);
  }

  // While some threads wait, the others go on as far as a barrier. Each may read what another wrote before its turn.
  void run_ahead_from(BasicBlock* poll) {
    SetVector<BasicBlock*> region;
    region.insert(poll);
    for (size_t index = 0; index < region.size(); ++index) {
      if (const CallInst* site = site_of(region[index])) {
        if (site_kind(*site) == Sync::barrier) continue;
        result.partial.insert(site);
      }
      for (Instruction& instruction : *region[index]) {
        const auto* load = dyn_cast<LoadInst>(&instruction);
        if (load != nullptr && !isa<Argument>(getUnderlyingObject(load->getPointerOperand()))) mark(&instruction);
      }
      region.insert_range(successors(region[index]));
    }
  }

  void diverge(BasicBlock* branch) {
    SetVector<BasicBlock*> region;
    const auto follow_edges = [&](BasicBlock* from) {
      for (BasicBlock* to : successors(from)) {
        if (sites_.leads_to_end(to)) {
          region.insert(to);
        } else {
          result.early_exits.insert({from, to});
        }
      }
    };
    if (!sites_.leads_to_end(branch)) return;
    follow_edges(branch);
    if (region.size() < 2) return;

    // Threads that may stop at different warp operations still meet again before a barrier.
    BasicBlock* join = sites_.after(branch);
    if (join == nullptr) join = barriers_.after(branch);
    for (size_t index = 0; index < region.size(); ++index) {
      BasicBlock* block = region[index];
      mark_phis(block);
      if (block == join) continue;
      if (const CallInst* site = site_of(block)) result.partial.insert(site);
      follow_edges(block);
    }
  }

  Joins sites_;
  Joins barriers_;
  SmallVector<Instruction*> pending_;
};

bool is_shared_memory(const Value* object) { return is_shared(object) || callee_name(object) == "__pk_shared_base"; }

// What the function puts into the local or shared memory that `load` reads.
void add_stored_values(LoadInst& load, SetVector<Value*>& values) {
  const Value* object = getUnderlyingObject(load.getPointerOperand(), /*MaxLookup=*/0);
  if (!isa<AllocaInst>(object) && !is_shared_memory(object)) return;
  for (StoreInst* store : all<StoreInst>(*load.getFunction())) {
    const Value* other = getUnderlyingObject(store->getPointerOperand(), /*MaxLookup=*/0);
    if (other == object || (is_shared_memory(other) && is_shared_memory(object)))
      values.insert(store->getValueOperand());
  }
}

// Follows the pointer back through integers, memory and calls.
bool leads_to_shared_memory(Value* pointer) {
  SetVector<Value*> sources;
  sources.insert(pointer);
  for (size_t index = 0; index < sources.size(); ++index) {
    Value* source = sources[index];
    if (is_shared_memory(source)) return true;
    if (auto* address = dyn_cast<GEPOperator>(source)) {
      sources.insert(address->getPointerOperand());
    } else if (auto* load = dyn_cast<LoadInst>(source)) {
      add_stored_values(*load, sources);
    } else if (auto* parameter = dyn_cast<Argument>(source)) {
      Function& function = *parameter->getParent();
      for (CallInst* call : calls_to(*function.getParent(), function.getName()))
        sources.insert(call->getArgOperand(parameter->getArgNo()));
    } else if (isa<ConstantExpr, CastInst, BinaryOperator, PHINode, SelectInst, FreezeInst, CallInst>(source)) {
      sources.insert_range(cast<User>(source)->operand_values());
    }
  }
  return false;
}

}  // namespace

Sync site_kind(const CallInst& site) { return static_cast<Sync>(constant_argument(site, 0)); }

CallInst* add_site(Instruction* before, Sync kind) {
  Builder builder(before);
  Value* zero = builder.getInt32(0);
  return call(builder, suspend_name, builder.getInt32Ty(),
              {builder.getInt32(static_cast<unsigned>(kind)), zero, zero, zero});
}

std::vector<CallInst*> isolate_sites(Function& function) {
  for (CallInst* site : calls_to(function, suspend_name)) {
    BasicBlock* block = site->getParent();
    if (site != &block->front() || block->getSinglePredecessor() == nullptr) block = block->splitBasicBlock(site);
    BasicBlock* next = block->getSingleSuccessor();
    if (block->size() > 2 || next == nullptr || next->getSinglePredecessor() == nullptr ||
        isa<PHINode>(next->front()) || site_of(next) != nullptr) {
      block->splitBasicBlock(site->getNextNode());
    }
  }
  std::vector<CallInst*> sites;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    if (CallInst* site = site_of(block)) sites.push_back(site);
  }
  return sites;
}

std::vector<Instruction*> volatile_shared_accesses(Function& function) {
  std::vector<Instruction*> accesses = all(function);
  std::erase_if(accesses, [](Instruction* access) {
    Value* pointer = getLoadStorePointerOperand(access);
    return pointer == nullptr || !access->isVolatile() || !leads_to_shared_memory(pointer);
  });
  return accesses;
}

Convergence analyze_convergence(Function& function) { return Analysis(function).result; }

}  // namespace pk::compiler
