// __forceinline__ int f(int x) { int a[2]; #pragma unroll for (...) a[i] = x + i; return a[1]; }   ->   return x + 1;
//
// LLVM inlines such functions as Clang wrote them, and then simplifies every copy. Generic kernels have dozens of
// copies of their innermost functions, so this does the first steps once for each, from the callees up.
#include "compiler/passes/simplify_before_inlining.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/passes/utilities.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// Far below LLVM's own limit for a loop with the pragma.
constexpr uint64_t max_unrolled_size = 2000;

// What LLVM makes of `__restrict__` when it inlines depends on the callee's form, so such a callee keeps it.
bool may_simplify(Function& function) {
  const auto is_restricted = [](Argument& argument) {
    return argument.hasNoAliasAttr() && !argument.hasStructRetAttr();
  };
  return !function.isDeclaration() && function.hasFnAttribute(Attribute::AlwaysInline) &&
         none_of(function.args(), is_restricted);
}

// Callees come before their callers.
std::vector<Function*> functions_with_several_copies(Module& module) {
  CallGraph graph(module);
  std::vector<Function*> functions;
  for (auto cycle = scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    Function* function = cycle->front()->getFunction();
    if (!cycle.hasCycle() && function != nullptr && may_simplify(*function)) functions.push_back(function);
  }
  DenseSet<const Function*> copied;
  for (const Function* function : reverse(functions)) {
    const auto* call = function->hasOneUse() ? dyn_cast<CallInst>(function->user_back()) : nullptr;
    if (call == nullptr || copied.contains(call->getFunction())) copied.insert(function);
  }
  std::erase_if(functions, [&](const Function* function) { return !copied.contains(function); });
  return functions;
}

// Our passes find barriers, waits, faults and the like in the control flow that the source has.
bool only_computes(Function& function) {
  return all_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (instruction.isAtomic() || instruction.isVolatile()) return false;
    if (call == nullptr || isa<LifetimeIntrinsic, MemIntrinsic>(call)) return true;
    const Function* callee = call->getCalledFunction();
    return callee != nullptr && callee->doesNotAccessMemory() && !callee->isConvergent();
  });
}

class Simplifier {
 public:
  explicit Simplifier(const Module& module) : library_(module.getTargetTriple()) {
    library_.disableAllFunctions();
    analyses_.registerPass([&] { return TargetLibraryAnalysis(library_); });
    add<PassInstrumentationAnalysis, TargetIRAnalysis, AssumptionAnalysis, DominatorTreeAnalysis, LoopAnalysis,
        ScalarEvolutionAnalysis>();
  }

  void simplify(Function& function) {
    for (CallInst* call : all<CallInst>(function)) {
      if (!simplified_.contains(call->getCalledFunction()) || call->isNoInline()) continue;
      InlineFunctionInfo info;
      InlineFunction(*call, info, /*MergeAttributes=*/true);
    }
    run(SROAPass(SROAOptions::ModifyCFG), function);
    if (only_computes(function)) {
      const bool has_unrolled = unroll_loops(function);
      if (analyses_.getResult<LoopAnalysis>(function).empty())
        run(SimplifyCFGPass(SimplifyCFGOptions().speculateBlocks(false).setSimplifyCondBranch(false)), function);
      if (has_unrolled) run(SROAPass(SROAOptions::ModifyCFG), function);
      run(EarlyCSEPass(), function);
    }
    analyses_.clear(function, function.getName());
    if (isInlineViable(function).isSuccess()) simplified_.insert(&function);
  }

 private:
  template <class... Analysis>
  void add() {
    (analyses_.registerPass([] { return Analysis(); }), ...);
  }

  void run(auto pass, Function& function) { analyses_.invalidate(function, pass.run(function, analyses_)); }

  // Only those that LLVM would unroll in full in every copy.
  bool unroll_loops(Function& function) {
    LoopInfo& loops = analyses_.getResult<LoopAnalysis>(function);
    bool has_unrolled = false;
    const SmallVector<Loop*, 4> outer_first = loops.getLoopsInPreorder();
    for (Loop* loop : reverse(outer_first)) {
      if (!loop->isInnermost() || !loop->isLoopSimplifyForm() ||
          findOptionMDForLoop(loop, "llvm.loop.unroll.enable") == nullptr)
        continue;
      auto& evolution = analyses_.getResult<ScalarEvolutionAnalysis>(function);
      auto& dominators = analyses_.getResult<DominatorTreeAnalysis>(function);
      UnrollLoopOptions options{};
      options.Count = evolution.getSmallConstantTripCount(loop);
      uint64_t size = 0;
      for (const BasicBlock* block : loop->blocks()) size += block->size();
      if (options.Count == 0 || size * options.Count > max_unrolled_size) continue;
      formLCSSA(*loop, dominators, &loops, &evolution);
      UnrollLoop(loop, options, &loops, &evolution, &dominators, &analyses_.getResult<AssumptionAnalysis>(function),
                 &analyses_.getResult<TargetIRAnalysis>(function), nullptr, /*PreserveLCSSA=*/false);
      has_unrolled = true;
    }
    if (has_unrolled) analyses_.invalidate(function, PreservedAnalyses::none());
    return has_unrolled;
  }

  TargetLibraryInfoImpl library_;
  FunctionAnalysisManager analyses_;
  DenseSet<const Function*> simplified_;
};

}  // namespace

void simplify_before_inlining(Module& module) {
  Simplifier simplifier(module);
  for (Function* function : functions_with_several_copies(module)) simplifier.simplify(*function);
}

}  // namespace pk::compiler
