#include "compiler/ptx/operands.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace pk::compiler::ptx {
namespace {

using namespace llvm;

constexpr StringLiteral element_names = "xyzw";

std::string element_name(StringRef vector, unsigned index) {
  return (vector + "." + Twine(element_names[index])).str();
}

Value* real_constant(Builder& builder, const Operand& real, Type* type) {
  APFloat value = real.is_single ? APFloat(APFloat::IEEEsingle(), APInt(32, static_cast<uint32_t>(real.bits)))
                                 : APFloat(APFloat::IEEEdouble(), APInt(64, real.bits));
  const bool wants_single = type->getPrimitiveSizeInBits() < 64;
  bool is_inexact = false;
  if (wants_single != real.is_single) {
    value.convert(wants_single ? APFloat::IEEEsingle() : APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                  &is_inexact);
  }
  return as_type(builder, ConstantFP::get(builder.getContext(), value), type);
}

// Elsewhere, shared memory is a part of the one address space.
bool has_shared_space(const Target& target) {
  return target.backend == Backend::cuda || target.backend == Backend::hip;
}

Value* shared_base(Builder& builder) { return call_pure(builder, "__pk_shared_base", builder.getPtrTy()); }

}  // namespace

Value* as_type(Builder& builder, Value* value, Type* type) {
  if (value->getType() == type) return value;
  if (value->getType()->isPointerTy() && type->isPointerTy()) return builder.CreateAddrSpaceCast(value, type);
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const auto integer_like = [&](Type* other) { return builder.getIntNTy(layout.getTypeSizeInBits(other)); };
  Value* bits = builder.CreateBitOrPointerCast(value, integer_like(value->getType()));
  if (type->isIntegerTy(1)) return builder.CreateIsNotNull(bits);
  return builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(bits, integer_like(type)), type);
}

Value* Operands::declare(StringRef name, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Builder start(&entry, entry.begin());
  Value* place = start.CreateAlloca(type);
  start.CreateStore(Constant::getNullValue(type), place);
  scopes_.back()[name] = {place, type};
  return place;
}

void Operands::declare(const Statement& declaration, bool lasts) {
  const Spelling& spelling = declaration.spelling;
  const unsigned bits = type_bits(spelling.type(0));
  if (bits == 0 || bits > 128) refuse("`" + spelling.text + "` names no type of register");
  const unsigned count = spelling.has("v4") ? 4 : spelling.has("v2") ? 2 : 0;
  for (const Operand& name : declaration.operands) {
    if (count != 0) {
      scopes_.back()[name.text] = {.element_count = count};
      for (unsigned index = 0; index < count; ++index) declare(element_name(name.text, index), builder.getIntNTy(bits));
    } else if (!lasts || !context.lasting_registers.contains(name.text)) {
      declare(name.text, builder.getIntNTy(bits));
    }
  }
}

const Operands::Register* Operands::find(StringRef name) const {
  for (const auto& scope : reverse(scopes_)) {
    if (const auto found = scope.find(name); found != scope.end()) return &found->second;
  }
  return nullptr;
}

std::optional<Operands::Register> Operands::locate(StringRef name) {
  if (const Register* found = find(name)) {
    if (found->place == nullptr) refuse("inline PTX uses the vector `" + name + "` as one value");
    return *found;
  }
  const auto lasting = context.lasting_registers.find(name);
  if (lasting == context.lasting_registers.end()) return std::nullopt;
  return Register{
      call_pure(builder, lasting_register_name, builder.getPtrTy(), builder.getInt32(lasting->second.number)),
      builder.getInt64Ty()};
}

std::vector<Operand> Operands::elements(const Operand& operand) const {
  if (operand.kind == Operand::Kind::list) return operand.parts;
  const Register* vector = operand.kind == Operand::Kind::name ? find(operand.text) : nullptr;
  if (vector == nullptr || vector->element_count == 0) return {operand};
  std::vector<Operand> all(vector->element_count, operand);
  for (auto [index, element] : enumerate(all)) element.text = element_name(operand.text, index);
  return all;
}

bool Operands::is_predicate(const Operand& operand) const {
  if (const Register* found = find(operand.text)) return found->type == builder.getInt1Ty();
  return operand.text == "!" || context.lasting_registers.lookup(operand.text).is_predicate;
}

Value* Operands::read_name(StringRef name, bool is_signed) {
  if (const auto found = locate(name)) return builder.CreateLoad(found->type, found->place);
  if (name == "WARP_SZ") return builder.getInt32(32);
  const auto [whole, selector] = name.rsplit('.');
  if (is_contained({"b0", "b1", "b2", "b3", "h0", "h1"}, selector)) {
    const unsigned bits = selector.front() == 'b' ? 8 : 16;
    Value* word = as_type(builder, read_name(whole, false), builder.getInt32Ty());
    Value* part = builder.CreateTrunc(builder.CreateLShr(word, uint64_t{bits} * (selector.back() - '0')),
                                      builder.getIntNTy(bits));
    return builder.CreateIntCast(part, word->getType(), is_signed);
  }
  if (!name.starts_with("%")) refuse("inline PTX reads `" + name + "`, which is no operand and no declared register");
  const auto words = split(name, '.');
  return builder.CreateCall(&context.library.declare({name.str(), {words.begin(), words.end()}}, 0));
}

