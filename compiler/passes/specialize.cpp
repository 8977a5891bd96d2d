// if (__pk_has(Trait::nvidia)) a(); else b();   ->   b();
#include <llvm/Demangle/Demangle.h>
#include <llvm/Transforms/Utils/Local.h>
#include <polykern/detail/traits.h>
#include <polykern/polykern.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using detail::Trait;

bool has(const Program& program, Trait trait) {
  switch (trait) {
    case Trait::fast_math:
      return (program.request.flags & PK_COMPILE_FAST_MATH) != 0;
    case Trait::fused_fma32:
      return program.target.fuses(32);
    case Trait::fused_fma64:
      return program.target.fuses(64);
    case Trait::fused_bfloat_fma:
    case Trait::warp_reductions:
      return program.target.backend == Backend::cuda && program.target.cuda_arch() >= 800;
    case Trait::gpu_approximate:
      return program.target.backend != Backend::cpu;
    case Trait::tight_approximate:
      return program.target.backend == Backend::cuda || program.target.has("tight");
    case Trait::serial_blocks:
      return program.target.backend == Backend::cpu;
    case Trait::nvidia:
      return program.target.backend == Backend::cuda;
  }
  return false;
}

void fold(Module& module, StringRef name, function_ref<uint64_t(const CallInst&)> value) {
  SetVector<Function*> changed;
  for (CallInst* query : calls_to(module, name)) {
    changed.insert(query->getFunction());
    replace(query, ConstantInt::get(query->getType(), value(*query)));
  }
  for (Function* function : changed) removeUnreachableBlocks(*function);
}

void add_range(Module& module, StringRef name, uint64_t begin, uint64_t end) {
  if (Function* function = module.getFunction(name))
    function->addRangeRetAttr(ConstantRange(APInt(32, begin), APInt(32, end)));
}

// Clang takes every function and call for convergent, which keeps LLVM from moving them.
void loosen(Function& function) {
  for (const StringRef attribute : {"target-cpu", "target-features", "no-builtins"}) function.removeFnAttr(attribute);
  if (function.isDeclaration() && function.getName().starts_with("__pk_") && function.doesNotAccessMemory()) {
    function.setNotConvergent();
    function.setSpeculatable();
  }
  for (CallInst* call : all<CallInst>(function)) {
    if (call->getCalledFunction() != nullptr) call->setNotConvergent();
  }
}

// Linking merges struct types that look alike, but not within a declaration's old calls.
void match_result_type(CallInst& call) {
  auto* callee = dyn_cast<Function>(call.getCalledOperand());
  if (callee == nullptr || callee->getFunctionType() == call.getFunctionType()) return;
  const DataLayout& layout = call.getDataLayout();
  Type* result = callee->getReturnType();
  if (callee->getFunctionType()->params() != call.getFunctionType()->params() || !result->isStructTy() ||
      !call.getType()->isStructTy() || layout.getTypeAllocSize(result) != layout.getTypeAllocSize(call.getType())) {
    fail_at(call,
            "`" + demangle(callee->getName()) + "` is declared here with another signature than it is defined with");
  }
  Value* place = Builder(&call.getFunction()->getEntryBlock().front()).CreateAlloca(result);
  Builder builder(&call);
  CallInst* matching = builder.CreateCall(callee, SmallVector<Value*>(call.args()));
  matching->setAttributes(call.getAttributes());
  builder.CreateStore(matching, place);
  replace(&call, builder.CreateLoad(call.getType(), place));
}

}  // namespace

void specialize(Program& program) {
  Module& module = *program.module;
  const unsigned native = program.target.native_subgroup_size();
  fold(module, "__pk_has",
       [&](const CallInst& query) { return has(program, static_cast<Trait>(constant_argument(query, 0))); });
  fold(module, "__pk_native_subgroup_size", [&](const CallInst&) { return native; });
  fold(module, "__pk_subgroup_size", [&](const CallInst&) { return native != 0 ? native : 32; });
  for (Function& function : module) {
    for (CallInst* call : all<CallInst>(function)) match_result_type(*call);
    loosen(function);
  }
  add_range(module, "__pk_thread_index", 0, 1024);
  add_range(module, "__pk_block_size", 1, 1025);
  add_range(module, "__pk_block_index", 0, INT32_MAX);
  add_range(module, "__pk_grid_size", 1, uint64_t{INT32_MAX} + 1);
}

}  // namespace pk::compiler
