// x   ->   x ^ zero, where the driver does not know that it is zero
//
// NVIDIA's Vulkan driver (580) recognises some valid code and then compiles it wrongly or badly. A bundle may
// meet that driver under any traits, so every Vulkan target hides such code.

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// It drops a conversion to half that is converted back, and the rounding with it.
void keep_rounding(FPTruncInst& rounding) {
  if (!rounding.getType()->isHalfTy() || all_of(rounding.users(), IsaPred<StoreInst>)) return;
  Builder builder(rounding.getNextNode());
  Value* bits = builder.CreateBitCast(&rounding, builder.getInt16Ty());
  Value* kept = builder.CreateBitCast(hide(builder, bits), rounding.getType());
  rounding.replaceUsesWithIf(kept, [&](const Use& use) { return use.getUser() != bits; });
}

// It narrows these to 16 bits where it can, and then lets in what the register's upper half holds.
void keep_width(IntrinsicInst& count) {
  if (!is_contained({Intrinsic::ctpop, Intrinsic::ctlz, Intrinsic::bitreverse}, count.getIntrinsicID())) return;

  Builder builder(&count);
  count.setArgOperand(0, hide(builder, count.getArgOperand(0)));
}

// Whether it is an integer of up to 32 bits that comes from no wider one, except by way of memory.
bool is_narrow(Value* index) {
  constexpr size_t max_sources = 32;
  SmallSetVector<Value*, 8> sources;
  sources.insert(isa<SExtInst, ZExtInst>(index) ? cast<CastInst>(index)->getOperand(0) : index);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (next == max_sources || sources[next]->getType()->getScalarSizeInBits() > 32) return false;
    auto* step = dyn_cast<Instruction>(sources[next]);
    if (step != nullptr && !isa<LoadInst>(step)) sources.insert_range(step->operands());
  }
  return true;
}

// It turns a 64-bit index of few values into a comparison, whose constant it may then damage.
void keep_index(GetElementPtrInst& address) {
  if (!isa<AllocaInst>(getUnderlyingObject(&address))) return;
  Builder builder(&address);
  for (Use& index : address.indices()) {
    if (!isa<Constant>(index) && !is_narrow(index))
      index.set(builder.CreateSExt(hide(builder, builder.CreateSExtOrTrunc(index, builder.getInt32Ty())),
                                   builder.getInt64Ty()));
  }
}

// Where a subgroup's lanes update by the same amount, it first tests whether they have the same address too. That
// takes longer than the update.
void keep_apart(AtomicRMWInst& update, const SetVector<Value*>& differing) {
  Value* amount = update.getValOperand();
  if (update.use_empty() || !amount->getType()->isIntegerTy() || differing.contains(amount) ||
      !differing.contains(update.getPointerOperand()))
    return;
  Builder builder(&update);
  Value* zero = builder.CreateAnd(hide(builder, builder.getInt32(0)),
                                  call_pure(builder, "__pk_thread_index", builder.getInt32Ty(), builder.getInt32(0)));
  update.setOperand(1, builder.CreateXor(amount, builder.CreateZExtOrTrunc(zero, amount->getType())));
}

// It turns a choice between a value and zero into a mask. It makes one mask for all the choices of a condition, in a
// block that the others may bypass.
void make_own_mask(Instruction& condition) {
  const auto is_zero = [](const Value* value) {
    return isa<ConstantInt>(value) && cast<Constant>(value)->isNullValue();
  };
  SmallVector<SelectInst*> choices;
  for (User* user : condition.users()) {
    auto* choice = dyn_cast<SelectInst>(user);
    if (choice != nullptr && !choice->getType()->isIntegerTy(1) &&
        (is_zero(choice->getTrueValue()) || is_zero(choice->getFalseValue())))
      choices.push_back(choice);
  }
  if (all_equal(map_range(choices, [](const SelectInst* choice) { return choice->getParent(); }))) return;
  Builder early(&**condition.getInsertionPointAfterDef());
  Value* mask = hide(early, early.CreateSExt(&condition, early.getInt32Ty()));
  for (SelectInst* choice : choices) {
    Builder builder(choice);
    Value* if_true = builder.CreateSExtOrTrunc(mask, choice->getType());
    const bool keeps_if_true = is_zero(choice->getFalseValue());
    replace(choice, builder.CreateAnd(keeps_if_true ? if_true : builder.CreateNot(if_true),
                                      builder.CreateFreeze(choice->getOperand(keeps_if_true ? 1 : 2))));
  }
}

}  // namespace

Value* hide(Builder& builder, Value* value) {
  return builder.CreateXor(
      value, builder.CreateZExtOrTrunc(call_pure(builder, opaque_zero_name, builder.getInt32Ty()), value->getType()));
}

void hide_patterns(Function& kernel) {
  if (const std::vector<AtomicRMWInst*> updates = all<AtomicRMWInst>(kernel); !updates.empty()) {
    const SetVector<Value*> differing = values_that_differ_by_lane(kernel);
    for (AtomicRMWInst* update : updates) keep_apart(*update, differing);
  }
  const auto is_condition = [](const Instruction* value) { return value->getType()->isIntegerTy(1); };
  for (Instruction* condition : filter_to_vector(all(kernel), is_condition)) make_own_mask(*condition);
  for (FPTruncInst* rounding : all<FPTruncInst>(kernel)) keep_rounding(*rounding);
  for (IntrinsicInst* call : all<IntrinsicInst>(kernel)) keep_width(*call);
  for (GetElementPtrInst* address : all<GetElementPtrInst>(kernel)) keep_index(*address);
}

}  // namespace pk::compiler
