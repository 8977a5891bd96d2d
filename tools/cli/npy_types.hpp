// NumPy's element types, from a .npy file's header or from a kernel's parameter.
#pragma once

#include <polykern/polykern.h>

#include <span>
#include <string>
#include <vector>

#include "json.hpp"

namespace pk::cli {

using Shape = std::vector<uint64_t>;

// A number or a record, or an array of them. Failures are exceptions whose message goes on after a file's name.
struct NpyType {
  static constexpr char record = 'r';

  static NpyType from_header(const Json& description);
  static NpyType from_kernel(const pk_type& type);

  // As the header has it, without `shape`, and in the host's byte order.
  std::string description() const;
  std::string readable() const;

  char kind = record;  // or NumPy's letter
  uint64_t size = 0;   // of one item
  bool is_big_endian = false;
  bool is_plain_char = false;  // whose sign depends on the platform
  Shape shape;
  std::vector<NpyType> fields;
  std::string name;  // within a record
  uint64_t offset = 0;
};

// Fails where the product overflows.
uint64_t product_of(std::span<const uint64_t> shape, uint64_t first = 1);
Shape parse_shape(const Json& lengths);
std::string describe(const Shape& shape);

// Numbers that go from a file's item to the kernel's.
struct NumberRun {
  uint64_t from, to, size, count;
  bool is_big_endian;
};

// Pairs fields by name. A struct of like numbers, such as float4, also takes that many plain ones.
std::vector<NumberRun> match(const NpyType& given, const NpyType& wanted);

}  // namespace pk::cli
