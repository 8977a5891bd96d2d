// f() { g(); g(); }   ->   f() { loop { switch (next) { 0: back = 2, next = 1;   1: g's body, next = back;
//                                                       2: back = 3, next = 1;   3: return; } } }
//
// Inlining a tree of calls doubles the code at each level. SPIR-V's own calls would only leave that to
// the driver. So where it gets out of hand, each function is written once, and calls become jumps.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/failure.hpp"
#include "compiler/passes/waits.hpp"
#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// In instructions before optimisation. Jumps are slower than inlined code, so a function that did not ask
// for a call gets them only where compiling would take seconds.
constexpr uint64_t min_shared_size = 400;
constexpr uint64_t max_noinline_size = 4'000;
constexpr uint64_t max_plain_size = 100'000;
constexpr uint64_t max_kernel_size = 2'000'000;
constexpr uint64_t max_growth = 8;

Function* defined_callee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

// Jumps would let lanes get out of step.
bool prevents_sharing(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    const Function* callee = call->getCalledFunction();
    return callee == nullptr || callee->isVarArg() || (callee->isDeclaration() && meets_other_lanes(*call));
  }
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return is_poll(instruction) && (update == nullptr || update->getOperation() != AtomicRMWInst::Add);
}

// What each function would be with everything inlined.
class Sizes {
 public:
  struct Inlined {
    uint64_t size = 0;
    bool can_share = true;
  };

  Inlined of(Function& function) {
    if (const auto known = known_.find(&function); known != known_.end()) return known->second;
    Inlined sum;
    for (const Instruction& instruction : instructions(function)) {
      Function* callee = defined_callee(instruction);
      const Inlined part = callee != nullptr ? of(*callee) : Inlined{1, !prevents_sharing(instruction)};
      sum = {SaturatingAdd(sum.size, part.size), sum.can_share && part.can_share};
    }
    return known_[&function] = sum;
  }

 private:
  DenseMap<Function*, Inlined> known_;
};

// Each comes after all that it calls.
void add_callees_first(Function& function, SetVector<Function*>& order) {
  if (order.contains(&function)) return;
  for (const Instruction& instruction : instructions(function)) {
    if (Function* callee = defined_callee(instruction)) add_callees_first(*callee, order);
  }
  order.insert(&function);
}

// Values cross the jumps in volatile variables. As phis, each would be copied at every jump.
class Jumps {
 public:
  explicit Jumps(Function& root) : root_(root) {}

  // Leaves one call in place of several, and returns that.
  CallInst* merge(ArrayRef<CallInst*> calls) {
    auto* shared = cast<CallInst>(calls.front()->clone());
    BasicBlock* body = BasicBlock::Create(root_.getContext(), "shared", &root_);
    Builder builder(body);
    std::vector<AllocaInst*> arguments;
    for (Use& argument : shared->args())
      argument.set(read(builder, arguments.emplace_back(variable(argument->getType()))));
    shared->setAttributes(shared->getCalledFunction()->getAttributes());
    shared->dropUnknownNonDebugMetadata();
    shared->insertInto(body, body->end());
    AllocaInst* result = shared->getType()->isVoidTy() ? nullptr : variable(shared->getType());
    if (result != nullptr) builder.CreateStore(shared, result);
    AllocaInst* back = variable(builder.getInt32Ty());
    Value* way_back = read(builder, back);
    jumps_.emplace_back(builder.CreateBr(body), way_back);

    Value* start = number(body);
    for (CallInst* call : calls) {
      BasicBlock* before = call->getParent();
      BasicBlock* after = before->splitBasicBlock(call);
      builder.SetInsertPoint(before->getTerminator());
      for (const auto& [value, place] : zip(call->args(), arguments)) builder.CreateStore(value, place);
      builder.CreateStore(number(after), back);
      jumps_.emplace_back(cast<BranchInst>(before->getTerminator()), start);
      builder.SetInsertPoint(call);
      replace(call, result != nullptr ? read(builder, result) : nullptr);
    }
    return shared;
  }

