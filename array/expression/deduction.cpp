#include "array/expression/deduction.hpp"
#include <cctype>
#include <string_view>
#include <unordered_map>
#include "array/model/reflected_type.hpp"
#include "support/process.hpp"

namespace pk::array {
namespace {

// Under Lock::array_tables.
auto& own_types() { return immortal<std::unordered_map<Fingerprint, pk_dtype, FingerprintHash>>(); }

// The code without spaces and without all that is in parentheses.
std::string outermost_of(std::string_view code) {
  std::string outermost;
  int depth = 0;
  for (const char letter : code) {
    if (letter == '(') ++depth;
    if (depth == 0 && std::isspace(static_cast<unsigned char>(letter)) == 0) outermost += letter;
    if (letter == ')') --depth;
  }
  return outermost;
}

// Whether the code looks like "x * x < 1", and unlike "x < 1 ? x : 1" or "x << 1".
bool looks_like_a_condition(std::string_view code) {
  const std::string outermost = outermost_of(code);
  const auto has = [&](const char* part) { return outermost.find(part) != std::string::npos; };
  const bool orders = has("<") != has(">") && !has("<<") && !has(">>");
  return !has("?") && (orders || has("==") || has("!") || has("&&") || has("||"));
}

}  // namespace

pk_dtype deduced_type(pk_dtype own, pk_dtype common, bool doubles) {
  if (is_exact(own) || is_exact(common) || needs_doubles(own)) return available(own, doubles);
  // Kernels compute in float32 for the 16-bit floats, which is no reason to widen the result.
  const pk_dtype real = type_of(common).real;
  return is_complex(own) ? complex_of(real) : real;
}

bool holds(pk_dtype target, pk_dtype source) {
  if (target == source || source == PK_DTYPE_BOOL) return true;
  if (!takes_kind_of(target, source)) return false;
  if (is_exact(target)) return size_of(target) >= size_of(source) + (kind_of(target) != kind_of(source) ? 1 : 0);
  const uint32_t real_size = size_of(type_of(target).real);
  return !is_exact(source) || size_of(source) <= (real_size > 2 ? real_size : 1);
}

void fail_to_hold(pk_dtype target, pk_dtype source) {
  fail(PK_ERROR_INVALID_TYPE,
       "the expression's values need {0}, and its operands' type gives {1}, which would lose some; set the "
       "expression's `dtype` to PK_DTYPE_DEDUCED for {0}, or to the type that you want",
       name_of(source), name_of(target));
}

bool is_negation(const char* code) {
  const std::string outermost = outermost_of(code);
  return outermost.starts_with('-') && outermost.find_first_of("+-*/%&|^<>=?,", 1) == std::string::npos;
}

pk_dtype known_own_type(const Deduction& deduction) {
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  const auto found = own_types().find(deduction.key);
  return found != own_types().end() ? found->second : pk_dtype{PK_DTYPE_AUTO};
}

pk_dtype guess_own_type(const Expression& expression) {
  const char* combine = expression.deduction.combine;
  const std::string_view code = combine != nullptr ? combine : expression.code;
  const pk_dtype common = expression.dtype;
  if (looks_like_a_condition(code)) return PK_DTYPE_BOOL;
  if (!is_exact(common)) return widened(common);
  if (code.find('.') != std::string_view::npos) return PK_DTYPE_FLOAT64;
  return size_of(common) < 4 && code.size() > 1 ? pk_dtype{PK_DTYPE_INT32} : common;
}

void learn_own_type(const Deduction& deduction, pk_kernel kernel) {
  const pk_kernel_info info = info_from(pk_kernel_get_info, kernel);
  const pk_type& type = *info.parameters[info.parameter_count - 1].type->element;
  const pk_dtype own = number_type(type);
  if (own == PK_DTYPE_AUTO) {
    fail(PK_ERROR_INVALID_TYPE, "the expression gives `{}`, which is no element type; set `dtype` to convert it",
         type.name);
  }
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  own_types().emplace(deduction.key, own);
}

void check_guess(const Deduction& deduction) {
  if (deduction.guess != PK_DTYPE_AUTO && deduction.guess != known_own_type(deduction))
    fail(PK_ERROR_INVALID_TYPE, "the expression does not give {}", name_of(deduction.guess));
}

}  // namespace pk::array
