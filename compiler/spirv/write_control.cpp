// Writes a reducible graph, in loop-closed form, as SPIR-V's nested constructs. Each block is written
// once, so threads meet again wherever their ways join.
//
// A block with one way in stands inside that branch. Any other follows the construct of its
// dominator, or of the loop that it lies behind. A jump to it stores its number in `next` and falls
// out of the constructs between, and it runs `if (next == its number)` unless nothing else can come.
// Phis are variables too; drivers turn them back into phis, and thread the jumps.
//
// Each write_ function returns the blocks for which control may fall out of what it wrote. If there
// are none, the current SPIR-V block is closed.
#include <llvm/ADT/PostOrderIterator.h>

#include "compiler/spirv/writer.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace spv;

bool starts_exit(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& instruction) { return callee_name(&instruction) == exit_name; });
}

}  // namespace

void Writer::place_blocks() {
  next_ =
      binary_.define(Binary::variables, OpVariable, pointer_type(StorageClassFunction, u32()), {StorageClassFunction});
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_)) {
    if (block->isEntryBlock() || starts_exit(block)) continue;
    const BasicBlock* dominator = dominators_[block]->getIDom()->getBlock();
    const void* owner = dominator;
    for (const Loop* left = loops_.getLoopFor(dominator); left != nullptr && !left->contains(block);
         left = left->getParentLoop())
      owner = left;
    const auto ways_in =
        count_if(predecessors(block), [&](const BasicBlock* from) { return !dominators_.dominates(block, from); });
    if (owner == dominator && ways_in == 1) continue;
    followers_[owner].push_back(block);
    is_follower_.insert(block);
  }
  share_phi_variables();
}

// NVIDIA's driver counts these variables against its limit on local memory. A thread is on its way to one block at a
// time, so all blocks can use the same few. Small kernels don't, which leaves drivers less to untangle.
void Writer::share_phi_variables() {
  constexpr size_t most_unshared = 256;
  if (all<PHINode>(function_).size() <= most_unshared) return;
  DenseMap<std::pair<Id, unsigned>, Id> shared;
  for (const BasicBlock& block : function_) {
    DenseMap<Id, unsigned> counts;
    for (const PHINode& phi : block.phis()) {
      const Id type = type_of(phi.getType());
      Id& variable = shared[{type, counts[type]++}];
      if (variable == 0) variable = variable_for(phi);
      phi_variables_[&phi] = variable;
    }
  }
}

Id Writer::variable_for(const PHINode& phi) {
  Id& variable = phi_variables_[&phi];
  if (variable == 0)
    variable = binary_.define(Binary::variables, OpVariable, pointer_type(StorageClassFunction, type_of(phi.getType())),
                              {StorageClassFunction});
  return variable;
}

void Writer::write_block(BasicBlock& block) {
  for (Instruction& instruction : make_range(block.begin(), block.getTerminator()->getIterator())) {
    auto* phi = dyn_cast<PHINode>(&instruction);
    const Id result =
        phi != nullptr ? emit(OpLoad, type_of(phi->getType()), {variable_for(*phi)}) : write_instruction(instruction);
    ids_[&instruction] = result;
  }
}

Id Writer::goes_to(BasicBlock* block) {
  return emit(OpIEqual, bool_type(), {emit(OpLoad, u32(), {next_}), number(block->getNumber())});
}

Writer::Targets Writer::write_tree(BasicBlock* root) {
  if (!loops_.isLoopHeader(root)) return write_branch(root);
  const Loop* loop = loops_.getLoopFor(root);
  return write_followers(loop, write_loop(*loop));
}

Writer::Targets Writer::write_branch(BasicBlock* block) {
  write_block(*block);
  const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  if (branch == nullptr) {
    binary_.add(Binary::body, OpReturn);
    return {};
  }
  const auto take = [&](unsigned side) {
    for (const PHINode& phi : branch->getSuccessor(side)->phis()) {
      Value* value = phi.getIncomingValueForBlock(block);
      if (!isa<UndefValue>(value)) binary_.add(Binary::body, OpStore, {variable_for(phi), id_of(value)});
    }
    return write_jump(branch->getSuccessor(side));
  };
  return write_followers(block,
                         branch->isConditional() ? write_selection(id_of(branch->getCondition()), take) : take(0));
}

Writer::Targets Writer::write_jump(BasicBlock* to) {
  const Loop* loop = open_loops_.empty() ? nullptr : open_loops_.back().loop;
  const bool goes_back =
      any_of(open_loops_, [&](const OpenLoop& open) { return open.loop != nullptr && open.loop->getHeader() == to; });
  if (starts_exit(to)) {
    open_loops_.push_back({nullptr, 0, {}});
    write_tree(to);
    open_loops_.pop_back();
    return {};
  }
  if (!goes_back && !is_follower_.contains(to)) return write_tree(to);
  binary_.add(Binary::body, OpStore, {next_, number(to->getNumber())});
  Targets pending;
  if (loop == nullptr || loop->contains(to)) {
    pending.insert(to);
  } else {
    binary_.add(Binary::body, OpBranch, {open_loops_.back().merge});
    open_loops_.back().exits.insert(to);
  }
  return pending;
}

Writer::Targets Writer::write_followers(const void* owner, Targets pending) {
  for (BasicBlock* follower : followers_.lookup(owner)) {
    pending.remove(follower);
    if (pending.empty()) {
      pending = write_tree(follower);
    } else {
      pending =
          write_selection(goes_to(follower), [&](unsigned side) { return side == 0 ? write_tree(follower) : pending; });
    }
  }
  return pending;
}

Writer::Targets Writer::write_selection(Id condition, function_ref<Targets(unsigned)> write_side) {
  const std::array labels{binary_.fresh(), binary_.fresh()};
  const Id merge = binary_.fresh();
  if (is_shader_) binary_.add(Binary::body, OpSelectionMerge, {merge, SelectionControlMaskNone});
  binary_.add(Binary::body, OpBranchConditional, {condition, labels[0], labels[1]});
  Targets pending;
  for (const unsigned side : {0, 1}) {
    start_block(labels[side]);
    const Targets falling = write_side(side);
    if (!falling.empty()) binary_.add(Binary::body, OpBranch, {merge});
    pending.insert_range(falling);
  }
  start_block(merge);
  if (pending.empty()) binary_.add(Binary::body, OpUnreachable);
  return pending;
}

Writer::Targets Writer::write_loop(const Loop& loop) {
  const Id header = binary_.fresh();
  const Id body = binary_.fresh();
  const Id again = binary_.fresh();
  const Id merge = binary_.fresh();
  binary_.add(Binary::body, OpBranch, {header});
  start_block(header);
  if (is_shader_) binary_.add(Binary::body, OpLoopMerge, {merge, again, LoopControlMaskNone});
  binary_.add(Binary::body, OpBranch, {body});
  start_block(body);
  open_loops_.push_back({&loop, merge, {}});
  Targets pending = write_branch(loop.getHeader());
  Targets exits = std::move(open_loops_.back().exits);
  open_loops_.pop_back();

  // What else gets here has left an inner loop for a block beyond this one.
  pending.remove(loop.getHeader());
  binary_.add(Binary::body, OpBranch, {again});
  start_block(again);
  if (pending.empty()) {
    binary_.add(Binary::body, OpBranch, {header});
  } else {
    binary_.add(Binary::body, OpBranchConditional, {goes_to(loop.getHeader()), header, merge});
  }
  exits.insert_range(pending);
  start_block(merge);
  if (exits.empty()) binary_.add(Binary::body, OpUnreachable);
  return exits;
}

}  // namespace pk::compiler
