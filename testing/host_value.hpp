// Arrays and numbers on the host, where the kit does all its arithmetic.
#pragma once

#include <vector>

#include "testing/verdict.hpp"

namespace pk::testing {

using Shape = std::vector<int64_t>;
using Bytes = std::vector<std::byte>;
using Reals = std::vector<double>;

inline bool has_float_parts(uint32_t kind) { return kind == PK_VALUE_FLOAT || kind == PK_VALUE_COMPLEX; }

// A part is a real element, or one half of a complex one.
struct Type : pk_dtype_info {
  explicit Type(pk_dtype code) : pk_dtype_info(info_from(pk_dtype_get_info, code)), code(code) {}

  bool is_float() const { return has_float_parts(kind); }
  int64_t parts() const { return kind == PK_VALUE_COMPLEX ? 2 : 1; }
  int64_t part_size() const { return size / parts(); }

  // Below this, a device may give zero for a float.
  double underflow() const;

  void load(const std::byte* bytes, std::span<double> values) const;
  double load(const Bytes& bytes, int64_t part) const;

  // These two are for floats, and round to the nearest.
  void store(Bytes& bytes, int64_t part, double value) const;
  double rounded(double value) const;

  pk_dtype code;
};

// All that there is to a value, but for its elements.
struct Form {
  explicit Form(const pk_value& value);

  bool is_none() const { return kind == PK_VALUE_NONE; }
  bool is_array() const { return kind == PK_VALUE_ARRAY; }
  int64_t part_count() const { return size * type.parts(); }

  // " at [1, 2]", or nothing where there are no axes.
  std::string at(int64_t position) const;
  std::string at_part(int64_t part) const;

  uint32_t kind;
  pk_dtype stated_dtype = PK_DTYPE_AUTO;  // of a number
  Type type;
  Shape shape;
  int64_t size = 1;
};

struct HostValue : Form {
  // One read from the device.
  HostValue(pk_queue queue, const pk_value& value);

  Reals parts() const;

  Bytes bytes;  // row-major
};

pk_value element_of(const Type& type, const Bytes& bytes, int64_t position);

// With the offset of the array's first element.
std::pair<Owned<pk_buffer>, uint64_t> buffer_of(pk_array array);

// Where an array's elements are.
struct View {
  explicit View(pk_array array);
  bool operator==(const View&) const = default;

  pk_dtype dtype;
  Shape shape, strides;
  int64_t address = 0;
  int64_t begin = 0, end = 0;  // of the bytes that it spans
};

std::string describe(const Shape& shape);

// Of the finite magnitudes that are not zero; 0 where there are none. Of two, the lower.
double median_magnitude(Reals values);

// Refuses numbers that are no tolerance.
pk_tolerance checked(const pk_tolerance& tolerance);

}  // namespace pk::testing
