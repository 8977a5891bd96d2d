#include "array/ops/sort/job.hpp"

namespace pk::array {

KeyOrder SortJob::key_order() const {
  const ElementType& type = type_of(keys.dtype);
  switch (type.kind) {
    case PK_VALUE_BOOL:
      return {KeyKind::boolean};
    case PK_VALUE_UINT:
      return {KeyKind::unsigned_integer};
    case PK_VALUE_INT:
      return {KeyKind::signed_integer};
    default:
      return {.kind = (flags & PK_SORT_SIGNED_ZEROS) != 0 ? KeyKind::signed_zeros : KeyKind::floating,
              .infinity = int64_t{2 * type.max_exponent - 1} << (type.digits - 1)};
  }
}

}  // namespace pk::array
