// NumPy's .npy files, of versions 1 to 3. Failures are exceptions whose message goes on after the file's name.
#pragma once

#include <string>
#include <string_view>

#include "npy_types.hpp"

namespace pk::cli {

constexpr std::string_view npy_magic = "\x93NUMPY";

// How a file shows a buffer.
struct NpyLayout {
  std::string description;
  Shape shape;
};

struct NpyArray {
  std::string elements;  // as the kernel has them, in row-major order
  NpyLayout layout;      // that gives them the file's shape again
};

// `element` is null for memory of no known type, which takes any plain numbers.
NpyArray decode_npy(std::string_view file, const pk_type* element);

NpyLayout layout_for(const pk_type& element, uint64_t count);
std::string npy_header(const NpyLayout& layout);

}  // namespace pk::cli
