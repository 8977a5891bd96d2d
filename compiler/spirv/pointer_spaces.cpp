#include "compiler/spirv/pointer_spaces.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

namespace pk::compiler {
namespace {

using namespace llvm;

// Proves that all threads of a block compute the same value.
class Uniformity {
 public:
  Uniformity(Function& kernel, const PointerSpaces& spaces) : dominators_(kernel), spaces_(spaces) {}

  bool holds(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    // One that is being looked at counts, since a single failure ends the whole proof.
    if (instruction == nullptr || !seen_.insert(instruction).second) return true;
    if (auto* load = dyn_cast<LoadInst>(value);
        load != nullptr && spaces_.of(load->getPointerOperand()) != in_arguments)
      return false;
    if (isa<CallInst>(value) && !isa<IntrinsicInst>(value))
      return is_contained({"__pk_block_index", "__pk_block_size", "__pk_grid_size"}, callee_name(value));
    if (isa<AllocaInst, AtomicRMWInst>(value) ||
        (isa<PHINode>(value) && !is_reached_together(instruction->getParent())))
      return false;
    return all_of(instruction->operands(), [&](Value* operand) { return holds(operand); });
  }

 private:
  bool is_reached_together(BasicBlock* block) {
    const BasicBlock* top = dominators_[block]->getIDom()->getBlock();
    SetVector<BasicBlock*> between(pred_begin(block), pred_end(block));
    for (size_t index = 0; index < between.size(); ++index) {
      if (!holds(between[index]->getTerminator())) return false;
      if (between[index] != top) between.insert_range(predecessors(between[index]));
    }
    return true;
  }

  DominatorTree dominators_;
  const PointerSpaces& spaces_;
  SmallPtrSet<Instruction*, 16> seen_;
};

}  // namespace

Use* accessed_pointer(Instruction& instruction) {
  if (isa<StoreInst>(instruction)) return &instruction.getOperandUse(1);
  const bool accesses =
      isa<LoadInst, AtomicRMWInst>(instruction) || callee_name(&instruction).starts_with(compare_exchange_prefix);
  return accesses ? &instruction.getOperandUse(0) : nullptr;
}

Type* accessed_type(const Instruction& instruction) {
  return isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
}

PointerSpaces::PointerSpaces(Function& kernel, Spaces arguments) : kernel_(kernel) {
  spaces_[kernel.getArg(0)] = arguments;
  for (bool changed = true; changed;) {
    const auto stored_before = stored_;
    changed = false;
    for (Instruction& instruction : instructions(kernel)) {
      const Spaces found = derive(instruction);
      if (found != 0) changed |= std::exchange(spaces_[&instruction], found) != found;
    }
    changed |= stored_ != stored_before;
  }
}

Spaces PointerSpaces::known(const Value* value) const {
  if (isa<Constant>(value) && value->getType()->isPointerTy() && is_shared(getUnderlyingObject(value)))
    return in_shared;
  // Null counts as global, so that it differs from the start of shared memory.
  if (isa<Constant>(value)) return value->getType()->isPointerTy() && !isa<UndefValue, Function>(value) ? in_global : 0;
  return spaces_.lookup(value);
}

Spaces PointerSpaces::of(const Value* pointer) const { return known(pointer) != 0 ? known(pointer) : in_global; }

Spaces PointerSpaces::derive(Instruction& instruction) {
  if (isa<AllocaInst>(instruction)) return in_private;
  if (callee_name(&instruction) == "__pk_shared_base") return in_shared;
  if (isa<GetElementPtrInst>(instruction)) return known(instruction.getOperand(0));
  if (isa<CmpInst>(instruction) || instruction.isTerminator()) return 0;
  const Use* pointer = accessed_pointer(instruction);
  Spaces operands = isa<IntToPtrInst>(instruction) ? in_global : 0;
  for (const Use& operand : instruction.operands()) operands |= &operand != pointer ? known(operand) : 0;
  if (pointer == nullptr) return operands;

  Spaces loaded = 0;
  for (auto [memory, held] : enumerate(stored_)) {
    if ((known(*pointer) >> memory & 1) == 0) continue;
    held |= operands;
    loaded |= held;
  }
  // The host wrote the arguments, and it has no address of shared or private memory.
  return isa<StoreInst>(instruction) || pointer->get()->stripInBoundsOffsets() == kernel_.getArg(0) ? 0 : loaded;
}

bool PointerSpaces::arguments_need_an_address() const {
  Uniformity uniformity(kernel_, *this);
  return any_of(instructions(kernel_), [&](Instruction& instruction) {
    const Spaces spaces = known(&instruction);
    if ((spaces & in_arguments) != 0 && (spaces != in_arguments || !instruction.getType()->isPointerTy())) return true;
    const Use* pointer = accessed_pointer(instruction);
    return pointer != nullptr && known(*pointer) == in_arguments && !uniformity.holds(*pointer);
  });
}

}  // namespace pk::compiler
