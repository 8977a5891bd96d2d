// Python values as the bytes of C++ types, for the structs that kernels take.
#pragma once

#include <string>

#include "values.hpp"

namespace pk::python {

struct Packed {
  const Device& device;  // of the kernel
  std::vector<char> bytes;
  std::vector<nb::object> arrays;  // and textures, to which the bytes point
};

// `name` stands for the value in errors.
Packed pack(nb::handle object, const pk_type& type, std::string name, const Device& device);

}  // namespace pk::python
