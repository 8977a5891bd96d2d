// The public function that reshapes, with a copy where it must.
#include "array/model/handles.hpp"
#include "array/ops/fusion/defer.hpp"

using namespace pk::array;

pk_status pk_array_reshape(pk_queue queue, pk_array array, const int64_t* shape, uint32_t rank, uint32_t copy,
                           pk_array* result) {
  return make_array(__func__, result, [&] {
    const Array old = view_of(array);
    if (copy != PK_COPY_IF_NEEDED && copy != PK_COPY_NEVER && copy != PK_COPY_ALWAYS)
      fail(PK_ERROR_INVALID_ARGUMENT, "`copy` is {}; pass one of PK_COPY_*", copy);
    const Shape asked(required_array(shape, std::min<uint32_t>(rank, PK_MAX_RANK + 1), "shape"));
    Shape wanted = asked;
    int64_t* const open = std::ranges::find(wanted, -1);
    if (open != wanted.end()) *open = 1;
    const int64_t known = count_of(checked_shape(wanted.data(), rank));
    if (open != wanted.end() && known != 0) *open = old.size() / known;
    if (count_of(wanted) != old.size() || (open != wanted.end() && known == 0)) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} can't become {}; the number of elements must stay",
           describe(old.shape), describe(asked));
    }
    if (const auto view = old.reshape(wanted); view && copy != PK_COPY_ALWAYS) return *view;
    if (copy == PK_COPY_NEVER) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} with strides {} can't become {} without a copy",
           describe(old.shape), describe(old.strides), describe(wanted));
    }
    return *defer_copy(LockedContext(queue), old).reshape(wanted);
  });
}
