// p = &f; p(x)   ->   p = 16; switch (p) { case 16: f(x); case 32: g(x); default: fault; }
//
// A module is a closed world, so a pointer leads to one of the functions whose address it takes. Where such calls may
// lead back to their caller, as in a list of shapes that is itself a shape, the cycle is unrolled a few times.
#include "compiler/spirv/switch_on_pointers.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

#include "compiler/passes/calls.hpp"
#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral through_pointer = "pk.through_pointer";

// For each function that only virtual tables point to: its distances from where objects point into those.
using Slots = DenseMap<const Function*, std::set<int64_t>>;

bool is_virtual_table(const Value& value) {
  return isa<GlobalVariable>(value) && (value.getName().starts_with("_ZTV") || value.getName().starts_with("_ZTC"));
}

bool is_only_in_virtual_tables(const Value& value) {
  return all_of(value.uses(), [](const Use& use) {
    const User& user = *use.getUser();
    if (const auto* call = dyn_cast<CallInst>(&user)) return call->isCallee(&use);
    return is_virtual_table(user) || (isa<ConstantAggregate>(user) && is_only_in_virtual_tables(user));
  });
}

// `base` is at `offset` in the table.
void add_starts(const Value& base, int64_t offset, const DataLayout& layout, std::set<int64_t>& starts) {
  for (const User* user : base.users()) {
    APInt step(layout.getIndexTypeSizeInBits(base.getType()), 0);
    const auto* address = dyn_cast<GEPOperator>(user);
    if (isa<AddrSpaceCastOperator>(user) || (address != nullptr && address->accumulateConstantOffset(layout, step))) {
      add_starts(*user, offset + step.getSExtValue(), layout, starts);
    } else {
      starts.insert(offset);
    }
  }
}

// A table is a struct of arrays, one for each base that has a pointer of its own.
Slots find_slots(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  Slots slots;
  for (const GlobalVariable& table : module.globals()) {
    if (!is_virtual_table(table) || table.isDeclaration()) continue;
    std::set<int64_t> starts;
    add_starts(table, 0, layout, starts);
    int64_t offset = 0;
    for (const Value* part : table.getInitializer()->operand_values()) {
      auto place = static_cast<int64_t>(std::exchange(offset, offset + layout.getTypeAllocSize(part->getType())));
      for (const Value* entry : cast<Constant>(part)->operand_values()) {
        const auto* function = dyn_cast<Function>(entry);
        const auto after = starts.upper_bound(place);
        if (function != nullptr && after != starts.begin() && is_only_in_virtual_tables(*function))
          slots[function].insert(place - *std::prev(after));
        place += sizeof(uint64_t);
      }
    }
  }
  return slots;
}

// A virtual call reads its pointer at a constant distance from the start of a table, which rules out most methods.
SmallVector<Function*> candidates_for(CallInst& call, const Slots& slots) {
  SmallVector<Function*> candidates = possible_callees(call);
  const auto* load = dyn_cast<LoadInst>(call.getCalledOperand());
  int64_t slot = 0;
  if (load != nullptr &&
      isa<LoadInst>(GetPointerBaseWithConstantOffset(load->getPointerOperand(), slot, call.getDataLayout()))) {
    erase_if(candidates,
             [&](const Function* callee) { return slots.contains(callee) && !slots.at(callee).contains(slot); });
  }
  return candidates;
}

using Addresses = MapVector<Function*, ConstantInt*>;

// Each is even, since an odd one marks a pointer to a virtual member, and lies beyond all memory.
Addresses assign_addresses(Module& module) {
  Addresses addresses;
  uint64_t address = uint64_t{0x6f} << 56;
  for (Function& function : module) {
    function.removeDeadConstantUsers();
    if (function.hasLocalLinkage() && function.hasAddressTaken())
      addresses[&function] = ConstantInt::get(Type::getInt64Ty(module.getContext()), address += 16);
  }
  return addresses;
}

