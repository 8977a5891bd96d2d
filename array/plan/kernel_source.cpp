// Turns a recipe into a key, which is all that a launch needs, and into source and a kernel.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <string_view>

#include "array/plan/launch.hpp"

namespace pk::array {
namespace {

constexpr pk_source kernel_files[] = {
#include "kernel_files.inc"
};

uint64_t bits_of(const char* literal) { return reinterpret_cast<uintptr_t>(literal); }

// Writes a kernel's source: the headers, the caller's code, the settings and last the kernel, so that the caller's
// code sees none of our names.
class Writer {
 public:
  explicit Writer(const Recipe& recipe) : recipe_(recipe) {}

  std::string write() {
    for (const Recipe::Setting& setting : recipe_.settings) write_setting(setting);
    std::string functions;
    if (recipe_.slots != nullptr) {
      write_slots(*recipe_.slots);
      functions = expression_function(recipe_.slots->expression());
    }
    if (recipe_.combine != nullptr) {
      // One preamble may serve both the map and the operator.
      const char* of_map = recipe_.slots->expression().preamble;
      const char* preamble = recipe_.combine_preamble;
      if (preamble != nullptr && of_map != nullptr && std::string_view(preamble) == of_map) preamble = nullptr;
      functions += callers_function("pk_combine", "const auto a, const auto b", recipe_.combine, preamble);
      macros_ += "#define PK_CUSTOM\n";
    }
    return text(
        "{}#include \"array/kernels/values.cuh\"\n{}#line 1 \"settings\"\n{}namespace pk::array {{\nusing Index = "
        "{};\n{}}}\n"
        "#include \"{}\"\n",
        includes_, functions, macros_, recipe_.wide ? "int64_t" : "int32_t", settings_, recipe_.file);
  }

 private:
  const char* spell(pk_dtype dtype) {
    if (dtype == PK_DTYPE_AUTO) return "void";
    const char* header = dtype == PK_DTYPE_FLOAT16    ? "cuda_fp16.h"
                         : dtype == PK_DTYPE_BFLOAT16 ? "cuda_bf16.h"
                                                      : nullptr;
    if (is_complex(dtype)) header = "polykern/kernel.h";
    if (header != nullptr && includes_.find(header) == std::string::npos) includes_ += text("#include <{}>\n", header);
    return type_of(dtype).spelling;
  }

  void write_setting(const Recipe::Setting& setting) {
    using Kind = Recipe::Setting::Kind;
    const auto& [kind, name, value] = setting;
    if (kind == Kind::constant) {
      settings_ += value == static_cast<uint32_t>(value)
                       ? text("constexpr unsigned {} = {};\n", name, value)
                       : text("constexpr uint64_t {} = {}U;\n", name, static_cast<uint64_t>(value));
    }
    if (kind == Kind::type) settings_ += text("using {} = {};\n", name, spell(value));
    if (kind == Kind::macro) macros_ += text("#define {} {}\n", name, reinterpret_cast<const char*>(value));
    if (kind == Kind::number_macro) macros_ += text("#define {} {}\n", name, value);
  }

  std::string spell(const Operand& operand) {
    switch (operand.kind) {
      case Operand::Kind::elements:
        return text("Elements<{}, {}>", spell(operand.array.dtype), spell(operand.seen));
      case Operand::Kind::number:
        return text("Number<{}>", spell(operand.seen));
      case Operand::Kind::position:
        return text("Position<{}>", spell(operand.seen));
      default:
        return text("Table<{}>", spell(operand.seen));
    }
  }

  void write_slots(const Slots& slots) {
    const auto& operands = slots.expression().operands;
    macros_ += "#define PK_EACH_OPERAND(X)";
    for (size_t index = 0; index < operands.size(); ++index) {
      macros_ += text(" X({})", index);
      settings_ += text("using Operand{} = {};\n", index, spell(operands[index]));
    }
    macros_ += "\n#define PK_EACH_OUTPUT(X)";
    for (size_t index = 0; index < slots.outputs().size(); ++index) {
      macros_ += text(" X({})", index);
      settings_ += text("using Output{} = {};\n", index, spell(slots.outputs()[index].dtype));
    }
    macros_ += "\n";
    if (recipe_.tells_type()) macros_ += "#define PK_TELLS_TYPE\n";
    if (slots.expression().deduction.combine != nullptr) macros_ += "#define PK_TELLS_COMBINED_TYPE\n";
    std::string steps;
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      static constexpr std::array names = {"backward", "none", "forward", "strided"};
      steps += text("slot == {} ? Step::{} : ", slot, names.at(recipe_.steps[slot] + 1));
    }
    settings_ += text(
        "using Mapped = {};\nusing Result = {};\nconstexpr unsigned operand_count = {}, output_count = {};\n"
        "PK_INLINE constexpr Step steps(unsigned slot) {{ return {}Step::none; }}\n",
        spell(slots.expression().dtype), spell(recipe_.result), operands.size(), slots.outputs().size(), steps);
  }

