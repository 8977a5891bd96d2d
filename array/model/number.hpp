// Numbers on the host, and their bytes as elements.
#pragma once

#include <array>
#include "array/model/dtype.hpp"

namespace pk::array {

// Fails unless `value` is a number. One with a type is rounded to it.
pk_value checked_number(const pk_value& value, const char* name);

inline bool is_integer(const pk_value& value) {
  return value.kind == PK_VALUE_INT || value.kind == PK_VALUE_UINT || value.kind == PK_VALUE_BIG_INT;
}

// Whether the member `integer` holds the number, and not `real` and `imag`.
inline bool is_in_integer(const pk_value& value) {
  return value.kind == PK_VALUE_BOOL || value.kind == PK_VALUE_INT || value.kind == PK_VALUE_UINT;
}

// A value that compares with `other` as `value` does. Beside integers, one of over 64 bits becomes a float that is past
// them all.
pk_value comparable(const pk_value& value, pk_dtype other);

bool fits(const pk_value& number, pk_dtype dtype);
double real_of(const pk_value& number);

using Bytes = std::array<std::byte, 16>;

// The number rounded to `dtype`, as widened(dtype). Fails where it does not fit.
Bytes encode(const pk_value& number, pk_dtype dtype);

// The number as a kernel's parameter of that type. Fails where more than rounding would change it.
Bytes encode_argument(const pk_value& number, pk_dtype dtype);

pk_value decode(const void* element, pk_dtype dtype);

}  // namespace pk::array
