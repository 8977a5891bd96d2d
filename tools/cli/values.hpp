// Values of any reflected type, between JSON and bytes.
#pragma once

#include <polykern/array.h>

#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "json.hpp"

namespace pk::cli {

// Writes a pointer or a slice for `value`, which describes the memory behind it.
using PointerEncoder =
    std::function<void(const std::string& path, const pk_type& type, const Json& value, char* bytes)>;

// `bytes` holds `type.size` zeros. `path` names the value in errors, as in "points[2].x".
void encode(const std::string& path, const pk_type& type, const Json& value, char* bytes,
            const PointerEncoder& encode_pointer);

// A JSON array of all the elements in `bytes`.
std::string format_array(const pk_type& element, std::string_view bytes);

// One number from each element of a buffer, such as the `x` of its points, with an axis for each array on the way.
struct Column {
  std::string name;
  std::vector<int64_t> shape;
  pk_dtype dtype = PK_DTYPE_AUTO;
  std::string bytes;  // row-major
};

// Leaves out padding and pointers, which differ between devices. A union is its bytes.
std::vector<Column> columns_of(const std::string& name, const pk_type& element, std::string_view bytes);

// Flips the last bit of about half of the floats in these elements, but of none that is zero or not finite.
void nudge_floats(const pk_type& element, std::string& bytes, std::mt19937_64& random);

// What a pointer or slice leads to. Memory of no known type is bytes.
const pk_type& element_of(const pk_type& pointer);

}  // namespace pk::cli