  // Until now each jump has stood as a branch that keeps the function valid.
  void connect() {
    BasicBlock* entry = &root_.getEntryBlock();
    for (AllocaInst* local : all<AllocaInst>(root_)) {
      if (isa<Constant>(local->getArraySize())) local->moveBefore(entry->begin());
    }
    BasicBlock* start = entry->splitBasicBlock(entry->getTerminator());
    BasicBlock* header = BasicBlock::Create(root_.getContext(), "jump", &root_);
    entry->getTerminator()->setSuccessor(0, header);
    Builder builder(header);
    PHINode* next = builder.CreatePHI(builder.getInt32Ty(), jumps_.size() + 1, "next");
    next->addIncoming(builder.getInt32(0), entry);
    SwitchInst* dispatch = builder.CreateSwitch(next, start);
    for (const auto& [index, target] : enumerate(targets_)) dispatch->addCase(builder.getInt32(index + 1), target);
    for (const auto& [branch, target] : jumps_) {
      branch->setSuccessor(0, header);
      next->addIncoming(target, branch->getParent());
    }
    const DominatorTree dominators(root_);
    for (Instruction* value : all(root_)) {
      if (any_of(value->uses(), [&](const Use& use) { return !dominators.dominates(value, use); }))
        DemoteRegToStack(*value, /*VolatileLoads=*/true);
    }
  }

 private:
  AllocaInst* variable(Type* type) { return Builder(&root_.getEntryBlock().front()).CreateAlloca(type); }
  static Value* read(Builder& builder, AllocaInst* place) {
    return builder.CreateLoad(place->getAllocatedType(), place, /*isVolatile=*/true);
  }

  Value* number(BasicBlock* target) {
    targets_.push_back(target);
    return Builder(target).getInt32(targets_.size());
  }

  Function& root_;
  std::vector<BasicBlock*> targets_;
  std::vector<std::pair<BranchInst*, Value*>> jumps_;
};

void share_calls_in(Function& root, ArrayRef<Function*> callees_first, Sizes& sizes) {
  Jumps jumps(root);
  for (Function* callee : reverse(callees_first)) {
    std::vector<CallInst*> calls;
    for (User* user : callee->users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (call != nullptr && call->getFunction() == &root && call->getCalledFunction() == callee) calls.push_back(call);
    }
    if (calls.empty() || sizes.of(*callee).size < min_shared_size) continue;
    InlineFunctionInfo changes;
    InlineFunction(*(calls.size() > 1 ? jumps.merge(calls) : calls.front()), changes, false, nullptr,
                   /*InsertLifetime=*/false);
  }
  jumps.connect();
}

void visit(Function& function, Sizes& sizes, SmallPtrSetImpl<Function*>& seen) {
  if (!seen.insert(&function).second) return;
  const auto [size, can_share] = sizes.of(function);
  if (size <= max_noinline_size) return;
  if (can_share && function.hasLocalLinkage() &&
      (function.hasFnAttribute(Attribute::NoInline) || size > max_plain_size)) {
    SetVector<Function*> functions;
    add_callees_first(function, functions);
    uint64_t written = 0;
    for (const Function* part : functions) written += part->getInstructionCount();
    if (size > max_growth * written) return share_calls_in(function, functions.getArrayRef(), sizes);
  }
  for (const Instruction& instruction : instructions(function)) {
    if (Function* callee = defined_callee(instruction)) visit(*callee, sizes, seen);
  }
}

}  // namespace

void share_calls(Program& program) {
  Sizes before;
  SmallPtrSet<Function*, 16> seen;
  for (const format::Kernel& kernel : program.image.kernels) visit(program.function(kernel), before, seen);
  Sizes after;
  for (const format::Kernel& kernel : program.image.kernels) {
    if (after.of(program.function(kernel)).size <= max_kernel_size) continue;
    fail("error: " + kernel.names.front() + " has more than " + Twine(max_kernel_size) +
         " instructions once its calls are inlined. SPIR-V (vulkan and level_zero) needs a copy for each call of a "
         "function that leads to a barrier, a warp operation or a lock; call such functions "
         "from fewer places, as in a loop");
  }
}

}  // namespace pk::compiler
