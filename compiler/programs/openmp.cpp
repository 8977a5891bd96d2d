#include "compiler/programs/openmp.hpp"

#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/failure.hpp"
#include "compiler/passes/utilities.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// As in the header.
constexpr unsigned max_captures = 128;

// A critical section excludes those of the same name in g++'s objects too.
void share_locks(Module& module) {
  for (GlobalVariable& lock : module.globals()) {
    StringRef name = lock.getName();
    if (!name.starts_with(".gomp_critical_user_") || !name.consume_back(".var")) continue;
    if (name.ends_with("_user_")) {
      lock.replaceAllUsesWith(Constant::getNullValue(lock.getType()));
    } else {
      lock.setName(name.str());
      lock.setAlignment(Align(sizeof(void*)));
    }
  }
}

}  // namespace

void adapt_openmp(Module& module) {
  const auto is_ours = [](const Constant* value) { return value->getName().starts_with("__kmpc_"); };
  removeFromUsedLists(module, is_ours);
  share_locks(module);
  for (Function& function : module) {
    if (!is_ours(&function) || function.use_empty()) continue;
    if (function.isDeclaration()) {
      fail(module.getSourceFileName() + ": error: an OpenMP directive needs `" + function.getName() +
           "`, which is not provided in a .cu file; move that code to a .cpp file");
    }
    // LLVM would take its own view of what functions with these names do.
    function.setName("__pk" + function.getName().str());
    function.setComdat(nullptr);
    function.setVisibility(GlobalValue::DefaultVisibility);
    function.setLinkage(GlobalValue::InternalLinkage);
  }
  for (const CallInst* fork : calls_to(module, "__pk__kmpc_fork_call")) {
    if (constant_argument(*fork, 1) <= max_captures) continue;
    fail(module.getSourceFileName() + ": error: an OpenMP region uses more than " + Twine(max_captures) +
         " variables from outside it; put some in a struct");
  }
}

}  // namespace pk::compiler
