#include "array/plan/graph_source.hpp"

#include <map>
#include <set>

#include "array/expression/expression.hpp"

namespace pk::array {
namespace {

using Source = Graph::Source;
using Term = Graph::Term;

class GraphWriter {
 public:
  GraphWriter(const Graph& graph, size_t operand_count, const std::function<const char*(pk_dtype)>& spell)
      : graph_(graph), operand_count_(operand_count), spell_(spell) {}

  std::string write() {
    write_statements();
    write_numbers();
    const std::string results = write_results();
    if (graph_.stages.empty()) {
      write_function("pk_expression", "", graph_.results, results);
    } else {
      write_stages();
      write_function("pk_results", "const Reduced& reduced", graph_.results, results);
    }
    std::string includes;
    for (const std::string& header : headers_) includes += text("#include <{}>\n", header);
    return text("{}{}#pragma clang fp contract(off)\nnamespace pk::array {{\n{}}}\n#pragma clang fp contract(fast)\n",
                macros_, includes, body_);
  }

  std::string write_nested() {
    is_nested_ = true;
    write_statements();
    for (const std::string& statement : statements_) body_ += statement;
    return text("[&]() PK_LAMBDA {{\n#pragma clang fp contract(off)\n{}  return {};\n}}()", body_,
                read(graph_.results[0]));
  }

 private:
  void write_statements() {
    for (const Term& term : graph_.terms)
      statements_.push_back(text("  const auto t{} = {};\n", statements_.size(), value_of(term)));
  }

  // The fewer templates a long formula instantiates, the sooner it compiles.
  static bool is_plain(pk_dtype dtype) { return dtype != PK_DTYPE_BOOL && widened(dtype) == dtype; }

  std::string read(const Source& source) const {
    if (source.kind == Source::Kind::number) return text("o{}->n{}", operand_count_ - 1, source.index);
    const bool is_term = source.kind == Source::Kind::term;
    const std::string name = text("{}{}", is_term ? 't' : 'o', source.index);
    const bool is_seen_as_it_is = is_term && graph_.terms[source.index].dtype == source.seen && is_plain(source.seen);
    return source.seen == PK_DTYPE_AUTO || is_seen_as_it_is ? name : text("as<{}>({})", spell_(source.seen), name);
  }

  std::string operator_of(const char* name, pk_dtype combined) {
    headers_.insert("array/ops/reduce/operators.cuh");
    return text("{}<Wide<{}>>", name, spell_(combined));
  }

  // Terms with one code share a function.
  std::string function_for(const Term& term) {
    std::string parameters;
    for (const std::string& name : operand_names(term.names, term.inputs.size()))
      parameters += text("{}const auto {}", parameters.empty() ? "" : ", ", name);
    const std::string definition = text("({}) {{ return {}; }}\n", parameters, term.code);
    const auto [known, is_new] = functions_.try_emplace(definition, text("pk_code{}", functions_.size()));
    if (is_new && is_nested_) {
      body_ += text("  const auto {} = []({}) PK_LAMBDA {{ return {}; }};\n", known->second, parameters, term.code);
    } else if (is_new) {
      body_ += text("PK_INLINE auto {}{}", known->second, definition);
    }
    if (term.header != nullptr) headers_.insert(term.header);
    return known->second;
  }

  std::string value_of(const Term& term) {
    std::string inputs, value;
    for (size_t index = 0; index < term.inputs.size() - (term.kind == Term::Kind::code ? 0 : 1); ++index) {
      const std::string input = read(term.inputs[index]);
      inputs += index == 0 ? "" : ", ";
      inputs += term.kind == Term::Kind::fold ? text("as<{}>({})", spell_(term.combined), input) : input;
    }
    switch (term.kind) {
      case Term::Kind::code:
        value = text("{}({})", function_for(term), inputs);
        break;
      case Term::Kind::fold:
        value = text("reduce_values<{}>({{{}}}, {})", operator_of(term.code, term.combined), inputs,
                     read(term.inputs.back()));
        break;
      case Term::Kind::reduced:
        value = text("part<0>(Operator{0}::finish(reduced.state{0}, {1}))", term.stage, read(term.inputs.back()));
        break;
    }
    return term.dtype == PK_DTYPE_AUTO ? value : text("convert<{}>({})", spell_(term.dtype), value);
  }

