// @tile   ->   pk.block_scratch(size) + offset, for what a device with 32 KiB of shared memory has no room for
//
// Every CUDA device has 48 KiB, and libraries count on that: CUB's radix sort takes 34 KiB.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/spirv/scratch.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral movable = "pk-movable";
constexpr uint64_t room = 32 << 10;

// CUDA's limit, and what emulated warps add to it.
constexpr uint64_t most_moved = 56 << 10;

uint64_t size_of(const GlobalVariable* variable) {
  return alignTo(variable->getDataLayout().getTypeAllocSize(variable->getValueType()), dynamic_shared_alignment);
}

// An address that becomes a number, or is stored, may be taken for one of shared memory later.
bool is_only_accessed(const GlobalVariable* variable) {
  SetVector<const Value*> addresses;
  addresses.insert(variable);
  for (size_t index = 0; index < addresses.size(); ++index) {
    for (const Use& use : addresses[index]->uses()) {
      const User* user = use.getUser();
      if (isa<GEPOperator, PHINode, SelectInst, FreezeInst>(user)) {
        addresses.insert(user);
      } else if (isa<StoreInst>(user)
                     ? use.getOperandNo() == 0
                     : !isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, ICmpInst, IntrinsicInst>(user)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

void mark_movable_shared(Module& module, const Target& target) {
  if (!target.has("shared32k")) return;
  for (GlobalVariable& variable : module.globals()) {
    variable.removeDeadConstantUsers();
    if (is_shared(&variable) && size_of(&variable) != 0 &&
        variable.getAlign().valueOrOne() <= dynamic_shared_alignment && is_only_accessed(&variable))
      variable.addAttribute(movable);
  }
}

void move_shared_to_scratch(Function& kernel, const Target& target) {
  if (!target.has("shared32k")) return;
  std::vector<GlobalVariable*> variables;
  uint64_t total = 0;
  for (GlobalObject* object : reachable(kernel)) {
    if (is_shared(object)) total += size_of(variables.emplace_back(cast<GlobalVariable>(object)));
  }
  if (total <= room || total > most_moved) return;
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(variables.begin(), variables.end()), &kernel);
  std::ranges::sort(variables, std::greater(), size_of);

  Builder builder(&kernel.getEntryBlock().front());
  CallInst* start = call_pure(builder, block_scratch_name, builder.getInt64Ty(), builder.getInt32(0));
  Value* memory = builder.CreateIntToPtr(start, builder.getPtrTy());
  uint64_t moved = 0;
  for (GlobalVariable* variable : variables) {
    if (total - moved <= room) break;
    if (!variable->hasAttribute(movable)) continue;
    variable->replaceUsesWithIf(builder.CreateInBoundsPtrAdd(memory, builder.getInt64(moved)), [&](const Use& use) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == &kernel;
    });
    moved += size_of(variable);
  }
  start->setArgOperand(0, builder.getInt32(moved));
}

}  // namespace pk::compiler
