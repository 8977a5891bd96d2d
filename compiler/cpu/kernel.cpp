// Puts a kernel's parts under the scheduler of library/cpu.cu, and exports the result.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CFG.h>

#include <cstddef>

#include "compiler/cpu/cpu.hpp"
#include "compiler/library/cpu_block.h"
#include "compiler/passes/local_names.hpp"
#include "compiler/passes/waits.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr uint64_t workspace_alignment = 128;

// All threads of a block keep their local variables while they wait for each other.
void check_block_locals(Function& thread, const format::Kernel& kernel, unsigned block_threads) {
  constexpr uint64_t limit = uint64_t{4} << 30;
  LocalUse use;
  for (AllocaInst* local : all<AllocaInst>(thread)) use.add(*local);
  use.require_at_most(limit / block_threads, kernel,
                      "with barriers or warp operations, the limit on the cpu backend is " + Twine(limit >> 30) +
                          " GiB for a block of " + Twine(block_threads) +
                          " threads, so pass a buffer instead, or state a smaller block with __launch_bounds__");
}

Workspace lay_out_workspace(Function& thread, const Resumable& resumable, unsigned block_threads) {
  Workspace workspace;
  workspace.arrays = {{resumable.mask, offsetof(CpuThreads, mask)},
                      {resumable.value, offsetof(CpuThreads, value)},
                      {resumable.source, offsetof(CpuThreads, source)},
                      {resumable.result, offsetof(CpuThreads, result)}};
  if (resumable.sites.empty()) return workspace;
  uint64_t size = sizeof(CpuThreads);
  for (const Resumable::Slot& slot : resumable.slots) {
    workspace.arrays[slot.place] = size = alignTo(size, workspace_alignment);
    size += cpu_array_length * thread.getDataLayout().getTypeAllocSize(stored_type(*slot.place));
  }
  workspace.locals_offset = alignTo(size, workspace_alignment);
  size = 0;
  for (AllocaInst* local : all<AllocaInst>(thread)) {
    if (workspace.arrays.contains(local)) continue;
    workspace.locals[local] = size;
    size += alignTo(block_threads * local_stride(*local), workspace_alignment);
  }
  workspace.shared_offset = workspace.locals_offset + size;
  return workspace;
}

// (part, arguments, CpuBlock, workspace)
Function* build_dispatcher(const CpuPlan& plan, const Machine& machine) {
  LLVMContext& context = plan.thread.getContext();
  Builder builder(context);
  Type* pointer = builder.getPtrTy();
  auto* type = FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty(), pointer, pointer, pointer}, false);
  Function* dispatcher =
      Function::Create(type, GlobalValue::InternalLinkage, plan.thread.getName() + ".parts", plan.thread.getParent());
  builder.SetInsertPoint(BasicBlock::Create(context, "", dispatcher));
  const auto at = [&](uint64_t offset) {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), dispatcher->getArg(3), offset);
  };
  const std::array<Value*, 5> arguments{dispatcher->getArg(1), dispatcher->getArg(2), dispatcher->getArg(3),
                                        at(plan.workspace.locals_offset), at(plan.workspace.shared_offset)};
  SwitchInst* choice = builder.CreateSwitch(dispatcher->getArg(0), BasicBlock::Create(context, "", dispatcher));
  for (unsigned number = 0; number <= plan.resumable.sites.size(); ++number) {
    Function* part = build_part(plan, number);
    machine.run(*part,
                "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),loop-simplify,lcssa");
    specialize_thread_loop(*part);
    builder.SetInsertPoint(number == 0 ? choice->getDefaultDest() : BasicBlock::Create(context, "", dispatcher));
    if (number != 0) choice->addCase(builder.getInt32(number), builder.GetInsertBlock());
    builder.CreateCall(part, arguments);
    builder.CreateRetVoid();
  }
  return dispatcher;
}

Constant* site_table(Module& module, const Resumable& resumable) {
  std::vector<uint32_t> words{static_cast<uint32_t>(Sync::barrier), 1};
  for (const Resumable::Site& site : resumable.sites)
    words.insert(words.end(), {static_cast<uint32_t>(site.kind), site.is_collective});
  Constant* table = ConstantDataArray::get(module.getContext(), words);
  return new GlobalVariable(module, table->getType(), true, GlobalValue::PrivateLinkage, table, "sites");
}

