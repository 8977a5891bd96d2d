// a << n   ->   n < 32 ? a << n : 0
//
// C++ and LLVM leave some operands undefined for which NVIDIA's devices have an answer. This gives
// every target that answer, before the optimiser can take such operands never to occur.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "compiler/passes/passes.hpp"
#include "compiler/passes/wide_conversions.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

// Saturates. A NaN gives 0 from a float to 32 bits, and otherwise the top bit.
Value* saturate(Builder& builder, Value* value, Type* type, bool is_signed) {
  const unsigned bits = type->getScalarSizeInBits();
  const bool is_single = value->getType()->getScalarType()->isFloatTy();
  const auto real = [&](double number) { return ConstantFP::get(value->getType(), number); };
  const double end = std::ldexp(1.0, static_cast<int>(bits) - static_cast<int>(is_signed));
  const auto convert = [&](Value* within) {
    return builder.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, within, type);
  };
  // In this form, each bound is one instruction on x86, and a NaN becomes the least value.
  Value* least = real(is_signed ? -end : 0);
  Value* raised = builder.CreateSelect(builder.CreateFCmpOGT(value, least), value, least);
  Value* result = nullptr;
  if (!is_single && bits == 32) {
    result = convert(builder.CreateSelect(builder.CreateFCmpOLT(raised, real(end - 1)), raised, real(end - 1)));
  } else {
    const APInt most = is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
    result =
        builder.CreateSelect(builder.CreateFCmpOGE(value, real(end)), ConstantInt::get(type, most), convert(raised));
  }
  const bool nan_is_zero = is_single && bits == 32;
  if (nan_is_zero != is_signed) return result;
  return builder.CreateSelect(builder.CreateFCmpUNO(value, value),
                              ConstantInt::get(type, nan_is_zero ? APInt(bits, 0) : APInt::getSignMask(bits)), result);
}

// As under nvcc, a narrow integer is the low bits of a 32-bit one.
Value* convert_to_integer(Instruction& conversion, bool is_signed, bool is_nvidia) {
  Builder builder(&conversion);
  Value* value = conversion.getOperand(0);
  if (value->getType()->getScalarSizeInBits() < 32)
    value = builder.CreateFPExt(value, value->getType()->getWithNewType(builder.getFloatTy()));
  Type* type = conversion.getType();
  Type* wide = type->getWithNewBitWidth(alignTo(type->getScalarSizeInBits(), 32));
  if (!is_nvidia || !(wide->isIntegerTy(32) || wide->isIntegerTy(64)))
    return builder.CreateTrunc(saturate(builder, value, wide, is_signed), type);
  using namespace Intrinsic;
  static constexpr ID instructions[2][2][2] = {{{nvvm_f2ui_rz, nvvm_f2i_rz}, {nvvm_f2ull_rz, nvvm_f2ll_rz}},
                                               {{nvvm_d2ui_rz, nvvm_d2i_rz}, {nvvm_d2ull_rz, nvvm_d2ll_rz}}};
  const ID instruction = instructions[value->getType()->isDoubleTy()][wide->isIntegerTy(64)][is_signed];
  return builder.CreateTrunc(builder.CreateIntrinsic(instruction, {}, value), type);
}

// All bits are shifted out. Only the low 32 bits of the count matter.
Value* shift(BinaryOperator& operation) {
  Type* type = operation.getType();
  const unsigned bits = type->getScalarSizeInBits();
  Value* count = operation.getOperand(1);
  if (match(count, m_CheckedInt([&](const APInt& known) { return known.ult(bits); }))) return nullptr;
  Builder builder(&operation);
  if (bits > 32) count = builder.CreateAnd(count, UINT32_MAX);
  Value* last = ConstantInt::get(type, bits - 1);
  if (operation.getOpcode() == Instruction::AShr)
    return builder.CreateAShr(operation.getOperand(0), builder.CreateBinaryIntrinsic(Intrinsic::umin, count, last));
  return builder.CreateSelect(builder.CreateICmpUGT(count, last), Constant::getNullValue(type),
                              builder.CreateBinOp(operation.getOpcode(), operation.getOperand(0), count));
}

// By zero, the quotient and the remainder have all bits set. The lowest integer by -1 wraps around.
// The tests look at the divisor alone, so they leave a loop in which that stays the same.
Value* divide(BinaryOperator& operation, bool is_nvidia) {
  const Instruction::BinaryOps opcode = operation.getOpcode();
  Type* type = operation.getType();
  Value* divisor = operation.getOperand(1);
  if (match(divisor, m_CheckedInt([](const APInt& known) { return !known.isZero() && !known.isAllOnes(); })))
    return nullptr;
  Builder builder(&operation);
  Value* ones = Constant::getAllOnesValue(type);
  const auto divisor_is = [&](Value* special) {
    Value* matches = builder.CreateICmpEQ(divisor, special);
    if (!is_nvidia || !type->isIntegerTy(32)) return matches;
    // The instruction does this itself, so only what the optimiser would fold needs a test.
    return builder.CreateAnd(matches, builder.CreateIntrinsic(Intrinsic::is_constant, {type}, {divisor}));
  };
  Value* is_zero = divisor_is(Constant::getNullValue(type));
  Value* negates = opcode == Instruction::SDiv || opcode == Instruction::SRem ? divisor_is(ones) : nullptr;
  Value* is_special = negates != nullptr ? builder.CreateOr(is_zero, negates) : is_zero;
  Value* result = builder.CreateBinOp(opcode, operation.getOperand(0),
                                      builder.CreateSelect(is_special, ConstantInt::get(type, 1), divisor));
  if (opcode == Instruction::SDiv) result = builder.CreateSelect(negates, builder.CreateNeg(result), result);
  return builder.CreateSelect(is_zero, ones, result);
}

// Null where it stays.
Value* define(Instruction& instruction, bool is_nvidia) {
  if (instruction.isShift()) return shift(cast<BinaryOperator>(instruction));
  if (instruction.isIntDivRem()) return divide(cast<BinaryOperator>(instruction), is_nvidia);
  if (isa<FPToSIInst, FPToUIInst>(instruction))
    return convert_to_integer(instruction, isa<FPToSIInst>(instruction), is_nvidia);
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  // The front end writes casts as these, since it would fold the plain ones.
  if (id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat)
    return convert_to_integer(instruction, id == Intrinsic::fptosi_sat, is_nvidia);
  // Zero has as many leading and trailing zeros as it has bits.
  if (id == Intrinsic::ctlz || id == Intrinsic::cttz) call->setArgOperand(1, ConstantInt::getFalse(call->getContext()));
  return nullptr;
}

}  // namespace

void define_arithmetic(Program& program) {
  for (Function& function : *program.module) {
    for (Instruction* instruction : all(function)) {
      if (Value* defined = define(*instruction, program.target.backend == Backend::cuda)) replace(instruction, defined);
    }
    expand_wide_conversions(function);
  }
}

}  // namespace pk::compiler