  void write_numbers() {
    body_ += "struct alignas(16) GraphNumbers {\n";
    for (size_t index = 0; index < graph_.numbers.size(); ++index) {
      const pk_dtype dtype = widened(graph_.numbers[index].dtype);
      body_ += text("  {} n{};\n", dtype == PK_DTYPE_BOOL ? "bool" : spell_(dtype), index);
    }
    body_ += "};\n";
  }

  // Gives the code for them. Several are a struct, whose members part<n>() picks.
  std::string write_results() {
    if (graph_.results.size() == 1) return read(graph_.results[0]);
    std::string parameters, members, choices, values;
    for (size_t index = 0; index < graph_.results.size(); ++index) {
      parameters += text("{}class T{}", index == 0 ? "" : ", ", index);
      members += text("  T{0} value{0};\n", index);
      choices += text("    if constexpr (output == {0}) return value{0};\n", index);
      values += read(graph_.results[index]) + ", ";
    }
    body_ += text(
        "template <{}>\nstruct Several {{\n{}  template <unsigned output>\n  PK_INLINE auto at() const {{\n{}  "
        "}}\n}};\n",
        parameters, members, choices);
    return text("Several{{{}}}", values);
  }

  void write_stages() {
    std::string states;
    macros_ += "#define PK_EACH_STAGE(X)";
    for (size_t index = 0; index < graph_.stages.size(); ++index) {
      body_ += text("using Operator{} = {};\n", index,
                    operator_of(graph_.stages[index].code, graph_.stages[index].combined));
      states += text("  Operator{0}::State state{0};\n", index);
      macros_ += text(" X({})", index);
    }
    macros_ += "\n";
    body_ += text("struct Reduced {{\n{}}};\n", states);
    for (size_t index = 0; index < graph_.stages.size(); ++index) {
      const Graph::Stage& stage = graph_.stages[index];
      const std::string value = text("as<{}>({})", spell_(stage.combined), read(stage.value));
      if (index == 0) write_function("pk_expression", "", {&stage.value, 1}, read(stage.value));
      write_function("pk_stage", text("Tag<{}>, const Reduced& reduced", index), {&stage.value, 1}, value);
    }
  }

  // With just the terms that `roots` need.
  void write_function(const char* name, std::string parameters, std::span<const Source> roots,
                      const std::string& value) {
    for (size_t index = 0; index < operand_count_; ++index)
      parameters += text("{}const auto o{}", parameters.empty() ? "" : ", ", index);
    std::vector<bool> is_needed(graph_.terms.size());
    const auto need = [&](std::span<const Source> sources) {
      for (const Source& source : sources) {
        if (source.kind == Source::Kind::term) is_needed[source.index] = true;
      }
    };
    need(roots);
    for (size_t index = graph_.terms.size(); index-- > 0;) {
      if (is_needed[index]) need(graph_.terms[index].inputs);
    }
    body_ += text("PK_INLINE auto {}({}) {{\n", name, parameters);
    for (size_t index = 0; index < statements_.size(); ++index) {
      if (is_needed[index]) body_ += statements_[index];
    }
    body_ += text("  return {};\n}}\n", value);
  }

  const Graph& graph_;
  size_t operand_count_;
  const std::function<const char*(pk_dtype)>& spell_;
  std::set<std::string> headers_;
  std::map<std::string, std::string> functions_;  // the name of each definition
  std::vector<std::string> statements_;           // of each term
  std::string macros_, body_;
  bool is_nested_ = false;  // in a function
};

}  // namespace

std::string graph_source(const Graph& graph, size_t operand_count, const std::function<const char*(pk_dtype)>& spell) {
  std::string borders;
  for (const Graph::Border& border : graph.borders) borders += text(" X({}, {})", border.output, border.operand);
  return (borders.empty() ? "" : text("#define PK_EACH_BORDER(X){}\n", borders)) +
         GraphWriter(graph, operand_count, spell).write();
}

std::string graph_code(const Graph& graph, const std::function<const char*(pk_dtype)>& spell) {
  return GraphWriter(graph, 0, spell).write_nested();
}

std::string name_suffix(const Graph& graph) {
  constexpr size_t most_named = 12;
  std::string suffix;
  for (size_t index = 0; index < std::min(graph.labels.size(), most_named); ++index)
    suffix += text("_{}", graph.labels[index]);
  return graph.labels.size() > most_named ? text("{}_and_{}_more", suffix, graph.labels.size() - most_named) : suffix;
}

}  // namespace pk::array
