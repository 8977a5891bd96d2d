#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/cpu.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

bool is_x_of(Value* value, StringRef primitive) {
  match(value, m_ZExt(m_Value(value)));
  return callee_name(value) == primitive && constant_argument(*cast<CallInst>(value), 0) == 0;
}

// How often a sum holds threadIdx.x, less how often it holds blockIdx.x * blockDim.x.
int balance_of(Value* value, unsigned depth = 0) {
  constexpr unsigned max_depth = 6;
  if (is_x_of(value, "__pk_thread_index")) return 1;
  Value* left = nullptr;
  Value* right = nullptr;
  if (match(value, m_Mul(m_Value(left), m_Value(right)))) {
    if (is_x_of(right, "__pk_block_index")) std::swap(left, right);
    return is_x_of(left, "__pk_block_index") && is_x_of(right, "__pk_block_size") ? -1 : 0;
  }
  if (depth == max_depth || !match(value, m_Add(m_Value(left), m_Value(right)))) return 0;
  return balance_of(left, depth + 1) + balance_of(right, depth + 1);
}

// Whether every use of `value` ends in a balanced sum, at most `room` additions on.
bool is_balanced_by_users(Value* value, unsigned room) {
  return all_of(value->users(), [&](User* user) {
    if (isa<CallInst>(value) && (isa<StoreInst>(user) || (isa<ZExtInst>(user) && is_balanced_by_users(user, room))))
      return true;
    if (is_x_of(value, "__pk_block_index"))
      return balance_of(user) == -1 && isa<MulOperator>(user) && is_balanced_by_users(user, room);
    return isa<AddOperator>(user) && room > 0 && (balance_of(user) == 0 || is_balanced_by_users(user, room - 1));
  });
}

}  // namespace

bool uses_only_global_x(Function& kernel) {
  return calls_to(kernel, "__pk_lane").empty() && all_of(all<CallInst>(kernel), [](CallInst* call) {
           return !(is_x_of(call, "__pk_thread_index") || is_x_of(call, "__pk_block_index")) ||
                  is_balanced_by_users(call, 3);
         });
}

}  // namespace pk::compiler
