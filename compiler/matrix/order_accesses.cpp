// tile[lane] = x;  load_matrix(tile)   ->   tile[lane] = x;  sync_warp();  load_matrix(tile)
//
// A matrix's load or store acts for the whole warp at once. When each lane makes its own accesses instead, the warp
// must meet between those and any access that they may conflict with, unless it does so already.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/matrix/products.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

bool is_local(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, IsaPred<AllocaInst>);
}

bool conflicts(const Instruction& other, bool with_write) {
  const StringRef callee = callee_name(&other);
  if (callee == matrix_product_name || isa<LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(other)) return false;
  if (callee == matrix_load_name) return with_write;
  if (const Value* pointer = getLoadStorePointerOperand(&other); pointer != nullptr && is_local(pointer)) return false;
  if (const auto* fill = dyn_cast<MemIntrinsic>(&other); fill != nullptr && is_local(fill->getDest())) {
    const auto* copy = dyn_cast<MemTransferInst>(fill);
    return with_write && copy != nullptr && !is_local(copy->getSource());
  }
  return with_write ? other.mayReadOrWriteMemory() : other.mayWriteToMemory();
}

enum class Way : uint8_t { back, forward };

bool reaches_conflict(CallInst& access, Way way, bool products_synchronize) {
  const bool writes = callee_name(&access) == matrix_store_name;
  SmallSetVector<Instruction*, 32> reached;
  // Returns whether it leaves the function for a caller, which may do anything.
  const auto step_from = [&](Instruction* place) {
    BasicBlock* block = place->getParent();
    if (Instruction* next = way == Way::back ? place->getPrevNode() : place->getNextNode()) {
      reached.insert(next);
      return false;
    }
    if (way == Way::back) {
      for (BasicBlock* before : predecessors(block)) reached.insert(before->getTerminator());
    } else {
      for (BasicBlock* after : successors(block)) reached.insert(&after->front());
    }
    return block->getParent()->hasLocalLinkage() && (way == Way::back ? block->isEntryBlock() : isa<ReturnInst>(place));
  };
  if (step_from(&access)) return true;
  for (size_t index = 0; index < reached.size(); ++index) {
    Instruction* other = reached[index];
    const StringRef callee = callee_name(other);
    if (callee == "__pk_barrier" || callee == "__pk_barrier_count" ||
        (callee == "__pk_sync_warp" && isa<ConstantInt>(other->getOperand(0)) &&
         cast<ConstantInt>(other->getOperand(0))->isMinusOne()) ||
        (callee == matrix_product_name && products_synchronize))
      continue;
    if (conflicts(*other, writes) || step_from(other)) return true;
  }
  return false;
}

}  // namespace

void order_matrix_accesses(Function& function, const Target& target) {
  std::vector<CallInst*> accesses = all<CallInst>(function);
  std::erase_if(accesses,
                [](CallInst* call) { return !is_contained({matrix_load_name, matrix_store_name}, callee_name(call)); });
  const auto order = [&](CallInst* access, Way way) {
    if (!reaches_conflict(*access, way, schedules_lanes(target))) return;
    Builder builder(way == Way::back ? access : access->getNextNode());
    sync_warp(builder);
  };
  // In these orders, one meeting serves a whole row of loads.
  for (CallInst* access : accesses) order(access, Way::back);
  for (CallInst* access : reverse(accesses)) order(access, Way::forward);
}

}  // namespace pk::compiler
