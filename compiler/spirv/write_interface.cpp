#include <polykern/plugin.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/spirv/writer.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace spv;

// From SPV_KHR_maximal_reconvergence, which is newer than Debian's headers.
constexpr uint32_t maximally_reconverges = 6023;

}  // namespace

Writer::Writer(Function& function, format::Kernel& kernel, const Target& target, const MemoryPlan& plan)
    : function_(function),
      kernel_(kernel),
      target_(target),
      plan_(plan),
      is_shader_(target.backend == Backend::vulkan),
      dominators_(function),

      loops_(dominators_) {
  for (Instruction& instruction : instructions(function)) {
    const StringRef callee = callee_name(&instruction);
    uses_subgroups_ |= is_contained(
        {"__pk_spirv_shuffle", "__pk_spirv_ballot", "__pk_spirv_lane", "__pk_spirv_subgroup_barrier"}, callee);
    uses_subgroups_ |= callee.starts_with(unit_product_prefix);
    orders_memory_ |= callee.ends_with("_barrier") || callee.ends_with("_fence");
    orders_memory_ |= isStrongerThanMonotonic(synchronization_of(instruction).ordering);
    const Use* pointer = accessed_pointer(instruction);
    if (pointer != nullptr && callee_name(*pointer) == shared_place) shared_types_.insert(accessed_type(instruction));
  }
}

Words Writer::write() {
  math_ = binary_.fresh();
  binary_.add(Binary::imports, OpExtInstImport, {math_}, is_shader_ ? "GLSL.std.450" : "OpenCL.std");
  if (is_shader_) {
    begin_shader();
  } else {
    begin_kernel();
  }
  binary_.define(Binary::prologue, OpLabel, 0);
  if (plan_.private_size != 0) {
    const Id words = binary_.define(Binary::globals, OpTypeArray, 0, {u32(), number(plan_.private_size / 4)});
    private_ = binary_.define(Binary::variables, OpVariable, pointer_type(StorageClassFunction, words),
                              {StorageClassFunction});
  }
  place_blocks();
  write_tree(&function_.getEntryBlock());
  binary_.add(Binary::body, OpFunctionEnd);
  declare_entry_point(ids_[&function_]);

  if (plan_.indirect_arguments) kernel_.flags |= PK_KERNEL_INDIRECT_ARGUMENTS;
  if (uses_subgroups_) kernel_.flags |= PK_KERNEL_USES_SUBGROUPS;
  if (binary_.needs(CapabilityFloat64)) kernel_.features |= PK_FEATURE_FLOAT64;
  if (binary_.needs(CapabilityInt64Atomics)) kernel_.features |= PK_FEATURE_ATOMIC64;
  return binary_.finish(is_shader_ ? 0x10500 : 0x10300);
}

Id Writer::specialized(unsigned number, uint32_t fallback) {
  const Id value = binary_.define(Binary::globals, OpSpecConstant, u32(), {fallback});
  binary_.decorate(value, DecorationSpecId, {number});
  return value;
}

void Writer::begin_shader() {
  binary_.require(CapabilityShader);
  binary_.require(CapabilityVulkanMemoryModel);
  binary_.require(CapabilityPhysicalStorageBufferAddresses);
  binary_.add(Binary::header, OpMemoryModel, {AddressingModelPhysicalStorageBuffer64, MemoryModelVulkan});

  const auto combine = [&](Op opcode, Id left, Id right) {
    return binary_.intern(OpSpecConstantOp, u32(), {opcode, left, right});
  };
  block_size_ = {specialized(0, 1), specialized(1, 1), specialized(2, 1)};
  shared_size_ = combine(OpIAdd, specialized(3, 0), number(kernel_.static_shared_size));
  // Only in a workgroup of one row do subgroups hold consecutive threads on every driver.
  const Operands size = uses_subgroups_
                            ? Operands{combine(OpIMul, combine(OpIMul, block_size_[0], block_size_[1]), block_size_[2]),
                                       number(1), number(1)}
                            : Operands(block_size_.begin(), block_size_.end());
  binary_.decorate(binary_.define(Binary::globals, OpSpecConstantComposite, vector_type(u32(), 3), size),
                   DecorationBuiltIn, {BuiltInWorkgroupSize});

  const Id words = binary_.define(Binary::globals, OpTypeArray, 0, {u32(), number(grid_record() + 6)});
  const Id block = binary_.define(Binary::globals, OpTypeStruct, 0, {words});
  binary_.decorate(words, DecorationArrayStride, {4});
  binary_.decorate(block, DecorationBlock);
  binary_.add(Binary::decorations, OpMemberDecorate, {block, 0, DecorationOffset, 0});
  arguments_ = global_variable(block, StorageClassPushConstant);

  const Id nothing = binary_.intern(OpTypeVoid, 0);
  ids_[&function_] = binary_.define(Binary::prologue, OpFunction, nothing,
                                    {FunctionControlMaskNone, binary_.intern(OpTypeFunction, 0, {nothing})});
}