Value* Operands::compute(const Operand& operation, Type* type) {
  const StringRef sign = operation.text;
  if (operation.parts.size() == 1) {
    if (sign == "!") return as_type(builder, builder.CreateNot(read(operation.parts[0], builder.getInt1Ty())), type);
    if (sign == "+") return read(operation.parts[0], type);
    if (sign == "-" && (type->isFloatingPointTy() || operation.parts[0].kind == Operand::Kind::real)) {
      Type* real = type->getPrimitiveSizeInBits() < 64 ? builder.getFloatTy() : builder.getDoubleTy();
      return as_type(builder, builder.CreateFNeg(read(operation.parts[0], real)), type);
    }
  }
  if (type->isFloatingPointTy()) refuse("inline PTX has `" + sign + "` in a float operand; give the number itself");
  Value* first = read(operation.parts[0], builder.getInt64Ty());
  if (operation.parts.size() == 1)
    return as_type(builder, sign == "-" ? builder.CreateNeg(first) : builder.CreateNot(first), type);
  const auto opcode = StringSwitch<Instruction::BinaryOps>(sign)
                          .Case("|", Instruction::Or)
                          .Case("^", Instruction::Xor)
                          .Case("&", Instruction::And)
                          .Case("<<", Instruction::Shl)
                          .Case(">>", Instruction::AShr)
                          .Case("+", Instruction::Add)
                          .Case("-", Instruction::Sub)
                          .Case("*", Instruction::Mul)
                          .Default(Instruction::SDiv);
  return as_type(builder, builder.CreateBinOp(opcode, first, read(operation.parts[1], builder.getInt64Ty())), type);
}

Value* Operands::read(const Operand& operand, Type* type, bool is_signed) {
  switch (operand.kind) {
    case Operand::Kind::name:
      return as_type(builder, read_name(operand.text, is_signed), type);
    case Operand::Kind::integer:
      return type->isFloatingPointTy() ? builder.CreateSIToFP(builder.getInt64(operand.bits), type)
                                       : as_type(builder, builder.getInt64(operand.bits), type);
    case Operand::Kind::real:
      return real_constant(builder, operand, type);
    case Operand::Kind::operation:
      return compute(operand, type);
    default:
      refuse("inline PTX has a vector or an address where one value should be");
  }
}

void Operands::write(const Operand& operand, Value* value) {
  if (operand.kind != Operand::Kind::name) refuse("inline PTX writes to something that is no register");
  if (operand.text == "_") return;
  const auto found = locate(operand.text);
  if (!found) refuse("inline PTX writes to `" + operand.text + "`, which is no operand and no declared register");
  builder.CreateStore(as_type(builder, value, found->type), found->place);
}

Value* Operands::pointer(const Operand& operand, StringRef space) {
  if (operand.kind != Operand::Kind::address || operand.parts.size() != 1)
    refuse("inline PTX lacks an address in brackets");
  const Operand* base = operand.parts.data();
  Value* offset = builder.getInt64(0);
  for (; base->parts.size() == 2 && (base->text == "+" || base->text == "-"); base = base->parts.data()) {
    Value* term = builder.CreateSExt(read(base->parts[1], builder.getInt32Ty()), offset->getType());
    offset = base->text == "+" ? builder.CreateAdd(offset, term) : builder.CreateSub(offset, term);
  }
  // An operand that is a pointer says itself where it points.
  const Register* given = find(base->text);
  const bool is_pointer = given != nullptr && given->place != nullptr && given->type->isPointerTy();
  Value* start = space == "shared" && !is_pointer ? from_shared(read(*base, builder.getInt32Ty()))
                                                  : read(*base, builder.getPtrTy());
  return builder.CreatePtrAdd(start, offset);
}

Value* Operands::to_shared(Value* pointer) {
  Type* word = builder.getInt32Ty();
  if (has_shared_space(context.target))
    return builder.CreatePtrToInt(builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(shared_space)), word);
  return builder.CreateSub(builder.CreatePtrToInt(pointer, word), builder.CreatePtrToInt(shared_base(builder), word));
}

Value* Operands::from_shared(Value* address) {
  if (has_shared_space(context.target))
    return builder.CreateAddrSpaceCast(builder.CreateIntToPtr(address, builder.getPtrTy(shared_space)),
                                       builder.getPtrTy());
  return builder.CreatePtrAdd(shared_base(builder), builder.CreateSExt(address, builder.getInt64Ty()));
}

}  // namespace pk::compiler::ptx
