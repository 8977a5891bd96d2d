// SPIR-V wants all threads of a block at the same barrier, while CUDA lets some return first, and
// lets one warp make a warp operation alone. In order of cost, a kernel gets:
//
//   all threads reach each site together:   barriers, and exchanges through shared memory, in place
//   some return early, on a device that allows it:   the same, with each such return made on the spot
//   else:   loop { run my next part, if released; meet all threads; leave if none is live }
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/resumable.hpp"
#include "compiler/passes/waits.hpp"
#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

using Blocks = SetVector<BasicBlock*>;

constexpr size_t many_sites = 256;

void lower_in_place(ArrayRef<CallInst*> sites) {
  for (CallInst* site : sites) {
    Builder builder(site);
    if (site_kind(*site) == Sync::barrier) {
      call(builder, barrier_name, builder.getVoidTy())->getCalledFunction()->setConvergent();
      replace(site, builder.getInt32(0));
    } else {
      replace(site, call(builder, "__pk_exchange_together", site->getType(), SmallVector<Value*>(site->args())));
    }
  }
}

// Splitting a block moves all that follows, which from the front would be most of it for each site.
void split_from_the_end(Function& kernel) {
  const std::vector<CallInst*> sites = calls_to(kernel, suspend_name);
  if (sites.size() <= many_sites) return;
  for (CallInst* site : reverse(sites)) site->getParent()->splitBasicBlock(site);
}

Blocks blocks_from(BasicBlock* start) {
  Blocks blocks;
  blocks.insert(start);
  for (size_t index = 0; index < blocks.size(); ++index) blocks.insert_range(successors(blocks[index]));
  return blocks;
}

// Structured code would keep a thread that returns waiting at the end of each loop and branch around
// it, and so hold up the barrier. It gets its own copy of what it has left to do.
void exit_on_the_spot(BasicBlock* from, BasicBlock* to) {
  const Blocks tail = blocks_from(to);
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> added;
  for (BasicBlock* block : tail) {
    copies[block] = added.emplace_back(CloneBasicBlock(block, copies, ".exit", from->getParent()));
    for (PHINode& phi : added.back()->phis()) {
      phi.removeIncomingValueIf(
          [&](unsigned edge) {
            return !tail.contains(phi.getIncomingBlock(edge)) && !(block == to && phi.getIncomingBlock(edge) == from);
          },
          false);
    }
  }
  remapInstructionsInBlocks(added, copies);
  to->removePredecessor(from, /*KeepOneInputPHIs=*/true);
  from->getTerminator()->replaceSuccessorWith(to, added.front());
  Builder builder(&*added.front()->getFirstInsertionPt());
  call(builder, exit_name, builder.getVoidTy());
}

bool can_exit_on_the_spot(const Convergence& convergence, ArrayRef<CallInst*> sites, const Target& target) {
  constexpr size_t max_copied_instructions = 20000;
  size_t copied = 0;
  for (const auto& [from, to] : convergence.early_exits) {
    for (BasicBlock* block : blocks_from(to)) {
      // Lanes that take a copy would never meet those in the original.
      if (any_of(*block, [](Instruction& other) {
            return isa<CallInst>(other) && cast<CallInst>(other).isConvergent() &&
                   !callee_name(&other).ends_with("_fence");
          }))
        return false;
      copied += block->size();
    }
  }
  return target.has("exit") && convergence.partial.empty() && copied <= max_copied_instructions &&
         all_of(sites, [](const CallInst* site) { return site_kind(*site) == Sync::barrier; });
}

