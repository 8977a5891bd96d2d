// @table, @counter   ->   __pk_launch_field(variables) + offset, in memory that the core allocates
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/Endian.h>
#include <polykern/detail/messages.h>

#include "compiler/failure.hpp"
#include "compiler/spirv/uniforms.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

using Offsets = MapVector<const Value*, uint64_t>;

void write_bits(format::VariableBlock& block, uint64_t offset, const APInt& bits) {
  const unsigned bytes = divideCeil(bits.getBitWidth(), 8);
  block.contents.resize(std::max<size_t>(block.contents.size(), offset + bytes));
  StoreIntToMemory(bits, reinterpret_cast<uint8_t*>(&block.contents[offset]), bytes);
}

void write(format::VariableBlock& block, uint64_t offset, Constant& value, const Offsets& offsets,
           const DataLayout& layout) {
  if (value.isNullValue() || isa<UndefValue>(value)) return;
  Type* type = value.getType();
  if (type->isAggregateType() || type->isVectorTy()) {
    for (unsigned index = 0; Constant* element = value.getAggregateElement(index); ++index) {
      const uint64_t within = type->isStructTy()
                                  ? layout.getStructLayout(cast<StructType>(type))->getElementOffset(index)
                                  : index * layout.getTypeAllocSize(element->getType());
      write(block, offset + within, *element, offsets, layout);
    }
  } else if (const auto* integer = dyn_cast<ConstantInt>(&value)) {
    write_bits(block, offset, integer->getValue());
  } else if (const auto* real = dyn_cast<ConstantFP>(&value)) {
    write_bits(block, offset, real->getValue().bitcastToAPInt());
  } else if (is_contained({Instruction::IntToPtr, Instruction::PtrToInt}, Operator::getOpcode(&value))) {
    write(block, offset, *cast<Constant>(value.getOperand(0)), offsets, layout);
  } else {
    APInt within(64, 0);
    const Value* base = type->isPointerTy() ? value.stripAndAccumulateConstantOffsets(layout, within, true) : nullptr;
    if (!offsets.contains(base)) fail("error: a variable's initial value holds an address that SPIR-V can't express");
    write_bits(block, offset, within + offsets.lookup(base));
    block.relocations.push_back(offset);
  }
}

}  // namespace

void build_variable_block(Program& program) {
  Module& module = *program.module;
  format::VariableBlock& block = program.image.variable_block;
  Offsets offsets;
  SmallVector<Constant*> variables;
  // Those that fit into a uniform buffer come first.
  const auto add_variables = [&](bool as_uniforms) {
    for (GlobalVariable& variable : module.globals()) {
      if (variable.isDeclaration() || variable.getName().starts_with("llvm.") || offsets.contains(&variable)) continue;
      const uint64_t start = alignTo(block.size, variable.getPointerAlignment(module.getDataLayout()));
      const uint64_t end = start + module.getDataLayout().getTypeAllocSize(variable.getValueType());
      if (as_uniforms && (!variable.isConstant() || end > max_uniform_size)) continue;
      variables.push_back(&variable);
      offsets[&variable] = start;
      block.size = end;
    }
  };
  if (program.target.has("uniforms")) add_variables(true);
  const uint64_t uniform_size = block.size = alignTo(block.size, uniform_alignment);
  add_variables(false);
  for (Constant* variable : variables)
    write(block, offsets[variable], *cast<GlobalVariable>(variable)->getInitializer(), offsets, module.getDataLayout());
  for (format::Variable& variable : program.image.variables)
    variable.offset = offsets[module.getNamedValue(std::exchange(variable.symbol, ""))];

  convertUsersOfConstantsToInstructions(variables);
  for (const format::Kernel& kernel : program.image.kernels) {
    Function& function = program.function(kernel);
    Builder builder(&function.getEntryBlock().front());
    Value* base = nullptr;
    Value* constants = nullptr;
    DenseMap<Value*, Value*> addresses;
    for (Instruction* instruction : all(function)) {
      for (Use& operand : instruction->operands()) {
        if (!offsets.contains(operand)) continue;
        if (base == nullptr) {
          Value* field = builder.getInt32(static_cast<unsigned>(detail::LaunchField::variables));
          base = builder.CreateIntToPtr(call_pure(builder, "__pk_launch_field", builder.getInt64Ty(), field),
                                        builder.getPtrTy());
        }
        const bool is_uniform = offsets[operand] < uniform_size;
        if (is_uniform && constants == nullptr)
          constants = call_pure(builder, constants_name, builder.getPtrTy(), {base, builder.getInt32(uniform_size)});
        Value*& address = addresses[operand];
        if (address == nullptr)
          address = builder.CreatePtrAdd(is_uniform ? constants : base, builder.getInt64(offsets[operand]));
        operand.set(address);
      }
    }
  }
}

}  // namespace pk::compiler
