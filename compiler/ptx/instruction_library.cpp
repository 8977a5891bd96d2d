// One entry of the library serves all the spellings that its pattern matches. It asks which one it stands for, so each
// spelling gets a copy with those questions answered.
#include "compiler/ptx/instruction_library.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/libraries.hpp"

namespace pk::compiler::ptx {
namespace {

using namespace llvm;

// An entry's name is "ptx PATTERN NUMBER".
StringRef pattern_of(const Function& entry) { return entry.getName().split(' ').second.split(' ').first; }

std::optional<uint64_t> answer(const CallInst& question, const Spelling& spelling) {
  const StringRef name = callee_name(&question);
  if (name == "__pk_ptx_type_bits") return type_bits(spelling.type(constant_argument(question, 0)));
  if (name == "__pk_ptx_is_signed") return spelling.type(constant_argument(question, 0)).starts_with("s");
  if (name != "__pk_ptx_has") return std::nullopt;
  StringRef word;
  if (!getConstantStringInfo(question.getArgOperand(0)->stripPointerCasts(), word))
    fail_at(question, name + " needs a constant");
  return spelling.has(word);
}

}  // namespace

InstructionLibrary::InstructionLibrary(Module& module) : module_(module), library_(open_library(module, "ptx")) {}

const std::vector<Function*>& InstructionLibrary::entries(const Spelling& spelling) {
  const auto [place, is_new] = entries_.try_emplace(spelling.text);
  if (is_new) {
    for (Function& entry : *library_) {
      if (matches(pattern_of(entry), spelling)) place->second.push_back(&entry);
    }
  }
  if (place->second.empty()) {
    refuse("the PTX " + Twine(spelling.text.starts_with('%') ? "register" : "instruction") + " `" + spelling.text +
           "` works only on the cuda backend");
  }
  return place->second;
}

Function& InstructionLibrary::declare(const Spelling& spelling, size_t source_count, bool ends_with_predicate) {
  const Function* chosen = nullptr;
  for (const Function* entry : entries(spelling)) {
    if (entry->arg_size() != source_count) continue;
    const bool takes_predicate = source_count > 0 && entry->getFunctionType()->params().back()->isIntegerTy(1);
    if (chosen == nullptr || (takes_predicate && ends_with_predicate)) chosen = entry;
  }
  if (chosen == nullptr) {
    refuse("the PTX instruction `" + spelling.text + "` with " + Twine(source_count) +
           " source operands is wrong, or works only on the cuda backend");
  }
  Use& use = uses_[{chosen->getName().str(), spelling.text}];
  if (use.declaration == nullptr) {
    module_.getOrInsertFunction(chosen->getName(), chosen->getFunctionType());
    use = {spelling, Function::Create(chosen->getFunctionType(), GlobalValue::ExternalLinkage, "ptx", module_)};
  }
  return *use.declaration;
}

void InstructionLibrary::define() {
  link_needed(module_, std::move(library_));
  for (const auto& [names, use] : uses_) {
    ValueToValueMapTy copies;
    Function* copy = CloneFunction(module_.getFunction(names.first), copies);
    for (CallInst* call : all<CallInst>(*copy)) {
      if (const auto known = answer(*call, use.spelling)) replace(call, ConstantInt::get(call->getType(), *known));
    }
    removeUnreachableBlocks(*copy);
    use.declaration->replaceAllUsesWith(copy);
    use.declaration->eraseFromParent();
  }
}

}  // namespace pk::compiler::ptx
