// Checked indices, for gathers and scatters.
#pragma once

namespace pk::array {

// The offset of `index` along an axis, which is not empty. A bad index is left in `report`, and stands for 0.
template <class T>
PK_INLINE int64_t checked_offset(T index, int64_t length, int64_t stride, int64_t* report) {
  const uint64_t place = index < T(0) ? index + length : index;
  if (place < uint64_t(length)) return int64_t(place) * stride;
  *report = index;
  return 0;
}

template <class Stored, class T>
PK_INLINE int store(Stored* address, T value) {
  *address = convert<Stored>(value);
  return 0;
}

}  // namespace pk::array
