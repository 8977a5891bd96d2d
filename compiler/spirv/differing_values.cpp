#include "compiler/spirv/spirv.hpp"

namespace pk::compiler {

using namespace llvm;

SetVector<Value*> values_that_differ_by_lane(Function& kernel) {
  SetVector<Value*> values;
  for (Instruction& instruction : instructions(kernel)) {
    const StringRef callee = callee_name(&instruction);
    // A block's rows are usually whole warps.
    const bool is_column = callee == "__pk_thread_index" && constant_argument(cast<CallInst>(instruction), 0) == 0;
    if (isa<AllocaInst, AtomicRMWInst>(instruction) || is_column || callee == "__pk_spirv_lane")
      values.insert(&instruction);
  }
  for (size_t index = 0; index < values.size(); ++index) values.insert_range(values[index]->users());
  return values;
}

}  // namespace pk::compiler
