// void f(ptr noalias %out) { store; barrier; load }   ->   void f(ptr %out) { ... }
//
// To LLVM, `noalias` says that no call touches the memory, so it may move accesses across a barrier.
// In CUDA, other threads use the same __restrict__ pointer. Memory that is only read keeps the promise.
#include "compiler/passes/passes.hpp"

namespace pk::compiler {

using namespace llvm;

void relax_restrict(Program& program, const Machine& machine) {
  const auto orders_memory = [](const GlobalObject* object) {
    const StringRef name = object->getName();
    return name.starts_with("__pk_barrier") || name == "__pk_fence" || name == "__pk_sync_warp";
  };
  std::vector<Argument*> doubtful;
  for (Function& function : *program.module) {
    if (none_of(function.args(), std::mem_fn(&Argument::hasNoAliasAttr)) || none_of(reachable(function), orders_memory))
      continue;
    for (Argument& argument : function.args()) {
      if (argument.hasNoAliasAttr() && !argument.hasStructRetAttr()) doubtful.push_back(&argument);
    }
  }
  if (doubtful.empty()) return;
  machine.run(*program.module, "cgscc(function-attrs)");
  for (Argument* argument : doubtful) {
    if (!argument->onlyReadsMemory()) argument->removeAttr(Attribute::NoAlias);
  }
}

}  // namespace pk::compiler