// The same row of several blocks can run in one go, which streams better, unless the blocks have
// shared memory or may wait for each other.
bool has_independent_blocks(Function& thread) {
  const auto may_poll = [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& access) { return access.isAtomic() || access.isVolatile(); });
  };
  for (auto cycle = scc_begin(&thread); !cycle.isAtEnd(); ++cycle) {
    if (cycle.hasCycle() && any_of(*cycle, may_poll)) return false;
  }
  return calls_to(thread, "__pk_shared_base").empty();
}

bool has_loop(const Function& thread) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> edges;
  FindFunctionBackedges(thread, edges);
  return !edges.empty();
}

Function* build_entry(const CpuPlan& plan, Function* dispatcher) {
  Module& module = *plan.thread.getParent();
  Builder builder(module.getContext());
  Type* pointer = builder.getPtrTy();
  auto* type = FunctionType::get(builder.getVoidTy(),
                                 {pointer, pointer, builder.getInt64Ty(), builder.getInt64Ty(), pointer}, false);
  Function* entry = Function::Create(type, GlobalValue::InternalLinkage, plan.thread.getName() + ".run", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
  const bool is_whole = plan.resumable.sites.empty();
  SmallVector<Value*> arguments{dispatcher};
  if (!is_whole) arguments.push_back(site_table(module, plan.resumable));
  arguments.push_back(
      builder.getInt1(is_whole ? !plan.is_alone && has_independent_blocks(plan.thread) : plan.is_lockstep));
  append_range(arguments, make_pointer_range(entry->args()));
  call(builder, is_whole ? "__pk_cpu_run_whole" : "__pk_cpu_run_parts", builder.getVoidTy(), arguments);
  builder.CreateRetVoid();
  return entry;
}

}  // namespace

void build_cpu_kernel(Program& program, const format::Kernel& kernel, const Machine& machine) {
  Function& thread = program.function(kernel);
  const bool has_one_thread = kernel.max_block_threads == 1;
  if (!has_one_thread) {
    add_poll_sites(thread);
    for (Instruction* access : volatile_shared_accesses(thread)) add_site(access, Sync::active);
  }
  machine.run(thread, "unreachableblockelim,loop-simplify");
  if (!has_one_thread) interchange_loops(thread);
  share_loop_counters(thread);
  const std::vector<CallInst*> sites = isolate_sites(thread);
  const unsigned block_threads =
      kernel.max_block_threads != 0 ? std::min(kernel.max_block_threads, max_block_threads) : max_block_threads;
  if (!sites.empty()) check_block_locals(thread, kernel, block_threads);
  Convergence convergence = analyze_convergence(thread);
  const bool is_lockstep = convergence.is_lockstep();
  Resumable resumable = make_resumable(thread, sites, std::move(convergence));
  Workspace workspace = lay_out_workspace(thread, resumable, block_threads);
  const bool joins_rows = sites.empty() && has_independent_blocks(thread) && uses_only_global_x(thread);
  // A short thread gains from a loop over several blocks. For one with loops, that only makes more to compile.
  const bool is_alone = has_one_thread && !joins_rows && has_loop(thread);
  const CpuPlan plan{thread,   std::move(resumable),     std::move(workspace), is_lockstep, joins_rows,
                     is_alone, kernel.static_shared_size};

  Function* entry = build_entry(plan, build_dispatcher(plan, machine));
  Constant* size =
      ConstantInt::get(Type::getInt64Ty(thread.getContext()), plan.workspace.shared_offset + kernel.static_shared_size);
  Constant* record = ConstantStruct::getAnon({entry, size});
  auto* exported = new GlobalVariable(*program.module, record->getType(), true, GlobalValue::ExternalLinkage, record);
  exported->takeName(&thread);
  thread.replaceAllUsesWith(exported);
  thread.eraseFromParent();
}

}  // namespace pk::compiler
