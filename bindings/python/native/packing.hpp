// Python values as the bytes of C++ types, for the structs that kernels take.
#pragma once

#include <string>

#include "values.hpp"

namespace pk::python {

struct Packed {
  std::vector<char> bytes;
  std::vector<nb::object> arrays;  // to which the bytes point
};

// `name` stands for the value in errors.
Packed pack(nb::handle object, const pk_type& type, std::string name);

}  // namespace pk::python
