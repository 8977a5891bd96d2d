// atomicAdd(&bins[k], x);   ->   __pk_defer_sum(table, &bins[k], x);
//
// A worker gathers its additions in a table of its own, and publishes them after its blocks (library/cpu_sums.h).
// That needs a kernel in which no thread can tell when they happen.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <polykern/detail/messages.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/passes/restricted_arguments.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// Null if the instruction has no single address.
const Value* object_of(const Instruction& access) {
  const Value* pointer =
      isa<AtomicRMWInst, AtomicCmpXchgInst>(access) ? access.getOperand(0) : getLoadStorePointerOperand(&access);
  return pointer != nullptr ? getUnderlyingObject(pointer, /*MaxLookup=*/0) : nullptr;
}

const LoadInst* as_parameter(const Value* object) {
  const auto* load = dyn_cast_or_null<LoadInst>(object);
  return load != nullptr && isa<Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets()) ? load : nullptr;
}

// The arguments, local and shared memory, and the record of a fault.
bool is_not_global(const Value* object) {
  if (object == nullptr) return false;
  if (const auto* field = dyn_cast<IntToPtrInst>(object)) return field->hasMetadata(fault_record);
  return isa<Argument, AllocaInst>(object) || callee_name(object) == "__pk_shared_base";
}

bool is_blind_sum(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (update == nullptr || !update->use_empty() || update->isVolatile() ||
      update->getOrdering() != AtomicOrdering::Monotonic || update->getSyncScopeID() == SyncScope::System)
    return false;
  const Type* type = update->getType();
  return (update->getOperation() == AtomicRMWInst::Add && (type->isIntegerTy(32) || type->isIntegerTy(64))) ||
         (update->getOperation() == AtomicRMWInst::FAdd && (type->isFloatTy() || type->isDoubleTy()));
}

bool are_apart(const Value* first, const Value* second) {
  const auto is_restricted = [](const Value* object) {
    return as_parameter(object) != nullptr && as_parameter(object)->hasMetadata(restricted_argument);
  };
  const auto offset_of = [](const Value* object) {
    const LoadInst* parameter = as_parameter(object);
    int64_t offset = 0;
    GetPointerBaseWithConstantOffset(parameter->getPointerOperand(), offset, parameter->getDataLayout());
    return offset;
  };
  if (first == nullptr || first == second) return false;
  if (isa<GlobalVariable>(first) && (isa<GlobalVariable>(second) || cast<GlobalVariable>(first)->isConstant()))
    return true;
  return as_parameter(first) != nullptr && as_parameter(second) != nullptr && offset_of(first) != offset_of(second) &&
         (is_restricted(first) || is_restricted(second));
}

// What a thread may do after one of the sums, or after it has met a thread that made one.
std::vector<Instruction*> find_later(Function& kernel, ArrayRef<Instruction*> sums) {
  SetVector<Instruction*> later(sums.begin(), sums.end());
  for (size_t index = 0; index < later.size(); ++index) {
    Instruction* instruction = later[index];
    if (callee_name(instruction) == suspend_name) later.insert_range(calls_to(kernel, suspend_name));
    if (!instruction->isTerminator()) {
      later.insert(instruction->getNextNode());
      continue;
    }
    for (BasicBlock* next : successors(instruction)) later.insert(&next->front());
  }
  return {later.begin(), later.end()};
}

}  // namespace

void mark_fault_record(Module& module) {
  for (CallInst* field : calls_to(module, "__pk_launch_field")) {
    if (constant_argument(*field, 0) != static_cast<uint64_t>(detail::LaunchField::fault)) continue;
    for (User* user : field->users()) {
      if (auto* record = dyn_cast<IntToPtrInst>(user))
        record->setMetadata(fault_record, MDNode::get(module.getContext(), {}));
    }
  }
}

std::string defer_sums(Function& kernel) {
  std::vector<Instruction*> sums;
  SetVector<const Value*> targets;
  for (Instruction& instruction : instructions(kernel)) {
    const Value* object = object_of(instruction);
    if (is_not_global(object) || !(instruction.isAtomic() || instruction.isVolatile())) continue;
    if (!is_blind_sum(instruction) || (as_parameter(object) == nullptr && !isa<GlobalVariable>(object)) ||
        (!sums.empty() && sums.front()->getType() != instruction.getType()))
      return {};
    sums.push_back(&instruction);
    targets.insert(object);
  }
  const auto is_unaware = [&](Instruction* later) {
    const Value* object = object_of(*later);
    return !later->mayReadOrWriteMemory() || is_blind_sum(*later) || callee_name(later) == suspend_name ||
           isa<LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(later) || is_not_global(object) ||
           all_of(targets, [&](const Value* target) { return are_apart(object, target); });
  };
  // A call might hold a fence or wait for another block.
  if (sums.empty() || !all_of(instructions(kernel), suits_lanes) || !all_of(find_later(kernel, sums), is_unaware))
    return {};

  const Type* type = sums.front()->getType();
  const std::string suffix = (type->isIntegerTy() ? "u" : "f") + std::to_string(type->getScalarSizeInBits());
  for (Instruction* sum : sums) {
    Builder builder(sum);
    call(builder, defer_sum_prefix + suffix, builder.getVoidTy(),
         {call_pure(builder, workspace_name, builder.getPtrTy()), sum->getOperand(0), sum->getOperand(1)});
    sum->eraseFromParent();
  }
  return "__pk_publish_sums_" + suffix;
}

}  // namespace pk::compiler
