// declare float @__pk_expf(float)   ->   define internal float @__pk_expf(float) { ... }
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>

#include "compiler/failure.hpp"
#include "compiler/passes/atomic_scopes.hpp"
#include "compiler/passes/libraries.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// Opening the math library takes longer than compiling a small kernel, so its names are listed apart.
bool is_needed(const Module& module, StringRef library) {
  const StringRef names = resource((library + ".txt").str());
  return any_of(module, [&](const Function& function) {
    return function.isDeclaration() && !function.use_empty() && function.getName().starts_with("__pk_") &&
           (is_overridden("math.bc") || names.contains((function.getName() + "\n").str()));
  });
}

}  // namespace

StringRef target_library(const Target& target) {
  if (target.is_spirv()) return "spirv";
  return target.backend == Backend::cpu ? "cpu" : target.backend == Backend::cuda ? "nvptx" : "amdgpu";
}

std::unique_ptr<Module> open_library(Module& module, StringRef name) {
  auto library = getLazyBitcodeModule({resource((name + ".bc").str()), name}, module.getContext());
  if (!library) fail(toString(library.takeError()), PK_ERROR_INTERNAL);
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  return std::move(*library);
}

void link_needed(Module& module, std::unique_ptr<Module> library) {
  Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded, [](Module& linked, const StringSet<>& added) {
    for (const auto& entry : added) {
      auto* object = dyn_cast_or_null<GlobalObject>(linked.getNamedValue(entry.getKey()));
      if (object == nullptr || object->isDeclaration()) continue;
      object->setComdat(nullptr);
      object->setLinkage(GlobalValue::InternalLinkage);
    }
  });
}

void link_library(Program& program, StringRef name) {
  Module& module = *program.module;
  if (!is_needed(module, name)) return;
  link_needed(module, open_library(module, name));
  specialize(program);
  scope_atomics(module);
}

void inline_late_calls(Program& program, const Machine& machine) {
  link_library(program, "math");
  link_library(program, target_library(program.target));
  if (program.target.is_spirv()) inline_users_of(*program.module, [](const GlobalObject&) { return true; });
  machine.run(*program.module, "always-inline,globaldce");
}

}  // namespace pk::compiler
