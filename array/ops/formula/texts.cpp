#include "array/ops/formula/texts.hpp"

#include <map>

#include "array/plan/fingerprints.hpp"
#include "array/plan/graph_source.hpp"

namespace pk::array {
namespace {

// Under Lock::array_tables.
struct Texts {
  std::unordered_map<Fingerprint, FormulaTexts, FingerprintHash> formulas;
  std::map<std::string, std::string, std::less<>> codes;
};

FormulaTexts write_texts(const Graph& graph, size_t operand_count) {
  FormulaTexts texts{.header = "array/kernels/functions.cuh"};
  texts.code = graph_code(graph, [&](pk_dtype dtype) {
    if (is_complex(dtype) || widened(dtype) != dtype) texts.header = "array/ops/formula/all_types.cuh";
    return type_of(dtype).spelling;
  });
  for (size_t index = 0; index < operand_count; ++index) texts.names += text("o{} ", index);
  return texts;
}

// A kernel that computes the graph's one term, from any bytes.
std::string probe_source(const Graph& graph) {
  const Graph::Term& term = graph.terms[0];
  const FormulaTexts texts = write_texts(graph, term.inputs.size());
  std::string refusals, operands;
  for (const char* effect : {"__PK_ASSERT_ON", "__trap", "__brkpt", "__builtin_trap", "printf"})
    refusals += text("#undef {0}\n#define {0}(...) has_effect()\n", effect);
  for (const Graph::Source& input : term.inputs)
    operands += text("  const auto o{} = *static_cast<{}*>(bytes);\n", input.index, type_of(input.seen).spelling);
  return text(
      "#include <array/kernels/values.cuh>\n#include <{}>\n"
      "__attribute__((unavailable(\"pure code can't assert, trap or print; use PK_TERM_CODE\")))\n"
      "__device__ int has_effect();\n{}"
      "namespace pk::array {{\n__global__ void pure_code(void* bytes) {{\n{}  *static_cast<{}*>(bytes) = {};\n}}\n}}\n",
      texts.header, refusals, operands, type_of(term.dtype).spelling, texts.code);
}

}  // namespace

const FormulaTexts& texts_of(const Graph& graph, size_t operand_count) {
  const auto [low, high] = key_of(graph);
  const Fingerprint key = key_of(std::array{low, high}, operand_count);
  auto& formulas = immortal<Texts>().formulas;
  {
    const std::lock_guard lock(global_mutex(Lock::array_tables));
    if (const auto known = formulas.find(key); known != formulas.end()) return known->second;
  }
  FormulaTexts texts = write_texts(graph, operand_count);
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  return formulas.try_emplace(key, std::move(texts)).first->second;
}

const char* lasting_code(const char* code) {
  auto& codes = immortal<Texts>().codes;
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  auto known = codes.find(code);
  // Errors and faults name the caller's own lines.
  if (known == codes.end()) known = codes.emplace(code, text("(\n#line 1 \"term\"\n{}\n\n)", code)).first;
  return known->second.c_str();
}

void check_pure_code(Context& context, const Graph::Term& term) {
  Graph alone{.terms = {term}, .results = {{.kind = Graph::Source::Kind::term}}};
  for (size_t place = 0; place < term.inputs.size(); ++place)
    alone.terms[0].inputs[place] = {.seen = term.inputs[place].seen, .index = place};
  const Fingerprint key = key_of(alone);
  Device& device = context.device();
  if (device.kernels.find(key) != nullptr) return;
  const std::array orders = {KernelOrder{key, "pure_code", probe_source(alone)}};
  const Context::Unlocked unlocked(context);
  compile_all(device.handle.get(), orders, device.kernels);
}

}  // namespace pk::array
