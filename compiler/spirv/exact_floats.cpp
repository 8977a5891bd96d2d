// a / b, sqrt(a), fma(a, b, c)   ->   calls of the library, where the device would round them loosely
#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

StringRef operation_name(const Instruction& instruction) {
  if (instruction.getOpcode() == Instruction::FDiv) return "divide";
  const StringRef callee = callee_name(&instruction);
  return callee.starts_with("llvm.sqrt.") ? "sqrt" : callee.starts_with("llvm.fma.") ? "fma" : "";
}

void make_exact(Instruction& operation, const Target& target) {
  const StringRef name = operation_name(operation);
  if (name.empty() || operation.getType()->isVectorTy()) return;
  const unsigned bits = operation.getType()->getScalarSizeInBits();
  Builder builder(&operation);
  SmallVector<Value*> operands(isa<CallInst>(operation) ? cast<CallInst>(operation).args() : operation.operands());
  if (bits == 16 && name != "fma") {
    // Single precision has enough bits that rounding twice gives the right half.
    for (Value*& operand : operands) operand = builder.CreateFPExt(operand, builder.getFloatTy());
    Value* wide = name == "sqrt" ? builder.CreateUnaryIntrinsic(Intrinsic::sqrt, operands[0])
                                 : builder.CreateFDiv(operands[0], operands[1]);
    replace(&operation, builder.CreateFPTrunc(wide, operation.getType()));
    if (auto* instruction = dyn_cast<Instruction>(wide)) make_exact(*instruction, target);
  } else if (name == "fma" ? !target.fuses(bits) : !target.has("exact" + std::to_string(bits))) {
    replace(&operation, call_pure(builder, "__pk_soft_" + name + Twine(bits), operation.getType(), operands));
  }
}

}  // namespace

// NVIDIA's driver drops a conversion to half that is converted back, and the rounding with it. It
// can't see through an exclusive or with the top bit of the grid's size, which is always 0.
void keep_rounding_to_half(Function& kernel) {
  for (FPTruncInst* rounding : all<FPTruncInst>(kernel)) {
    if (!rounding->getType()->isHalfTy() || all_of(rounding->users(), IsaPred<StoreInst>)) continue;
    Builder builder(rounding->getNextNode());
    Value* size = call_pure(builder, "__pk_grid_size", builder.getInt32Ty(), builder.getInt32(0));
    Value* bits = builder.CreateBitCast(rounding, builder.getInt16Ty());
    Value* kept = builder.CreateBitCast(
        builder.CreateXor(bits, builder.CreateTrunc(builder.CreateLShr(size, 31), bits->getType())),
        rounding->getType());
    rounding->replaceUsesWithIf(kept, [&](const Use& use) { return use.getUser() != bits; });
  }
}

void make_floats_exact(Function& kernel, const Target& target) {
  for (Instruction* operation : all(kernel)) make_exact(*operation, target);
}

}  // namespace pk::compiler
