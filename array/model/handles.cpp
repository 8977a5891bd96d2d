#include "array/model/handles.hpp"

namespace pk::array {

pk_array handle_for(Array array) {
  if (array.rank() > PK_MAX_RANK) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} is past the limit of {} axes", describe(array.shape), +PK_MAX_RANK);
  }
  return make_handle(HeldArray::make(std::move(array)));
}

void fail_handle(pk_array handle, const char* name) {
  fail(PK_ERROR_INVALID_HANDLE, "`{}`: {}", name, handles::describe_invalid(handle, HeldArray::handle_kind));
}

Array view_of(pk_array handle, const char* name) { return *pin_view(handle, name); }

Array array_of(pk_array handle, const char* name) { return *pin_array(handle, name); }

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_get_info(pk_array array, pk_array_info* info) {
  return named_guard(__func__, [&] {
    const SizedOutput output(info, "info");
    const Pin held = pin_view(array, "array");
    output.set({.dtype = held->dtype,
                .rank = static_cast<uint32_t>(held->rank()),
                .size = held->size(),
                .shape = held->shape.data(),
                .strides = held->strides.data(),
                .contiguous = held->is_contiguous() ? 1U : 0U,
                .read_only = held->read_only || held->broadcast_axis() ? 1U : 0U});
  });
}

pk_status pk_array_release(pk_array array) { return release_handle<HeldArray>(__func__, array); }