void Writer::begin_kernel() {
  binary_.require(CapabilityAddresses);
  binary_.require(CapabilityKernel);
  binary_.add(Binary::header, OpMemoryModel, {AddressingModelPhysical64, MemoryModelOpenCL});

  Id arguments = pointer_type(StorageClassCrossWorkgroup, u32());
  if (!plan_.indirect_arguments) {
    const Id words =
        binary_.define(Binary::globals, OpTypeArray, 0, {u64(), number(std::max(kernel_.argument_size / 8, 1U))});
    arguments = pointer_type(StorageClassFunction, binary_.intern(OpTypeStruct, 0, {words}));
  }
  // The vector type makes the driver align it to 16 bytes.
  const Id shared = pointer_type(StorageClassWorkgroup, vector_type(u32(), 4));
  const Id nothing = binary_.intern(OpTypeVoid, 0);
  const Id signature = binary_.intern(OpTypeFunction, 0, {nothing, arguments, shared});
  ids_[&function_] = binary_.define(Binary::prologue, OpFunction, nothing, {FunctionControlMaskNone, signature});
  arguments_ = binary_.define(Binary::prologue, OpFunctionParameter, arguments);
  shared_ = binary_.define(Binary::prologue, OpFunctionParameter, shared);
  if (!plan_.indirect_arguments)
    binary_.decorate(arguments_, DecorationFuncParamAttr, {FunctionParameterAttributeByVal});
}

void Writer::declare_entry_point(Id function) {
  binary_.add(Binary::header, OpEntryPoint, {is_shader_ ? ExecutionModelGLCompute : ExecutionModelKernel, function},
              kernel_.symbol, interface_);
  if (!is_shader_) {
    binary_.add(Binary::modes, OpExecutionMode, {function, ExecutionModeContractionOff});
    if (!uses_subgroups_) return;
    binary_.require(CapabilitySubgroupDispatch);
    binary_.add(Binary::modes, OpExecutionMode, {function, ExecutionModeSubgroupSize, target_.native_subgroup_size()});
    return;
  }
  binary_.add(Binary::modes, OpExecutionMode, {function, ExecutionModeLocalSize, 1, 1, 1});
  if (uses_subgroups_ && target_.has("reconverge")) {
    binary_.require("SPV_KHR_maximal_reconvergence");
    binary_.add(Binary::modes, OpExecutionMode, {function, maximally_reconverges});
  }
  declare_float_modes(function);
}

void Writer::declare_float_modes(Id function) {
  for (const unsigned bits : float_widths_) {
    const auto declare = [&](const std::string& trait, Capability capability, ExecutionMode mode) {
      if (!target_.has(trait)) return;
      binary_.require(capability);
      binary_.add(Binary::modes, OpExecutionMode, {function, mode, bits});
    };
    declare("special" + std::to_string(bits), CapabilitySignedZeroInfNanPreserve,
            ExecutionModeSignedZeroInfNanPreserve);
    declare("denormal" + std::to_string(bits), CapabilityDenormPreserve, ExecutionModeDenormPreserve);
    // NVIDIA's driver rounds to nearest anyway, and optimises far less when told to.
    if (bits == 16 || !target_.has("tight"))
      declare("nearest", CapabilityRoundingModeRTE, ExecutionModeRoundingModeRTE);
  }
}

