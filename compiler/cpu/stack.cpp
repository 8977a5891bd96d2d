// Keeps a thread within its stack. What is known to be too much is a compile error, and the rest a fault:
//
//   void recurse() { ... }   ->   void recurse() { if (stack in use > limit) fault; ... }
//
// No chain of calls without such a check takes more than the limit, so twice the limit always suffices.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <polykern/cpu_kernel.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/passes/calls.hpp"
#include "compiler/passes/local_names.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr uint64_t limit = PK_CPU_LOCAL_SIZE;

// The deepest chain of calls from each function, without going round a recursion.
class Depths {
 public:
  LocalUse of(Function& function) {
    if (const auto [known, is_new] = depths_.try_emplace(&function); !is_new) return known->second;
    LocalUse deepest;
    for (CallInst* call : all<CallInst>(function)) {
      for (Function* callee : possible_callees(*call)) {
        if (const LocalUse below = of(*callee); below.size > deepest.size) deepest = below;
      }
    }
    for (const Argument& parameter : function.args())
      deepest.size += parameter.getPassPointeeByValueCopySize(function.getDataLayout());
    for (AllocaInst* local : all<AllocaInst>(function)) deepest.add(*local);
    return depths_[&function] = deepest;
  }

 private:
  DenseMap<Function*, LocalUse> depths_;
};

void require_room(Program& program, Instruction& before, Value* size, StringRef cause) {
  Builder builder(&before);
  Type* word = builder.getInt64Ty();
  Value* used =
      builder.CreateSub(builder.CreatePtrToInt(call_pure(builder, stack_start_name, builder.getPtrTy()), word),
                        builder.CreatePtrToInt(builder.CreateStackSave(), word));
  Value* room = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder.getInt64(limit), used);
  Value* lacks = builder.CreateICmpULT(room, builder.CreateZExt(size, word));
  end_with_fault(program, *SplitBlockAndInsertIfThen(lacks, before.getIterator(), /*Unreachable=*/true),
                 formatv("{0} needs more than a thread's stack of {1} MiB", cause, limit >> 20).str());
}

void check_while_running(Program& program, Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  std::vector<AllocaInst*> growing;
  for (AllocaInst* local : all<AllocaInst>(function)) {
    // The checks split the first block.
    if (local->isStaticAlloca()) {
      local->moveBefore(entry.begin());
    } else {
      growing.push_back(local);
    }
  }
  Functions self;
  self.insert(&function);
  if (possible_callers(self).contains(&function)) {
    require_room(program, *entry.getFirstNonPHIOrDbgOrAlloca(), Builder(&entry).getInt64(1), "the recursion");
  }
  for (AllocaInst* local : growing) {
    Builder builder(local);
    const uint64_t element_size = function.getDataLayout().getTypeAllocSize(local->getAllocatedType());
    Value* count = builder.CreateZExt(local->getArraySize(), builder.getInt64Ty());
    require_room(program, *local, builder.CreateMul(count, builder.getInt64(element_size)), "alloca");
  }
}

}  // namespace

void check_stack(Program& program) {
  Depths depths;
  for (const format::Kernel& kernel : program.image.kernels) {
    depths.of(program.function(kernel))
        .require_at_most(limit, kernel,
                         "the limit on the cpu backend is " + Twine(limit >> 20) + " MiB, so pass a buffer instead");
  }
  for (Function& function : *program.module) {
    if (!function.isDeclaration()) check_while_running(program, function);
  }
}

void find_stack_start(Module& module) {
  for (CallInst* use : calls_to(module, stack_start_name)) {
    Builder builder(use);
    replace(use, builder.CreateIntrinsic(Intrinsic::frameaddress, {use->getType()}, {builder.getInt32(0)}));
  }
}

}  // namespace pk::compiler
