// Types, constants, arithmetic, comparisons and conversions.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/failure.hpp"
#include "compiler/spirv/writer.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace spv;

unsigned holder_bits(const Type* type) { return type->getScalarSizeInBits() > 32 ? 64 : 32; }

const std::map<unsigned, Op> arithmetic = {{Instruction::Add, OpIAdd},
                                           {Instruction::Sub, OpISub},
                                           {Instruction::Mul, OpIMul},
                                           {Instruction::UDiv, OpUDiv},
                                           {Instruction::SDiv, OpSDiv},
                                           {Instruction::URem, OpUMod},
                                           {Instruction::SRem, OpSDiv},
                                           {Instruction::Shl, OpShiftLeftLogical},
                                           {Instruction::LShr, OpShiftRightLogical},
                                           {Instruction::AShr, OpShiftRightArithmetic},
                                           {Instruction::And, OpBitwiseAnd},
                                           {Instruction::Or, OpBitwiseOr},
                                           {Instruction::Xor, OpBitwiseXor},
                                           {Instruction::FAdd, OpFAdd},
                                           {Instruction::FSub, OpFSub},
                                           {Instruction::FMul, OpFMul},
                                           {Instruction::FDiv, OpFDiv}};

const std::map<CmpInst::Predicate, Op> comparisons = {{CmpInst::ICMP_EQ, OpIEqual},
                                                      {CmpInst::ICMP_NE, OpINotEqual},
                                                      {CmpInst::ICMP_UGT, OpUGreaterThan},
                                                      {CmpInst::ICMP_UGE, OpUGreaterThanEqual},
                                                      {CmpInst::ICMP_ULT, OpULessThan},
                                                      {CmpInst::ICMP_ULE, OpULessThanEqual},
                                                      {CmpInst::ICMP_SGT, OpSGreaterThan},
                                                      {CmpInst::ICMP_SGE, OpSGreaterThanEqual},
                                                      {CmpInst::ICMP_SLT, OpSLessThan},
                                                      {CmpInst::ICMP_SLE, OpSLessThanEqual},
                                                      {CmpInst::FCMP_OEQ, OpFOrdEqual},
                                                      {CmpInst::FCMP_ONE, OpFOrdNotEqual},
                                                      {CmpInst::FCMP_OGT, OpFOrdGreaterThan},
                                                      {CmpInst::FCMP_OGE, OpFOrdGreaterThanEqual},
                                                      {CmpInst::FCMP_OLT, OpFOrdLessThan},
                                                      {CmpInst::FCMP_OLE, OpFOrdLessThanEqual},
                                                      {CmpInst::FCMP_UEQ, OpFUnordEqual},
                                                      {CmpInst::FCMP_UNE, OpFUnordNotEqual},
                                                      {CmpInst::FCMP_UGT, OpFUnordGreaterThan},
                                                      {CmpInst::FCMP_UGE, OpFUnordGreaterThanEqual},
                                                      {CmpInst::FCMP_ULT, OpFUnordLessThan},
                                                      {CmpInst::FCMP_ULE, OpFUnordLessThanEqual}};

}  // namespace

Id Writer::integer_type(unsigned bits) {
  if (bits != 32) binary_.require(bits == 8 ? CapabilityInt8 : bits == 16 ? CapabilityInt16 : CapabilityInt64);
  return binary_.intern(OpTypeInt, 0, {bits, 0});
}

Id Writer::type_of(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return vector_type(type_of(vector->getElementType()), vector->getNumElements());
  if (type->isIntegerTy()) return type->isIntegerTy(1) ? bool_type() : holder_of(type);
  if (!type->isHalfTy() && !type->isFloatTy() && !type->isDoubleTy()) {
    fail("error: " + kernel_.names.front() + " computes with a type that SPIR-V lacks, such as __bf16 or __float128");
  }
  const unsigned bits = type->getScalarSizeInBits();
  if (bits != 32) binary_.require(bits == 16 ? CapabilityFloat16 : CapabilityFloat64);
  float_widths_.insert(bits);
  return binary_.intern(OpTypeFloat, 0, {bits});
}

Id Writer::number_in(const Type* type, uint64_t value) {
  return holder_bits(type) == 64 ? binary_.intern(OpConstant, u64(), {value, value >> 32}) : number(value);
}

