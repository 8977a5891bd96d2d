// for (i = global_x; i < n; i += grid_width) body   ->   if (global_x < n) body, on a grid that is wide enough
//
// A worker then runs one round for all its blocks before the next, and so streams through memory. Each thread's
// rounds keep their order.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/cpu.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

// The rounds are used only if all indices are below 2^31, so their types don't matter.
Value* bare(Value* value) {
  Value* source = nullptr;
  while (match(value, m_ZExtOrSExt(m_Value(source))) && source->getType()->getScalarSizeInBits() >= 32) value = source;
  return value;
}

bool is_x_of(Value* value, StringRef primitive) {
  return callee_name(bare(value)) == primitive && constant_argument(*cast<CallInst>(bare(value)), 0) == 0;
}

bool is_block_size_times(Value* value, StringRef primitive) {
  Value* left = nullptr;
  Value* right = nullptr;
  if (!match(bare(value), m_Mul(m_Value(left), m_Value(right)))) return false;
  if (is_x_of(left, "__pk_block_size")) std::swap(left, right);
  return is_x_of(left, primitive) && is_x_of(right, "__pk_block_size");
}

bool is_global_x(Value* value) {
  Value* left = nullptr;
  Value* right = nullptr;
  if (!match(bare(value), m_Add(m_Value(left), m_Value(right)))) return false;
  if (is_x_of(left, "__pk_thread_index")) std::swap(left, right);
  return is_block_size_times(left, "__pk_block_index") && is_x_of(right, "__pk_thread_index");
}

struct Below {
  ICmpInst* test;
  Value* index;
  Value* bound;
};

// What must hold for `from` to branch to `to`.
std::optional<Below> condition_of(BasicBlock* from, BasicBlock* to) {
  auto* branch = dyn_cast<BranchInst>(from->getTerminator());
  auto* test = branch != nullptr && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (test == nullptr || !test->hasOneUse()) return std::nullopt;
  const ICmpInst::Predicate holds = branch->getSuccessor(0) == to ? test->getPredicate() : test->getInversePredicate();
  if (!ICmpInst::isLT(holds) && !ICmpInst::isGT(holds)) return std::nullopt;
  const unsigned low = ICmpInst::isLT(holds) ? 0 : 1;
  return Below{test, bare(test->getOperand(low)), bare(test->getOperand(1 - low))};
}

bool reads_argument(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  return load != nullptr && load->isSimple() &&
         isa<Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
}

bool comes_from_arguments(const Value* value, unsigned depth = 0) {
  if (isa<ConstantInt>(value) || reads_argument(value)) return true;
  const auto* instruction = dyn_cast<Instruction>(value);
  return depth < 6 && isa<CastInst, BinaryOperator>(value) && isSafeToSpeculativelyExecute(instruction) &&
         all_of(instruction->operands(), [&](Value* operand) { return comes_from_arguments(operand, depth + 1); });
}

// The block's index is a false one in later rounds.
bool only_starts_loop(Value* value, const Loop& loop, const ICmpInst* guard) {
  return all_of(value->users(), [&](User* user) {
    if (auto* phi = dyn_cast<PHINode>(user)) return phi->getParent() == loop.getHeader();
    const bool is_step = bare(user) != user || is_global_x(user) || is_block_size_times(user, "__pk_block_index");
    return user == guard || (is_step && only_starts_loop(user, loop, guard));
  });
}

// Null unless the kernel is just such a loop, whose rounds pass nothing on but through global memory.
Value* bound_of(Function& kernel, const Loop& loop) {
  BasicBlock* latch = loop.getLoopLatch();
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != latch) return nullptr;
  BasicBlock* before = loop.getLoopPreheader()->getSinglePredecessor();
  const std::optional<Below> guard = before != nullptr ? condition_of(before, loop.getLoopPreheader()) : std::nullopt;
  const std::optional<Below> again = condition_of(latch, loop.getHeader());
  if (!guard || !again || guard->bound != again->bound || !is_global_x(guard->index) ||
      !comes_from_arguments(guard->bound) || guard->bound->getType()->getScalarSizeInBits() > 64)
    return nullptr;
  bool tests_counter = false;
  for (PHINode& phi : loop.getHeader()->phis()) {
    Value* next = phi.getIncomingValueForBlock(latch);
    Value* step = nullptr;
    if (!is_global_x(phi.getIncomingValueForBlock(loop.getLoopPreheader())) ||
        !match(next, m_c_Add(m_Specific(&phi), m_Value(step))) || !is_block_size_times(step, "__pk_grid_size"))
      return nullptr;
    tests_counter |= next == again->index;
  }
  const auto fits = [&](Instruction& instruction) {
    if (isa<AllocaInst>(instruction) || !suits_lanes(instruction) || callee_name(&instruction) == suspend_name ||
        callee_name(&instruction) == "__pk_shared_base")
      return false;
    if (isa<CallInst>(instruction) && is_x_of(&instruction, "__pk_block_index"))
      return only_starts_loop(&instruction, loop, guard->test);
    return loop.contains(&instruction) || !instruction.mayReadOrWriteMemory() || reads_argument(&instruction) ||
           isa<NoAliasScopeDeclInst>(instruction);
  };
  return tests_counter && all_of(instructions(kernel), fits) ? guard->bound : nullptr;
}

}  // namespace

std::optional<GridStride> split_grid_stride(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  if (!hasSingleElement(loops)) return std::nullopt;
  const Loop& loop = **loops.begin();
  Value* bound = bound_of(kernel, loop);
  if (bound == nullptr) return std::nullopt;

  ValueToValueMapTy copies;
  Function* round = CloneFunction(&kernel, copies);
  auto* again = cast<BranchInst>(copies[loop.getLoopLatch()->getTerminator()]);
  again->setCondition(ConstantInt::getBool(kernel.getContext(), again->getSuccessor(0) != copies[loop.getHeader()]));

  Builder builder(kernel.getContext());
  Function* read_bound =
      Function::Create(FunctionType::get(builder.getInt64Ty(), builder.getPtrTy(), false), GlobalValue::InternalLinkage,
                       kernel.getName() + ".bound", kernel.getParent());
  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", read_bound));
  const auto copy = [&](const auto& self, Value* value) -> Value* {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) return isa<Argument>(value) ? read_bound->getArg(0) : value;
    Instruction* clone = instruction->clone();
    for (Use& operand : clone->operands()) operand.set(self(self, operand));
    clone->dropPoisonGeneratingAnnotations();
    clone->dropUnknownNonDebugMetadata();
    return builder.Insert(clone);
  };
  builder.CreateRet(builder.CreateZExt(builder.CreateFreeze(copy(copy, bound)), builder.getInt64Ty()));
  return GridStride{round, read_bound};
}

}  // namespace pk::compiler
