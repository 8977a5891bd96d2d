// The views that step along two axes at once, or along one axis twice.
#include <polykern/algorithms.h>

#include "array/model/handles.hpp"

using namespace pk::array;

pk_status pk_array_diagonal(pk_array array, int64_t offset, int32_t row_axis, int32_t column_axis, pk_array* view) {
  return make_array(__func__, view, [&] {
    const Array whole = array_of(array);
    if (whole.rank() < 2)
      fail(PK_ERROR_INVALID_ARGUMENT, "a diagonal needs two axes, but the shape is {}", describe(whole.shape));
    const AxisList axes = checked_axes(std::array{row_axis, column_axis}.data(), 2, whole.rank());
    const int64_t rows = whole.shape[axes[0]], columns = whole.shape[axes[1]];
    const int64_t shift = std::clamp(offset, -rows, columns);
    const int64_t row = std::max<int64_t>(-shift, 0), column = std::max<int64_t>(shift, 0);
    const int64_t length = std::min(rows - row, columns - column);
    Array line = length == 0 ? whole : whole.slice(axes[0], row, length).slice(axes[1], column, length);
    line = line.pick(std::max(axes[0], axes[1]), 0).pick(std::min(axes[0], axes[1]), 0);
    line.shape.push_back(length);
    line.strides.push_back(length > 1 ? whole.strides[axes[0]] + whole.strides[axes[1]] : size_of(whole.dtype));
    line.read_only = whole.read_only || whole.broadcast_axis();
    return line;
  });
}

pk_status pk_array_windows(pk_array array, int32_t axis, int64_t length, pk_array* view) {
  return make_array(__func__, view, [&] {
    Array windows = array_of(array);
    const size_t along = checked_axis(axis, windows.rank());
    if (length < 1 || length > windows.shape[along]) {
      fail(PK_ERROR_INVALID_ARGUMENT, "a window of {} does not fit axis {}; pass a length from 1 to {}", length, along,
           windows.shape[along]);
    }
    windows.shape[along] -= length - 1;
    windows.shape.push_back(length);
    windows.strides.push_back(int64_t{windows.strides[along]});
    windows.read_only = true;
    check_size(windows.shape);
    return windows;
  });
}
