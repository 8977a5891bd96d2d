// The primitives and intrinsics that remain as calls.
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/spirv/uniforms.hpp"
#include "compiler/spirv/writer.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace spv;

struct MathInstruction {
  GLSLstd450 shader;
  OpenCLLIB::Entrypoints kernel;
};

const std::map<StringRef, MathInstruction> math_instructions = {
    {"llvm.fabs", {GLSLstd450FAbs, OpenCLLIB::Fabs}},
    {"llvm.floor", {GLSLstd450Floor, OpenCLLIB::Floor}},
    {"llvm.ceil", {GLSLstd450Ceil, OpenCLLIB::Ceil}},
    {"llvm.trunc", {GLSLstd450Trunc, OpenCLLIB::Trunc}},
    {"llvm.rint", {GLSLstd450RoundEven, OpenCLLIB::Rint}},
    {"llvm.nearbyint", {GLSLstd450RoundEven, OpenCLLIB::Rint}},
    {"llvm.roundeven", {GLSLstd450RoundEven, OpenCLLIB::Rint}},
    {"llvm.minnum", {GLSLstd450NMin, OpenCLLIB::Fmin}},
    {"llvm.maxnum", {GLSLstd450NMax, OpenCLLIB::Fmax}},
    {"llvm.sqrt", {GLSLstd450Sqrt, OpenCLLIB::Sqrt}},
    {"llvm.fma", {GLSLstd450Fma, OpenCLLIB::Fma}},
    {"__pk_approximate_rsqrt", {GLSLstd450InverseSqrt, OpenCLLIB::Native_rsqrt}},
    {"__pk_approximate_sqrt", {GLSLstd450Sqrt, OpenCLLIB::Native_sqrt}},
    {"__pk_approximate_exp2", {GLSLstd450Exp2, OpenCLLIB::Native_exp2}},
    {"__pk_approximate_log2", {GLSLstd450Log2, OpenCLLIB::Native_log2}},
    {"__pk_approximate_sin", {GLSLstd450Sin, OpenCLLIB::Native_sin}},
    {"__pk_approximate_cos", {GLSLstd450Cos, OpenCLLIB::Native_cos}}};

}  // namespace

// `execution` is ScopeInvocation for a fence.
void Writer::write_barrier(Scope execution, Scope memory, bool orders_global_memory) {
  uint32_t semantics = MemorySemanticsWorkgroupMemoryMask;
  semantics |=
      is_shader_ ? MemorySemanticsAcquireReleaseMask | MemorySemanticsMakeAvailableMask | MemorySemanticsMakeVisibleMask
                 : MemorySemanticsSequentiallyConsistentMask;
  if (orders_global_memory)
    semantics |= is_shader_ ? MemorySemanticsUniformMemoryMask : MemorySemanticsCrossWorkgroupMemoryMask;
  if (execution == ScopeInvocation) {
    binary_.add(Binary::body, OpMemoryBarrier, {number(memory), number(semantics)});
  } else {
    binary_.add(Binary::body, OpControlBarrier, {number(execution), number(memory), number(semantics)});
  }
}

Id Writer::write_subgroup_operation(CallInst& call) {
  const StringRef name = callee_name(&call);
  binary_.require(CapabilityGroupNonUniform);
  if (name == "__pk_spirv_lane") return builtin(BuiltInSubgroupLocalInvocationId, u32());
  if (name == "__pk_spirv_subgroup_barrier") {
    write_barrier(ScopeSubgroup, ScopeSubgroup);
    return 0;
  }
  if (name == "__pk_spirv_shuffle") {
    binary_.require(CapabilityGroupNonUniformShuffle);
    return emit(OpGroupNonUniformShuffle, u32(),
                {number(ScopeSubgroup), id_of(call.getArgOperand(0)), id_of(call.getArgOperand(1))});
  }
  binary_.require(CapabilityGroupNonUniformBallot);
  const Id votes =
      emit(OpGroupNonUniformBallot, vector_type(u32(), 4), {number(ScopeSubgroup), id_of(call.getArgOperand(0))});
  if (target_.native_subgroup_size() <= 32)
    return emit(OpUConvert, u64(), {emit(OpCompositeExtract, u32(), {votes, 0})});
  return emit(OpBitcast, u64(), {emit(OpVectorShuffle, vector_type(u32(), 2), {votes, votes, 0, 1})});
}

