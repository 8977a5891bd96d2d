// Each branch and loop gets fresh header, merge and continue blocks. A phi becomes a variable that its
// predecessors store to, so those blocks need none; drivers turn such variables back into phis.
#include "compiler/failure.hpp"
#include "compiler/spirv/writer.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace spv;

void expect_structure(bool holds, const format::Kernel& kernel) {
  if (!holds) fail("the compiler could not structure the control flow of " + kernel.names.front(), PK_ERROR_INTERNAL);
}

}  // namespace

Id Writer::variable_for(const PHINode& phi) {
  Id& variable = phi_variables_[&phi];
  if (variable == 0)
    variable = binary_.define(Binary::variables, OpVariable, pointer_type(StorageClassFunction, type_of(phi.getType())),
                              {StorageClassFunction});
  return variable;
}

void Writer::write_block(BasicBlock& block) {
  expect_structure(written_.insert(&block).second, kernel_);
  for (Instruction& instruction : make_range(block.begin(), block.getTerminator()->getIterator())) {
    auto* phi = dyn_cast<PHINode>(&instruction);
    const Id result =
        phi != nullptr ? emit(OpLoad, type_of(phi->getType()), {variable_for(*phi)}) : write_instruction(instruction);
    ids_[&instruction] = result;
  }
  for (BasicBlock* successor : successors(&block)) {
    for (const PHINode& phi : successor->phis()) {
      Value* value = phi.getIncomingValueForBlock(&block);
      if (!isa<UndefValue>(value)) binary_.add(Binary::body, OpStore, {variable_for(phi), id_of(value)});
    }
  }
}

// Writes from `block` up to `stop`, or through the end of the loop that was just entered.
void Writer::write_sequence(BasicBlock* block, const BasicBlock* stop, const Loop* entered) {
  while (block != stop) {
    if (loops_.isLoopHeader(block) && loops_.getLoopFor(block) != entered) {
      block = write_loop(*loops_.getLoopFor(block));
      continue;
    }
    write_block(*block);
    if (entered != nullptr && block == entered->getLoopLatch()) return;
    if (isa<ReturnInst>(block->getTerminator())) {
      expect_structure(stop == nullptr && entered == nullptr, kernel_);
      binary_.add(Binary::body, OpReturn);
      return;
    }
    BasicBlock* next = block->getUniqueSuccessor();
    block = next != nullptr ? next : write_selection(*cast<BranchInst>(block->getTerminator()));
  }
}

BasicBlock* Writer::write_selection(BranchInst& branch) {
  BasicBlock* join = post_dominators_[branch.getParent()]->getIDom()->getBlock();
  expect_structure(join != nullptr, kernel_);
  const Id merge = binary_.fresh();
  const auto label_for = [&](unsigned side) { return branch.getSuccessor(side) == join ? merge : binary_.fresh(); };
  const std::array labels{label_for(0), label_for(1)};
  const Id condition = id_of(branch.getCondition());
  if (is_shader_) binary_.add(Binary::body, OpSelectionMerge, {merge, SelectionControlMaskNone});
  binary_.add(Binary::body, OpBranchConditional, {condition, labels[0], labels[1]});
  for (const unsigned side : {0, 1}) {
    if (labels[side] == merge) continue;
    start_block(labels[side]);
    write_sequence(branch.getSuccessor(side), join, nullptr);
    binary_.add(Binary::body, OpBranch, {merge});
  }
  start_block(merge);
  return join;
}

BasicBlock* Writer::write_loop(const Loop& loop) {
  expect_structure(loop.getLoopLatch() != nullptr && loop.getLoopLatch() == loop.getExitingBlock(), kernel_);
  const Id header = binary_.fresh();
  const Id body = binary_.fresh();
  const Id again = binary_.fresh();
  const Id merge = binary_.fresh();
  binary_.add(Binary::body, OpBranch, {header});
  start_block(header);
  if (is_shader_) binary_.add(Binary::body, OpLoopMerge, {merge, again, LoopControlMaskNone});
  binary_.add(Binary::body, OpBranch, {body});
  start_block(body);
  write_sequence(loop.getHeader(), nullptr, &loop);
  binary_.add(Binary::body, OpBranch, {again});
  start_block(again);
  const auto* latch = cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  const bool repeats_if_true = latch->getSuccessor(0) == loop.getHeader();
  binary_.add(Binary::body, OpBranchConditional,
              {id_of(latch->getCondition()), repeats_if_true ? header : merge, repeats_if_true ? merge : header});
  start_block(merge);
  return latch->getSuccessor(repeats_if_true ? 1 : 0);
}

void Writer::write_exit() {
  const Id leave = binary_.fresh();
  const Id never = binary_.fresh();
  if (is_shader_) binary_.add(Binary::body, OpSelectionMerge, {never, SelectionControlMaskNone});
  binary_.add(Binary::body, OpBranchConditional, {binary_.intern(OpConstantTrue, bool_type()), leave, never});
  start_block(leave);
  binary_.add(Binary::body, OpReturn);
  start_block(never);
}

}  // namespace pk::compiler
