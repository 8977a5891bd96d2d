#include "compiler/passes/resumable.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace pk::compiler {
namespace {

using namespace llvm;

Instruction* place_of_use(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  auto* phi = dyn_cast<PHINode>(user);
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : user;
}

// For each value that is live across a site, those sites.
MapVector<Instruction*, BitVector> find_live_values(Function& function, ArrayRef<Resumable::Site> sites) {
  DenseMap<BasicBlock*, size_t> resumes;
  for (const auto& [index, site] : enumerate(sites)) resumes[site.resume] = index;
  MapVector<Instruction*, BitVector> result;
  for (Instruction& value : instructions(function)) {
    if (isa<AllocaInst>(value)) continue;
    SmallSetVector<BasicBlock*, 8> live_in;
    const auto add = [&](BasicBlock* block) {
      if (block != value.getParent()) live_in.insert(block);
    };
    for (const Use& use : value.uses()) add(place_of_use(use)->getParent());
    for (size_t index = 0; index < live_in.size(); ++index) {
      BasicBlock* block = live_in[index];
      if (resumes.contains(block)) result.try_emplace(&value, sites.size()).first->second.set(resumes[block]);
      for_each(predecessors(block), add);
    }
  }
  return result;
}

// Recomputing an index is cheaper than saving it, and lets the vectoriser see that it is consecutive.
class Recomputer {
 public:
  explicit Recomputer(Convergence& convergence) : convergence_(convergence) {}

  void run(Instruction& value) {
    int budget = max_instructions;
    if (!is_cheap(value) || !can_recompute(&value, budget)) return;
    DenseMap<Instruction*, Value*> copies;
    for (Use& use : make_early_inc_range(value.uses())) {
      Instruction* place = place_of_use(use);
      if (place->getParent() == value.getParent()) continue;
      // A phi must have one value for all edges from a block.
      Value*& made = copies[place];
      if (made == nullptr) made = copy(&value, place);
      use.set(made);
    }
  }

 private:
  static constexpr int max_instructions = 48;

  static bool is_cheap(const Instruction& instruction) {
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      return load->isSimple() && isa<Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
    }
    if (const auto* call = dyn_cast<CallInst>(&instruction)) {
      return isa<MinMaxIntrinsic>(call) || (callee_name(call).starts_with("__pk_") && call->doesNotAccessMemory());
    }
    if (instruction.isIntDivRem()) return isa<ConstantInt>(instruction.getOperand(1));
    return instruction.getType()->isIntOrPtrTy() &&
           isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, FreezeInst>(instruction);
  }

  // Any other value that all threads share may stay: it is saved, and read once for the block.
  bool can_recompute(Value* value, int& budget) const {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || isa<AllocaInst>(instruction)) return true;
    if (!is_cheap(*instruction)) return !convergence_.varying.contains(instruction);
    --budget;
    return budget >= 0 &&
           all_of(instruction->operands(), [&](Value* operand) { return can_recompute(operand, budget); });
  }

  Value* copy(Value* value, Instruction* before) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || !is_cheap(*instruction)) return value;
    Instruction* clone = instruction->clone();
    for (Use& operand : clone->operands()) operand.set(copy(operand, before));
    clone->insertBefore(before->getIterator());
    if (convergence_.varying.contains(instruction)) convergence_.varying.insert(clone);
    return clone;
  }

  Convergence& convergence_;
};

// These hints assume that the function runs in one piece.
void remove_hints(Function& function) {
  for (IntrinsicInst* hint : all<IntrinsicInst>(function)) {
    if (isa<LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(hint)) hint->eraseFromParent();
  }
}

void remove_unused(Function& function) {
  for (BasicBlock* block : post_order(&function)) {
    for (Instruction& instruction : make_early_inc_range(reverse(*block))) {
      if (!isa<AllocaInst>(instruction) && isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
    }
  }
}

}  // namespace

Resumable make_resumable(Function& function, ArrayRef<CallInst*> sites, Convergence convergence) {
  remove_hints(function);
  Builder builder(&function.getEntryBlock().front());
  const auto word = [&](StringRef name) { return builder.CreateAlloca(builder.getInt32Ty(), nullptr, name); };
  Resumable parts{word("mask"), word("value"), word("source"), word("result")};
  for (CallInst* site : sites) {
    BasicBlock* block = site->getParent();
    parts.sites.push_back({site_kind(*site), !convergence.partial.contains(site), block, block->getSingleSuccessor()});
    if (is_warp_operation(site_kind(*site))) {
      builder.SetInsertPoint(site);
      builder.CreateStore(site->getArgOperand(1), parts.mask);
      builder.CreateStore(site->getArgOperand(2), parts.value);
      builder.CreateStore(site->getArgOperand(3), parts.source);
    }
    builder.SetInsertPoint(&block->getSingleSuccessor()->front());
    Value* result = builder.CreateLoad(builder.getInt32Ty(), parts.result);
    convergence.varying.insert(result);
    replace(site, result);
  }

  Recomputer recomputer(convergence);
  // From the last, so that a value is gone before its operands are looked at.
  const auto candidates = find_live_values(function, parts.sites);
  for (const auto& [value, live] : reverse(candidates)) recomputer.run(*value);
  remove_unused(function);
  for (auto& [value, live] : find_live_values(function, parts.sites)) {
    const bool is_uniform = !convergence.varying.contains(value);
    parts.slots.push_back({DemoteRegToStack(*value), is_uniform, std::move(live)});
  }
  return parts;
}

}  // namespace pk::compiler
