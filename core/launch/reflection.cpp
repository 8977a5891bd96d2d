#include "core/launch/reflection.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <map>
#include <memory>

#include "support/error.hpp"

namespace pk::core {
namespace {

std::string plain(std::string_view name) {
  std::string result(name);
  std::erase_if(result, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; });
  return result.starts_with("::") ? result.substr(2) : result;
}

}  // namespace

Reflection::Reflection(const format::Image& image) : image_(image), types_(image.types.size()) {
  type_fields_.reserve(types_.size());
  for (size_t index = 0; index < types_.size(); ++index) {
    const format::Type& type = image.types[index];
    types_[index] = {.struct_size = sizeof(pk_type),
                     .name = type.name.c_str(),
                     .kind = type.kind,
                     .alignment = type.alignment,
                     .size = type.size,
                     .element = type.element != format::none ? &types_[type.element] : nullptr,
                     .element_is_const = type.element_is_const ? 1U : 0U,
                     .field_count = static_cast<uint32_t>(type.fields.size()),
                     .fields = type_fields_.emplace_back(fields(type.fields)).data(),
                     .length = type.length};
  }
  std::map<std::string_view, int> bearers;
  for (const format::Kernel& kernel : image.kernels) {
    for (const std::string& name : kernel.names) ++bearers[name];
  }
  for (const format::Kernel& kernel : image.kernels) {
    const auto own = std::ranges::find_if(kernel.names, [&](const std::string& name) { return bearers[name] == 1; });
    kernel_names_.push_back((own != kernel.names.end() ? *own : kernel.names[0]).c_str());
  }
  for (const format::Variable& variable : image.variables) {
    variables_.push_back({.name = variable.name.c_str(), .type = &types_[variable.type]});
  }
}

std::vector<pk_field> Reflection::fields(const std::vector<format::Field>& originals) const {
  std::vector<pk_field> result;
  for (const format::Field& field : originals) {
    result.push_back({field.name.c_str(), &types_[field.type], field.offset, field.bit_offset, field.bit_width});
  }
  return result;
}

pk_module_info Reflection::module_info() const {
  return {.kernel_names = kernel_names_.data(),
          .variables = variables_.data(),
          .kernel_count = static_cast<uint32_t>(kernel_names_.size()),
          .variable_count = static_cast<uint32_t>(variables_.size()),
          .warnings = image_.warnings.c_str()};
}

size_t Reflection::find_kernel(std::string_view name) const {
  const std::string wanted = plain(name);
  std::vector<const char*> matches;
  size_t found = 0;
  for (size_t index = 0; index < image_.kernels.size(); ++index) {
    if (std::ranges::count(image_.kernels[index].names, wanted, plain) == 0) continue;
    matches.push_back(kernel_names_[index]);
    found = index;
  }
  if (matches.size() == 1) return found;
  if (!matches.empty()) fail(PK_ERROR_INVALID_ARGUMENT, "`{}` is ambiguous; ask for one of {}", name, listed(matches));
  fail(PK_ERROR_NOT_FOUND,
       "the module has no kernel `{}`; it has {}. A template's kernels must be listed in the compile options' "
       "instantiations",
       name, kernel_names_.empty() ? "none" : listed(kernel_names_));
}

const format::Variable& Reflection::find_variable(std::string_view name) const {
  const std::string wanted = plain(name);
  std::vector<std::string> names;
  for (const format::Variable& variable : image_.variables) {
    if (plain(variable.name) == wanted) return variable;
    names.push_back(variable.name);
  }
  fail(PK_ERROR_NOT_FOUND, "the module has no variable `{}`; it has {}", name, names.empty() ? "none" : listed(names));
}

std::vector<std::string> names_of_symbol(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  if (demangled == nullptr) return {symbol};
  std::string_view signature = demangled.get();
  // A template's name starts with its return type.
  if (signature.starts_with("void ")) signature.remove_prefix(signature.find(' ') + 1);
  size_t end = signature.size();
  for (int depth = 0; signature.ends_with(')') && end > 0;) {
    --end;
    depth += signature[end] == ')' ? 1 : signature[end] == '(' ? -1 : 0;
    if (depth == 0) break;
  }
  return {std::string(signature.substr(0, end)), std::string(signature), symbol};
}

}  // namespace pk::core
