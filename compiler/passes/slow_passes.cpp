#include "compiler/passes/slow_passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral mark = "pk.skips_slow_passes";
constexpr size_t max_blocks = 2000;

}  // namespace

void let_huge_functions_skip_slow_passes(Module& module) { module.getOrInsertNamedMetadata(mark); }

void skip_slow_passes(PassInstrumentationCallbacks& callbacks, const Module& module) {
  if (module.getNamedMetadata(mark) == nullptr) return;
  // A pass over a loop goes by the last pass over its function, since counting blocks takes time too.
  callbacks.registerShouldRunOptionalPassCallback([is_huge = false](StringRef pass, Any unit) mutable {
    if (const auto* function = any_cast<const Function*>(&unit)) is_huge = (*function)->size() > max_blocks;
    return !is_huge || !is_contained({"GVNPass", "LoopRotatePass", "LoopUnrollPass", "IndVarSimplifyPass",
                                      "ConstraintEliminationPass"},
                                     pass);
  });
}

}  // namespace pk::compiler
