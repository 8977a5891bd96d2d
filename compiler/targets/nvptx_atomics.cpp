// atomicrmw add p, 1 acq_rel   ->   asm "atom.acq_rel.sys.add.u32"
//
// LLVM writes each update that PTX has an instruction for as a relaxed one of the device's scope.
// It gets loads, stores, fences and compare-and-swap right, and so also the updates that need a loop.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

#include "compiler/passes/atomic_scopes.hpp"
#include "compiler/targets/native.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using detail::Scope;
using Operation = AtomicRMWInst::BinOp;

const std::map<Operation, StringRef> operations = {
    {Operation::Xchg, "exch.b"}, {Operation::Add, "add.u"},      {Operation::Sub, "add.u"},
    {Operation::And, "and.b"},   {Operation::Or, "or.b"},        {Operation::Xor, "xor.b"},
    {Operation::Max, "max.s"},   {Operation::Min, "min.s"},      {Operation::UMax, "max.u"},
    {Operation::UMin, "min.u"},  {Operation::UIncWrap, "inc.u"}, {Operation::UDecWrap, "dec.u"},
    {Operation::FAdd, "add.f"}};

unsigned bits_of(const AtomicRMWInst& update) { return update.getDataLayout().getTypeSizeInBits(update.getType()); }

// Empty where PTX has none.
std::string instruction_for(const AtomicRMWInst& update, const Target& target) {
  const Operation operation = update.getOperation();
  if (operation == Operation::FAdd && update.getType()->isHalfTy()) return "add.noftz.f16";
  if (operation == Operation::FAdd && update.getType()->isBFloatTy() && target.cuda_arch() >= 900)
    return "add.noftz.bf16";
  const unsigned bits = bits_of(update);
  const bool wraps = operation == Operation::UIncWrap || operation == Operation::UDecWrap;
  if (!operations.contains(operation) || !(bits == 32 || (bits == 64 && !wraps))) return "";
  return operations.at(operation).str() + std::to_string(bits);
}

StringRef semantics(AtomicOrdering ordering) {
  if (isAcquireOrStronger(ordering)) return isReleaseOrStronger(ordering) ? "acq_rel" : "acquire";
  return isReleaseOrStronger(ordering) ? "release" : "relaxed";
}

// Gives the old value's bits.
Value* emit(Builder& builder, const AtomicRMWInst& update, StringRef instruction, Value* pointer, Value* bits) {
  if (update.getOrdering() == AtomicOrdering::SequentiallyConsistent)
    builder.CreateFence(update.getOrdering(), update.getSyncScopeID());
  const Scope scope = scope_of(update);
  const unsigned width = bits->getType()->getIntegerBitWidth();
  const std::string text = formatv("atom.{0}.{1}.{2} $0, [$1], $2;", semantics(update.getOrdering()),
                                   scope == Scope::system   ? "sys"
                                   : scope == Scope::device ? "gpu"
                                                            : "cta",
                                   instruction);
  const std::string constraints = formatv("={0},l,{0},~{{memory}", width == 16 ? 'h' : width == 32 ? 'r' : 'l');
  auto* type = FunctionType::get(bits->getType(), {builder.getPtrTy(), bits->getType()}, false);
  return builder.CreateCall(InlineAsm::get(type, text, constraints, /*hasSideEffects=*/true),
                            {builder.CreateAddrSpaceCast(pointer, builder.getPtrTy()), bits});
}

// LLVM would make it an update of the whole word, and then write that as relaxed.
Value* update_word(Builder& builder, AtomicRMWInst& update) {
  Value* pointer = builder.CreateAddrSpaceCast(update.getPointerOperand(), builder.getPtrTy());
  Value* within = builder.CreateAnd(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), 3);
  Value* shift = builder.CreateShl(builder.CreateTrunc(within, builder.getInt32Ty()), 3);
  const auto neutral = [&](Value* value) {
    return update.getOperation() == Operation::And ? builder.CreateNot(value) : value;
  };
  Value* word =
      neutral(builder.CreateShl(builder.CreateZExt(neutral(update.getValOperand()), shift->getType()), shift));
  Value* old = emit(builder, update, operations.at(update.getOperation()).str() + "32",
                    builder.CreatePtrAdd(pointer, builder.CreateNeg(within)), word);
  return builder.CreateTrunc(builder.CreateLShr(old, shift), update.getType());
}

bool is_right_as_it_is(AtomicRMWInst& update) {
  const Value* object = getUnderlyingObject(update.getPointerOperand(), /*MaxLookup=*/0);
  // No other thread sees a local variable, and no other block a shared one.
  return isa<AllocaInst>(object) || (update.getOrdering() == AtomicOrdering::Monotonic &&
                                     (scope_of(update) == Scope::device || is_shared(object)));
}

}  // namespace

void lower_nvptx_atomics(Function& function, const Target& target) {
  for (FenceInst* fence : all<FenceInst>(function)) {
    if (is_compiler_fence(*fence)) fence->eraseFromParent();
  }
  for (AtomicRMWInst* update : all<AtomicRMWInst>(function)) {
    if (is_right_as_it_is(*update)) continue;
    Builder builder(update);
    const Operation operation = update->getOperation();
    if (const std::string instruction = instruction_for(*update, target); !instruction.empty()) {
      Value* bits = builder.CreateBitOrPointerCast(update->getValOperand(), builder.getIntNTy(bits_of(*update)));
      Value* old = emit(builder, *update, instruction, update->getPointerOperand(),
                        operation == Operation::Sub ? builder.CreateNeg(bits) : bits);
      replace(update, builder.CreateBitOrPointerCast(old, update->getType()));
    } else if (bits_of(*update) < 32 && is_contained({Operation::And, Operation::Or, Operation::Xor}, operation)) {
      replace(update, update_word(builder, *update));
    }
  }
}

}  // namespace pk::compiler