void build_state_machine(Function& kernel, const Resumable& parts) {
  LLVMContext& context = kernel.getContext();
  BasicBlock* entry = &kernel.getEntryBlock();
  const std::vector<AllocaInst*> locals = all<AllocaInst>(kernel);
  for (AllocaInst* local : locals) local->moveBefore(entry->begin());
  BasicBlock* start = entry->splitBasicBlock(entry->getFirstNonPHIOrDbgOrAlloca(), "start");
  const std::vector<ReturnInst*> returns = all<ReturnInst>(kernel);
  BasicBlock* header = BasicBlock::Create(context, "round", &kernel);
  BasicBlock* meeting = BasicBlock::Create(context, "meet", &kernel);
  BasicBlock* done = BasicBlock::Create(context, "done", &kernel);
  ReturnInst::Create(context, done);

  Builder builder(entry->getTerminator());
  Type* word = builder.getInt32Ty();
  Value* zero = builder.getInt32(0);
  Value* none = builder.getInt32(UINT32_MAX);
  for (AllocaInst* operand : {parts.mask, parts.value, parts.source}) builder.CreateStore(zero, operand);
  entry->getTerminator()->setSuccessor(0, header);

  builder.SetInsertPoint(header);
  PHINode* to_run = builder.CreatePHI(word, 2, "to_run");
  PHINode* waiting_at = builder.CreatePHI(word, 2, "waiting_at");
  PHINode* waiting_kind = builder.CreatePHI(word, 2, "waiting_kind");
  PHINode* round = builder.CreatePHI(word, 2, "round");
  for (PHINode* phi : {to_run, waiting_at, waiting_kind, round}) phi->addIncoming(zero, entry);
  SwitchInst* dispatch = builder.CreateSwitch(to_run, meeting);
  dispatch->addCase(builder.getInt32(0), start);

  builder.SetInsertPoint(meeting);
  PHINode* site = builder.CreatePHI(word, 0, "site");
  PHINode* kind = builder.CreatePHI(word, 0, "kind");
  site->addIncoming(waiting_at, header);
  kind->addIncoming(waiting_kind, header);
  const auto stop = [&](BasicBlock* block, Value* at, Sync why) {
    ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(meeting));
    site->addIncoming(at, block);
    kind->addIncoming(builder.getInt32(static_cast<unsigned>(why)), block);
  };
  for (const auto& [index, part] : enumerate(parts.sites)) {
    dispatch->addCase(builder.getInt32(index + 1), part.resume);
    stop(part.suspend, builder.getInt32(index + 1), part.kind);
  }
  for (ReturnInst* end : returns) stop(end->getParent(), none, Sync::exit);

  Value* next = site;
  Value* any_live = nullptr;
  if (all_of(parts.sites, [](const Resumable::Site& part) { return part.kind == Sync::barrier; })) {
    any_live = call(builder, "__pk_rendezvous", builder.getInt1Ty(), {round, builder.CreateICmpNE(site, none)});
  } else {
    const auto load = [&](AllocaInst* operand) { return builder.CreateLoad(word, operand); };
    Value* outcome = call(builder, "__pk_exchange", builder.getInt64Ty(),
                          {kind, site, load(parts.mask), load(parts.value), load(parts.source)});
    builder.CreateStore(builder.CreateTrunc(outcome, word), parts.result);
    next = builder.CreateSelect(builder.CreateTrunc(builder.CreateLShr(outcome, 32), builder.getInt1Ty()), site, none);
    any_live = builder.CreateIsNotNull(builder.CreateLShr(outcome, 33));
  }
  to_run->addIncoming(next, meeting);
  waiting_at->addIncoming(site, meeting);
  waiting_kind->addIncoming(kind, meeting);
  round->addIncoming(builder.CreateAdd(round, builder.getInt32(1)), meeting);
  builder.CreateCondBr(any_live, header, done);
}

}  // namespace

void schedule_threads(Function& kernel, const Target& target, const Machine& machine) {
  if (target.has_native_warps()) {
    take_turns(kernel, target, hide);
  } else {
    add_poll_sites(kernel);
  }
  for (Instruction* access : volatile_shared_accesses(kernel)) {
    Builder builder(access);
    if (target.has_native_warps()) {
      call(builder, "__pk_spirv_subgroup_barrier", builder.getVoidTy());
    } else {
      add_site(access, Sync::active);
    }
  }
  if (calls_to(kernel, suspend_name).empty()) return;
  machine.run(kernel, "lower-switch,unreachableblockelim,loop-simplify");
  split_from_the_end(kernel);
  const std::vector<CallInst*> sites = isolate_sites(kernel);
  Convergence convergence = analyze_convergence(kernel);
  if (convergence.is_lockstep() || can_exit_on_the_spot(convergence, sites, target)) {
    for (const auto& [from, to] : convergence.early_exits) exit_on_the_spot(from, to);
    lower_in_place(sites);
    machine.run(kernel, "unreachableblockelim");
  } else {
    build_state_machine(kernel, make_resumable(kernel, sites, std::move(convergence)));
    // Lavapipe reads through an unset address if a loop that no lane entered was to compute it,
    // and all lanes would agree on it. So nothing that is invariant stays in a loop.
    // With many sites, values stay in memory: as phis, each would pass through each site.
    machine.run(kernel, sites.size() <= many_sites ? "sroa,loop-mssa(licm),early-cse,adce" : "loop-mssa(licm),adce");
  }
}

}  // namespace pk::compiler
