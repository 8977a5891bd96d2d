// NumPy's indexing: by integers and slices, which give views, and by arrays, which gather and scatter.
#include "array/indexing.hpp"

#include "array/find.hpp"
#include "array/map.hpp"

namespace pk::array {
namespace {

// An array of indices along one axis of the indexed array.
struct Picker {
  Array indices;
  size_t axis;  // as the caller counts
  int64_t length, stride;
};

[[noreturn]] void fail_index(const std::string& index, size_t axis, int64_t length) {
  fail(PK_ERROR_OUT_OF_RANGE, "index {} is outside axis {}, of length {}", index, axis, length);
}

Picker picker_for(const Array& indices, const Array& view, size_t place, size_t axis) {
  if (!is_integer(indices.dtype))
    fail(PK_ERROR_INVALID_TYPE, "the indices are {}; pass integers", name_of(indices.dtype));
  return {indices, axis, view.shape[place], view.strides[place] / static_cast<int64_t>(size_of(view.dtype))};
}

// The element at each place lies at `base`'s, moved by what the pickers hold there. All broadcast together.
class Selection {
 public:
  Array base;
  Few<Picker, 2> pickers;

  Shape shape() const {
    Shape result = base.shape;
    for (const Picker& picker : pickers) result = broadcast_shapes(result, picker.indices.shape);
    return result;
  }

  Array gather(Context& context) const {
    const pk_dtype bits = raw(base.dtype);
    const Array result = context.allocate(bits, shape());
    if (result.size() == 0) {
      check(context);
    } else {
      checked(context, [&] { run(context, base.with_type(bits), "table[{}]", nullptr, {&result, 1}); });
    }
    return result.with_type(base.dtype);
  }

  // `whole` is the array that is written to.
  void scatter(Context& context, const Array& whole, const pk_value& value) {
    check_writable(whole);
    Expression written{.operands = {assigned_operand(value, base.dtype, shape())}};
    written.separate_from(context, whole, false);
    for (Picker& picker : pickers) {
      if (may_overlap(picker.indices, whole)) picker.indices = copy(context, picker.indices);
    }
    check(context);
    run(context, base, "store(table + {}, value)", written.operands.data(), {});
  }

 private:
  // Evaluates `pattern`, with the offset from `table` in place of its braces.
  void run(Context& context, const Array& table, const char* pattern, const Operand* value,
           std::span<const Array> outputs) const {
    Expression expression{.operands = {Operand::table(table), Operand::table(context.mailbox(PK_DTYPE_INT64))},
                          .header = "indices.cuh"};
    std::string names = "table, report";
    std::string offset = "0";
    for (size_t index = 0; index < pickers.size(); ++index) {
      const Picker& picker = pickers[index];
      expression.operands.append(std::array{Operand::elements(picker.indices), Operand::integer(picker.length),
                                            Operand::integer(picker.stride)});
      names += text(", index{0}, length{0}, stride{0}", index);
      offset += text(" + checked_offset(index{0}, length{0}, stride{0}, report + {0})", index);
    }
    if (value != nullptr) {
      expression.operands.push_back(*value);
      names += ", value";
    }
    const std::string code = vtext(pattern, fmt::make_format_args(offset));
    expression.code = code.c_str();
    expression.names = names.c_str();
    run_map(context, expression, outputs, shape());
  }

  // Runs kernels that leave each picker's bad index, if it has one, in the mailbox. 0 is bad only on an empty axis.
  template <class Launch>
  void checked(Context& context, const Launch& launch) const {
    for (const Picker& picker : pickers) {
      if (picker.length == 0 && picker.indices.size() != 0) {
        fail(PK_ERROR_OUT_OF_RANGE, "axis {} is empty, so every index is outside it", picker.axis);
      }
    }
    const std::span mail = context.mail();
    std::ranges::fill(mail, 0);
    launch();
    context.wait();
    for (size_t index = 0; index < pickers.size(); ++index) {
      const Picker& picker = pickers[index];
      if (mail[index] == 0) continue;
      const bool is_unsigned = kind_of(picker.indices.dtype) == PK_VALUE_UINT;
      fail_index(is_unsigned ? std::to_string(static_cast<uint64_t>(mail[index])) : std::to_string(mail[index]),
                 picker.axis, picker.length);
    }
  }