Id Writer::constant(Constant& value) {
  // A fixed address, such as a function's, is an integer under casts.
  if (Constant* folded = ConstantFoldConstant(&value, function_.getDataLayout()); folded != &value)
    return constant(*folded);
  Type* type = value.getType();
  if (isa<UndefValue>(value) || value.isNullValue()) {
    if (type->isIntegerTy() && !type->isIntegerTy(1)) return number_in(type, 0);
    return binary_.intern(OpConstantNull, type_of(type));
  }
  if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    Operands elements;
    for (unsigned index = 0; index < vector->getNumElements(); ++index)
      elements.emplace_back(constant(*value.getAggregateElement(index)));
    return binary_.intern(OpConstantComposite, type_of(type), elements);
  }
  if (const auto* integer = dyn_cast<ConstantInt>(&value)) {
    return type->isIntegerTy(1) ? binary_.intern(OpConstantTrue, bool_type())
                                : number_in(type, integer->getZExtValue());
  }
  const auto* real = dyn_cast<ConstantFP>(&value);
  if (real == nullptr)
    fail("error: " + kernel_.names.front() + " uses the address of a kernel or function, which SPIR-V can't express");
  const uint64_t bits = real->getValue().bitcastToAPInt().getZExtValue();
  return binary_.intern(OpConstant, type_of(type), type->isDoubleTy() ? Operands{bits, bits >> 32} : Operands{bits});
}

Id Writer::id_of(Value* value) { return isa<Constant>(value) ? constant(*cast<Constant>(value)) : ids_.at(value); }

// Without this, a Vulkan driver may fuse and reorder operations at will.
Id Writer::exact(Id result) {
  if (is_shader_) binary_.decorate(result, DecorationNoContraction);
  return result;
}

// Intel's compiler (1.0.12504) ends the process on OpLogicalNot.
Id Writer::negate(Id condition) {
  if (is_shader_) return emit(OpLogicalNot, bool_type(), {condition});
  return emit(OpLogicalNotEqual, bool_type(), {condition, binary_.intern(OpConstantTrue, bool_type())});
}

// Extended to its whole holder.
Id Writer::as_integer(Value* value, bool is_signed) {
  const Type* type = value->getType();
  if (type->isIntegerTy(1)) return emit(OpSelect, u32(), {id_of(value), number(is_signed ? UINT32_MAX : 1), number(0)});
  const unsigned spare = holder_bits(type) - type->getIntegerBitWidth();
  if (!is_signed || spare == 0) return id_of(value);
  const Id shift = number_in(type, spare);
  return emit(OpShiftRightArithmetic, holder_of(type),
              {emit(OpShiftLeftLogical, holder_of(type), {id_of(value), shift}), shift});
}

Id Writer::from_integer(Id bits, Type* type, bool is_clean) {
  const unsigned width = type->getIntegerBitWidth();
  if (!is_clean && width != holder_bits(type))
    bits = emit(OpBitwiseAnd, holder_of(type), {bits, number_in(type, maskTrailingOnes<uint64_t>(width))});
  return width == 1 ? emit(OpINotEqual, bool_type(), {bits, number(0)}) : bits;
}

Id Writer::write_arithmetic(BinaryOperator& operation) {
  Type* type = operation.getType();
  const unsigned opcode = operation.getOpcode();
  Value* first = operation.getOperand(0);
  Value* second = operation.getOperand(1);
  if (!arithmetic.contains(opcode)) fail_at(operation, "SPIR-V has no exact remainder of floating-point vectors");
  if (type->isFloatingPointTy())
    return exact(emit(arithmetic.at(opcode), type_of(type), {id_of(first), id_of(second)}));
  if (type->isIntegerTy(1) && operation.isBitwiseLogicOp()) {
    if (opcode == Instruction::Xor && PatternMatch::match(second, PatternMatch::m_One())) return negate(id_of(first));
    const Op logical = opcode == Instruction::And  ? OpLogicalAnd
                       : opcode == Instruction::Or ? OpLogicalOr
                                                   : OpLogicalNotEqual;
    return emit(logical, bool_type(), {id_of(first), id_of(second)});
  }
  const bool divides_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const Id left = as_integer(first, divides_signed || opcode == Instruction::AShr);
  const Id right = as_integer(second, divides_signed);
  Id result = emit(arithmetic.at(opcode), holder_of(type), {left, right});
  // Vulkan leaves the remainder of negative operands undefined, so derive it from the quotient.
  if (opcode == Instruction::SRem)
    result = emit(OpISub, holder_of(type), {left, emit(OpIMul, holder_of(type), {result, right})});
  return from_integer(
      result, type,
      operation.isBitwiseLogicOp() || is_contained({Instruction::UDiv, Instruction::URem, Instruction::LShr}, opcode));
}

