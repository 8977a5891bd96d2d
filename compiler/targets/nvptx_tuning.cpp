#include "compiler/targets/nvptx_tuning.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace pk::compiler {
namespace {

using namespace llvm;

// A kernel's parameters lie there too.
bool is_constant_memory(const Value* object) {
  const auto* parameter = dyn_cast<Argument>(object);
  return object->getType()->getPointerAddressSpace() == constant_space ||
         (parameter != nullptr && parameter->hasByValAttr());
}

bool walks_constant_memory(const Loop& loop, ScalarEvolution& evolution) {
  return any_of(loop.blocks(), [&](BasicBlock* block) {
    return any_of(*block, [&](Instruction& instruction) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      return load != nullptr && is_constant_memory(getUnderlyingObject(load->getPointerOperand())) &&
             evolution.hasComputableLoopEvolution(evolution.getSCEV(load->getPointerOperand()), &loop);
    });
  });
}

// The code generator can't see through inline PTX, and ptxas can.
void end_by_own_counter(const Loop& loop, unsigned rounds) {
  auto* branch = cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  Builder builder(branch);
  Type* word = builder.getInt32Ty();
  PHINode* counter = Builder(&loop.getHeader()->front()).CreatePHI(word, 2);
  Value* next = builder.CreateCall(
      InlineAsm::get(FunctionType::get(word, {word}, false), "add.s32 $0, $1, 1;", "=r,r", false), counter);
  for (BasicBlock* before : predecessors(loop.getHeader()))
    counter->addIncoming(loop.contains(before) ? next : builder.getInt32(0), before);
  const auto test = branch->getSuccessor(0) == loop.getHeader() ? ICmpInst::ICMP_NE : ICmpInst::ICMP_EQ;
  branch->setCondition(builder.CreateICmp(test, next, builder.getInt32(rounds)));
}

}  // namespace

// The code generator would end a loop of fixed length by comparing its address. ptxas then keeps that address in each
// thread's own register, and reads constant memory by an instruction of half the speed.
void count_rounds_apart(Function& function) {
  if (function.isDeclaration()) return;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl no_library(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(no_library);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  std::vector<std::pair<const Loop*, unsigned>> chosen;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* latch = loop->getLoopLatch();
    if (latch == nullptr || latch != loop->getExitingBlock() || !isa<BranchInst>(latch->getTerminator()) ||
        !walks_constant_memory(*loop, evolution))
      continue;
    if (const unsigned rounds = evolution.getSmallConstantTripCount(loop)) chosen.emplace_back(loop, rounds);
  }
  for (const auto& [loop, rounds] : chosen) end_by_own_counter(*loop, rounds);
}

// The code generator joins two shifts into `bfe.s64`, of which ptxas makes three times as many instructions.
std::string extract_fields_by_shifting(StringRef ptx) {
  const Regex operands(R"(^(%rd[0-9]+), (%rd[0-9]+), ([0-9]+), ([0-9]+);)");
  constexpr StringLiteral extraction = "\n\tbfe.s64 \t";
  std::string result;
  for (size_t at = ptx.find(extraction); at != StringRef::npos; at = ptx.find(extraction)) {
    result += ptx.take_front(at);
    ptx = ptx.drop_front(at + extraction.size());
    SmallVector<StringRef, 5> parts;
    uint8_t start = 0;
    uint8_t length = 0;
    if (!operands.match(ptx.take_until([](char letter) { return letter == '\n'; }), &parts) ||
        parts[3].getAsInteger(10, start) || parts[4].getAsInteger(10, length) || length == 0 || start + length > 64) {
      result += extraction;
      continue;
    }
    result += formatv("\n\tshl.b64 \t{0}, {1}, {2};\n\tshr.s64 \t{0}, {0}, {3};", parts[1], parts[2],
                      64 - start - length, 64 - length);
    ptx = ptx.drop_front(parts[0].size());
  }
  return result + ptx.str();
}

}  // namespace pk::compiler
