// store %carry, __pk_ptx_register(0) ... load __pk_ptx_register(0)   ->   %carry
//
// Programs put `add.cc` and `addc` into functions of their own, and count on those being inlined.
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/passes/passes.hpp"
#include "compiler/ptx/operands.hpp"
#include "compiler/ptx/ptx.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

std::optional<uint64_t> accessed_register(const Instruction& access) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  if (pointer == nullptr || callee_name(pointer) != ptx::lasting_register_name) return std::nullopt;
  return constant_argument(*cast<CallInst>(pointer), 0);
}

void add_calls_of(Function& function, SetVector<CallInst*>& calls) {
  for (User* user : function.users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call != nullptr && call->getCalledFunction() == &function) calls.insert(call);
  }
}

// Those that use such a register, also through the functions that they call.
SetVector<Function*> find_users(Module& module) {
  SetVector<Function*> users;
  SetVector<CallInst*> calls;
  calls.insert_range(calls_to(module, ptx::lasting_register_name));
  for (size_t index = 0; index < calls.size(); ++index) {
    if (users.insert(calls[index]->getFunction())) add_calls_of(*calls[index]->getFunction(), calls);
  }
  return users;
}

// Adds the calls that stand between `read` and the writes that it may see.
void find_crossed_calls(Instruction& read, const SetVector<Function*>& users, SetVector<CallInst*>& crossed) {
  SetVector<Instruction*> ends;
  ends.insert(&read);
  for (size_t index = 0; index < ends.size(); ++index) {
    BasicBlock* block = ends[index]->getParent();
    const auto found = std::find_if(ends[index]->getReverseIterator(), block->rend(), [&](Instruction& earlier) {
      const auto* call = dyn_cast<CallInst>(&earlier);
      return (isa<StoreInst>(earlier) && accessed_register(earlier) == accessed_register(read)) ||
             (call != nullptr && users.contains(call->getCalledFunction()));
    });
    if (found == block->rend()) {
      if (block->isEntryBlock()) add_calls_of(*block->getParent(), crossed);
      for (BasicBlock* before : predecessors(block)) ends.insert(before->getTerminator());
    } else if (auto* call = dyn_cast<CallInst>(&*found)) {
      crossed.insert(call);
    }
  }
}

bool inline_crossed_calls(Module& module) {
  const SetVector<Function*> users = find_users(module);
  SetVector<CallInst*> crossed;
  for (Function* function : users) {
    for (LoadInst* read : all<LoadInst>(*function)) {
      if (accessed_register(*read)) find_crossed_calls(*read, users, crossed);
    }
  }
  for (CallInst* call : crossed) {
    InlineFunctionInfo information;
    if (is_recursive(*call->getCalledFunction()) || !InlineFunction(*call, information).isSuccess())
      fail_at(*call, "PTX's registers and carry flag don't last across this call; use one `asm` statement");
  }
  return !crossed.empty();
}

void promote_registers(Function& function) {
  MapVector<uint64_t, AllocaInst*> places;
  Builder builder(&function.getEntryBlock().front());
  const std::vector<CallInst*> uses = calls_to(function, ptx::lasting_register_name);
  for (const CallInst* use : uses) {
    AllocaInst*& place = places[constant_argument(*use, 0)];
    if (place != nullptr) continue;
    place = builder.CreateAlloca(builder.getInt64Ty());
    builder.CreateStore(builder.getInt64(0), place);
  }
  for (CallInst* use : uses) replace(use, places[constant_argument(*use, 0)]);
  DominatorTree dominators(function);
  PromoteMemToReg(to_vector(make_second_range(places)), dominators);
}

void return_at_exits(Module& module) {
  // One exit may remove another that follows it.
  for (std::vector<CallInst*> exits; !(exits = calls_to(module, ptx::exit_name)).empty();) {
    CallInst* exit = exits.front();
    if (exit->getFunction()->hasLocalLinkage()) {
      fail_at(*exit,
              "`exit` in a function that is recursive, or called through a pointer, works only on the cuda backend");
    }
    BasicBlock* block = exit->getParent();
    const DebugLoc place = exit->getDebugLoc();
    changeToUnreachable(exit);
    block->getTerminator()->eraseFromParent();
    Builder(block).CreateRetVoid()->setDebugLoc(place);
  }
}

}  // namespace

void join_ptx_statements(Module& module) {
  while (inline_crossed_calls(module)) {
  }
  for (Function* function : find_users(module)) promote_registers(*function);
  return_at_exits(module);
}

}  // namespace pk::compiler
