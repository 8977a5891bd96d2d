// uitofp i128 %x   ->   uitofp (the top 64 bits of %x) * 2^(the bits below them)
#include "compiler/passes/wide_conversions.hpp"

#include "compiler/passes/utilities.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// The lowest bit that is kept also stands for those that are dropped, so the one rounding is right.
Value* to_float(Builder& builder, Value* magnitude, Type* type) {
  Type* word = builder.getInt64Ty();
  Value* high = builder.CreateTrunc(builder.CreateLShr(magnitude, 64), word);
  Value* zeros = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, high, builder.getFalse());
  Value* dropped = builder.CreateSub(builder.getInt64(64), zeros);
  Value* count = builder.CreateZExt(dropped, magnitude->getType());
  Value* kept = builder.CreateLShr(magnitude, count);
  Value* is_inexact = builder.CreateICmpNE(builder.CreateShl(kept, count), magnitude);
  Value* rounded = builder.CreateUIToFP(
      builder.CreateOr(builder.CreateTrunc(kept, word), builder.CreateZExt(is_inexact, word)), type);
  Value* exponent = builder.CreateAdd(builder.CreateTrunc(dropped, builder.getInt32Ty()), builder.getInt32(127));
  Value* scale = builder.CreateBitCast(builder.CreateShl(exponent, 23), builder.getFloatTy());
  Type* real = type->isDoubleTy() ? type : builder.getFloatTy();
  return builder.CreateFPTrunc(builder.CreateFMul(builder.CreateFPExt(rounded, real), builder.CreateFPExt(scale, real)),
                               type);
}

// Each step is exact.
Value* to_integer(Builder& builder, Value* magnitude) {
  Type* real = magnitude->getType();
  Value* high =
      builder.CreateFPToUI(builder.CreateFMul(magnitude, ConstantFP::get(real, 0x1p-64)), builder.getInt64Ty());
  Value* taken = builder.CreateFMul(builder.CreateUIToFP(high, real), ConstantFP::get(real, 0x1p64));
  Value* low = builder.CreateFPToUI(builder.CreateFSub(magnitude, taken), builder.getInt64Ty());
  Type* wide = builder.getInt128Ty();
  return builder.CreateOr(builder.CreateShl(builder.CreateZExt(high, wide), 64), builder.CreateZExt(low, wide));
}

bool is_wide(const Type* type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() > 64 && type->getIntegerBitWidth() <= 128;
}

}  // namespace

void expand_wide_conversions(Function& function) {
  for (CastInst* conversion : all<CastInst>(function)) {
    Builder builder(conversion);
    Value* value = conversion->getOperand(0);
    Type* type = conversion->getType();
    if (isa<SIToFPInst, UIToFPInst>(conversion) && is_wide(value->getType())) {
      const bool is_signed = isa<SIToFPInst>(conversion);
      value = builder.CreateIntCast(value, builder.getInt128Ty(), is_signed);
      Value* is_negative = is_signed ? builder.CreateIsNeg(value) : builder.getFalse();
      Value* size = to_float(builder, builder.CreateSelect(is_negative, builder.CreateNeg(value), value), type);
      replace(conversion, builder.CreateSelect(is_negative, builder.CreateFNeg(size), size));
    } else if (isa<FPToSIInst, FPToUIInst>(conversion) && is_wide(type)) {
      Value* size = to_integer(builder, builder.CreateUnaryIntrinsic(Intrinsic::fabs, value));
      Value* is_negative = builder.CreateFCmpOLT(value, ConstantFP::getZero(value->getType()));
      replace(conversion, builder.CreateTrunc(builder.CreateSelect(is_negative, builder.CreateNeg(size), size), type));
    }
  }
}

}  // namespace pk::compiler
