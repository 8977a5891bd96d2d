#include "array/ops/gather/selection.hpp"

#include <numeric>

#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/plan/iteration_space.hpp"

namespace pk::array {
namespace {

using IndexArrays = std::span<const IndexArray>;

// An expression that can use `offset`: how far the index arrays move an element, in steps of `unit` elements.
class OffsetExpression {
 public:
  OffsetExpression(Context& context, IndexArrays index_arrays, int64_t unit = 1) {
    add("report", Operand::table(context.readback(PK_DTYPE_INT64)));
    for (size_t index = 0; index < index_arrays.size(); ++index) {
      const IndexArray& index_array = index_arrays[index];
      add(text("index{}", index), Operand::elements(index_array.indices));
      add(text("length{}", index), Operand::integer(index_array.length));
      add(text("stride{}", index), Operand::integer(index_array.stride / unit));
      offset_ += text(" + checked_offset(index{0}, length{0}, stride{0}, report + {0})", index);
    }
  }

  OffsetExpression& add(const std::string& name, const Operand& operand) {
    names_ += name + ",";
    expression_.operands.push_back(operand);
    return *this;
  }

  // `pattern` has {0} for the offset. The result lives as long as this object.
  const Expression& code(const char* pattern) {
    code_ = format_text(pattern, fmt::make_format_args(offset_));
    expression_.code = code_.c_str();
    expression_.names = names_.c_str();
    return expression_;
  }

 private:
  Expression expression_{.header = "array/ops/gather/indices.cuh"};
  std::string names_, code_, offset_ = "0";
};

// Runs kernels that leave each index array's bad index, if it has one, in the readback buffer. 0 is bad only on an
// empty axis.
template <class Launch>
void checked(Context& context, IndexArrays index_arrays, const Launch& launch) {
  if (std::ranges::all_of(index_arrays, &IndexArray::is_in_range)) return launch();
  for (const IndexArray& index_array : index_arrays) {
    if (index_array.length == 0 && index_array.indices.size() != 0) {
      fail(PK_ERROR_OUT_OF_RANGE, "axis {} is empty, so every index is outside it", index_array.axis);
    }
  }
  const std::span readback_words = context.readback_words();
  std::ranges::fill(readback_words, 0);
  launch();
  context.wait();
  for (size_t index = 0; index < index_arrays.size(); ++index) {
    const IndexArray& index_array = index_arrays[index];
    if (readback_words[index] == 0) continue;
    const bool is_unsigned = kind_of(index_array.indices.dtype) == PK_VALUE_UINT;
    fail_index(is_unsigned ? std::to_string(static_cast<uint64_t>(readback_words[index]))
                           : std::to_string(readback_words[index]),
               index_array.axis, index_array.length);
  }
}

// The sum of each index times its stride, from `start`.
Operand weighted_position(const Shape& shape, const Shape& strides, int64_t start) {
  return {Operand::Kind::position, PK_DTYPE_INT64, {.offset = start, .shape = shape, .strides = strides}};
}

// The writes that may meet, and the places that they go to. A write moves a whole row where no two rows overlap.
// Places count in steps of `unit` elements from the selection's base.
struct WriteConflicts {
  Shape shape;
  int64_t unit = 0;
  int64_t lowest = 0, place_count = 1;
  Array row;        // what one write covers
  Operand shifted;  // how far the axes without an index array move a write

  WriteConflicts(const Selection& selection, bool rows_overlap) : row(selection.base) {
    Array walked;
    if (rows_overlap) {
      walked = selection.base;
      while (row.rank() != 0) row = row.pick(0, 0);
    }
    shape = walked.shape;
    SmallVector<std::array<int64_t, 2>, 6> axes;
    for (size_t axis = 0; axis < walked.rank(); ++axis)
      axes.push_back({walked.shape[axis], walked.strides[axis] /= int64_t{size_of(walked.dtype)}});
    for (const IndexArray& index_array : selection.index_arrays) {
      shape = broadcast_shapes(shape, index_array.indices.shape);
      axes.push_back({index_array.length, index_array.stride});
    }
    for (const auto& [length, stride] : axes) unit = std::gcd(unit, length > 1 ? stride : 0);
    unit = std::max<int64_t>(unit, 1);
    for (const auto& [length, stride] : axes) {
      const int64_t reach = std::max<int64_t>(length - 1, 0) * stride / unit;
      lowest += std::min<int64_t>(reach, 0);
      place_count += std::abs(reach);
    }
    for (int64_t& stride : walked.strides) stride /= unit;
    shifted = weighted_position(walked.shape, walked.strides, 0);
  }

