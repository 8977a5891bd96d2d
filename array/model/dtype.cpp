#include "array/model/dtype.hpp"

#include <cmath>
#include <string_view>

namespace pk::array {

uint64_t integer_max(const ElementType& type) {
  return type.kind == PK_VALUE_BOOL ? 1 : UINT64_MAX >> (64 - 8 * type.size + (type.kind == PK_VALUE_INT ? 1 : 0));
}

int64_t integer_min(const ElementType& type) {
  return type.kind == PK_VALUE_INT ? ~static_cast<int64_t>(integer_max(type)) : 0;
}

void fail_type(pk_dtype dtype) {
  fail(PK_ERROR_INVALID_TYPE, "{} is no element type; pass one such as PK_DTYPE_FLOAT32", dtype);
}

pk_dtype raw_type(pk_dtype dtype) {
  switch (size_of(dtype)) {
    case 1:
      return PK_DTYPE_UINT8;
    case 2:
      return PK_DTYPE_UINT16;
    case 4:
      return PK_DTYPE_UINT32;
    case 8:
      return PK_DTYPE_UINT64;
    default:
      return dtype;
  }
}

}  // namespace pk::array

using namespace pk::array;

pk_status pk_dtype_get_info(pk_dtype dtype, pk_dtype_info* info) {
  return named_guard(__func__, [&] {
    const SizedOutput output(info, "info");
    const ElementType& type = type_of(dtype);
    pk_dtype_info result{.name = type.name, .kind = type.kind, .size = type.size, .real = type.real};
    if (is_exact(dtype)) {
      result.integer_min = integer_min(type);
      result.integer_max = integer_max(type);
    } else {
      result.float_max = std::ldexp(1 - std::ldexp(1.0, -type.digits), type.max_exponent);
      result.epsilon = std::ldexp(1.0, 1 - type.digits);
      result.smallest_normal = std::ldexp(1.0, 2 - type.max_exponent);
    }
    output.set(result);
  });
}

pk_status pk_dtype_from_name(const char* name, pk_dtype* dtype) {
  return named_guard(__func__, [&] {
    pk_dtype& result = cleared(dtype, "dtype");
    const std::string_view wanted = required(name, "name");
    for (const ElementType& type : element_types.rows()) {
      if (type.name == wanted) result = type.key;
    }
    if (result == PK_DTYPE_AUTO)
      fail(PK_ERROR_INVALID_TYPE, "`{}` is no element type; pass a name such as `float32`", name);
  });
}
