// a / b, sqrt(a)   ->   a * __pk_approximate_reciprocal(b), __pk_approximate_sqrt(a), for floats
#include <llvm/IR/IntrinsicInst.h>
#include <polykern/polykern.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {

using namespace llvm;

void apply_fast_math(Program& program) {
  if ((program.request.flags & PK_COMPILE_FAST_MATH) == 0 || program.target.backend == Backend::cpu) return;
  for (Function& function : *program.module) {
    for (Instruction* operation : all(function)) {
      // The _rn intrinsics carry no `contract` flag, and stay exact.
      if (!operation->getType()->isFloatTy() || !isa<FPMathOperator>(operation) || !operation->hasAllowContract())
        continue;
      Builder builder(operation);
      const auto approximate = [&](StringRef name, unsigned operand) {
        return call_pure(builder, "__pk_approximate_" + name, builder.getFloatTy(), operation->getOperand(operand));
      };
      if (operation->getOpcode() == Instruction::FDiv) {
        replace(operation, builder.CreateFMulFMF(operation->getOperand(0), approximate("reciprocal", 1), operation));
      } else if (callee_name(operation) == "llvm.sqrt.f32") {
        replace(operation, approximate("sqrt", 0));
      }
    }
  }
}

}  // namespace pk::compiler