  // Whether all writes to one place have the same value.
  bool are_harmless_for(const Operand& value) const {
    if (value.kind != Operand::Kind::elements) return true;
    for (size_t back = 1; back <= shape.size(); ++back) {
      if (shape[shape.size() - back] > 1 && value.array.strides[value.array.rank() - back] != 0) return false;
    }
    return true;
  }
};

Array zeros(Context& context, pk_dtype dtype, int64_t count) {
  Array array = context.allocate(dtype, {count});
  const uint32_t zero = 0;
  check(pk_buffer_fill(context.queue(), array.storage->buffer.get(), 0, count * size_of(dtype), &zero, sizeof zero));
  return array;
}

// Each write has a number, and claims its place while its indices are checked. Then only the places' owners store.
void store_last(Context& context, const Selection& selection, const WriteConflicts& conflicts, const Operand& value) {
  const int64_t count = count_of(conflicts.shape);
  const pk_dtype owner_type = count < UINT32_MAX ? PK_DTYPE_UINT32 : PK_DTYPE_UINT64;
  const Operand number = weighted_position(conflicts.shape, row_major_strides(conflicts.shape, 1), 1);
  const auto with_offsets = [&] {
    return OffsetExpression(context, selection.index_arrays, conflicts.unit)
        .add("shifted", conflicts.shifted)
        .add("number", number);
  };
  const auto store = [&](const Operand& owners, const Operand& cell, const char* pattern) {
    OffsetExpression stores = with_offsets();
    stores.add("owners", owners).add("cell", cell).add("table", Operand::table(conflicts.row));
    run_map(context, stores.add("unit", Operand::integer(conflicts.unit)).add("value", value).code(pattern), {},
            selection.shape());
  };

  // Up to here, an owner for each place takes no more memory than a hash table does.
  if (conflicts.place_count <= std::max<int64_t>(8 * count, 1 << 16)) {
    const Operand owners = Operand::table(zeros(context, owner_type, conflicts.place_count).pick(0, -conflicts.lowest));
    checked(context, selection.index_arrays, [&] {
      run_map(context, with_offsets().add("owners", owners).code("claim(owners + ({0} + shifted), number)"), {},
              conflicts.shape);
    });
    return store(owners, Operand::integer(0),
                 "owners[{0} + shifted] == number ? store(table + ({0} + shifted) * unit, value) : 0");
  }
  const Array places = context.allocate(PK_DTYPE_INT64, conflicts.shape);
  checked(context, selection.index_arrays,
          [&] { run_map(context, with_offsets().code("{0} + shifted"), {&places, 1}, conflicts.shape); });
  const int64_t cell_count = power_above(2 * count);
  const Operand owners = Operand::table(zeros(context, owner_type, cell_count).pick(0, 0));
  const Array cells = map(context, {.code = "claim_hashed(x, y, z, w)",
                                    .operands = {owners, Operand::integer(log2_of(cell_count)),
                                                 Operand::table(places.reshape({count})->pick(0, 0)), number},
                                    .dtype = PK_DTYPE_INT64,
                                    .header = "array/ops/gather/indices.cuh"});
  store(owners, Operand::elements(cells), "owners[cell] == number ? store(table + ({0} + shifted) * unit, value) : 0");
}

}  // namespace

void check_indices(Context& context, IndexArrays index_arrays) {
  checked(context, index_arrays, [&] {
    for (size_t index = 0; index < index_arrays.size(); ++index) {
      if (index_arrays[index].is_in_range) continue;
      const Array indices = index_arrays[index].indices.distinct();
      const Expression expression{
          .code = "checked_offset(x, y, 0, z)",
          .operands = {Operand::elements(indices), Operand::integer(index_arrays[index].length),
                       Operand::table(context.readback(PK_DTYPE_INT64, static_cast<int64_t>(index)))},
          .header = "array/ops/gather/indices.cuh"};
      run_map(context, expression, {}, indices.shape);
    }
  });
}

void fail_index(const std::string& index, size_t axis, int64_t length) {
  fail(PK_ERROR_OUT_OF_RANGE, "index {} is outside axis {}, of length {}", index, axis, length);
}

IndexArray index_array_for(const Array& indices, const Array& view, size_t place, size_t axis) {
  if (!is_integer(indices.dtype))
    fail(PK_ERROR_INVALID_TYPE, "the indices are {}; pass integers", name_of(indices.dtype));
  return {indices, axis, view.shape[place], view.strides[place] / static_cast<int64_t>(size_of(view.dtype))};
}

Shape Selection::shape() const {
  Shape result = base.shape;
  for (const IndexArray& index_array : index_arrays) result = broadcast_shapes(result, index_array.indices.shape);
  return result;
}

Array Selection::gather(Context& context) const {
  const pk_dtype bits = raw_type(base.dtype);
  const Array result = context.allocate(bits, shape());
  if (result.size() == 0) {
    check_indices(context, index_arrays);
  } else {
    checked(context, index_arrays, [&] {
      run_map(
          context,
          OffsetExpression(context, index_arrays).add("table", Operand::table(base.with_type(bits))).code("table[{0}]"),
          {&result, 1}, result.shape);
    });
  }
  return result.with_type(base.dtype);
}

void Selection::scatter(Context& context, const Array& whole, const Operand& value, bool are_distinct) {
  check_writable(whole);
  const Shape all = shape();
  const int64_t size = count_of(all);
  if (size == 0) return check_indices(context, index_arrays);
  Expression separate{.operands = {value}};
  separate_operands(context, separate, whole, false);
  const Operand& written = separate.operands[0];
  for (IndexArray& index_array : index_arrays) {
    if (may_overlap(index_array.indices, whole)) index_array.indices = copy(context, index_array.indices);
  }
  const bool rows_overlap = whole.may_overlap_itself();
  const WriteConflicts conflicts(*this, rows_overlap);
  const bool has_conflicts = (!are_distinct || rows_overlap) && !conflicts.are_harmless_for(written);
  // One processor stores short rows in their order sooner than several can settle their claims.
  const bool in_order =
      context.tuning().serial() && size <= INT32_MAX && (size <= 1 << 16 || size < 16 * count_of(conflicts.shape));
  if (has_conflicts && !in_order) return store_last(context, *this, conflicts, written);

  check_indices(context, index_arrays);
  OffsetExpression stores(context, index_arrays);
  const Expression& expression =
      stores.add("table", Operand::table(base)).add("value", written).code("store(table + {0}, value)");
  if (has_conflicts) return run_in_order(context, expression, all);
  run_map(context, expression, {}, all);
}

}  // namespace pk::array
