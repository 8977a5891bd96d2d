#include "array/model/reflected_type.hpp"
#include <string_view>
#include "support/scalar_dtype.hpp"

namespace pk::array {
namespace {

// The one type that all of its numbers have, or PK_DTYPE_AUTO.
pk_dtype leaf_type(const pk_type& type) {
  if (type.kind == PK_TYPE_POINTER) return PK_DTYPE_UINT64;
  if (type.kind == PK_TYPE_ARRAY) return leaf_type(*type.element);
  if (type.field_count == 0) return scalar_dtype(type);
  const pk_dtype first = leaf_type(*type.fields[0].type);
  const auto is_alike = [&](const pk_field& field) { return leaf_type(*field.type) == first; };
  return std::all_of(type.fields + 1, type.fields + type.field_count, is_alike) ? first : pk_dtype{PK_DTYPE_AUTO};
}

// Of pk::complex, and of other pairs of floats such as cuComplex; else PK_DTYPE_AUTO.
pk_dtype complex_type(const pk_type& type) {
  const pk_dtype part = type.kind == PK_TYPE_STRUCT ? leaf_type(type) : pk_dtype{PK_DTYPE_AUTO};
  if (part == PK_DTYPE_FLOAT32 && type.size == 8) return PK_DTYPE_COMPLEX64;
  return part == PK_DTYPE_FLOAT64 && type.size == 16 ? PK_DTYPE_COMPLEX128 : PK_DTYPE_AUTO;
}

}  // namespace

pk_dtype number_type(const pk_type& type) {
  const pk_dtype real = scalar_dtype(type);
  return real != PK_DTYPE_AUTO ? real : complex_type(type);
}

pk_dtype natural_type(const pk_type& element) {
  const pk_dtype pair = complex_type(element);
  if (pair != PK_DTYPE_AUTO && std::string_view(element.fields[0].name) == "re") return pair;
  const pk_dtype leaf = leaf_type(element);
  return leaf != PK_DTYPE_AUTO ? leaf : pk_dtype{PK_DTYPE_UINT8};
}

bool suits(pk_dtype dtype, const pk_type& element) {
  if (element.kind == PK_TYPE_OPAQUE || dtype == natural_type(element)) return true;
  // Whether a plain char has a sign depends on the platform.
  if (element.kind != PK_TYPE_ARRAY && element.kind != PK_TYPE_STRUCT && element.kind != PK_TYPE_UNION)
    return is_integer(dtype) && size_of(dtype) == 1 && std::string_view(element.name) == "char";
  return dtype == PK_DTYPE_UINT8 ||
         (is_complex(dtype) && type_of(dtype).real == leaf_type(element) && element.size % size_of(dtype) == 0);
}

}  // namespace pk::array