void switch_on_pointer(Program& program, CallInst& call, ArrayRef<Function*> candidates, const Addresses& addresses) {
  BasicBlock* before = call.getParent();
  BasicBlock* after = before->splitBasicBlock(call.getNextNode());
  BasicBlock* unknown = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  Builder builder(before);
  SwitchInst* choice =
      builder.CreateSwitch(builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), unknown);
  PHINode* result = call.use_empty() ? nullptr : PHINode::Create(call.getType(), 0, "", after->begin());
  if (result != nullptr) {
    call.replaceAllUsesWith(result);
    result->addIncoming(&call, unknown);
  }
  for (Function* callee : candidates) {
    BasicBlock* block = BasicBlock::Create(call.getContext(), "", before->getParent(), after);
    choice->addCase(addresses.lookup(callee), block);
    auto* direct = cast<CallInst>(call.clone());
    direct->setCalledFunction(callee);
    direct->setMetadata(through_pointer, MDNode::get(call.getContext(), {}));
    direct->insertInto(block, block->end());
    BranchInst::Create(after, block);
    if (result != nullptr) result->addIncoming(direct, block);
  }
  end_with_fault(program, call, "a call went through a pointer that leads to no function of its type in this module");
}

// Each call through a pointer leads to the next copy of the functions.
void unroll(Program& program, ArrayRef<Function*> cycle) {
  const auto calls_within = [&](Function& function) {
    std::vector<CallInst*> calls = all<CallInst>(function);
    std::erase_if(calls, [&](const CallInst* call) { return !is_contained(cycle, call->getCalledFunction()); });
    return calls;
  };
  Functions entered;
  for (Function* function : cycle) {
    for (CallInst* call : calls_within(*function)) {
      if (call->hasMetadata(through_pointer)) entered.insert(call->getCalledFunction());
    }
    // With that, the copies are shared where inlining them would get out of hand.
    function->removeFnAttr(Attribute::AlwaysInline);
    function->addFnAttr(Attribute::NoInline);
  }
  // Deep enough for a chain that passes through each of them. Each further level may multiply the code.
  const size_t depth = std::max<size_t>(entered.size() + 1, 3);
  std::vector<std::vector<Function*>> levels(depth);
  levels.front() = cycle;
  for (std::vector<Function*>& level : drop_begin(levels)) {
    for (Function* function : cycle) {
      ValueToValueMapTy copies;
      level.push_back(CloneFunction(function, copies));
    }
  }
  for (size_t level = 0; level < depth; ++level) {
    for (Function* function : levels[level]) {
      for (CallInst* call : calls_within(*function)) {
        const size_t next = level + (call->hasMetadata(through_pointer) ? 1 : 0);
        if (next < depth) {
          call->setCalledFunction(levels[next][find(cycle, call->getCalledFunction()) - cycle.begin()]);
        } else {
          end_with_fault(program, *call,
                         "calls through pointers recurse more than " + std::to_string(depth) +
                             " deep, and SPIR-V (vulkan and level_zero) has no call stack; use a loop");
        }
      }
    }
  }
}

std::vector<std::vector<Function*>> find_cycles(Module& module) {
  CallGraph graph(module);
  std::vector<std::vector<Function*>> cycles;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    cycles.emplace_back();
    for (const CallGraphNode* node : *component) cycles.back().push_back(node->getFunction());
  }
  return cycles;
}

}  // namespace

void switch_on_pointers(Program& program) {
  Module& module = *program.module;
  const Addresses addresses = assign_addresses(module);
  const Slots slots = find_slots(module);
  std::vector<std::pair<CallInst*, SmallVector<Function*>>> calls;
  for (Function& function : module) {
    for (CallInst* call : all<CallInst>(function)) {
      if (call->isIndirectCall()) calls.emplace_back(call, candidates_for(*call, slots));
    }
  }
  for (const auto& [function, address] : addresses) {
    function->replaceUsesWithIf(ConstantExpr::getIntToPtr(address, function->getType()), [](const Use& use) {
      const auto* call = dyn_cast<CallInst>(use.getUser());
      return call == nullptr || !call->isCallee(&use);
    });
  }
  for (const auto& [call, candidates] : calls) switch_on_pointer(program, *call, candidates, addresses);
  if (calls.empty()) return;
  for (const std::vector<Function*>& cycle : find_cycles(module)) unroll(program, cycle);
}

}  // namespace pk::compiler
