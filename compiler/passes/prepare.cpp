#include <llvm/ADT/StringSet.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <polykern/plugin.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/passes/atomic_scopes.hpp"
#include "compiler/passes/between_blocks.hpp"
#include "compiler/passes/define_allocators.hpp"
#include "compiler/passes/local_names.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/simplify_before_inlining.hpp"
#include "compiler/passes/texture_ways.hpp"
#include "compiler/passes/waits.hpp"
#include "compiler/ptx/ptx.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

void keep_only_the_interface(Program& program) {
  Module& module = *program.module;
  removeFromUsedLists(module, [](Constant*) { return true; });
  StringSet<> exported;
  for (const format::Kernel& kernel : program.image.kernels) exported.insert(kernel.symbol);
  for (const format::Variable& variable : program.image.variables) exported.insert(variable.symbol);
  for (GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    if (object.isDeclaration() || object.getName().starts_with("llvm.")) continue;
    object.setLinkage(exported.contains(object.getName()) ? GlobalValue::ExternalLinkage
                                                          : GlobalValue::InternalLinkage);
  }
}

// All `extern __shared__` variables are the same memory, while LLVM takes two never to overlap. Its size
// comes with the launch, which the code generators know only from an array without elements.
void merge_dynamic_shared(Module& module) {
  GlobalVariable* merged = nullptr;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != shared_space || !variable.isDeclaration()) continue;
    if (merged == nullptr) {
      merged = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                  GlobalValue::ExternalLinkage, nullptr, "", &variable, GlobalValue::NotThreadLocal,
                                  shared_space);
      merged->takeName(&variable);
    }
    merged->setAlignment(
        std::max({merged->getAlign().valueOrOne(), variable.getAlign().valueOrOne(), Align(dynamic_shared_alignment)}));
    variable.replaceAllUsesWith(merged);
    variable.eraseFromParent();
  }
}

// So that neighbouring elements can be read in one access. It costs no padding between such arrays.
void align_shared_arrays(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != shared_space ||
        module.getDataLayout().getTypeAllocSize(variable.getValueType()) % 16 != 0)
      continue;
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
  }
}

// No target has an instruction for it.
void call_library_for_remainders(Function& function) {
  for (BinaryOperator* operation : all<BinaryOperator>(function)) {
    if (operation->getOpcode() != Instruction::FRem || operation->getType()->isVectorTy()) continue;
    Builder builder(operation);
    const bool wide = operation->getType()->isDoubleTy();
    Type* type = wide ? builder.getDoubleTy() : builder.getFloatTy();
    Value* result = call(
        builder, wide ? "__pk_fmod" : "__pk_fmodf", type,
        {builder.CreateFPExt(operation->getOperand(0), type), builder.CreateFPExt(operation->getOperand(1), type)});
    replace(operation, builder.CreateFPTrunc(result, operation->getType()));
  }
}

void describe_memory_use(Program& program, format::Kernel& kernel) {
  const DataLayout& layout = program.module->getDataLayout();
  uint64_t shared_size = 0;
  for (GlobalObject* object : reachable(program.function(kernel))) {
    const auto* variable = dyn_cast<GlobalVariable>(object);
    if (variable == nullptr || variable->isDeclaration()) continue;
    if (variable->getAddressSpace() == shared_space) {
      shared_size =
          alignTo(shared_size, variable->getAlign().valueOrOne()) + layout.getTypeAllocSize(variable->getValueType());
    } else {
      kernel.reads_variables |= variable->isExternallyInitialized() || !variable->isConstant();
      kernel.writes_variables |= !variable->isConstant();
    }
  }
  kernel.static_shared_size = static_cast<uint32_t>(std::min<uint64_t>(shared_size, UINT32_MAX));
  kernel.flags = PK_KERNEL_COMPILED;
}

}  // namespace

void prepare(Program& program, const Machine& machine) {
  Module& module = *program.module;
  keep_only_the_interface(program);
  merge_dynamic_shared(module);
  align_shared_arrays(module);
  for_each(module, call_library_for_remainders);
  keep_local_names(module);
  specialize(program);
  translate_ptx(program, machine);
  define_allocators(program);
  define_arithmetic(program);
  inline_makers_of_generators(module);
  if (!program.is_debug()) simplify_before_inlining(module);
  machine.run(module, "globaldce,always-inline,function(sroa),globaldce");
  join_ptx_statements(module);
  count_generators(program);
  lower_matrices(program);
  scope_atomics(module);
  choose_texture_ways(program, machine);
  localize_shared_tables(module, machine);
  if (program.is_debug() && program.target.backend == Backend::cpu) check_pointers(program, machine);
  number_faults(program);
  limit_waits(program);
  lower_wide_accesses(program);
  apply_fast_math(program);
  relax_restrict(program, machine);
  if (program.target.backend != Backend::cpu) for_each(module, widen_indices);
  mark_meetings(module, program.target);
  link_library(program, "math");
  link_library(program, target_library(program.target));
  for (format::Kernel& kernel : program.image.kernels) describe_memory_use(program, kernel);
}

}  // namespace pk::compiler
