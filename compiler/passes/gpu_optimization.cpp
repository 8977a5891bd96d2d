#include "compiler/passes/gpu_optimization.hpp"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>

namespace pk::compiler {
namespace {

using namespace llvm;

struct KeepLoopsWhole : PassInfoMixin<KeepLoopsWhole> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    keep_loops_whole(function);
    return PreservedAnalyses::none();
  }
};

struct FoldExactPowers : PassInfoMixin<FoldExactPowers> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    return fold_exact_powers(function) ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
  }
};

struct SimplifyForThreads : PassInfoMixin<SimplifyForThreads> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    const bool has_forwarded = forward_copies(function);
    const bool has_hoisted = hoist_invariant_choices(analyses.getResult<LoopAnalysis>(function));
    return has_forwarded || has_hoisted ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
  }
};

struct UnrollOverArrays : PassInfoMixin<UnrollOverArrays> {
  static PreservedAnalyses run(Loop& loop, LoopAnalysisManager& /*analyses*/, LoopStandardAnalysisResults& results,
                               LPMUpdater& /*updater*/) {
    unroll_over_arrays(loop, results.SE);
    return PreservedAnalyses::all();
  }
};

struct LeaveShortStrides : PassInfoMixin<LeaveShortStrides> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
      leave_short_strides(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function));
    return PreservedAnalyses::all();
  }
};

struct InlineUsersOfLocals : PassInfoMixin<InlineUsersOfLocals> {
  PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) const {
    const SmallVector<Function*> chosen = inline_users_of_locals(module);
    if (chosen.empty()) return PreservedAnalyses::all();
    const SmallVector<WeakVH> callers(chosen.begin(), chosen.end());
    analyses.invalidate(module, AlwaysInlinerPass().run(module, analyses));
    FunctionPassManager passes =
        builder.buildFunctionSimplificationPipeline(OptimizationLevel::O3, ThinOrFullLTOPhase::None);
    FunctionAnalysisManager& functions = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    for (Value* caller : callers) {
      if (caller != nullptr) passes.run(cast<Function>(*caller), functions);
    }
    return PreservedAnalyses::none();
  }

  PassBuilder& builder;
};

}  // namespace

void add_gpu_passes(PassBuilder& builder) {
  builder.registerPipelineStartEPCallback([](ModulePassManager& passes, OptimizationLevel) {
    passes.addPass(createModuleToFunctionPassAdaptor(KeepLoopsWhole()));
  });
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(FoldExactPowers()); });
  builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager& passes, OptimizationLevel) { passes.addPass(UnrollOverArrays()); });
  builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(SimplifyForThreads()); });
  builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(LeaveShortStrides()); });
  builder.registerOptimizerEarlyEPCallback(
      [&builder](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(InlineUsersOfLocals{.builder = builder});
      });
}

}  // namespace pk::compiler