Id Writer::write_comparison(CmpInst& test) {
  const CmpInst::Predicate predicate = test.getPredicate();
  if (isa<ICmpInst>(test)) {
    return emit(comparisons.at(predicate), bool_type(),
                {as_integer(test.getOperand(0), test.isSigned()), as_integer(test.getOperand(1), test.isSigned())});
  }
  type_of(test.getOperand(0)->getType());
  const Id left = id_of(test.getOperand(0));
  const Id right = id_of(test.getOperand(1));
  if (comparisons.contains(predicate)) return emit(comparisons.at(predicate), bool_type(), {left, right});
  if (predicate == CmpInst::FCMP_TRUE || predicate == CmpInst::FCMP_FALSE)
    return id_of(ConstantInt::getBool(test.getType(), predicate == CmpInst::FCMP_TRUE));
  const auto is_nan = [&](Id value) {
    return is_shader_ ? emit(OpIsNan, bool_type(), {value}) : emit(OpFUnordNotEqual, bool_type(), {value, value});
  };
  const Id unordered = emit(OpLogicalOr, bool_type(), {is_nan(left), is_nan(right)});
  return predicate == CmpInst::FCMP_UNO ? unordered : negate(unordered);
}

Id Writer::write_bit_cast(Value* value, Type* to) {
  if (value->getType() == to) return id_of(value);
  if (value->getType()->isHalfTy()) return emit(OpUConvert, u32(), {emit(OpBitcast, integer_type(16), {id_of(value)})});
  return emit(OpBitcast, type_of(to),
              {to->isHalfTy() ? emit(OpUConvert, integer_type(16), {id_of(value)}) : id_of(value)});
}

Id Writer::write_cast(CastInst& cast) {
  Value* value = cast.getOperand(0);
  Type* to = cast.getType();
  switch (const unsigned opcode = cast.getOpcode()) {
    case Instruction::BitCast:
      return write_bit_cast(value, to);
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return exact(emit(OpFConvert, type_of(to), {id_of(value)}));
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      return from_integer(
          exact(emit(opcode == Instruction::FPToSI ? OpConvertFToS : OpConvertFToU, holder_of(to), {id_of(value)})),
          to);
    case Instruction::SIToFP:
    case Instruction::UIToFP:
      return exact(emit(opcode == Instruction::SIToFP ? OpConvertSToF : OpConvertUToF, type_of(to),
                        {as_integer(value, opcode == Instruction::SIToFP)}));
    default: {
      Id bits = as_integer(value, opcode == Instruction::SExt);
      if (holder_bits(to) != holder_bits(value->getType()))
        bits = emit(opcode == Instruction::SExt ? OpSConvert : OpUConvert, holder_of(to), {bits});
      return from_integer(bits, to, opcode == Instruction::ZExt);
    }
  }
}

Id Writer::write_instruction(Instruction& instruction) {
  if (accessed_pointer(instruction) != nullptr) return write_access(instruction);
  if (auto* call = dyn_cast<CallInst>(&instruction)) return write_call(*call);
  if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) return write_arithmetic(*operation);
  if (auto* test = dyn_cast<CmpInst>(&instruction)) return write_comparison(*test);
  if (auto* conversion = dyn_cast<CastInst>(&instruction)) return write_cast(*conversion);
  const auto operand = [&](unsigned index) { return id_of(instruction.getOperand(index)); };
  const auto position = [&](unsigned index) {
    return cast<ConstantInt>(instruction.getOperand(index))->getZExtValue();
  };
  const Id type = type_of(instruction.getType());
  switch (instruction.getOpcode()) {
    case Instruction::Freeze:
      return operand(0);
    case Instruction::FNeg:
      return emit(OpFNegate, type, {operand(0)});
    case Instruction::Select: {
      Id condition = operand(0);
      if (const auto* vector = dyn_cast<FixedVectorType>(instruction.getType())) {
        condition = emit(OpCompositeConstruct, vector_type(bool_type(), vector->getNumElements()),
                         Operands(vector->getNumElements(), condition));
      }
      return emit(OpSelect, type, {condition, operand(1), operand(2)});
    }
    case Instruction::ExtractElement:
      return emit(OpCompositeExtract, type, {operand(0), position(1)});
    case Instruction::InsertElement:
      return emit(OpCompositeInsert, type, {operand(1), operand(0), position(2)});
    default:
      fail_at(instruction, "LLVM's `" + Twine(instruction.getOpcodeName()) + "` can't be expressed in SPIR-V");
  }
}

}  // namespace pk::compiler