  // Errors name the caller's own lines, and the preamble's functions need no __device__.
  std::string callers_function(const char* name, const std::string& parameters, const char* code,
                               const char* preamble) const {
    const char* faults = recipe_.may_fault
                             ? ""
                             : "#undef assert\n#define assert(...) pk::array::no_faults_here()\n#define __trap "
                               "pk::array::no_faults_here\n";
    return text(
        "{}#pragma clang force_cuda_host_device begin\n#line 1 \"preamble\"\n{}\n\n#pragma clang "
        "force_cuda_host_device end\n"
        "PK_INLINE auto {}({}) {{ return (\n#line 1 \"expression\"\n{}\n\n); }}\n",
        faults, preamble != nullptr ? preamble : "", name, parameters, code);
  }

  std::string expression_function(const Expression& expression) const {
    std::string parameters;
    for (const std::string& name : operand_names(expression.names, expression.operands.size())) {
      parameters += text("{}const auto {}", parameters.empty() ? "" : ", ", name);
    }
    if (expression.is_callers)
      return callers_function("pk_expression", parameters, expression.code, expression.preamble);
    return text("{}namespace pk::array {{\nPK_INLINE auto pk_expression({}) {{ return {}; }}\n}}\n",
                expression.header != nullptr ? text("#include \"{}\"\n", expression.header) : "", parameters,
                expression.code);
  }

  const Recipe& recipe_;
  std::string includes_, macros_, settings_;
};

// Hashes a list of numbers, which must tell where each of its parts ends.
class Hasher {
 public:
  // Short lists hash several times as fast, so most numbers take one word.
  [[gnu::always_inline]] void add(uint64_t number) {
    if (number >> 31 != 0) return add_long(number);
    *words_.extend(1) = static_cast<uint32_t>(number);
  }

  // One library's literals differ in the low bits of their addresses.
  void add_literal(const char* literal) { add(literal != nullptr ? bits_of(literal) << 34 >> 33 | 1 : 0); }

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
  void add_slots(const Slots& slots) {
    const Expression& expression = slots.expression();
    const bool has_key = expression.deduction.is_wanted();
    add(slots.size() << 16 | expression.dtype << 2 | (has_key ? 2 : 0) | (expression.is_callers ? 1 : 0));
    add_literal(expression.header);
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      const Operand* operand = slot < expression.operands.size() ? &expression.operands[slot] : nullptr;
      const uint64_t reading = operand != nullptr ? static_cast<uint64_t>(operand->kind) << 8 | operand->seen : 0;
      add(reading << 8 | slots[slot].dtype);
    }
    if (!has_key) return add_code(expression);
    const std::array halves = {expression.deduction.key.first, expression.deduction.key.second};
    std::memcpy(words_.extend(sizeof halves / sizeof(uint32_t)), &halves, sizeof halves);
  }

  void add_code(const Expression& expression) {
    for (const char* code : {expression.code, expression.names, expression.preamble}) add_text(code);
  }

  KernelKey key() const {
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

KernelKey key_of(const Recipe& recipe) {
  Hasher hasher;
  hasher.add_literal(recipe.kernel);
  hasher.add(recipe.settings.size() << 16 | recipe.result << 1 | (recipe.wide ? 1 : 0));
  for (const auto& [kind, name, value] : recipe.settings) {
    hasher.add_literal(name);
    hasher.add(value);
  }
  if (recipe.slots != nullptr) hasher.add_slots(*recipe.slots);
  for (const int8_t step : recipe.steps) hasher.add(step + 1);
  for (const char* code : {recipe.combine, recipe.combine_preamble}) hasher.add_text(code);
  return hasher.key();
}

KernelKey key_of(const Slots& slots, const Shape& shape, std::initializer_list<int64_t> words) {
  Hasher hasher;
  hasher.add_list({words.begin(), words.size()});
  hasher.add_list(shape);
  hasher.add_slots(slots);
  for (size_t slot = 0; slot < slots.size(); ++slot) hasher.add_layout(slots[slot]);
  return hasher.key();
}

KernelKey key_of(const Expression& expression, uint64_t device) {
  Hasher hasher;
  hasher.add(device);
  hasher.add(expression.operands.size());
  for (const Operand& operand : expression.operands) hasher.add(operand.seen);
  hasher.add_code(expression);
  if (expression.deduction.combine != nullptr) {
    for (const char* code : {expression.deduction.combine, expression.deduction.combine_preamble})
      hasher.add_text(code);
  }
  return hasher.key();
}

Owned<pk_kernel> compile(pk_device device, const Recipe& recipe) {
  const pk_compile_options options{
      .struct_size = sizeof options, .headers = kernel_files, .header_count = std::size(kernel_files)};
  pk_module created = nullptr;
  pk_status status = pk_module_from_source(device, Writer(recipe).write().c_str(), &options, &created);
  if (pk_status_code(status) == PK_ERROR_UNAVAILABLE) {
    // The core's last way out is none for arrays.
    const std::string_view cause = pk_status_message(status);
    fail(PK_ERROR_UNAVAILABLE, "array operations need the compiler: {}",
         cause.substr(0, cause.rfind(", or load a bundle")));
  }
  check(status);
  const Owned<pk_module> module(created);
  return make<pk_kernel>(pk_module_get_kernel, created, text("pk::array::{}", recipe.kernel).c_str());
}

}  // namespace pk::array
