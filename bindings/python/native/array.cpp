// The Array class: its attributes and indexing, and its way to and from the host.
#include <polykern/algorithms.h>

#include <algorithm>

#include "values.hpp"

namespace pk::python {
namespace {

using Self = nb::pointer_and_handle<Array>;
using IntegerTuple = nb::typed<nb::tuple, int, nb::ellipsis>;

IntegerTuple tuple_of(const int64_t* numbers, uint32_t count) {
  nb::list list;
  for (uint32_t index = 0; index < count; ++index) list.append(numbers[index]);
  return nb::tuple(list);
}

IntegerTuple shape_of(const Array& array) {
  const pk_array_info info = array.info();
  return tuple_of(info.shape, info.rank);
}

nb::object item(const Array& array) {
  if (array.info().size != 1) {
    fail(PyExc_ValueError, "the array has the shape %R, not one element; reduce it first, with any, all or sum",
         shape_of(array).ptr());
  }
  pk_value value{};
  run(pk_array_read_element, array.device.queue(), array, 0, &value);
  return number_of(value);
}

class Key {
 public:
  Key(const Array& array, nb::handle key) : device_(array.device) {
    if (!PyTuple_Check(key.ptr())) {
      add(key);
      return;
    }
    for (const nb::handle item : nb::borrow<nb::tuple>(key)) add(item);
  }

  Array get(const Array& array) const {
    if (has(PK_INDEX_ARRAY)) {
      Array gathered = compute(device_, [&](pk_queue queue, pk_array* result) {
        return blame_key(pk_array_get(queue, array, indices_.data(), count_, result));
      });
      return has(PK_INDEX_ELLIPSIS) ? std::move(gathered) : as_result(std::move(gathered));
    }
    Array part(device_);
    check(blame_key(pk_array_index(array, indices_.data(), count_, &part.handle)));
    part.has_axes = has(PK_INDEX_SLICE) || has(PK_INDEX_NEW_AXIS) || part.info().rank != 0;
    if (!has(PK_INDEX_ELLIPSIS) && !part.has_axes) return as_result(copy_of(part));
    return array.is_value ? copy_of(part) : std::move(part);
  }

  template <class Function>
  void set(const Function& function, const Array& array, const pk_value& value) const {
    try {
      run(function, device_.queue(), array.handle, indices_.data(), count_, &value);
    } catch (const nb::python_error& error) {
      // Where the key is at fault and not the value, reading raises the fitting type.
      if (error.type().is(PyExc_ValueError) || error.type().is(PyExc_TypeError)) get(array);
      throw;
    }
  }

 private:
  // A key of the wrong shape or type is an IndexError to Python.
  static pk_status blame_key(pk_status status) {
    const pk_code code = pk_status_code(status);
    const bool is_bad_key = code == PK_ERROR_INVALID_ARGUMENT || code == PK_ERROR_INVALID_TYPE;
    return is_bad_key ? pk_status_create(PK_ERROR_OUT_OF_RANGE, pk_status_message(status)) : status;
  }

  bool has(uint32_t kind) const {
    return std::any_of(indices_.data(), indices_.data() + count_,
                       [&](const pk_index& each) { return each.kind == kind; });
  }

  void add(nb::handle item) {
    if (count_ == indices_.size()) fail(PyExc_IndexError, "the key has more indices than any array has axes");
    pk_index& index = indices_[count_++] = {};
    PyObject* const pointer = item.ptr();
    if (PySlice_Check(pointer)) {
      index.kind = PK_INDEX_SLICE;
      if (PySlice_Unpack(pointer, &index.start, &index.stop, &index.step) != 0) throw nb::python_error();
    } else if (item.is_none() || pointer == Py_Ellipsis) {
      index.kind = item.is_none() ? PK_INDEX_NEW_AXIS : PK_INDEX_ELLIPSIS;
    } else if (const Array* array = Array::from(item); array != nullptr && !is_integer_value(*array)) {
      index = {.kind = PK_INDEX_ARRAY, .array = array->handle};
    } else {
      const nb::object plain = PyLong_CheckExact(pointer) ? nb::borrow(item)
                               : array != nullptr         ? item.attr("item")()
                                                          : helper("_host", "as_index")(item, device());
      if (const Array* uploaded = Array::from(plain)) {
        kept_.push_back(plain);
        index = {.kind = PK_INDEX_ARRAY, .array = uploaded->handle};
        return;
      }
      index = {.kind = PK_INDEX_INTEGER, .start = PyNumber_AsSsize_t(plain.ptr(), PyExc_IndexError)};
      if (PyErr_Occurred() != nullptr) throw nb::python_error();
    }
  }

  nb::object device() const { return nb::find(&device_); }

