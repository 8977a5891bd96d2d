// The rules for the type of a caller's expression, and the C++ types that kernels have told so far.
#pragma once

#include "array/expression/expression.hpp"

namespace pk::array {

// What PK_DTYPE_DEDUCED stands for, where the value has the C++ type `own` and the operands promote to `common`.
pk_dtype deduced_type(pk_dtype own, pk_dtype common, bool doubles);

// Whether `target` keeps every value of `source`, apart from a float's rounding.
bool holds(pk_dtype target, pk_dtype source);
[[noreturn]] void fail_to_hold(pk_dtype target, pk_dtype source);

// Whether the last thing that the code does is to negate, as in "-x" or "-(x % 10)".
bool is_negation(const char* code);

// The C++ type, or PK_DTYPE_AUTO until a kernel has told it.
pk_dtype known_own_type(const Deduction& deduction);
pk_dtype guess_own_type(const Expression& expression);

// Keeps what a kernel for which KernelSpec::probes_type holds has to tell.
void learn_own_type(const Deduction& deduction, pk_kernel kernel);

// Throws an Error where the launch was planned for a wrong guess.
void check_guess(const Deduction& deduction);

}  // namespace pk::array