Id Writer::write_math(CallInst& call) {
  const StringRef name = call.getIntrinsicID() != Intrinsic::not_intrinsic
                             ? Intrinsic::getBaseName(call.getIntrinsicID())
                             : callee_name(&call);
  const auto first = [&] { return id_of(call.getArgOperand(0)); };
  if (name == "llvm.ctpop") return emit(OpBitCount, u32(), {first()});
  if (name == "llvm.bitreverse") return emit(OpBitReverse, u32(), {first()});
  if (name == "llvm.ctlz") {
    if (!is_shader_) return emit(OpExtInst, u32(), {math_, OpenCLLIB::Clz, first()});
    return emit(OpISub, u32(), {number(31), emit(OpExtInst, u32(), {math_, GLSLstd450FindUMsb, first()})});
  }
  if (name == "__pk_approximate_reciprocal")
    return emit(OpFDiv, type_of(call.getType()), {id_of(ConstantFP::get(call.getType(), 1.0)), first()});
  if (name == "llvm.readcyclecounter") {
    if (!is_shader_)
      fail_at(call, "clock() and clock64() are not supported on level_zero, whose API offers kernels no clock");
    // Like CUDA's, this clock is a compute unit's own.
    binary_.require(CapabilityShaderClockKHR, "SPV_KHR_shader_clock");
    return emit(OpReadClockKHR, u64(), {number(ScopeSubgroup)});
  }
  const auto found = math_instructions.find(name);
  if (found == math_instructions.end())
    fail_at(call, "`" + name + "` can't be expressed in SPIR-V (vulkan and level_zero)");
  Operands operands{math_, is_shader_ ? Operand(found->second.shader) : Operand(found->second.kernel)};
  // Not every OpenCL library has these for half, and those that get here are exact in float.
  const bool widens = !is_shader_ && call.getType()->isHalfTy();
  const Id type = type_of(widens ? Type::getFloatTy(call.getContext()) : call.getType());
  for (Value* argument : call.args())
    operands.emplace_back(widens ? emit(OpFConvert, type, {id_of(argument)}) : id_of(argument));
  const Id result = emit(OpExtInst, type, operands);
  if (widens) return emit(OpFConvert, type_of(call.getType()), {result});
  return name == "llvm.fma" ? exact(result) : result;
}

Id Writer::write_call(CallInst& call) {
  const StringRef name = callee_name(&call);
  if (is_contained({"__pk_thread_index", "__pk_block_index", "__pk_block_size", "__pk_grid_size"}, name))
    return launch_geometry(name, constant_argument(call, 0));
  if (name == specialized_name) return specialized(constant_argument(call, 0), constant_argument(call, 1));
  if (name.starts_with(unit_product_prefix)) return write_matrix_product(call);
  if (name.starts_with(unit_result_prefix)) return write_matrix_result(call);
  if (name == opaque_zero_name) return opaque_zero();
  if (name.starts_with(uniform_prefix)) return write_uniform_read(call);
  if (name == arguments_address) return address_of_arguments();
  if (name == barrier_name || name == shared_barrier_name) {
    // For the workgroup's scope, NVIDIA's driver would add a slow fence that its hardware does not need.
    const bool needs_only_own_order = name == barrier_name && target_.has("ordered");
    if (needs_only_own_order) write_barrier(ScopeInvocation, ScopeSubgroup);
    write_barrier(ScopeWorkgroup, ScopeWorkgroup, name == barrier_name && !needs_only_own_order);
    if (needs_only_own_order) write_barrier(ScopeInvocation, ScopeSubgroup);
  } else if (name == "__pk_spirv_block_fence" || name == "__pk_spirv_device_fence") {
    write_barrier(ScopeInvocation, name.contains("block") ? ScopeWorkgroup : device_scope());
  } else if (name == "__pk_spirv_system_fence") {
    write_barrier(ScopeInvocation, memory_scope(detail::Scope::system));
  } else if (name.starts_with("__pk_spirv_")) {
    return write_subgroup_operation(call);
  } else if (!name.starts_with("pk.")) {
    return write_math(call);
  }
  // A place is written as part of its access, and an exit only marks its block.
  return 0;
}

}  // namespace pk::compiler
