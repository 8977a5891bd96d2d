// c = [a1 0] * [b1 0] + c;  c = [a2 0] * [b2 0] + c   ->   c = [a2 a1] * [b2 b1] + c
//
// wmma multiplies bytes 16 deep, and NVIDIA's cooperative matrices 32 deep, so half of each instruction would be idle.
#include <llvm/IR/PatternMatch.h>

#include "compiler/matrix/fragment.hpp"
#include "compiler/matrix/matrix.hpp"
#include "support/matrix_targets.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// Where the arguments of a unit's call are.
struct Arguments {
  std::vector<std::pair<unsigned, unsigned>> halves;  // registers of the first half of the depth, and of the second
  unsigned first_sum = 1;

  // There are no halves if they share registers or differ in their lanes.
  explicit Arguments(const MatrixUnit& unit) {
    const unsigned packed = elements_per_register(static_cast<MatrixElement>(unit.input));
    for (const MatrixLayout& layout : {unit.layouts[0], unit.layouts[1]}) {
      const size_t bit = layout.index.find(unit.shape.letters(MatrixAxis::k).back());
      if (bit == std::string::npos || 1U << bit < packed) {
        halves.clear();
        return;
      }
      const unsigned distance = (1U << bit) / packed;
      for (unsigned number = 0; number < layout.count() / packed; ++number) {
        if ((number & distance) == 0) halves.emplace_back(first_sum + number, first_sum + number + distance);
      }
      first_sum += layout.count() / packed;
    }
  }

  bool is_half_empty(const CallInst& product) const {
    return !halves.empty() &&
           all_of(halves, [&](auto half) { return match(product.getArgOperand(half.second), PatternMatch::m_Zero()); });
  }
};

// The product whose results are the sums that `product` starts from, and nothing else.
CallInst* product_before(CallInst& product, unsigned first_sum) {
  CallInst* found = nullptr;
  for (unsigned number = 0; first_sum + number < product.arg_size(); ++number) {
    auto* result = dyn_cast<CallInst>(product.getArgOperand(first_sum + number));
    if (result == nullptr || !callee_name(result).starts_with(unit_result_prefix) || !result->hasOneUse() ||
        constant_argument(*result, 1) != number || (found != nullptr && found != result->getArgOperand(0)))
      return nullptr;
    found = cast<CallInst>(result->getArgOperand(0));
  }
  return found->getParent() == product.getParent() && callee_name(found) == callee_name(&product) ? found : nullptr;
}

}  // namespace

void join_products(Function& kernel, const Target& target) {
  for (const auto& [number, unit] : enumerate(support::matrix_units(target.name))) {
    const std::string name = (unit_product_prefix + Twine(number)).str();
    if (kernel.getParent()->getFunction(name) == nullptr) continue;
    const Arguments arguments(unit);
    std::vector<CallInst*> products = all<CallInst>(kernel);
    std::erase_if(products, [&](const CallInst* call) { return callee_name(call) != name; });
    for (CallInst* second : products) {
      CallInst* first = arguments.is_half_empty(*second) ? product_before(*second, arguments.first_sum) : nullptr;
      if (first == nullptr || !arguments.is_half_empty(*first)) continue;
      for (const auto& [full, empty] : arguments.halves) second->setArgOperand(empty, first->getArgOperand(full));
      for (unsigned sum = arguments.first_sum; sum < second->arg_size(); ++sum)
        replace(cast<CallInst>(second->getArgOperand(sum)), first->getArgOperand(sum));
      first->eraseFromParent();
    }
  }
}

}  // namespace pk::compiler
