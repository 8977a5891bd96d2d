// The type of a caller's expression. Only the compiler knows it, and a kernel is planned for a type. So the first
// launch is planned for a guess, and its kernel tells the truth before it runs. Only a wrong guess may cost a second
// kernel.
#pragma once

#include "array/expression/deduction.hpp"
#include "array/plan/context.hpp"
#include "array/plan/fingerprints.hpp"

namespace pk::array {

// Compiles a kernel for the purpose, unless the type is known.
pk_dtype find_own_type(Context& context, const Expression& expression);

// Gives job(expression, its C++ type), with PK_DTYPE_AUTO where no deduction is wanted. The job may be started twice,
// so the first thing that it writes to a caller's array comes from the expression.
template <class Job>
auto with_own_type(Context& context, Expression&& expression, const Job& job) {
  Deduction& deduction = expression.deduction;
  if (!deduction.is_wanted()) return job(std::move(expression), PK_DTYPE_AUTO);
  deduction.has_weak_literals =
      deduction.mode != Deduction::Mode::own && !is_exact(expression.dtype) && !needs_doubles(expression.dtype);
  deduction.key = key_of(expression, context.device().id);
  if (const pk_dtype own = known_own_type(deduction); own != PK_DTYPE_AUTO) return job(std::move(expression), own);

  Expression trial = expression;
  const pk_dtype guess = trial.deduction.guess = guess_own_type(expression);
  try {
    auto result = job(std::move(trial), guess);
    // A job without elements has compiled nothing.
    if (known_own_type(deduction) == guess) return result;
  } catch (const Error&) {
    if (known_own_type(deduction) == guess) throw;
  }
  const pk_dtype own = find_own_type(context, expression);
  return job(std::move(expression), own);
}

}  // namespace pk::array
