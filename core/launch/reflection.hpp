// An image's types and names, in the form that callers read.
#pragma once

#include <polykern/polykern.h>

#include <string>
#include <vector>

#include "format/image.hpp"

namespace pk::core {

// It points into the image, which must outlive it.
class Reflection {
 public:
  explicit Reflection(const format::Image& image);
  Reflection(const Reflection&) = delete;
  Reflection& operator=(const Reflection&) = delete;

  std::vector<pk_field> fields(const std::vector<format::Field>& originals) const;
  pk_module_info module_info() const;

  // These throw an error that lists what there is.
  size_t find_kernel(std::string_view name) const;
  const format::Variable& find_variable(std::string_view name) const;

  // The name by which only this kernel is found.
  const char* kernel_name(size_t index) const { return kernel_names_[index]; }

 private:
  const format::Image& image_;
  std::vector<pk_type> types_;
  std::vector<std::vector<pk_field>> type_fields_;
  std::vector<const char*> kernel_names_;
  std::vector<pk_field> variables_;
};

// The names that a native image's symbol goes by: itself, and what it stands for in C++.
std::vector<std::string> names_of_symbol(const std::string& symbol);

}  // namespace pk::core