Id Writer::global_variable(Id type, StorageClass storage) {
  const Id variable = binary_.define(Binary::globals, OpVariable, pointer_type(storage, type), {storage});
  interface_.emplace_back(variable);
  return variable;
}

Id Writer::builtin(BuiltIn which, Id type) {
  Id& variable = builtins_[which];
  if (variable == 0) {
    variable = global_variable(type, StorageClassInput);
    binary_.decorate(variable, DecorationBuiltIn, {which});
  }
  return emit(OpLoad, type, {variable});
}

Id Writer::builtin_axis(BuiltIn which, unsigned axis) {
  const Id element = is_shader_ ? u32() : u64();
  const Id value = emit(OpCompositeExtract, element, {builtin(which, vector_type(element, 3)), axis});
  return is_shader_ ? value : emit(OpUConvert, u32(), {value});
}

Id Writer::thread_index(unsigned axis) {
  if (!is_shader_ || !uses_subgroups_) return builtin_axis(BuiltInLocalInvocationId, axis);
  Id index = builtin_axis(BuiltInLocalInvocationId, 0);
  for (unsigned lower = 0; lower < axis; ++lower) index = emit(OpUDiv, u32(), {index, block_size_[lower]});
  if (axis == 2) return index;
  // The driver knows the sizes, and so drops the remainder along a block's last axis.
  const Id higher = axis == 0 ? emit(OpIMul, u32(), {block_size_[1], block_size_[2]}) : block_size_[2];
  return emit(
      OpSelect, u32(),
      {emit(OpIEqual, bool_type(), {higher, number(1)}), index, emit(OpUMod, u32(), {index, block_size_[axis]})});
}

Id Writer::launch_geometry(StringRef primitive, unsigned axis) {
  if (primitive == "__pk_thread_index") return thread_index(axis);
  if (primitive == "__pk_block_size")
    return is_shader_ ? block_size_.at(axis) : builtin_axis(BuiltInWorkgroupSize, axis);
  const bool is_index = primitive == "__pk_block_index";
  if (!is_shader_) return builtin_axis(is_index ? BuiltInWorkgroupId : BuiltInNumWorkgroups, axis);

  const Id word = argument_word(number(grid_record() + (is_index ? 0 : 3) + axis));
  return is_index ? emit(OpIAdd, u32(), {builtin_axis(BuiltInWorkgroupId, axis), word}) : word;
}

Id Writer::argument_word(Id index) {
  if (is_shader_)
    return emit(OpLoad, u32(),
                {emit(OpAccessChain, pointer_type(StorageClassPushConstant, u32()), {arguments_, number(0), index})});
  const Id type = pointer_type(StorageClassFunction, u32());
  return emit(OpLoad, u32(), {emit(OpInBoundsPtrAccessChain, type, {emit(OpBitcast, type, {arguments_}), index})});
}

// A dispatch's first block, like any other, lies inside the grid. No bit of this is known without knowing that.
Id Writer::opaque_zero() {
  const Id first = is_shader_ ? argument_word(number(grid_record())) : launch_geometry("__pk_block_index", 0);
  const Id size = launch_geometry("__pk_grid_size", 0);
  const Operand maximum = is_shader_ ? Operand(GLSLstd450UMax) : Operand(OpenCLLIB::UMax);
  return emit(OpISub, u32(), {emit(OpExtInst, u32(), {math_, maximum, first, size}), size});
}

Id Writer::address_of_arguments() {
  if (!is_shader_) return emit(OpConvertPtrToU, u64(), {arguments_});
  return emit(
      OpBitcast, u64(),
      {emit(OpCompositeConstruct, vector_type(u32(), 2), {argument_word(number(0)), argument_word(number(1))})});
}

Words write_spirv(Function& function, format::Kernel& kernel, const Target& target, const MemoryPlan& plan) {
  return Writer(function, kernel, target, plan).write();
}

}  // namespace pk::compiler
