// __log2f(16), exp2f(3)   ->   4, 8
//
// LLVM knows nothing about a GPU's approximations, so the lengths and divisors that programs make of them would stay
// unknown. They are exact for powers of two.
#include <cmath>

#include "compiler/passes/gpu_optimization.hpp"

namespace pk::compiler {

using namespace llvm;

bool fold_exact_powers(Function& function) {
  constexpr int max_exponent = 126;
  bool has_changed = false;
  for (CallInst* call : all<CallInst>(function)) {
    const auto* operand = call->arg_size() == 1 ? dyn_cast<ConstantFP>(call->getArgOperand(0)) : nullptr;
    if (operand == nullptr || !call->getType()->isFloatTy()) continue;
    const StringRef name = callee_name(call);
    const APFloat& value = operand->getValue();
    double result = 0;
    if (name == "__pk_approximate_log2" || name.starts_with("llvm.nvvm.lg2.approx")) {
      if (!value.isNormal() || value.getExactLog2() == INT_MIN) continue;
      result = value.getExactLog2();
    } else if (name == "__pk_approximate_exp2" || name.starts_with("llvm.nvvm.ex2.approx")) {
      if (!value.isInteger() || std::abs(value.convertToDouble()) > max_exponent) continue;
      result = std::exp2(value.convertToDouble());
    } else {
      continue;
    }
    replace(call, ConstantFP::get(call->getType(), result));
    has_changed = true;
  }
  return has_changed;
}

}  // namespace pk::compiler
