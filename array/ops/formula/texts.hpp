// The source of formulas. Tapes and plans know code by its address, so each text is kept once, until the exit.
#pragma once

#include "array/expression/expression.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

struct FormulaTexts {
  std::string code, names;
  const char* header;
};

// For a graph of code terms with one result, whose numbers are operands too.
const FormulaTexts& texts_of(const Graph& graph, size_t operand_count);

// A caller's code, as that of a term.
const char* lasting_code(const char* code);

// Fails unless the term compiles, and neither asserts nor prints. Once it is deferred, a mistake in it would fail every
// wait of the queue. It may let go of the queue's lock for a while.
void check_pure_code(Context& context, const Graph::Term& term);

}  // namespace pk::array
