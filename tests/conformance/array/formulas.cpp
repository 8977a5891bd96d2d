// Formulas: lists of typed terms, as a binding's tracer writes them.
#include <polykern/formula.h>

#include "arrays.hpp"

using namespace pk::test;

namespace {

using Terms = std::vector<pk_term>;

pk_term value(pk_value operand) { return {.kind = PK_TERM_VALUE, .value = operand}; }

pk_term over(pk_term term, std::initializer_list<uint32_t> inputs) {
  term.input_count = inputs.size();
  std::ranges::copy(inputs, term.inputs);
  return term;
}

pk_term apply(pk_function function, std::initializer_list<uint32_t> inputs) {
  return over({.kind = PK_TERM_FUNCTION, .function = function}, inputs);
}

pk_term convert(pk_dtype dtype, uint32_t input) { return over({.kind = PK_TERM_CONVERT, .dtype = dtype}, {input}); }

pk_term code(uint32_t kind, const char* text, std::initializer_list<uint32_t> inputs) {
  return over({.kind = kind, .dtype = PK_DTYPE_INT32, .code = text}, inputs);
}

Array evaluated(const Trial& trial, const Terms& terms) {
  return made(pk_array_evaluate, trial.queue(), terms.data(), uint32_t(terms.size()), nullptr);
}

pk_status try_evaluate(const Trial& trial, const Terms& terms) {
  pk_array result = nullptr;
  const pk_status status = pk_array_evaluate(trial.queue(), terms.data(), terms.size(), nullptr, &result);
  const Array released(result);
  return status;
}

}  // namespace

ARRAY_PROPERTY("a formula broadcasts its values and shares its terms", 2) {
  const Lengths shape = trial.shape_up_to(3000);
  const Host a = trial.numbers(PK_DTYPE_INT16, shape), b = trial.numbers(PK_DTYPE_FLOAT32, {shape.back()});
  const Array x = trial.upload_anyhow(a), y = trial.upload_anyhow(b);
  const Array result =
      evaluated(trial, {value(pk_value_array(x)), value(pk_value_array(y)), apply(PK_FUNCTION_SUBTRACT, {0, 1}),
                        apply(PK_FUNCTION_MULTIPLY, {2, 2}), code(PK_TERM_PURE_CODE, "int(x) % 7 + y", {3, 0})});
  trial.expect(result, {PK_DTYPE_INT32, shape, [&](const Lengths& index) {
                          const long double first = a.at(index).real(), difference = first - b.at(index).real();
                          return std::fmod(difference * difference, 7.0L) + first;
                        }});
}

ARRAY_EXAMPLE("each term of a formula is rounded to its type") {
  const Array bytes = trial.upload({PK_DTYPE_UINT8, {200, 3}});
  const Terms doubled = {value(pk_value_array(bytes)), apply(PK_FUNCTION_ADD, {0, 0}), convert(PK_DTYPE_INT32, 1)};
  trial.expect(evaluated(trial, doubled), {PK_DTYPE_INT32, {144, 6}});
  // A number is not weak.
  trial.expect(evaluated(trial, {doubled[0], value(pk_value_int(100)), apply(PK_FUNCTION_ADD, {0, 1})}),
               {PK_DTYPE_INT64, {300, 103}});

  // The square of 4097 is odd and has 25 bits, so a contracted sum would give 1. A half has 11 bits.
  const Array x = trial.upload({PK_DTYPE_FLOAT32, std::vector<Number>{4097}});
  const Array square = trial.upload({PK_DTYPE_FLOAT32, std::vector<Number>{4096 * 4098}});
  trial.expect(evaluated(trial, {value(pk_value_array(x)), value(pk_value_array(square)),
                                 apply(PK_FUNCTION_MULTIPLY, {0, 0}), apply(PK_FUNCTION_SUBTRACT, {2, 1})}),
               {PK_DTYPE_FLOAT32, std::vector<Number>{0}});
  trial.expect(evaluated(trial, {value(pk_value_array(x)), convert(PK_DTYPE_FLOAT16, 0), convert(PK_DTYPE_FLOAT32, 1)}),
               {PK_DTYPE_FLOAT32, std::vector<Number>{4096}});
}

ARRAY_EXAMPLE("a formula may overwrite what it reads") {
  const Array x = trial.upload({PK_DTYPE_INT32, {1, 2, 3, 4}});
  const Array front = slice(x, 0, 3);
  const Terms terms = {value(pk_value_array(front)), apply(PK_FUNCTION_MULTIPLY, {0, 0})};
  ok(pk_array_evaluate(trial.queue(), terms.data(), terms.size(), slice(x, 1, 4), nullptr));
  trial.expect(x, {PK_DTYPE_INT32, {1, 1, 4, 9}});
}

ARRAY_EXAMPLE("a formula's code may assert, though its value is unused") {
  const Array x = trial.upload({PK_DTYPE_INT32, {1, 0}});
  evaluated(trial,
            {value(pk_value_array(x)), code(PK_TERM_CODE, "assert(x != 0), x", {0}), convert(PK_DTYPE_INT32, 0)});
  fails(pk_queue_wait(trial.queue()), PK_ERROR_KERNEL_FAULT, {"x != 0"});
}

ARRAY_EXAMPLE("a wrong formula fails in its own call") {
  const Array x = trial.upload({PK_DTYPE_INT32, {1, 2}});
  const pk_term first = value(pk_value_array(x));
  fails(try_evaluate(trial, {}), PK_ERROR_INVALID_ARGUMENT, {"no terms"});
  fails(try_evaluate(trial, {first, pk_term{}}), PK_ERROR_INVALID_ARGUMENT, {"term 1", "no kind"});
  fails(try_evaluate(trial, {first, apply(PK_FUNCTION_ADD, {0, 1})}), PK_ERROR_OUT_OF_RANGE, {"no earlier term"});
  fails(try_evaluate(trial, {first, apply(PK_FUNCTION_ADD, {0})}), PK_ERROR_INVALID_ARGUMENT, {"takes 2 operands"});
  fails(try_evaluate(trial, {first, convert(PK_DTYPE_AUTO, 0)}), PK_ERROR_INVALID_TYPE, {"need a type"});
  fails(try_evaluate(trial, Terms(129, first)), PK_ERROR_OUT_OF_RANGE, {"128 values"});
  fails(try_evaluate(trial, {first, code(PK_TERM_PURE_CODE, "x + nothing", {0})}), PK_ERROR_COMPILE, {"nothing"});
  fails(try_evaluate(trial, {first, code(PK_TERM_PURE_CODE, "assert(x), x", {0})}), PK_ERROR_COMPILE, {"can't assert"});
  ok(pk_queue_wait(trial.queue()));
}
