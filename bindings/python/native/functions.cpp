// The array API standard's functions that make, rearrange and multiply arrays.
#include <polykern/product.h>

#include <cstring>

#include "values.hpp"

namespace pk::python {
namespace {

// As in NumPy, a part of a broadcast view is read-only too: a write to it would show in all its repeats.
Array read_only(const Array& array) { return view(array, pk_array_read_only); }

// Calls a function that fills a view for each array, and passes each, on its own array's device, through `finish`.
ArrayTuple views(const Arrays& arrays, Array (*finish)(const Array&), const auto& function, const auto&... arguments) {
  std::vector<pk_array> made(arrays.handles.size());
  check(function(arrays.handles.data(), made.size(), arguments..., made.data()));
  std::vector<Array> owned;
  for (size_t index = 0; index < made.size(); ++index)
    owned.emplace_back(Array::from(arrays.kept[index])->device, made[index]);
  nb::list finished;
  for (const Array& array : owned) finished.append(finish(array));
  return nb::tuple(finished);
}

// With no `value`, the contents are undefined.
Array filled(Device& device, pk_dtype dtype, const int64_t* shape, uint32_t rank,
             const std::optional<pk_value>& value) {
  return value ? compute(device, pk_array_full, dtype, shape, rank, &*value)
               : compute(device, pk_array_create, dtype, shape, rank);
}

// An end of linspace. One with axes is left to Python.
struct End : Number {
  using Number::Number;
  static bool claims(nb::handle object) {
    const Array* array = Array::from(object);
    return array != nullptr ? array->info().rank == 0 : Number::claims(object);
  }
};

// The number of a diagonal. Those past 64 bits are as far outside any matrix as the last within them.
struct Diagonal {
  static constexpr auto hint = hint_of("int");
  explicit Diagonal(nb::handle object) : number(PyNumber_AsSsize_t(object.ptr(), nullptr)) {
    if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  }
  static bool claims(nb::handle object) { return PyIndex_Check(object.ptr()) != 0; }

