// Cooperative matrices. One lives only from its lanes' registers to the product, and back, so no other pass sees it.
#include "compiler/matrix/matrix.hpp"
#include "compiler/spirv/writer.hpp"
#include "support/cooperative_matrices.hpp"
#include "support/matrix_targets.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace spv;
using support::MatrixUnit;
namespace cooperative = support::cooperative;

unsigned packed_count(const MatrixUnit& unit, unsigned operand) {
  return 32 / support::matrix_types.at(unit.type_of(operand)).bits;
}

}  // namespace

Id Writer::matrix_component(const MatrixUnit& unit, unsigned operand) {
  const uint32_t type = unit.type_of(operand);
  if (type == PK_MATRIX_FLOAT16) return type_of(Type::getHalfTy(function_.getContext()));
  if (type == PK_MATRIX_FLOAT32) return type_of(Type::getFloatTy(function_.getContext()));
  if (type == PK_MATRIX_BFLOAT16) {
    binary_.require(static_cast<Capability>(cooperative::bfloat_type_capability), cooperative::bfloat_extension);
    binary_.require(static_cast<Capability>(cooperative::bfloat_matrix_capability));
    return binary_.intern(OpTypeFloat, 0, {16, cooperative::bfloat_encoding});
  }
  binary_.require(CapabilityInt8);
  return binary_.intern(OpTypeInt, 0, {support::matrix_types.at(type).bits, unit.input == PK_MATRIX_INT8});
}

Id Writer::write_matrix_product(CallInst& call) {
  const MatrixUnit unit = support::matrix_units(target_.name).at(constant_argument(call, 0));
  binary_.require(static_cast<Capability>(cooperative::capability), cooperative::extension);
  Operands matrices;
  Id type = 0;
  unsigned argument = 1;
  for (const auto& [operand, axes] : enumerate(support::operand_axes)) {
    const Id component = matrix_component(unit, operand);
    type = binary_.intern(static_cast<Op>(cooperative::type_opcode), 0,
                          {component, number(ScopeSubgroup), number(unit.shape.extent(axes[0])),
                           number(unit.shape.extent(axes[1])), number(operand)});
    const unsigned packed = packed_count(unit, operand);
    Id matrix = 0;
    Id held = 0;
    for (unsigned index = 0; index < unit.layouts.at(operand).count(); ++index) {
      if (index % packed == 0) {
        Value* given = call.getArgOperand(argument++);
        const Id wanted = packed > 1 ? vector_type(component, packed) : component;
        held = type_of(given->getType()) == wanted ? id_of(given) : emit(OpBitcast, wanted, {id_of(given)});
      }
      const Id element = packed > 1 ? emit(OpCompositeExtract, component, {held, index % packed}) : held;
      matrix = index == 0 ? emit(OpCompositeConstruct, type, {element})
                          : emit(OpCompositeInsert, type, {element, matrix, index});
    }
    matrices.emplace_back(matrix);
  }
  if (unit.input == PK_MATRIX_INT8) matrices.emplace_back(cooperative::all_signed);
  return emit(static_cast<Op>(cooperative::multiply_add_opcode), type, matrices);
}

Id Writer::write_matrix_result(CallInst& call) {
  auto* product = cast<CallInst>(call.getArgOperand(0));
  const MatrixUnit unit = support::matrix_units(target_.name).at(constant_argument(*product, 0));
  const Id component = matrix_component(unit, support::accumulator_operand);
  const unsigned packed = packed_count(unit, support::accumulator_operand);
  Operands elements;
  for (uint64_t part = 0; part < packed; ++part) {
    const uint64_t index = (constant_argument(call, 1) * packed + part) % unit.layouts.back().count();
    elements.emplace_back(emit(OpCompositeExtract, component, {id_of(product), index}));
  }
  const Id type = type_of(call.getType());
  if (packed > 1) return emit(OpBitcast, type, {emit(OpCompositeConstruct, vector_type(component, packed), elements)});
  return component == type ? elements.front().word : emit(OpBitcast, type, elements);
}

}  // namespace pk::compiler