  void check(Context& context) const {
    checked(context, [&] {
      for (size_t index = 0; index < pickers.size(); ++index) {
        const Array indices = pickers[index].indices.distinct();
        const Expression expression{
            .code = "checked_offset(x, y, 0, z)",
            .operands = {Operand::elements(indices), Operand::integer(pickers[index].length),
                         Operand::table(context.mailbox(PK_DTYPE_INT64, static_cast<int64_t>(index)))},
            .header = "indices.cuh"};
        run_map(context, expression, {}, indices.shape);
      }
    });
  }
};

// Applies indices from the left. The axes that arrays pick from leave the view, and their broadcast shape takes their
// place if they are neighbours, or else goes first.
class Indexer {
 public:
  // Without a context, arrays are refused.
  Indexer(const Array& array, std::span<const pk_index> indices, Context* context)
      : context_(context), selection_{array} {
    if (indices.size() > size_t{2} * PK_MAX_RANK + 1)
      fail(PK_ERROR_OUT_OF_RANGE, "{} indices are more than any array takes", indices.size());
    size_t taken = 0;
    for (const pk_index& index : indices) taken += axes_taken(index);
    if (taken > array.rank())
      fail(PK_ERROR_OUT_OF_RANGE, "{} indices are too many for the shape {}", taken, describe(array.shape));
    if (std::ranges::count(indices, uint32_t{PK_INDEX_ELLIPSIS}, &pk_index::kind) > 1)
      fail(PK_ERROR_OUT_OF_RANGE, "the indices have more than one ellipsis");
    for (const pk_index& index : indices) {
      const bool picks = index.kind == PK_INDEX_ARRAY || index.kind == PK_INDEX_INTEGER;
      if (picks && !picked_place_) picked_place_ = place_;
      if (picks && has_gap_) picked_place_ = 0;
      has_gap_ |= !picks && picked_place_;
      apply(index, array.rank() - taken);
    }
  }

  bool is_view() const { return selection_.pickers.empty(); }
  const Array& view() const { return selection_.base; }

  Selection selection() const {
    Selection result = selection_;
    if (result.pickers.size() > Context::mailbox_words)
      fail(PK_ERROR_OUT_OF_RANGE, "{} arrays of indices are too many", result.pickers.size());
    size_t rank = 0;
    for (Picker& picker : result.pickers) {
      rank = std::max(rank, picker.indices.rank());
      for (size_t axis = *picked_place_; axis < view().rank(); ++axis)
        picker.indices = picker.indices.expand(picker.indices.rank());
    }
    for (size_t axis = 0; axis < rank; ++axis) result.base = result.base.expand(*picked_place_);
    return result;
  }

 private:
  size_t axes_taken(const pk_index& index) const {
    if (index.kind < PK_INDEX_INTEGER || index.kind > PK_INDEX_ARRAY ||
        (index.kind == PK_INDEX_ARRAY && context_ == nullptr)) {
      fail(PK_ERROR_INVALID_ARGUMENT, "an index has the kind {}, which {}", index.kind,
           index.kind == PK_INDEX_ARRAY ? "needs a copy; use pk_array_get" : "is none of PK_INDEX_*");
    }
    if (index.kind != PK_INDEX_ARRAY) return index.kind <= PK_INDEX_SLICE ? 1 : 0;
    const Array array = array_of(index.array, "index");
    return array.dtype == PK_DTYPE_BOOL ? array.rank() : 1;
  }

  void apply(const pk_index& index, size_t spare_axes) {
    Array& view = selection_.base;
    if (index.kind == PK_INDEX_INTEGER) {
      const int64_t length = view.shape[place_];
      if (index.start < -length || index.start >= length) fail_index(std::to_string(index.start), axis_, length);
      view = view.pick(place_, index.start < 0 ? index.start + length : index.start);
      ++axis_;
    } else if (index.kind == PK_INDEX_SLICE) {
      const auto [first, count] = clip_slice(index.start, index.stop, index.step, view.shape[place_]);
      view = view.slice(place_++, first, count, index.step);
      ++axis_;
    } else if (index.kind == PK_INDEX_NEW_AXIS) {
      view = view.expand(place_++);
    } else if (index.kind == PK_INDEX_ELLIPSIS) {
      place_ += spare_axes;
      axis_ += spare_axes;
    } else if (const Array array = array_of(index.array, "index"); array.dtype == PK_DTYPE_BOOL) {
      apply_mask(array);
    } else {
      pick_by(array);
    }
  }

