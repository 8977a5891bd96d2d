// @table = constant [ptr @a, ptr @b]   ->   %table = alloca [2 x ptr]; store @a; store @b
//
// A __shared__ variable has no address until a block runs, so no image can hold one as data.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

#include "compiler/failure.hpp"
#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// The shared variables, and each constant and variable that leads to one.
using Holders = SetVector<Constant*>;

Holders find_holders(Module& module) {
  Holders holders;
  for (GlobalVariable& variable : module.globals()) {
    if (!is_shared(&variable)) continue;
    variable.removeDeadConstantUsers();
    holders.insert(&variable);
  }
  for (size_t index = 0; index < holders.size(); ++index) {
    for (User* user : holders[index]->users()) {
      if (auto* constant = dyn_cast<Constant>(user)) holders.insert(constant);
    }
  }
  return holders;
}

void fill(Builder& builder, Value* place, Align alignment, Constant& value, const Holders& holders) {
  Module& module = *builder.GetInsertBlock()->getModule();
  const DataLayout& layout = module.getDataLayout();
  Type* type = value.getType();
  if (!type->isAggregateType()) {
    builder.CreateAlignedStore(&value, place, alignment);
  } else if (!holders.contains(&value)) {
    auto* data = new GlobalVariable(module, type, true, GlobalValue::InternalLinkage, &value, "data", nullptr,
                                    GlobalValue::NotThreadLocal, 0);
    data->setAlignment(alignment);
    builder.CreateMemCpy(place, alignment, data, alignment, layout.getTypeAllocSize(type));
  } else {
    for (unsigned index = 0; Constant* element = value.getAggregateElement(index); ++index) {
      const uint64_t offset = layout.getIndexedOffsetInType(type, {builder.getInt32(0), builder.getInt32(index)});
      fill(builder, builder.CreateInBoundsPtrAdd(place, builder.getInt64(offset)), commonAlignment(alignment, offset),
           *element, holders);
    }
  }
}

// The copies' own contents may name further tables.
bool copy_into_users(GlobalVariable& table, DenseMap<Function*, Value*>& copies, const Holders& holders) {
  convertUsersOfConstantsToInstructions({&table}, nullptr, /*RemoveDeadConstants=*/false);
  std::vector<Use*> uses;
  for (Use& use : table.uses()) {
    if (isa<Instruction>(use.getUser())) uses.push_back(&use);
  }
  for (Use* use : uses) {
    auto* user = cast<Instruction>(use->getUser());
    Value*& copy = copies[user->getFunction()];
    if (copy == nullptr) {
      BasicBlock& entry = user->getFunction()->getEntryBlock();
      AllocaInst* local = Builder(&entry.front()).CreateAlloca(table.getValueType());
      local->setAlignment(std::max(local->getAlign(), table.getAlign().valueOrOne()));
      Builder builder(&*entry.getFirstNonPHIOrDbgOrAlloca());
      fill(builder, local, local->getAlign(), *table.getInitializer(), holders);
      copy = local;
    }
    if (isa<AddrSpaceCastInst>(user)) {
      replace(user, copy);
    } else {
      use->set(copy);
    }
  }
  return !uses.empty();
}

}  // namespace

void localize_shared_tables(Module& module, const Machine& machine) {
  const auto find_tables = [](const Holders& holders) {
    SetVector<GlobalVariable*> tables;
    for (Constant* holder : holders) {
      if (isa<GlobalVariable>(holder) && !is_shared(holder)) tables.insert(cast<GlobalVariable>(holder));
    }
    return tables;
  };
  SetVector<GlobalVariable*> tables = find_tables(find_holders(module));
  if (tables.empty()) return;
  // A static table outlives the call that names it, so its copy must be the kernel's.
  inline_users_of(module, [&](const GlobalObject& object) {
    return is_contained(tables, &object) && !object.hasGlobalUnnamedAddr();
  });
  machine.run(module, "always-inline,globaldce,function(sroa)");
  const Holders holders = find_holders(module);
  tables = find_tables(holders);
  for (const GlobalVariable* table : tables) {
    GlobalStatus status;
    const bool is_constant = table->isConstant() || (!GlobalStatus::analyzeGlobal(table, status) &&
                                                     status.StoredType == GlobalStatus::NotStored);
    if (is_constant && table->hasLocalLinkage()) continue;
    fail("error: `" + demangle(table->getName()) +
         "` starts out with the address of a __shared__ variable, which differs from block to block; "
         "make it a local variable, or `static const`");
  }
  DenseMap<GlobalVariable*, DenseMap<Function*, Value*>> copies;
  for (bool changed = true; changed;) {
    changed = false;
    for (GlobalVariable* table : tables) changed |= copy_into_users(*table, copies[table], holders);
  }
  machine.run(module, "globaldce");
}

}  // namespace pk::compiler