  int64_t number;
};

void bind_creation(nb::module_& module) {
  const auto dtype = "dtype"_a = nb::none();
  const auto device = "device"_a = nb::none();
  using Fill = std::tuple<const char*, const char*, std::optional<pk_value>>;
  for (const auto& [name, like, fill] :
       {Fill{"empty", "empty_like", std::nullopt}, Fill{"zeros", "zeros_like", pk_value_bool(0)},
        Fill{"ones", "ones_like", pk_value_bool(1)}}) {
    module.def(
        name,
        [value = fill](const Shape& shape, const DTypeChoice& dtype, const DeviceChoice& choice) {
          Device& device = *choice;
          return filled(device, dtype.value_or(device.default_float), shape.data(), shape.size(), value);
        },
        "shape"_a, dtype, nb::kw_only(), device);
    module.def(
        like,
        [value = fill](const Array& x, const DTypeChoice& dtype, const DeviceChoice& device) {
          const pk_array_info info = x.info();
          return filled(device.value_or(x.device), dtype.value_or(info.dtype), info.shape, info.rank, value);
        },
        "x"_a, dtype, nb::kw_only(), device);
  }
  module.def(
      "full",
      [](const Shape& shape, const Operand& fill, const DTypeChoice& dtype, const DeviceChoice& device) {
        return filled(fill.array() != nullptr ? device.value_or(fill.array()->device) : *device, dtype, shape.data(),
                      shape.size(), fill.value());
      },
      "shape"_a, "fill_value"_a, dtype, nb::kw_only(), device);
  module.def(
      "full_like",
      [](const Array& x, const Operand& fill, const DTypeChoice& choice, const DeviceChoice& device) {
        const pk_array_info info = x.info();
        return filled(device.value_or(x.device), choice.value_or(info.dtype), info.shape, info.rank, fill.value());
      },
      "x"_a, "fill_value"_a, dtype, nb::kw_only(), device);
  module.def(
      "arange",
      [](const Number& start, const Number& stop, const Number& step, const DTypeChoice& dtype,
         const DeviceChoice& device) {
        // As in NumPy, narrow ends don't make the range narrow.
        std::array numbers = {start.value(), stop.value(), step.value()};
        for (pk_value& number : numbers) number.dtype = PK_DTYPE_AUTO;
        const bool has_both = stop.pointer() != nullptr;
        return compute(*device, pk_array_arange, dtype, has_both ? numbers.data() : nullptr, &numbers[has_both ? 1 : 0],
                       step.pointer() != nullptr ? &numbers[2] : nullptr);
      },
      "start"_a, "stop"_a = nb::none(), "step"_a = 1, dtype, nb::kw_only(), device);
  module.def(
      "linspace",
      [](const End& start, const End& stop, int64_t count, bool endpoint, const DTypeChoice& dtype,
         const DeviceChoice& device) {
        return compute(*device, pk_array_linspace, dtype, &start.value(), &stop.value(), count, endpoint);
      },
      "start"_a, "stop"_a, "num"_a = 50, "endpoint"_a = true, nb::kw_only(), dtype, device);
  module.def(
      "eye",
      [](int64_t rows, std::optional<int64_t> columns, const Diagonal& k, const DTypeChoice& dtype,
         const DeviceChoice& device) {
        return compute(*device, pk_array_eye, dtype, rows, columns.value_or(rows), k.number);
      },
      "n_rows"_a, "n_cols"_a = nb::none(), "k"_a = 0, dtype, nb::kw_only(), device);
  for (const uint32_t upper : {0, 1}) {
    module.def(
        upper != 0 ? "triu" : "tril",
        [upper](const Array& x, const Diagonal& k) { return compute(x.device, pk_array_triangle, x, upper, k.number); },
        "x"_a, "k"_a = 0);
  }
  module.def(
      "meshgrid",
      [](const nb::args& arrays, const char* indexing) -> ArrayTuple {
        const bool cartesian = std::strcmp(indexing, "xy") == 0;
        if (!cartesian && std::strcmp(indexing, "ij") != 0)
          fail(PyExc_ValueError, "`indexing` is '%s'; pass 'xy' or 'ij'", indexing);
        if (arrays.empty()) return nb::tuple();
        const Arrays given(arrays);
        nb::list vectors;
        for (const nb::object& array : given.kept) vectors.append(array.attr("reshape")(-1));
        return views(Arrays(vectors), copy_of, pk_array_meshgrid, cartesian);
      },
      "arrays"_a, "indexing"_a = "xy");
}

Array roll(const Array& x, const Shape& given_shifts, const Axes& given_axes) {
  if (given_shifts.size() == given_axes.size() && given_axes.data() != nullptr)
    return compute(x.device, pk_array_roll, x, given_shifts.data(), given_axes.data(), given_axes.size());
  std::vector<int64_t> shifts(given_shifts.data(), given_shifts.data() + given_shifts.size());
  std::vector<int32_t> axes(given_axes.data(), given_axes.data() + given_axes.size());
  if (given_axes.data() == nullptr) axes = {PK_AXIS_FLAT};
  if (shifts.size() == 1) shifts.assign(axes.size(), int64_t{shifts[0]});
  if (axes.size() == 1) axes.assign(shifts.size(), int32_t{axes[0]});
  if (shifts.size() != axes.size()) fail(PyExc_ValueError, "got %zu shifts for %zu axes", shifts.size(), axes.size());
  return compute(x.device, pk_array_roll, x, shifts.data(), axes.data(), axes.size());
}

void bind_manipulation(nb::module_& module) {
  const auto along = [](decltype(&pk_array_flip) function) {
    return [function](const Array& x, const Axes& axes) { return offered_view(x, function, axes.data(), axes.size()); };
  };
  module.def("flip", along(pk_array_flip), "x"_a, "axis"_a = nb::none(), "The result is a view.");
  define_with_method(module, "squeeze", along(pk_array_squeeze), "axis"_a = nb::none());
  module.def("expand_dims", along(pk_array_expand), "x"_a, "axis"_a = 0);
  module.def("permute_dims", along(pk_array_transpose), "x"_a, "axes"_a = nb::none());
  module.def("transpose", along(pk_array_transpose), "x"_a, "axes"_a = nb::none());
  module.def(
      "moveaxis",
      [](const Array& x, const Axes& from, const Axes& to) {
        if (from.size() != to.size())
          fail(PyExc_ValueError, "got %u sources and %u destinations", from.size(), to.size());
        return offered_view(x, pk_array_move_axes, from.data(), to.data(), from.size());
      },
      "x"_a, "source"_a, "destination"_a);
  module.def(
      "broadcast_to",
      [](const Array& x, const Shape& shape) {
        return read_only(view(x, pk_array_broadcast, shape.data(), shape.size()));
      },
      "x"_a, "shape"_a);
  module.def(
      "broadcast_arrays",
      [](const nb::args& arrays) -> ArrayTuple {
        if (arrays.empty()) return nb::tuple();
        return views(Arrays(arrays), read_only, pk_array_broadcast_together);
      },
      "arrays"_a);
  const auto joining = [](decltype(&pk_array_stack) function) {
    return [function](const Arrays& arrays, const Axis& axis) {
      return compute(arrays.device(), function, arrays.handles.data(), arrays.handles.size(), axis);
    };
  };
  module.def("concat", joining(pk_array_concatenate), "arrays"_a, "axis"_a.none() = 0);
  module.def("stack", joining(pk_array_stack), "arrays"_a, "axis"_a = 0);
  module.def(
      "unstack",
      [](const Array& x, const Axis& axis) -> ArrayTuple {
        const int32_t first = 0;
        return nb::tuple(nb::cast(view(x, pk_array_move_axes, &axis.number, &first, 1)));
      },
      "x"_a, nb::kw_only(), "axis"_a = 0);
  module.def("roll", roll, "x"_a, "shift"_a, "axis"_a = nb::none());
  module.def(
      "tile",
      [](const Array& x, const Shape& counts) {
        return compute(x.device, pk_array_tile, x, counts.data(), counts.size());
      },
      "x"_a, "repetitions"_a);
  module.def(
      "diff",
      [](const Array& x, int64_t order, const Axis& axis, const Operand& before, const Operand& after) {
        return compute(x.device, pk_array_diff, x, axis, order, before.with_own_type(x.device).pointer(),
                       after.with_own_type(x.device).pointer());
      },
      "x"_a, "n"_a = 1, "axis"_a = -1, "prepend"_a = nb::none(), "append"_a = nb::none());
  define_with_method(
      module, "repeat",
      [](const Array& x, const Operand& counts, const Axis& axis) {
        return compute(x.device, pk_array_repeat, x, counts.pointer(), axis);
      },
      "repeats"_a, "axis"_a = nb::none());
  const auto taking = [](decltype(&pk_array_take) function) {
    return [function](const Array& x, const Array& indices, const Axis& axis) {
      return as_result(compute(x.device, function, x, indices, axis));
    };
  };
  define_with_method(module, "take", taking(pk_array_take), "indices"_a, "axis"_a = nb::none());
  module.def("take_along_axis", taking(pk_array_take_along), "x"_a, "indices"_a, "axis"_a.none() = -1);
}

// A count of the left array's last axes and the right one's first, or the two lists of them.
struct PairedAxes {
  static constexpr auto hint = hint_of("int | tuple[collections.abc.Sequence[int], collections.abc.Sequence[int]]");
  explicit PairedAxes(nb::handle object) : lists(nb::borrow(object)) {
    if (PySequence_Check(object.ptr()) == 0) {
      const int32_t count = Axis(object);
      if (count < 0) fail(PyExc_ValueError, "the count of axes is negative");
      const nb::object range = nb::module_::import_("builtins").attr("range");
      lists = nb::make_tuple(range(-count, 0), range(count));
    }
    if (nb::len(lists) != 2) fail(PyExc_ValueError, "`axes` is %.100R; pass a count, or two sequences", object.ptr());
  }

