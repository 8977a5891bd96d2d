// From the types that reflection describes to those of arrays' elements.
#pragma once

#include <polykern/array.h>

#include <algorithm>
#include <array>

namespace pk::support {

// PK_DTYPE_AUTO for all but the types of one real number.
inline pk_dtype scalar_dtype(const pk_type& type) {
  struct Scalar {
    uint32_t kind;
    uint32_t size;
    pk_dtype dtype;
  };
  // The commonest parameters come first.
  static constexpr std::array<Scalar, 13> scalars{{{PK_TYPE_FLOAT, 4, PK_DTYPE_FLOAT32},
                                                   {PK_TYPE_INT, 4, PK_DTYPE_INT32},
                                                   {PK_TYPE_FLOAT, 8, PK_DTYPE_FLOAT64},
                                                   {PK_TYPE_UINT, 4, PK_DTYPE_UINT32},
                                                   {PK_TYPE_INT, 8, PK_DTYPE_INT64},
                                                   {PK_TYPE_UINT, 8, PK_DTYPE_UINT64},
                                                   {PK_TYPE_BOOL, 1, PK_DTYPE_BOOL},
                                                   {PK_TYPE_INT, 1, PK_DTYPE_INT8},
                                                   {PK_TYPE_UINT, 1, PK_DTYPE_UINT8},
                                                   {PK_TYPE_INT, 2, PK_DTYPE_INT16},
                                                   {PK_TYPE_UINT, 2, PK_DTYPE_UINT16},
                                                   {PK_TYPE_FLOAT, 2, PK_DTYPE_FLOAT16},
                                                   {PK_TYPE_BFLOAT, 2, PK_DTYPE_BFLOAT16}}};
  const auto* found = std::ranges::find_if(
      scalars, [&](const Scalar& scalar) { return scalar.kind == type.kind && scalar.size == type.size; });
  return found != scalars.end() ? found->dtype : pk_dtype{PK_DTYPE_AUTO};
}

}  // namespace pk::support
