// Leaves the atomics on 32 and 64 bits that SPIR-V has. The rest become compare-and-swap loops.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/spirv/atomics.hpp"
#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using detail::Scope;

// With the scope and the order of `original`.
Value* compare_exchange(Builder& builder, const Instruction& original, Value* pointer, Value* expected,
                        Value* desired) {
  return call(builder, compare_exchange_prefix + Twine(expected->getType()->getIntegerBitWidth()), expected->getType(),
              {pointer, expected, desired, builder.getInt32(static_cast<unsigned>(scope_of(original))),
               builder.getInt32(static_cast<unsigned>(ordering_of(original)))});
}

unsigned bits_of(const Instruction& access, Type* type) { return access.getDataLayout().getTypeSizeInBits(type); }

// Replaces the value at `pointer` by `update` of it, and gives the old one. A narrow value is changed
// through the word that holds it.
Value* update_in_loop(Instruction& access, Value* pointer, Type* type, function_ref<Value*(Builder&, Value*)> update) {
  Builder builder(&access);
  const unsigned bits = bits_of(access, type);
  IntegerType* narrow = builder.getIntNTy(bits);
  IntegerType* word = builder.getIntNTy(std::max(bits, 32U));
  Value* shift = ConstantInt::get(word, 0);
  if (bits < 32) {
    Value* within = builder.CreateAnd(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), 3);
    pointer = builder.CreatePtrAdd(pointer, builder.CreateNeg(within));
    shift = builder.CreateShl(builder.CreateTrunc(within, word), 3);
  }
  LoadInst* first = builder.CreateLoad(word, pointer);
  first->setAtomic(AtomicOrdering::Monotonic, *getAtomicSyncScopeID(&access));

  BasicBlock* before = access.getParent();
  BasicBlock* after = before->splitBasicBlock(&access);
  BasicBlock* loop = BasicBlock::Create(access.getContext(), "retry", access.getFunction());
  before->getTerminator()->setSuccessor(0, loop);
  builder.SetInsertPoint(loop);
  PHINode* seen = builder.CreatePHI(word, 2);
  Value* old = builder.CreateBitOrPointerCast(
      bits < 32 ? builder.CreateTrunc(builder.CreateLShr(seen, shift), narrow) : seen, type);
  Value* desired = builder.CreateBitOrPointerCast(update(builder, old), narrow);
  if (bits < 32) {
    Value* others = builder.CreateAnd(
        seen, builder.CreateNot(builder.CreateShl(ConstantInt::get(word, narrow->getBitMask()), shift)));
    desired = builder.CreateOr(others, builder.CreateShl(builder.CreateZExt(desired, word), shift));
  }
  Value* found = compare_exchange(builder, access, pointer, seen, desired);
  seen->addIncoming(first, before);
  seen->addIncoming(found, loop);
  builder.CreateCondBr(builder.CreateICmpEQ(found, seen), after, loop);
  return old;
}

bool is_native(const AtomicRMWInst& update, const Target& target) {
  using Op = AtomicRMWInst::BinOp;
  const unsigned bits = bits_of(update, update.getType());
  if (bits < 32 || update.getType()->isVectorTy()) return false;
  if (update.getOperation() == Op::FAdd) return target.has("add" + std::to_string(bits));
  return is_contained({Op::Xchg, Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor, Op::Max, Op::Min, Op::UMax, Op::UMin},
                      update.getOperation());
}

void expand(AtomicRMWInst& update, const Target& target) {
  Type* type = update.getType();
  if (!is_native(update, target)) {
    replace(&update, update_in_loop(update, update.getPointerOperand(), type, [&](Builder& builder, Value* old) {
      return buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
    }));
  } else if (update.getOperation() == AtomicRMWInst::Xchg && !type->isIntegerTy()) {
    Builder builder(&update);
    Value* bits = builder.CreateBitOrPointerCast(update.getValOperand(), builder.getIntNTy(bits_of(update, type)));
    Value* old = builder.CreateAtomicRMW(AtomicRMWInst::Xchg, update.getPointerOperand(), bits, update.getAlign(),
                                         update.getOrdering(), update.getSyncScopeID());
    replace(&update, builder.CreateBitOrPointerCast(old, type));
  }
}

void expand(AtomicCmpXchgInst& exchange) {
  Builder builder(&exchange);
  Type* type = exchange.getCompareOperand()->getType();
  IntegerType* integer = builder.getIntNTy(bits_of(exchange, type));
  Value* expected = builder.CreateBitOrPointerCast(exchange.getCompareOperand(), integer);
  Value* desired = builder.CreateBitOrPointerCast(exchange.getNewValOperand(), integer);
  Value* old = integer->getBitWidth() >= 32
                   ? compare_exchange(builder, exchange, exchange.getPointerOperand(), expected, desired)
                   : update_in_loop(exchange, exchange.getPointerOperand(), integer, [&](Builder& inner, Value* seen) {
                       return inner.CreateSelect(inner.CreateICmpEQ(seen, expected), desired, seen);
                     });
  builder.SetInsertPoint(&exchange);
  Value* pair =
      builder.CreateInsertValue(PoisonValue::get(exchange.getType()), builder.CreateBitOrPointerCast(old, type), 0);
  replace(&exchange, builder.CreateInsertValue(pair, builder.CreateICmpEQ(old, expected), 1));
}

void fence_before(Instruction* place, Scope scope) {
  Builder builder(place);
  call(builder,
       scope == Scope::block    ? "__pk_spirv_block_fence"
       : scope == Scope::device ? "__pk_spirv_device_fence"
                                : "__pk_spirv_system_fence",
       builder.getVoidTy());
}

// A narrow load or store becomes a volatile one, which has no order. Vulkan has no sequential consistency.
void add_fences(Instruction& access, unsigned bits) {
  const AtomicOrdering ordering = ordering_of(access);
  const bool loses_order = bits < 32 && isa<LoadInst, StoreInst>(access);
  if (ordering == AtomicOrdering::SequentiallyConsistent || (loses_order && isReleaseOrStronger(ordering)))
    fence_before(&access, scope_of(access));
  if (loses_order && isAcquireOrStronger(ordering)) fence_before(access.getNextNode(), scope_of(access));
}

}  // namespace

Synchronization synchronization_of(const Instruction& instruction) {
  if (!callee_name(&instruction).starts_with(compare_exchange_prefix))
    return {instruction.isAtomic() ? scope_of(instruction) : Scope::system, ordering_of(instruction)};
  const auto& call = cast<CallInst>(instruction);
  return {static_cast<Scope>(constant_argument(call, 3)), static_cast<AtomicOrdering>(constant_argument(call, 4))};
}

void expand_atomics(Function& kernel, const Target& target) {
  for (Instruction* access : all(kernel)) {
    if (!access->isAtomic()) continue;
    if (isa<FenceInst>(access)) {
      if (!is_compiler_fence(*access)) fence_before(access, scope_of(*access));
      access->eraseFromParent();
      continue;
    }
    Type* type = isa<AtomicCmpXchgInst>(access) ? access->getOperand(1)->getType() : accessed_type(*access);
    if (bits_of(*access, type) > 64)
      fail_at(*access, "SPIR-V (vulkan and level_zero) has no atomics wider than 64 bits");
    add_fences(*access, bits_of(*access, type));
    if (auto* update = dyn_cast<AtomicRMWInst>(access)) {
      expand(*update, target);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(access)) {
      expand(*exchange);
    }
  }
}

}  // namespace pk::compiler