  void apply_mask(Array mask) {
    Array& view = selection_.base;
    if (mask.rank() == 0) {
      mask = mask.expand(0);
      view = view.expand(place_);
      --axis_;
    }
    const Shape covered({view.shape.data() + place_, mask.rank()});
    if (mask.shape != covered)
      fail(PK_ERROR_OUT_OF_RANGE, "a mask of shape {} does not match the lengths {} from axis {}", describe(mask.shape),
           describe(covered), axis_);
    for (const Array& indices : nonzero(*context_, mask)) pick_by(indices);
  }

  void pick_by(const Array& indices) {
    selection_.pickers.push_back(picker_for(indices, selection_.base, place_, axis_++));
    selection_.base = selection_.base.pick(place_, 0);
  }

  Context* context_;
  Selection selection_;
  size_t place_ = 0;  // in the view
  size_t axis_ = 0;   // in the array
  std::optional<size_t> picked_place_;
  bool has_gap_ = false;
};

// A mask that is the only index and has the array's shape needs no list of positions.
std::optional<Array> whole_mask(const Array& array, std::span<const pk_index> indices) {
  if (indices.size() != 1 || indices[0].kind != PK_INDEX_ARRAY) return std::nullopt;
  const Array mask = array_of(indices[0].array, "index");
  return mask.dtype == PK_DTYPE_BOOL && mask.shape == array.shape ? std::optional(mask) : std::nullopt;
}

}  // namespace

Array take(Context& context, const Array& array, const Array& indices, size_t axis) {
  Selection selection{array.pick(axis, 0), {picker_for(indices, array, axis, axis)}};
  Array& spread = selection.pickers[0].indices;
  for (size_t later = axis + 1; later < array.rank(); ++later) spread = spread.expand(spread.rank());
  for (size_t added = 0; added < indices.rank(); ++added) selection.base = selection.base.expand(axis);
  return selection.gather(context);
}

Array take_along(Context& context, const Array& array, const Array& indices, size_t axis) {
  if (indices.rank() != array.rank()) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the indices have the shape {} and the array {}; their ranks must be equal",
         describe(indices.shape), describe(array.shape));
  }
  return Selection{array.slice(axis, 0, 1), {picker_for(indices, array, axis, axis)}}.gather(context);
}

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_index(pk_array array, const pk_index* indices, uint32_t count, pk_array* view) {
  return make_array(__func__, view,
                    [&] { return Array(Indexer(array_of(array), given(indices, count, "indices"), nullptr).view()); });
}

pk_status pk_array_get(pk_queue queue, pk_array array, const pk_index* indices, uint32_t count, pk_array* result) {
  return make_array(__func__, result, [&]() -> Array {
    const Session session(queue);
    const Array whole = array_of(array);
    const std::span list = given(indices, count, "indices");
    if (const auto mask = whole_mask(whole, list)) {
      const Array bits = whole.with_type(raw(whole.dtype));
      return select(session, {.code = "y", .operands = {Operand::elements(bits), Operand::elements(*mask)}})
          .with_type(whole.dtype);
    }
    const Indexer indexer(whole, list, session.operator->());
    return indexer.is_view() ? indexer.view() : indexer.selection().gather(session);
  });
}

pk_status pk_array_set(pk_queue queue, pk_array array, const pk_index* indices, uint32_t count, const pk_value* value) {
  return entry(__func__, [&] {
    const Session session(queue);
    const Array whole = array_of(array);
    const std::span list = given(indices, count, "indices");
    const bool is_single = given(value, "value").kind != PK_VALUE_ARRAY || array_of(value->array, "value").rank() == 0;
    if (const auto mask = whole_mask(whole, list); mask && is_single) {
      const Operand single = Operand::of(*value, whole.dtype, "value");
      map(session,
          {.code = "x ? y : z",
           .operands = {Operand::elements(*mask), single, Operand::elements(whole)},
           .dtype = whole.dtype},
          &whole);
      return;
    }
    const Indexer indexer(whole, list, session.operator->());
    if (indexer.is_view()) return assign(session, indexer.view(), *value);
    indexer.selection().scatter(session, whole, *value);
  });
}

pk_status pk_array_take(pk_queue queue, pk_array array, pk_array indices, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&] {
    const Session session(queue);
    Array source = array_of(array);
    const size_t place = resolve_axis(session, source, axis);
    return take(session, source, array_of(indices, "indices"), place);
  });
}

pk_status pk_array_take_along(pk_queue queue, pk_array array, pk_array indices, int32_t axis, pk_array* result) {
  return make_array(__func__, result, [&] {
    const Session session(queue);
    Array source = array_of(array);
    const size_t place = resolve_axis(session, source, axis);
    return take_along(session, source, array_of(indices, "indices"), place);
  });
}
