// copy = original; use(copy[i]);   ->   use(original[i]);
//
// A struct that is passed by value is copied at each call. LLVM removes the copy only if it can split it into
// scalars, so one that is indexed at run time would stay, and each thread would write all of it to its stack.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/gpu_optimization.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// The instructions that may access an object. The start and end of its life count as writes.
struct Accesses {
  SmallPtrSet<Instruction*, 16> reads;
  SmallSetVector<Instruction*, 8> writes;
};

// Nothing if the address may be stored or compared.
std::optional<Accesses> accesses_of(Value& object) {
  Accesses accesses;
  SetVector<Value*> pointers;
  pointers.insert(&object);
  for (size_t index = 0; index < pointers.size(); ++index) {
    for (const Use& use : pointers[index]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      const auto* call = dyn_cast<CallInst>(user);
      const unsigned operand = use.getOperandNo();
      const bool is_lent = call != nullptr && call->isArgOperand(&use) && call->doesNotCapture(operand);
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
        pointers.insert(user);
      } else if (user->isVolatile() || user->isAtomic()) {
        return std::nullopt;
      } else if (isa<LoadInst>(user) || (is_lent && call->onlyReadsMemory(operand))) {
        accesses.reads.insert(user);
      } else if (is_lent || (isa<StoreInst>(user) && operand == StoreInst::getPointerOperandIndex())) {
        accesses.writes.insert(user);
      } else {
        return std::nullopt;
      }
    }
  }
  return accesses;
}

// Whether some way leads from a write to a read without passing `copy`.
bool is_written_between(const Instruction& copy, ArrayRef<Instruction*> writes,
                        const SmallPtrSetImpl<Instruction*>& reads) {
  SetVector<Instruction*> starts(writes.begin(), writes.end());
  for (size_t index = 0; index < starts.size(); ++index) {
    for (Instruction* step = starts[index]; step != nullptr && step != &copy; step = step->getNextNode()) {
      if (reads.contains(step)) return true;
      if (!step->isTerminator()) continue;
      for (BasicBlock* next : successors(step)) starts.insert(&next->front());
    }
  }
  return false;
}

// Only memory that no other thread can write will do.
bool stays_as_copied(Value& original, const Instruction& copy, const SmallPtrSetImpl<Instruction*>& reads) {
  const auto* parameter = dyn_cast<Argument>(&original);
  if (parameter != nullptr && parameter->hasNoAliasAttr() && parameter->onlyReadsMemory()) return true;
  if (parameter != nullptr ? !parameter->hasByValAttr() : !isa<AllocaInst>(original)) return false;
  const std::optional<Accesses> accesses = accesses_of(original);
  return accesses && !is_written_between(copy, accesses->writes.getArrayRef(), reads);
}

// False if a read is a call, whose callee may count on more.
bool loosen_alignment(const SmallPtrSetImpl<Instruction*>& reads, Align most) {
  if (!all_of(reads, IsaPred<LoadInst, MemTransferInst>)) return false;
  for (Instruction* read : reads) {
    if (auto* load = dyn_cast<LoadInst>(read)) load->setAlignment(std::min(load->getAlign(), most));
    if (auto* copy = dyn_cast<MemTransferInst>(read))
      copy->setSourceAlignment(std::min(copy->getSourceAlign().valueOrOne(), most));
  }
  return true;
}

bool forward(MemCpyInst& copy) {
  auto* local = dyn_cast<AllocaInst>(copy.getRawDest());
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  if (local == nullptr || length == nullptr || !local->isStaticAlloca()) return false;
  const DataLayout& layout = copy.getDataLayout();
  if (length->getZExtValue() != local->getAllocationSize(layout)) return false;
  APInt offset(layout.getIndexTypeSizeInBits(copy.getRawSource()->getType()), 0);
  Value* original = copy.getRawSource()->stripAndAccumulateInBoundsConstantOffsets(layout, offset);
  auto* other_local = dyn_cast<AllocaInst>(original);
  if (original == local || original->getType() != local->getType() ||
      (other_local != nullptr && !other_local->isStaticAlloca()))
    return false;

  const std::optional<Accesses> accesses = accesses_of(*local);
  const auto sets_no_other_value = [&](Instruction* write) { return write == &copy || write->isLifetimeStartOrEnd(); };
  if (!accesses || !all_of(accesses->writes, sets_no_other_value) || !stays_as_copied(*original, copy, accesses->reads))
    return false;

  const Align alignment = commonAlignment(original->getPointerAlignment(layout), offset.getZExtValue());
  if (alignment < local->getAlign() && !loosen_alignment(accesses->reads, alignment)) return false;

  for (Instruction* write : accesses->writes) write->eraseFromParent();
  // What they say about aliasing was said of the copy, and a tail call may not read the caller's locals.
  for (Instruction* read : accesses->reads) {
    read->setAAMetadata(AAMDNodes());
    if (auto* call = dyn_cast<CallInst>(read)) call->setTailCall(false);
  }
  Builder builder(other_local != nullptr && local->comesBefore(other_local) ? other_local->getNextNode() : local);
  replace(local, offset.isZero() ? original : builder.CreateInBoundsPtrAdd(original, builder.getInt(offset)));
  return true;
}

}  // namespace

bool forward_copies(Function& function) {
  bool has_changed = false;
  for (MemCpyInst* copy : all<MemCpyInst>(function)) has_changed |= forward(*copy);
  return has_changed;
}

}  // namespace pk::compiler
