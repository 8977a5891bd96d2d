// tile[lane] = x;  load_matrix(tile)   ->   tile[lane] = x;  sync_warp();  load_matrix(tile)
//
// A matrix's load or store acts for the whole warp at once. When each lane makes its own accesses instead, the warp
// must meet before and after them. Most such meetings separate nothing that could conflict, and are dropped.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/products.hpp"
#include "compiler/passes/convergence.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral meeting_name = "__pk_matrix_meeting";
constexpr StringLiteral subgroup_barrier_name = "__pk_spirv_subgroup_barrier";

bool is_own(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects,
                [](const Value* object) { return isa<AllocaInst>(object) || callee_name(object) == cpu_scratch_name; });
}

// What it does to memory that other lanes can reach.
ModRefInfo effect_of(const Instruction& instruction) {
  const auto unless_own = [](const Value* pointer, ModRefInfo effect) {
    return is_own(pointer) ? ModRefInfo::NoModRef : effect;
  };
  if (const Value* pointer = getLoadStorePointerOperand(&instruction))
    return unless_own(pointer, isa<LoadInst>(instruction) ? ModRefInfo::Ref : ModRefInfo::Mod);
  if (const auto* fill = dyn_cast<MemIntrinsic>(&instruction)) {
    const auto* copy = dyn_cast<MemTransferInst>(fill);
    return unless_own(fill->getDest(), ModRefInfo::Mod) |
           (copy != nullptr ? unless_own(copy->getSource(), ModRefInfo::Ref) : ModRefInfo::NoModRef);
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (isa<LifetimeIntrinsic>(instruction) || (call != nullptr && call->onlyAccessesInaccessibleMemory()))
    return ModRefInfo::NoModRef;
  return instruction.mayReadOrWriteMemory() ? ModRefInfo::ModRef : ModRefInfo::NoModRef;
}

bool is_meeting(const Instruction& instruction) {
  const StringRef callee = callee_name(&instruction);
  if (callee != suspend_name) return callee == meeting_name || callee == "__pk_barrier";
  const Sync kind = site_kind(cast<CallInst>(instruction));
  const auto* mask = dyn_cast<ConstantInt>(instruction.getOperand(1));
  return kind == Sync::barrier || (waits_for_mask(kind) && mask != nullptr && mask->isMinusOne());
}

enum class Way : uint8_t { back, forward };

// Of all that lies between `start` and the nearest meetings.
ModRefInfo effects_from(Instruction& start, Way way) {
  SmallSetVector<Instruction*, 32> reached;
  reached.insert(&start);
  ModRefInfo effects = ModRefInfo::NoModRef;
  for (size_t index = 0; index < reached.size() && !isModSet(effects); ++index) {
    Instruction* place = reached[index];
    if (index != 0 && is_meeting(*place)) continue;
    if (index != 0) effects |= effect_of(*place);
    BasicBlock* block = place->getParent();
    if (Instruction* next = way == Way::back ? place->getPrevNode() : place->getNextNode()) {
      reached.insert(next);
    } else if (way == Way::back ? block->isEntryBlock() : isa<ReturnInst>(place)) {
      // A caller may do anything.
      if (block->getParent()->hasLocalLinkage()) return ModRefInfo::ModRef;
    } else if (way == Way::back) {
      for (BasicBlock* before : predecessors(block)) reached.insert(before->getTerminator());
    } else {
      for (BasicBlock* after : successors(block)) reached.insert(&after->front());
    }
  }
  return effects;
}

}  // namespace

void add_meeting(Builder& builder) {
  Function* callee = call(builder, meeting_name, builder.getVoidTy())->getCalledFunction();
  for (const auto attribute : {Attribute::Convergent, Attribute::NoMerge, Attribute::NoUnwind})
    callee->addFnAttr(attribute);
}

void settle_matrix_meetings(Function& function, const Target& target) {
  if (function.getParent()->getFunction(meeting_name) == nullptr) return;
  std::vector<CallInst*> meetings = all<CallInst>(function);
  std::erase_if(meetings, [](const CallInst* call) { return callee_name(call) != meeting_name; });
  for (CallInst* meeting : meetings) {
    const ModRefInfo after = effects_from(*meeting, Way::forward);
    const ModRefInfo before = isNoModRef(after) ? after : effects_from(*meeting, Way::back);
    if (isNoModRef(before) || !isModSet(before | after)) meeting->eraseFromParent();
  }
  for (CallInst* meeting : calls_to(function, meeting_name)) {
    Builder builder(meeting);
    if (schedules_lanes(target)) {
      add_site(meeting, Sync::warp)->setArgOperand(1, builder.getInt32(UINT32_MAX));
    } else if (target.is_spirv()) {
      call(builder, subgroup_barrier_name, builder.getVoidTy())->getCalledFunction()->setConvergent();
    } else {
      sync_warp(builder);
    }
    meeting->eraseFromParent();
  }
}

}  // namespace pk::compiler
