// old = atomic(shared i64)   ->   do { if (try_lock()) { old = load; store; unlock(); } } while (not done)
//
// For devices that have 64-bit atomics in buffers alone. One lock serves the whole block.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/spirv/pointer_spaces.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral has_lock = "pk-shared-lock";

bool is_wide_atomic(const Instruction& access) {
  if (isa<FenceInst>(access) || !(access.isAtomic() || callee_name(&access).starts_with(compare_exchange_prefix)))
    return false;
  Type* type = isa<AtomicCmpXchgInst>(access) ? access.getOperand(1)->getType() : accessed_type(access);
  return access.getDataLayout().getTypeSizeInBits(type) == 64;
}

Value* shared_at(Builder& builder, Value* index) { return call(builder, shared_place, builder.getPtrTy(), index); }

// Gives the old value.
Value* update_plainly(Builder& builder, Instruction& access, Value* index) {
  Value* old = builder.CreateLoad(accessed_type(access), shared_at(builder, index));
  Value* result = nullptr;
  if (auto* update = dyn_cast<AtomicRMWInst>(&access)) {
    result = buildAtomicRMWValue(update->getOperation(), builder, old, update->getValOperand());
  } else if (isa<CallInst>(access)) {
    result = builder.CreateSelect(builder.CreateICmpEQ(old, access.getOperand(1)), access.getOperand(2), old);
  } else if (isa<StoreInst>(access)) {
    result = access.getOperand(0);
  }
  if (result != nullptr) builder.CreateStore(result, shared_at(builder, index));
  return old;
}

void lock(Instruction& access) {
  auto* place = cast<CallInst>(accessed_pointer(access)->get());
  BasicBlock* attempt = access.getParent()->splitBasicBlock(&access);
  Builder builder(&access);
  Value* zero = builder.getInt32(0);
  Value* was_locked = builder.CreateAtomicRMW(AtomicRMWInst::Xchg, shared_at(builder, zero), builder.getInt32(1),
                                              Align(4), AtomicOrdering::Monotonic);
  Instruction* end = SplitBlockAndInsertIfThen(builder.CreateIsNull(was_locked), access.getIterator(), false);
  builder.SetInsertPoint(end);
  call(builder, "__pk_spirv_block_fence", builder.getVoidTy());
  Value* old = update_plainly(builder, access, place->getArgOperand(0));
  call(builder, "__pk_spirv_block_fence", builder.getVoidTy());
  builder.CreateStore(zero, shared_at(builder, zero))->setAtomic(AtomicOrdering::Monotonic);

  BasicBlock* latch = access.getParent();
  BasicBlock* after = latch->splitBasicBlock(&access);
  latch->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(latch);
  PHINode* result = builder.CreatePHI(old->getType(), 2);
  result->addIncoming(old, end->getParent());
  result->addIncoming(UndefValue::get(old->getType()), attempt);
  builder.CreateCondBr(builder.CreateIsNull(hide(builder, was_locked)), after, attempt);
  replace(&access, result);
  place->eraseFromParent();
}

}  // namespace

void reserve_shared_lock(Function& kernel, const Target& target) {
  if (target.backend != Backend::vulkan || target.has("shared64") || none_of(instructions(kernel), is_wide_atomic))
    return;
  const PointerSpaces spaces(kernel, in_arguments);
  if (none_of(instructions(kernel), [&](const Instruction& access) {
        return is_wide_atomic(access) &&
               (spaces.of(access.getOperand(isa<StoreInst>(access) ? 1 : 0)) & in_shared) != 0;
      }))
    return;
  // Variables are laid out in the order of their first use, so this is the first word.
  Builder builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto* word = new GlobalVariable(*kernel.getParent(), builder.getInt32Ty(), false, GlobalValue::InternalLinkage,
                                  UndefValue::get(builder.getInt32Ty()), "lock", nullptr, GlobalValue::NotThreadLocal,
                                  shared_space);
  builder.CreateStore(builder.getInt32(0), builder.CreateAddrSpaceCast(word, builder.getPtrTy()))
      ->setAtomic(AtomicOrdering::Monotonic);
  call(builder, barrier_name, builder.getVoidTy())->getCalledFunction()->setConvergent();
  kernel.addFnAttr(has_lock);
}

void lock_shared_atomics(Function& kernel) {
  if (!kernel.hasFnAttribute(has_lock)) return;
  for (Instruction* access : all(kernel)) {
    if (is_wide_atomic(*access) && callee_name(*accessed_pointer(*access)) == shared_place) lock(*access);
  }
}

}  // namespace pk::compiler
