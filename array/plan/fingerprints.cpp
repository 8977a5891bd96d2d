#include "array/plan/fingerprints.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pk::array {
namespace {

// Hashes a list of numbers, which must tell where each of its parts ends.
class Hasher {
 public:
  // Short lists hash several times as fast, so most numbers take one word.
  [[gnu::always_inline]] void add(uint64_t number) {
    if (number >> 31 != 0) return add_long(number);
    *words_.extend(1) = static_cast<uint32_t>(number);
  }

  // One library's literals differ in the low bits of their addresses.
  void add_literal(const char* literal) {
    add(literal != nullptr ? reinterpret_cast<uintptr_t>(literal) << 34 >> 33 | 1 : 0);
  }

  void add_text(const char* code) {
    if (code == nullptr) return add(0);
    const size_t length = std::strlen(code);
    add(length + 1);
    if (length <= sizeof(XXH128_hash_t)) {
      uint32_t* const words = words_.extend(length / sizeof(uint32_t) + 1);
      words[length / sizeof(uint32_t)] = 0;
      return void(std::memcpy(words, code, length));
    }
    const XXH128_hash_t hash = XXH3_128bits(code, length);
    std::memcpy(words_.extend(sizeof hash / sizeof(uint32_t)), &hash, sizeof hash);
  }

  [[gnu::always_inline]] void add_list(std::span<const int64_t> numbers) {
    add(numbers.size());
    for (const int64_t number : numbers) add(number);
  }

  void add_layout(const Array& array) {
    add(array.rank() << 4 | array.address() % 16);
    for (size_t axis = 0; axis < array.rank(); ++axis) add(array.shape[axis]), add(array.strides[axis]);
  }

  // The expression and the types.
  void add_arrays(const KernelArrays& arrays) {
    const Expression& expression = arrays.expression();
    const bool has_key = expression.deduction.is_wanted();
    add(arrays.size() << 16 | expression.dtype << 2 | (has_key ? 2 : 0) | (expression.is_callers ? 1 : 0));
    add_literal(expression.header);
    for (size_t slot = 0; slot < arrays.size(); ++slot) {
      const Operand* operand = slot < expression.operands.size() ? &expression.operands[slot] : nullptr;
      const uint64_t reading = operand != nullptr ? static_cast<uint64_t>(operand->kind) << 8 | operand->seen : 0;
      add(reading << 8 | arrays[slot].dtype);
    }
    if (!has_key && expression.graph == nullptr) return add_code(expression);
    const Fingerprint& key = has_key ? expression.deduction.key : expression.graph->key;
    const std::array halves = {key.first, key.second};
    std::memcpy(words_.extend(sizeof halves / sizeof(uint32_t)), &halves, sizeof halves);
  }

  void add_source(const Graph::Source& source) {
    add(source.index << 8 | source.seen << 2 | static_cast<uint64_t>(source.kind));
  }

  void add_code(const Expression& expression) {
    for (const char* code : {expression.code, expression.names, expression.preamble}) add_text(code);
  }

  Fingerprint key() const {
    const XXH128_hash_t hash = XXH3_128bits(words_.data(), words_.size() * sizeof(uint32_t));
    return {hash.low64, hash.high64};
  }

 private:
  void add_long(uint64_t number) {
    uint32_t* const words = words_.extend(3);
    words[0] = 1U << 31;
    std::memcpy(words + 1, &number, sizeof number);
  }

  SmallVector<uint32_t, 128> words_;
};

}  // namespace

Fingerprint key_of(const KernelSpec& spec) {
  Hasher hasher;
  hasher.add_literal(spec.kernel);
  hasher.add(spec.threads << 16 | spec.result << 2 | (spec.serial ? 2 : 0) | (spec.wide ? 1 : 0));
  hasher.add_list(spec.settings);
  hasher.add(spec.definitions.size());
  for (const auto& [kind, name, value] : spec.definitions) {
    hasher.add_literal(name);
    hasher.add(value);
  }
  if (spec.arrays != nullptr) hasher.add_arrays(*spec.arrays);
  for (const Step step : spec.steps) hasher.add(static_cast<uint64_t>(step));
  for (const char* code : {spec.combine, spec.combine_preamble}) hasher.add_text(code);
  return hasher.key();
}

Fingerprint key_of(const KernelArrays& arrays, const Shape& shape, std::initializer_list<int64_t> words) {
  Hasher hasher;
  hasher.add_list({words.begin(), words.size()});
  hasher.add_list(shape);
  hasher.add_arrays(arrays);
  for (size_t slot = 0; slot < arrays.size(); ++slot) hasher.add_layout(arrays[slot]);
  return hasher.key();
}

Fingerprint key_of(const Graph& graph) {
  Hasher hasher;
  for (const size_t count :
       {graph.terms.size(), graph.stages.size(), graph.results.size(), graph.numbers.size(), graph.borders.size()})
    hasher.add(count);
  for (const Graph::Term& term : graph.terms) {
    hasher.add(term.stage << 24 | term.inputs.size() << 12 | term.combined << 7 | term.dtype << 2 |
               static_cast<uint64_t>(term.kind));
    for (const char* lasting : {term.code, term.names}) hasher.add(reinterpret_cast<uintptr_t>(lasting));
    for (const Graph::Source& input : term.inputs) hasher.add_source(input);
  }
  for (const Graph::Stage& stage : graph.stages) {
    hasher.add_literal(stage.code);
    hasher.add(stage.combined);
    hasher.add_source(stage.value);
  }
  for (const Graph::Source& result : graph.results) hasher.add_source(result);
  for (const Graph::Number& number : graph.numbers) hasher.add(number.dtype);
  for (const Graph::Border& border : graph.borders) hasher.add(border.output << 16 | border.operand);
  for (const char* label : graph.labels) hasher.add_literal(label);
  return hasher.key();
}

Fingerprint key_of(std::span<const uint64_t> words, uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(words.data(), words.size_bytes(), seed);
  return {hash.low64, hash.high64};
}

Fingerprint key_of(const Expression& expression, uint64_t device) {
  Hasher hasher;
  hasher.add(device);
  hasher.add(expression.operands.size() << 1 | (expression.deduction.has_weak_literals ? 1 : 0));
  for (const Operand& operand : expression.operands) hasher.add(operand.seen);
  hasher.add_code(expression);
  if (expression.deduction.combine != nullptr) {
    for (const char* code : {expression.deduction.combine, expression.deduction.combine_preamble})
      hasher.add_text(code);
  }
  return hasher.key();
}

}  // namespace pk::array
