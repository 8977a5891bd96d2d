// __pk_count_generator()   ->   count++, of a variable that each thread starts at 0
//
// So each unseeded random generator that a thread makes has a sequence of its own.
#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral primitive = "__pk_count_generator";

}  // namespace

void inline_makers_of_generators(Module& module) {
  inline_users_of(module, [](const GlobalObject& object) { return object.getName() == primitive; });
}

void count_generators(Program& program) {
  Module& module = *program.module;
  for (format::Kernel& kernel : program.image.kernels) {
    Function& function = program.function(kernel);
    const std::vector<CallInst*> uses = calls_to(function, primitive);
    if (uses.empty()) continue;
    Builder builder(&function.getEntryBlock().front());
    Value* count = builder.CreateAlloca(builder.getInt32Ty());
    builder.CreateStore(builder.getInt32(0), count);
    for (CallInst* use : uses) {
      builder.SetInsertPoint(use);
      Value* before = builder.CreateLoad(builder.getInt32Ty(), count);
      builder.CreateStore(builder.CreateAdd(before, builder.getInt32(1)), count);
      replace(use, before);
    }
  }

  // A function that could not be inlined has no such variable. All threads share one, far from their own numbers.
  GlobalVariable* shared_count = nullptr;
  for (CallInst* use : calls_to(module, primitive)) {
    Builder builder(use);
    if (shared_count == nullptr) {
      shared_count =
          new GlobalVariable(module, builder.getInt32Ty(), false, GlobalValue::InternalLinkage, builder.getInt32(0),
                             "__pk_generators", nullptr, GlobalValue::NotThreadLocal, global_space);
    }
    Value* before = builder.CreateAtomicRMW(AtomicRMWInst::Add, shared_count, builder.getInt32(1), Align(4),
                                            AtomicOrdering::Monotonic);
    replace(use, builder.CreateOr(before, 1U << 31));
  }
}

}  // namespace pk::compiler