  Device& device_;
  std::array<pk_index, 2 * PK_MAX_RANK + 1> indices_;
  uint32_t count_ = 0;
  std::vector<nb::object> kept_;
};

template <decltype(&pk_array_set) function>
void set_item(const Array& array, nb::handle key, nb::handle value) {
  if (array.is_value) refuse_to_write_value("the target");
  nb::object uploaded;
  std::optional<Operand> operand = Operand::from(value);
  if (!operand) {
    if (is_host_array(value)) {
      value = uploaded = helper("_host", "asarray")(value, "dtype"_a = dtype_object(array.info().dtype),
                                                    "device"_a = nb::find(&array.device));
    }
    operand.emplace(value);
  }
  Key(array, key).set(function, array, operand->value());
}

void update(pk_function function, const Array& array, nb::handle key, const Operand& value) {
  if (array.is_value) refuse_to_write_value("the target");
  const auto updating = [&](pk_queue queue, auto... rest) { return pk_array_update(queue, function, rest...); };
  Key(array, key).set(updating, array, value.value());
}

void set_shape(Array& array, const Shape& shape) {
  if (array.is_value) refuse_to_write_value("the target");
  Array reshaped(array.device);
  check(pk_array_reshape(nullptr, array, shape.data(), shape.size(), PK_COPY_NEVER, &reshaped.handle));
  std::swap(array.handle, reshaped.handle);
  array.has_axes = false;
}

int64_t length(const Array& array) {
  const pk_array_info info = array.info();
  if (info.rank == 0) fail(PyExc_TypeError, "an array without axes has no length");
  return info.shape[0];
}

nb::int_ as_index(const Array& array) {
  const pk_array_info info = array.info();
  if (info.rank != 0 || !is_integer(info.dtype))
    fail(PyExc_TypeError, "only an array of integers without axes can stand for an integer");
  return nb::int_(item(array));
}

Array swap_last_axes(const Array& array) {
  if (array.info().rank < 2)
    fail(PyExc_ValueError, "a matrix has two axes, but the shape is %R", shape_of(array).ptr());
  const int32_t from = -1, to = -2;
  return view(array, pk_array_move_axes, &from, &to, 1);
}

uint64_t address_of(const Array& array) {
  const Location location(array);
  uint64_t address = 0;
  check(pk_buffer_get_address(location.buffer.get(), &address));
  return address + location.offset;
}

// The copy of a value is a value.
Array copy_as(Device& device, const Array& array, pk_dtype dtype) {
  Array copy = compute(device, pk_array_copy, array, dtype);
  copy.is_value = array.is_value;
  return copy;
}

ArrayObject astype(Self array, const DTypeChoice& dtype, bool copy, const DeviceChoice& choice) {
  Device& source = array.p->device;
  Device& device = choice.value_or(source);
  const pk_dtype own = array.p->info().dtype;
  if (!copy && &device == &source && dtype.value_or(own) == own) return nb::borrow(array.h);
  return nb::cast(copy_as(device, *array.p, dtype));
}

void bind_attributes(nb::class_<Array>& type) {
  type.def_prop_ro("dtype", [](const Array& array) { return dtype_object(array.info().dtype); })
      .def_prop_ro(
          "device", [](const Array& array) { return &array.device; }, nb::rv_policy::reference)
      .def_prop_rw("shape", shape_of, set_shape)
      .def_prop_ro("ndim", [](const Array& array) { return array.info().rank; })
      .def_prop_ro("size", [](const Array& array) { return array.info().size; })
      .def_prop_ro(
          "strides", [](const Array& array) { return tuple_of(array.info().strides, array.info().rank); }, "In bytes.")
      .def_prop_ro("itemsize", [](const Array& array) { return info_from(pk_dtype_get_info, array.info().dtype).size; })
      .def_prop_ro(
          "nbytes",
          [](const Array& array) { return array.info().size * info_from(pk_dtype_get_info, array.info().dtype).size; })
      .def_prop_ro(
          "contiguous", [](const Array& array) { return array.info().contiguous != 0; },
          "Whether it is row-major and without gaps, as kernels need it.")
      .def_prop_ro("read_only", [](const Array& array) { return array.is_value || array.info().read_only != 0; })
      .def_ro("_is_value", &Array::is_value)
      .def_prop_ro("address", address_of, "The device's pointer to the first element.")
      .def_prop_ro(
          "T", [](const Array& array) { return offered_view(array, pk_array_transpose, nullptr, 0); },
          "A view with the axes in reverse order.")
      .def_prop_ro("mT", swap_last_axes, "A view with the last two axes exchanged.")
      .def("__len__", length)
      .def(
          "copy", [](const Array& array) { return copy_as(array.device, array, PK_DTYPE_AUTO); }, "A row-major copy.")
      .def(
          "view",
          [](const Array& array, const DTypeChoice& dtype) {
            return offered_view(array, pk_array_reinterpret, dtype.value_or(array.info().dtype));
          },
          "dtype"_a = nb::none(), "The same bytes as another element type.")
      .def(
          "to_device",
          [](Self array, const DeviceChoice& device, nb::handle stream) {
            if (!stream.is_none()) fail(PyExc_ValueError, "to_device takes no stream; call it inside `with queue:`");
            return astype(array, DTypeChoice(nb::none()), false, device);
          },
          "device"_a, nb::kw_only(), "stream"_a = nb::none(),
          "The array itself if it is on `device`, or else a copy there.")
      .def(
          "__getitem__", [](const Array& array, nb::handle key) { return Key(array, key).get(array); }, "key"_a.none())
      .def("__setitem__", set_item<pk_array_set>, "key"_a.none(), "value"_a)
      .def("set_distinct", set_item<pk_array_set_distinct>, "key"_a.none(), "value"_a,
           "x[key] = value for indices that name no element twice, which spares the search for the last write.")
      .def("__iter__", [](Self array) -> nb::typed<nb::iterator, Array> {
        const nb::module_ builtins = nb::module_::import_("builtins");
        return nb::iter(builtins.attr("map")(array.h.attr("__getitem__"), builtins.attr("range")(length(*array.p))));
      });
}

void bind_conversions(nb::class_<Array>& type) {
  type.def("item", item, nb::sig("def item(self) -> typing.Any"), "Wait, and give the only element as a Python number.")
      .def("__bool__", [](const Array& array) { return nb::bool_(item(array)); })
      .def("__int__", [](const Array& array) { return nb::int_(item(array)); })
      .def("__float__", [](const Array& array) { return nb::float_(item(array)); })
      .def(
          "__complex__", [](const Array& array) { return nb::handle(&PyComplex_Type)(item(array)); },
          nb::sig("def __complex__(self) -> complex"))
      .def("__index__", as_index);
  for (const auto& [name, function, signature] : std::initializer_list<std::array<const char*, 3>>{
           {"tolist", "to_list", "def tolist(self) -> typing.Any"},
           {"__array__", "to_numpy",
            "def __array__(self, dtype: typing.Any = None, copy: bool | None = None) -> typing.Any"},
           {"__array_namespace__", "namespace",
            "def __array_namespace__(self, *, api_version: str | None = None) -> types.ModuleType"},
           {"__repr__", "describe", "def __repr__(self) -> str"},
           {"__str__", "spell", "def __str__(self) -> str"},
           {"__format__", "format_with", "def __format__(self, specification: str, /) -> str"},
           {"__reduce__", "reduce", "def __reduce__(self) -> tuple[typing.Any, ...]"},
           {"__copy__", "duplicate", "def __copy__(self) -> polykern._core.Array"},
           {"__deepcopy__", "duplicate", "def __deepcopy__(self, memo: object, /) -> polykern._core.Array"}}) {
    type.def(
        name,
        [in_python = function](nb::handle self, const nb::args& args, const nb::kwargs& keywords) {
          return helper("_host", in_python)(self, *args, **keywords);
        },
        nb::sig(signature));
  }
}

Array upload(nb::handle object, const DTypeChoice& dtype, const DeviceChoice& device) {
  const HostMemory host(object, PyBUF_STRIDES);
  if (host.itemsize != info_from(pk_dtype_get_info, dtype).size) fail(PyExc_ValueError, "the elements' sizes differ");
  return compute(*device, pk_array_from_host, dtype, host.shape, host.ndim, host.buf, host.strides);
}

void download(const Array& array, nb::handle object) {
  const HostMemory host(object, PyBUF_WRITABLE);
  const pk_array_info info = array.info();
  if (host.len != info.size * info_from(pk_dtype_get_info, info.dtype).size) fail(PyExc_ValueError, "the sizes differ");
  run(pk_array_read, array.device.queue(), array, host.buf, nullptr);
}

}  // namespace

void bind_array(nb::module_& module) {
  nb::class_<Array> type(module, "Array", nb::is_final(), nb::is_weak_referenceable(), nb::pooled(),
                         nb::type_slots(operator_slots()),
                         "An n-dimensional array on a device. Make one with asarray, zeros and the like.");
  type.def(nb::new_([](const Shape& shape, const DTypeChoice& dtype, const DeviceChoice& device) {
             return nb::cast(compute(*device, pk_array_create, dtype, shape.data(), shape.size()));
           }),
           "shape"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(), "The same as `empty`.");
  bind_attributes(type);
  bind_conversions(type);
  define_with_method(module, "astype", &astype, "dtype"_a, nb::kw_only(), "copy"_a = true, "device"_a = nb::none(),
                     "Convert each element. Unless `copy`, an array that needs no change is returned as it is.");
  module.def("matrix_transpose", swap_last_axes, "x"_a, "A view with the last two axes exchanged.");
  module.def("_update", update, "function"_a, "x"_a, "key"_a.none(), "value"_a);
  module.def("_upload", upload, "host"_a, "dtype"_a, "device"_a);
  module.def("_download", download, "x"_a, "host"_a);
}

}  // namespace pk::python
