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

void make_floats_exact(Function& kernel, const Target& target) {
  for (Instruction* operation : all(kernel)) make_exact(*operation, target);
}

}  // namespace pk::compiler
