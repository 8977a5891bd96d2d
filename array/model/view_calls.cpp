// The public functions that make views.
#include "array/model/handles.hpp"

using namespace pk::array;

namespace {

// An array's bytes may not pass its buffer's ends, nor may the sums on the way overflow.
void check_inside(const Array& array, uint64_t offset, uint64_t buffer_size) {
  __extension__ using Wide = __int128;
  Wide begin = offset;
  Wide end = begin + (array.size() != 0 ? size_of(array.dtype) : 0);
  for (size_t axis = 0; axis < array.rank() && array.size() != 0; ++axis) {
    (array.strides[axis] < 0 ? begin : end) += Wide{array.shape[axis] - 1} * array.strides[axis];
  }
  if (begin < 0 || end > buffer_size) {
    fail(PK_ERROR_OUT_OF_RANGE, "{} of shape {} and strides {}, at offset {}, is outside its buffer of {} bytes",
         name_of(array.dtype), describe(array.shape), describe(array.strides), offset, buffer_size);
  }
}

Array aligned(Array array) {
  uint64_t bits = array.address();
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    // The stride of an axis that is never stepped along may be anything.
    if (array.shape[axis] == 1 || array.size() == 0) array.strides[axis] = size_of(array.dtype);
    bits |= array.strides[axis];
  }
  if (array.size() != 0 && bits % size_of(array.dtype) != 0) {
    fail(PK_ERROR_INVALID_ARGUMENT, "{} at offset {} with strides {} is misaligned; use multiples of {} bytes",
         name_of(array.dtype), array.offset, describe(array.strides), size_of(array.dtype));
  }
  return array;
}

}  // namespace

pk_status pk_array_wrap(pk_buffer buffer, uint64_t offset, pk_dtype dtype, const int64_t* shape, const int64_t* strides,
                        uint32_t rank, pk_array* result) {
  return make_array(__func__, result, [&] {
    Array array{std::make_shared<Storage>(), static_cast<int64_t>(offset), dtype, checked_shape(shape, rank)};
    array.strides =
        strides != nullptr ? Shape({strides, size_t{rank}}) : row_major_strides(array.shape, size_of(dtype));
    const pk_buffer_info info = info_from(pk_buffer_get_info, buffer);
    check_inside(array, offset, info.size);
    array.storage->buffer = make<pk_buffer>(pk_buffer_subrange, buffer, 0U, PK_WHOLE_SIZE);
    array.storage->size = static_cast<int64_t>(info.size);
    array.storage->expose();
    array.storage->device = identify(make<pk_device>(pk_buffer_get_device, buffer).get());
    return aligned(array);
  });
}

pk_status pk_array_get_buffer(pk_array array, pk_buffer* buffer, uint64_t* offset) {
  return named_guard(__func__, [&] {
    cleared(buffer, "buffer");
    cleared(offset, "offset");
    const Array held = view_of(array);
    held.storage->expose();
    check(pk_buffer_subrange(held.storage->buffer.get(), 0, PK_WHOLE_SIZE, buffer));
    *offset = held.offset;
  });
}

pk_status pk_array_slice(pk_array array, int32_t axis, int64_t start, int64_t stop, int64_t step, pk_array* view) {
  return make_array(__func__, view, [&] {
    const Pin whole = pin_view(array, "array");
    const size_t place = checked_axis(axis, whole->rank());
    const auto [first, count] = clip_slice(start, stop, step, whole->shape[place]);
    return whole->slice(place, first, count, step);
  });
}

pk_status pk_array_transpose(pk_array array, const int32_t* axes, uint32_t count, pk_array* view) {
  return make_array(__func__, view, [&] {
    const Array whole = view_of(array);
    AxisList order = checked_axes(axes, count, whole.rank());
    if (axes == nullptr) std::ranges::reverse(order);
    if (order.size() != whole.rank()) {
      fail(PK_ERROR_INVALID_ARGUMENT, "got {} axes for the shape {}; name each once", count, describe(whole.shape));
    }
    return whole.transpose(order);
  });
}

pk_status pk_array_move_axes(pk_array array, const int32_t* from, const int32_t* to, uint32_t count, pk_array* view) {
  return make_array(__func__, view, [&] {
    const Array whole = view_of(array);
    const AxisList sources = named_axes(from, count, whole.rank(), "from");
    const AxisList places = named_axes(to, count, whole.rank(), "to");
    AxisList order(whole.rank(), 0);
    for (size_t index = 0; index < count; ++index) order[places[index]] = sources[index];
    for (size_t place = 0, axis = 0; place < whole.rank(); ++place) {
      if (contains(places, place)) continue;
      while (contains(sources, axis)) ++axis;
      order[place] = axis++;
    }
    return whole.transpose(order);
  });
}

pk_status pk_array_flip(pk_array array, const int32_t* axes, uint32_t count, pk_array* view) {
  return make_array(__func__, view, [&] {
    Array flipped = view_of(array);
    for (const size_t axis : checked_axes(axes, count, flipped.rank())) flipped = flipped.flip(axis);
    return flipped;
  });
}

