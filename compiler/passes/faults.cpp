// __pk_fault(kind, text, a, b, c)   ->   __pk_fault_at(site, a, b, c), before optimisation
//                                   ->   one block in each function that records it and returns, after
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <polykern/detail/messages.h>

#include "compiler/passes/calls.hpp"
#include "compiler/passes/grid_sync.hpp"
#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using detail::FaultKind;

void number(Program& program, Instruction& original, uint64_t kind, StringRef text, ArrayRef<Value*> values) {
  auto& sites = program.image.fault_sites;
  const SourceLine place = source_line(original);
  Builder builder(&original);
  SmallVector<Value*> arguments{builder.getInt32(sites.size())};
  append_range(arguments, values);
  arguments.resize(4, builder.getInt64(0));
  sites.push_back({static_cast<uint32_t>(kind), text.str(), place.file, place.line});
  Function* callee = call(builder, "__pk_fault_at", builder.getVoidTy(), arguments)->getCalledFunction();
  callee->setDoesNotReturn();
  callee->setDoesNotThrow();
  callee->addFnAttr(Attribute::Cold);
  changeToUnreachable(&original);
}

// Later passes lay out the code, and specialise loops, for the way without the fault.
void mark_unlikely(BasicBlock& block) {
  for (BasicBlock* predecessor : predecessors(&block)) {
    auto* branch = dyn_cast<BranchInst>(predecessor->getTerminator());
    if (branch == nullptr) continue;
    if (branch->isUnconditional()) {
      if (predecessor != &block) mark_unlikely(*predecessor);
      continue;
    }
    MDBuilder weights(block.getContext());
    branch->setMetadata(LLVMContext::MD_prof, branch->getSuccessor(0) == &block ? weights.createUnlikelyBranchWeights()
                                                                                : weights.createLikelyBranchWeights());
  }
}

void lower(Function& function, bool is_kernel) {
  const std::vector<CallInst*> faults = calls_to(function, "__pk_fault_at");
  if (faults.empty()) return;
  BasicBlock* handler = BasicBlock::Create(function.getContext(), "fault", &function);
  Builder builder(handler);
  builder.SetCurrentDebugLocation(faults.front()->getDebugLoc());
  SmallVector<Value*> arguments;
  for (const Use& argument : faults.front()->args())
    arguments.push_back(builder.CreatePHI(argument->getType(), faults.size()));
  call(builder, "__pk_record_fault", builder.getVoidTy(), arguments);
  if (!is_kernel) call(builder, "__pk_abandon_thread", builder.getVoidTy());
  Type* result = function.getReturnType();
  builder.CreateRet(result->isVoidTy() ? nullptr : Constant::getNullValue(result));

  for (CallInst* fault : faults) {
    BasicBlock* block = fault->getParent();
    for (auto [phi, argument] : zip(arguments, fault->args())) cast<PHINode>(phi)->addIncoming(argument, block);
    mark_unlikely(*block);
    changeToUnreachable(fault);
    block->getTerminator()->eraseFromParent();
    BranchInst::Create(handler, block);
  }
}

// Where the target can't end a thread on the spot, each caller checks and returns in turn.
void unwind_after_calls(Function& function, const Functions& faulting) {
  for (CallInst* call_site : all<CallInst>(function)) {
    if (none_of(possible_callees(*call_site), [&](Function* callee) { return faulting.contains(callee); })) continue;
    call_site->setTailCall(false);
    Builder builder(call_site->getNextNode());
    builder.SetCurrentDebugLocation(call_site->getDebugLoc());
    Value* abandoned = call(builder, "__pk_is_abandoned", builder.getInt1Ty());
    Instruction* end = SplitBlockAndInsertIfThen(abandoned, builder.GetInsertPoint(), /*Unreachable=*/true);
    Type* result = function.getReturnType();
    Builder(end).CreateRet(result->isVoidTy() ? nullptr : Constant::getNullValue(result));
    end->eraseFromParent();
  }
}

}  // namespace

void end_with_fault(Program& program, Instruction& first, StringRef text) {
  number(program, first, static_cast<uint64_t>(FaultKind::trap), text, {});
}

void number_faults(Program& program) {
  Module& module = *program.module;
  if (Function* pure = module.getFunction("__cxa_pure_virtual"); pure != nullptr && pure->empty()) {
    Builder builder(BasicBlock::Create(module.getContext(), "", pure));
    builder.CreateIntrinsic(Intrinsic::trap, {});
    builder.CreateUnreachable();
    pure->setLinkage(GlobalValue::InternalLinkage);
  }
  // Numbering one removes the rest of its block, which may hold another.
  for (const StringRef name : {"__pk_fault", "llvm.trap", "llvm.debugtrap"}) {
    const std::vector<CallInst*> calls = calls_to(module, name);
    for (const WeakVH& handle : std::vector<WeakVH>(calls.rbegin(), calls.rend())) {
      auto* fault = cast_or_null<CallInst>(handle);
      if (fault == nullptr) continue;
      if (fault->arg_empty()) {
        end_with_fault(program, *fault, "the kernel trapped");
        continue;
      }
      StringRef text;
      getConstantStringInfo(fault->getArgOperand(1)->stripPointerCasts(), text);
      number(program, *fault, constant_argument(*fault, 0), text,
             {fault->getArgOperand(2), fault->getArgOperand(3), fault->getArgOperand(4)});
    }
  }
}

void lower_faults(Program& program) {
  Module& module = *program.module;
  const auto is_kernel = [](const Function& function) { return !function.hasLocalLinkage(); };
  Functions unwinding;
  for (CallInst* fault : calls_to(module, "__pk_fault_at")) {
    if (program.target.backend != Backend::cuda && !is_kernel(*fault->getFunction()))
      unwinding.insert(fault->getFunction());
  }
  unwinding.insert_range(possible_callers(unwinding));
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (unwinding.contains(&function)) {
      function.removeFnAttr(Attribute::NoReturn);
      function.setMemoryEffects(MemoryEffects::unknown());
      unwind_after_calls(function, unwinding);
      if (is_kernel(function)) {
        Builder builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        call(builder, "__pk_start_thread", builder.getVoidTy());
      }
    }
    lower(function, is_kernel(function));
  }
  lower_grid_sync(program);
}

}  // namespace pk::compiler
