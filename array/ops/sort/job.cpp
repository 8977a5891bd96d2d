#include "array/ops/sort/job.hpp"

namespace pk::array {

void SortJob::describe_keys(Launch& launch) const {
  const ElementType& type = type_of(keys.dtype);
  static constexpr std::array kinds = {"KeyKind::boolean", "KeyKind::unsigned_integer", "KeyKind::signed_integer",
                                       "KeyKind::floating"};
  launch.set_type("Key", raw_type(keys.dtype));
  const bool parts_zeros = type.kind == PK_VALUE_FLOAT && (flags & PK_SORT_SIGNED_ZEROS) != 0;
  launch.define_as("PK_KEY_KIND", parts_zeros ? "KeyKind::signed_zeros" : kinds.at(type.kind - PK_VALUE_BOOL));
  launch.set("infinity", type.kind == PK_VALUE_FLOAT ? int64_t{2 * type.max_exponent - 1} << (type.digits - 1) : 0);
}

}  // namespace pk::array
