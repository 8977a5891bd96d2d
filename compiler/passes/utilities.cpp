#include "compiler/passes/utilities.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/failure.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {

using namespace llvm;

StringRef callee_name(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  return call != nullptr && call->getCalledFunction() != nullptr ? call->getCalledFunction()->getName() : "";
}

std::vector<CallInst*> calls_to(Function& function, StringRef name) {
  std::vector<CallInst*> found = all<CallInst>(function);
  std::erase_if(found, [&](const CallInst* call) { return callee_name(call) != name; });
  return found;
}

std::vector<CallInst*> calls_to(Module& module, StringRef name) {
  std::vector<CallInst*> found;
  if (Function* callee = module.getFunction(name)) {
    for (User* user : callee->users()) {
      if (callee_name(user) == name) found.push_back(cast<CallInst>(user));
    }
  }
  return found;
}

uint64_t constant_argument(const CallInst& call, unsigned index) {
  const auto* constant = dyn_cast<ConstantInt>(call.getArgOperand(index));
  if (constant == nullptr) fail_at(call, callee_name(&call) + " needs a constant as argument " + Twine(index + 1));
  return constant->getZExtValue();
}

CallInst* call(Builder& builder, const Twine& name, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name.str(), FunctionType::get(result, types, false)), arguments);
}

CallInst* call_pure(Builder& builder, const Twine& name, Type* result, ArrayRef<Value*> arguments) {
  CallInst* created = call(builder, name, result, arguments);
  Function* callee = created->getCalledFunction();
  callee->setDoesNotAccessMemory();
  callee->setDoesNotThrow();
  callee->setWillReturn();
  callee->setSpeculatable();
  return created;
}

void replace(Instruction* old, Value* replacement) {
  if (!old->getType()->isVoidTy()) old->replaceAllUsesWith(replacement);
  old->eraseFromParent();
}

Function* move_body(Function& old, FunctionType* type) {
  Function* created = Function::Create(type, old.getLinkage(), "", old.getParent());
  created->takeName(&old);
  created->setSubprogram(old.getSubprogram());
  created->addFnAttrs(AttrBuilder(old.getContext(), old.getAttributes().getFnAttrs()));
  created->splice(created->begin(), &old);
  old.replaceAllUsesWith(created);
  return created;
}

SetVector<GlobalObject*> reachable(GlobalObject& root) {
  SetVector<GlobalObject*> objects;
  SetVector<Constant*> constants;
  constants.insert(&root);
  const auto add_operands = [&](User& user) {
    for (Value* operand : user.operands()) {
      if (isa_and_nonnull<Constant>(operand) && !isa<ConstantData>(operand)) constants.insert(cast<Constant>(operand));
    }
  };
  for (size_t index = 0; index < constants.size(); ++index) {
    Constant* constant = constants[index];
    if (auto* object = dyn_cast<GlobalObject>(constant)) objects.insert(object);
    add_operands(*constant);
    if (auto* function = dyn_cast<Function>(constant)) for_each(instructions(*function), add_operands);
  }
  return objects;
}

SourceLine source_line(const Instruction& instruction) {
  for (const DILocation* place = instruction.getDebugLoc(); place != nullptr; place = place->getInlinedAt()) {
    if (place->getFilename().starts_with(resource_root) || place->getLine() == 0) continue;
    return {place->getFilename().str(), place->getLine(), place->getColumn()};
  }
  const DISubprogram* function = instruction.getFunction()->getSubprogram();
  return function != nullptr ? SourceLine{function->getFilename().str(), function->getLine(), 1} : SourceLine{};
}

void fail_at(const Instruction& instruction, const Twine& message) {
  const SourceLine place = source_line(instruction);
  fail(place.file + ":" + Twine(place.line) + ":" + Twine(place.column) + ": error: " + message);
}

void drop_lines_unless_wanted(Module& module) {
  if (module.debug_compile_units().empty()) StripDebugInfo(module);
}

std::string as_text(const Module& module) {
  const std::unique_ptr<Module> copy = CloneModule(module);
  StripDebugInfo(*copy);
  std::string text;
  raw_string_ostream(text) << *copy;
  return text;
}

}  // namespace pk::compiler