pk_status pk_array_expand(pk_array array, const int32_t* axes, uint32_t count, pk_array* view) {
  return make_array(__func__, view, [&] {
    Array expanded = view_of(array);
    if (count > PK_MAX_RANK) fail(PK_ERROR_INVALID_ARGUMENT, "{} axes are past the limit of {}", count, +PK_MAX_RANK);
    const size_t rank = expanded.rank() + count;
    const AxisList added = named_axes(axes, count, rank, "axes");
    for (size_t axis = 0; axis < rank; ++axis) {
      if (contains(added, axis)) expanded = expanded.expand(axis);
    }
    return expanded;
  });
}

pk_status pk_array_squeeze(pk_array array, const int32_t* axes, uint32_t count, pk_array* view) {
  return make_array(__func__, view, [&] {
    const Array whole = view_of(array);
    const AxisList dropped = checked_axes(axes, count, whole.rank());
    Array squeezed = whole;
    for (size_t axis = whole.rank(); axis-- > 0;) {
      if (!contains(dropped, axis)) continue;
      if (whole.shape[axis] == 1) {
        squeezed = squeezed.pick(axis, 0);
      } else if (axes != nullptr) {
        fail(PK_ERROR_INVALID_ARGUMENT, "axis {} of the shape {} does not have the length 1", axis,
             describe(whole.shape));
      }
    }
    return squeezed;
  });
}

pk_status pk_array_broadcast(pk_array array, const int64_t* shape, uint32_t rank, pk_array* view) {
  return make_array(__func__, view, [&] { return view_of(array).broadcast(checked_shape(shape, rank)); });
}

pk_status pk_array_broadcast_together(const pk_array* arrays, uint32_t count, pk_array* views) {
  return named_guard(__func__, [&] {
    std::ranges::fill(required_array(views, count, "views"), nullptr);
    SmallVector<Array, 4> held;
    Shape shape;
    for (pk_array handle : required_array(arrays, count, "arrays")) {
      shape = broadcast_shapes(shape, held.push_back(view_of(handle, "arrays")).shape);
    }
    for (uint32_t index = 0; index < count; ++index) views[index] = handle_for(held[index].broadcast(shape));
  });
}

pk_status pk_array_meshgrid(const pk_array* vectors, uint32_t count, uint32_t cartesian, pk_array* views) {
  return named_guard(__func__, [&] {
    std::ranges::fill(required_array(views, count, "views"), nullptr);
    if (count > PK_MAX_RANK) fail(PK_ERROR_INVALID_ARGUMENT, "{} axes are past the limit of {}", count, +PK_MAX_RANK);
    SmallVector<Array, 4> lines;
    Shape shape;
    for (pk_array handle : required_array(vectors, count, "vectors")) {
      const size_t axis = cartesian != 0 && count > 1 && lines.size() < 2 ? 1 - lines.size() : lines.size();
      Array& line = lines.push_back(view_of(handle, "vectors"));
      if (line.rank() != 1)
        fail(PK_ERROR_INVALID_ARGUMENT, "`vectors` holds the shape {}; pass arrays of one axis", describe(line.shape));
      while (line.rank() < count) line = line.expand(line.rank() <= axis ? 0 : line.rank());
      shape = broadcast_shapes(shape, line.shape);
    }
    for (uint32_t index = 0; index < count; ++index) views[index] = handle_for(lines[index].broadcast(shape));
  });
}

pk_status pk_array_read_only(pk_array array, pk_array* view) {
  return make_array(__func__, view, [&] {
    Array guarded = view_of(array);
    guarded.read_only = true;
    return guarded;
  });
}

pk_status pk_array_reinterpret(pk_array array, pk_dtype dtype, pk_array* view) {
  return make_array(__func__, view, [&] {
    const Array old = view_of(array);
    Array changed = old.with_type(dtype);
    const int64_t old_size = size_of(old.dtype);
    const int64_t size = size_of(dtype);
    if (size == old_size) return changed;
    if (old.rank() == 0 || (old.shape.back() > 1 && old.size() != 0 && old.strides.back() != old_size) ||
        old.shape.back() * old_size % size != 0) {
      fail(PK_ERROR_INVALID_ARGUMENT,
           "{} of shape {} can't be seen as {}; that needs a contiguous last axis of a multiple of {} bytes",
           name_of(old.dtype), describe(old.shape), name_of(dtype), size);
    }
    changed.shape.back() = old.shape.back() * old_size / size;
    changed.strides.back() = size;
    check_size(changed.shape);
    return aligned(changed);
  });
}

pk_status pk_array_may_overlap(pk_array first, pk_array second, uint32_t* overlap) {
  return named_guard(__func__, [&] {
    uint32_t& result = cleared(overlap, "overlap");
    result = may_overlap(view_of(first, "first"), view_of(second, "second")) ? 1 : 0;
  });
}
