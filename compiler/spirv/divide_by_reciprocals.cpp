// a / b   ->   high(a * inverse(b)), and two corrections
//
// NVIDIA's Vulkan driver converts each dividend to a float and back, twice, on the GPU's slowest unit. Here only the
// divisor is converted, which loops and neighbouring divisions then share. The method is that of Rodeheffer's
// "Software Integer Division" (2008).
#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// A driver knows the block's size, and does better with a constant.
bool is_known_to_driver(Value* value, unsigned depth = 0) {
  constexpr unsigned max_depth = 5;
  if (isa<Constant>(value) || callee_name(value) == "__pk_block_size") return true;
  return depth < max_depth && isa<BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(value) &&
         all_of(cast<User>(value)->operands(), [&](Value* operand) { return is_known_to_driver(operand, depth + 1); });
}

Value* high_product(Builder& builder, Value* left, Value* right) {
  Value* product = builder.CreateMul(builder.CreateZExt(left, builder.getInt64Ty()),
                                     builder.CreateZExt(right, builder.getInt64Ty()));
  return builder.CreateTrunc(builder.CreateLShr(product, 32), builder.getInt32Ty());
}

// At most 2^32 / divisor, and less than 2 below it. The scale leaves room for 16 ulp of error in the estimate, and one
// step of Newton's method squares that.
Value* inverse_of(Builder& builder, Value* divisor) {
  Type* real = builder.getFloatTy();
  Value* reciprocal = call_pure(builder, "__pk_approximate_reciprocal", real, builder.CreateUIToFP(divisor, real));
  Value* estimate = builder.CreateFPToUI(builder.CreateFMul(reciprocal, ConstantFP::get(real, 0x1p32 - 0x1p13)),
                                         builder.getInt32Ty());
  Value* error = builder.CreateMul(builder.CreateNeg(divisor), estimate);
  return builder.CreateAdd(estimate, high_product(builder, estimate, error));
}

Value* divide(Builder& builder, Value* dividend, Value* divisor, bool wants_quotient) {
  Value* quotient = high_product(builder, dividend, inverse_of(builder, divisor));
  Value* rest = builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
  for (int correction = 0; correction < 2; ++correction) {
    Value* is_short = builder.CreateICmpUGE(rest, divisor);
    quotient = builder.CreateSelect(is_short, builder.CreateAdd(quotient, builder.getInt32(1)), quotient);
    rest = builder.CreateSelect(is_short, builder.CreateSub(rest, divisor), rest);
  }
  return wants_quotient ? quotient : rest;
}

Value* expand(BinaryOperator& operation) {
  Builder builder(&operation);
  const unsigned opcode = operation.getOpcode();
  const bool wants_quotient = opcode == Instruction::UDiv || opcode == Instruction::SDiv;
  Value* dividend = operation.getOperand(0);
  Value* divisor = operation.getOperand(1);
  if (opcode == Instruction::UDiv || opcode == Instruction::URem)
    return divide(builder, dividend, divisor, wants_quotient);
  const auto with_sign_of = [&](Value* value, Value* sign) {
    Value* mask = builder.CreateAShr(sign, 31);
    return builder.CreateSub(builder.CreateXor(value, mask), mask);
  };
  // The driver would see `abs`, and take its result never to have the top bit.
  const auto magnitude = [&](Value* value) { return with_sign_of(value, hide(builder, value)); };
  Value* size = divide(builder, magnitude(dividend), magnitude(divisor), wants_quotient);
  return with_sign_of(size, wants_quotient ? builder.CreateXor(dividend, divisor) : dividend);
}

}  // namespace

void divide_by_reciprocals(Function& kernel) {
  for (BinaryOperator* operation : all<BinaryOperator>(kernel)) {
    if (operation->isIntDivRem() && operation->getType()->isIntegerTy(32) &&
        !is_known_to_driver(operation->getOperand(1)))
      replace(operation, expand(*operation));
  }
}

}  // namespace pk::compiler
