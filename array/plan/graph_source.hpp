// The source of a graph's functions.
#pragma once

#include <functional>
#include <string>

#include "array/expression/graph.hpp"

namespace pk::array {

// It defines the following, in which `operands` are the expression's, and the last of them points to the numbers:
// - pk_expression(operands...) gives the results, or the values of the first stage where there are stages;
// - with stages, pk_stage(Tag<n>, reduced, operands...) and pk_results(reduced, operands...), where `reduced` holds
//   the state of each stage's Operator<n>.
// `spell` gives a type's name, and sees to its header.
std::string graph_source(const Graph& graph, size_t operand_count, const std::function<const char*(pk_dtype)>& spell);

// A graph of code terms as one expression over o0, o1 and so on, which can be the code of a term of another graph. It
// computes all terms, and gives the one result.
std::string graph_code(const Graph& graph, const std::function<const char*(pk_dtype)>& spell);

// What a kernel's name gains, such as "_multiply_add_exp".
std::string name_suffix(const Graph& graph);

}  // namespace pk::array