  nb::object lists;
};

void bind_products(nb::module_& module) {
  module.def(
      "matmul",
      [](const Array& x, const Array& y, const Output& out, const DTypeChoice& dtype, const Operand& alpha,
         const Operand& beta, const Array* addend, bool tf32) {
        const pk_product_options options{.struct_size = sizeof options,
                                         .flags = tf32 ? uint64_t{PK_PRODUCT_TF32} : 0,
                                         .alpha = alpha.value(),
                                         .beta = beta.value(),
                                         .addend = addend != nullptr ? addend->handle : nullptr,
                                         .dtype = dtype};
        return out.compute(x.device, pk_array_multiply_add, x, y, &options);
      },
      "x1"_a, "x2"_a, "out"_a = nb::none(), nb::kw_only(), "dtype"_a = nb::none(), "alpha"_a = nb::none(),
      "beta"_a = nb::none(), "addend"_a = nb::none(), "tf32"_a = false,
      "Give alpha * (x1 @ x2) + beta * addend. With `tf32`, matrix units may round float32 factors to 11 bits.");
  module.def(
      "tensordot",
      [](const Array& x, const Array& y, const PairedAxes& axes) {
        const Axes left(nb::object(axes.lists[0])), right(nb::object(axes.lists[1]));
        if (left.size() != right.size())
          fail(PyExc_ValueError, "%u axes can't pair with %u", left.size(), right.size());
        return compute(x.device, pk_array_tensordot, x, y, left.data(), right.data(), left.size());
      },
      "x1"_a, "x2"_a, "axes"_a = 2);
  module.def(
      "vecdot",
      [](const Array& x, const Array& y, const Axis& axis) {
        return as_result(compute(x.device, pk_array_vecdot, x, y, axis));
      },
      "x1"_a, "x2"_a, nb::kw_only(), "axis"_a = -1);
}

}  // namespace

void bind_functions(nb::module_& module) {
  bind_creation(module);
  bind_manipulation(module);
  bind_products(module);
}

}  // namespace pk::python
