#include "values.hpp"

#include <cmath>
#include <limits>
#include <map>

namespace pk::python {
namespace {

std::array<nb::handle, PK_DTYPE_COMPLEX128 + 1> dtypes;

template <class Integer>
Integer integer_from(nb::handle object) {
  const Py_ssize_t number = PyNumber_AsSsize_t(object.ptr(), PyExc_OverflowError);
  if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  // The lowest axis means all of them.
  if (number <= std::numeric_limits<Integer>::min() || number > std::numeric_limits<Integer>::max())
    fail(helper("_errors", "OutOfRangeError"), "%zd is far past any array's axes", number);
  return static_cast<Integer>(number);
}

nb::object on_host(nb::handle number) {
  const Array* array = Array::from(number);
  if (array == nullptr) return nb::borrow(number);
  if (array->info().size != 1)
    fail(PyExc_ValueError, "got the shape %R where a number belongs; pass a single one", number.attr("shape").ptr());
  return number.attr("item")();
}

DTypeObject result_type(const nb::args& operands) {
  if (operands.empty()) fail(PyExc_ValueError, "result_type needs an array or an element type");
  std::vector<pk_value> values;
  const Device* device = nullptr;
  for (const nb::handle object : operands) {
    if (object.is_none()) fail(PyExc_TypeError, "None has no element type");
    const std::optional<Operand> operand = Operand::from(object);
    const auto dtype = [&] {
      return DTypeChoice(PyType_Check(object.ptr()) ? nb::borrow(object) : nb::getattr(object, "dtype", object));
    };
    values.push_back(operand ? operand->value() : pk_value{.kind = PK_VALUE_BOOL, .dtype = dtype()});
    if (operand && operand->array() != nullptr) device = &operand->array()->device;
  }
  pk_dtype dtype = PK_DTYPE_AUTO;
  run(pk_result_type, device != nullptr ? device->queue() : nullptr, values.data(), values.size(), &dtype);
  return dtype_object(dtype);
}

DTypeObject named_type(const DTypeChoice& dtype) {
  if (dtype == PK_DTYPE_AUTO) fail(PyExc_TypeError, "None is no element type; pass one such as float64");
  return dtype_object(dtype);
}

nb::object equals(const DType& dtype, nb::handle other) {
  if (nb::isinstance<DType>(other)) return nb::bool_(nb::inst_ptr<DType>(other) == &dtype);
  return helper("_host", "is_dtype")(dtype.info.name, other);
}

Py_hash_t hash_of(const DType& dtype) {
  static std::array<std::optional<Py_hash_t>, dtypes.size()> hashes;
  std::optional<Py_hash_t>& hash = hashes.at(dtype.code);
  if (!hash) hash = nb::cast<Py_hash_t>(helper("_host", "dtype_hash")(dtype.info.name));
  return *hash;
}

// Devices compare with selectors, as types do with their names.
void bind_device_comparison() {
  nb::borrow<nb::class_<Device>>(nb::type<Device>())
      .def(
          "__eq__", [](nb::handle self, nb::handle other) { return helper("_host", "is_device")(self, other); },
          "other"_a.none(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](nb::handle self) { return nb::hash(nb::str(self)); });
}

}  // namespace

DTypeObject dtype_object(pk_dtype code) { return nb::borrow(dtypes.at(code)); }

DTypeChoice::DTypeChoice(nb::handle object) {
  if (object.is_none()) return;
  if (object.type().is(dtypes[PK_DTYPE_BOOL].type())) {
    code = nb::inst_ptr<DType>(object)->code;
    return;
  }
  if (nb::isinstance<nb::str>(object) && pk_dtype_from_name(Text(object), &code) == PK_OK) return;
  const nb::object name = helper("_host", "dtype_name")(object);
  if (pk_dtype_from_name(Text(name), &code) != PK_OK)
    fail(PyExc_TypeError, "arrays can't hold %.100R; use bool, or a type of numbers such as float32", name.ptr());
}

const Array* Array::from(nb::handle object) {
  static const nb::handle type = nb::type<Array>();
  return object.type().is(type) && nb::inst_ready(object) ? nb::inst_ptr<Array>(object) : nullptr;
}

void refuse_to_write_value(const char* role) {
  fail(PyExc_TypeError,
       "%s is an element or a result without axes, which is a value and can't be written; "
       "take the view x[i, ...], or make an array of it with asarray",
       role);
}

Location::Location(pk_array array) {
  pk_buffer handle = nullptr;
  run(pk_array_get_buffer, array, &handle, &offset);
  buffer.reset(handle);
}

Array offered(const Array& source, Array view) {
  if (!source.is_value) return view;
  return view.info().rank == 0 ? as_result(std::move(view)) : copy_of(view);
}

ArrayTuple tuple_of(Device& device, const std::vector<pk_array>& handles) {
  nb::list arrays;
  for (const pk_array handle : handles) {
    if (handle != nullptr) arrays.append(Array(device, handle));
  }
  return nb::tuple(arrays);
}

Output::Output(nb::handle object) : object(object), array(Array::from(object)) {
  if (array == nullptr && !object.is_none())
    fail(PyExc_TypeError, "`out` is an object of type %U; pass a polykern.Array", nb::inst_name(object).ptr());
  if (array != nullptr && array->is_value) refuse_to_write_value("`out`");
}

bool is_host_array(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()) || PyRange_Check(object.ptr()) ||
         nb::hasattr(object, "__array__");
}

ArrayObject uploaded(nb::handle object, const Array* near) {
  if (Array::from(object) != nullptr) return nb::borrow(object);
  return helper("_host", "asarray")(object, "device"_a = near != nullptr ? nb::find(&near->device) : nb::none());
}

bool Operand::claims(nb::handle object) {
  PyObject* const pointer = object.ptr();
  return Array::from(object) != nullptr || object.is_none() || PyFloat_Check(pointer) || PyLong_Check(pointer) ||
         !is_host_array(object) || !nb::hasattr(object, "__len__");
}

Operand::Operand(nb::handle object) {
  if (object.is_none()) return;
  const std::optional<Operand> operand = from(object);
  if (!operand) {
    fail(PyExc_TypeError, "got an object of type %U; pass a number, or an array from polykern.asarray",
         nb::inst_name(object).ptr());
  }
  *this = *operand;
}

std::optional<Operand> Operand::from(nb::handle object) {
  Operand operand;
  PyObject* const pointer = object.ptr();
  if ((operand.array_ = Array::from(object)) != nullptr) {
    operand.value_ = {.kind = PK_VALUE_ARRAY, .array = operand.array_->handle};
  } else if (PyBool_Check(pointer)) {
    operand.value_ = {.kind = PK_VALUE_BOOL, .integer = pointer == Py_True};
  } else if (PyFloat_CheckExact(pointer)) {
    operand.value_ = {.kind = PK_VALUE_FLOAT, .real = PyFloat_AsDouble(pointer)};
  } else if (PyLong_Check(pointer)) {
    operand.set_integer(object);
  } else if (operand.set_numpy_scalar(object)) {
    return operand;
  } else if (PyFloat_Check(pointer) || PyComplex_Check(pointer)) {
    operand.value_ = {.kind = PyFloat_Check(pointer) ? PK_VALUE_FLOAT : PK_VALUE_COMPLEX,
                      .real = PyComplex_RealAsDouble(pointer),
                      .imag = PyComplex_ImagAsDouble(pointer)};
  } else {
    return {};
  }
  return operand;
}

Operand Operand::with_own_type(const Device& device) const {
  if (value_.dtype != PK_DTYPE_AUTO) return *this;
  Operand typed = *this;
  if (value_.kind == PK_VALUE_INT) typed.value_.dtype = PK_DTYPE_INT64;
  if (value_.kind == PK_VALUE_FLOAT) typed.value_.dtype = device.default_float;
  if (value_.kind == PK_VALUE_COMPLEX)
    typed.value_.dtype = device.default_float == PK_DTYPE_FLOAT64 ? PK_DTYPE_COMPLEX128 : PK_DTYPE_COMPLEX64;
  return typed;
}

// NumPy's scalars keep their type. A class of them is remembered, so that Python sees only its first.
bool Operand::set_numpy_scalar(nb::handle object) {
  static std::vector<std::pair<nb::handle, const DType*>> known;
  for (const auto& [type, dtype] : known) {
    if (!object.type().is(type)) continue;
    if (dtype->info.kind == PK_VALUE_FLOAT) {
      value_ = pk_value_float(Real(object));
    } else if (dtype->info.kind == PK_VALUE_COMPLEX) {
      const nb::object number = nb::handle(&PyComplex_Type)(object);
      value_ = pk_value_complex(PyComplex_RealAsDouble(number.ptr()), PyComplex_ImagAsDouble(number.ptr()));
    } else if (dtype->info.kind == PK_VALUE_BOOL) {
      value_ = pk_value_bool(static_cast<bool>(nb::bool_(object)) ? 1 : 0);
    } else {
      set_integer(nb::int_(object));
    }
    value_.dtype = dtype->code;
    return true;
  }
  if (!nb::hasattr(object, "dtype")) return false;
  const nb::object number = helper("_host", "scalar_value")(object);
  if (number.is_none()) return false;
  *this = Operand(number);
  value_.dtype = DTypeChoice(object.attr("dtype"));
  if (!nb::hasattr(object, "__len__"))
    known.emplace_back(object.type().inc_ref(), nb::inst_ptr<DType>(dtypes.at(value_.dtype)));
  return true;
}

void Operand::set_integer(nb::handle object) {
  int overflow = 0;
  value_ = {.kind = PK_VALUE_INT, .integer = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow)};
  if (overflow == 0) return;
  value_ = pk_value_uint(PyLong_AsUnsignedLongLong(object.ptr()));
  if (PyErr_Occurred() == nullptr) return;
  PyErr_Clear();
  double nearest = PyLong_AsDouble(object.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    nearest = overflow * HUGE_VAL;
  }
  const nb::float_ rounded(nearest);
  value_ = pk_value_big_int(nearest, object > rounded ? 1 : object < rounded ? -1 : 0);
}

Number::Number(nb::handle object) : Operand(on_host(object)) {
  if (const Array* array = Array::from(object)) value_.dtype = array->info().dtype;
}

nb::object number_of(const pk_value& value) {
  switch (value.kind) {
    case PK_VALUE_BOOL:
      return nb::bool_(value.integer != 0);
    case PK_VALUE_UINT:
      return nb::int_(static_cast<uint64_t>(value.integer));
    case PK_VALUE_INT:
      return nb::int_(value.integer);
    case PK_VALUE_FLOAT:
      return nb::float_(value.real);
    default:
      return nb::steal(PyComplex_FromDoubles(value.real, value.imag));
  }
}

Arrays::Arrays(nb::handle sequence) {
  const Array* near = nullptr;
  for (const nb::handle item : sequence) {
    kept.push_back(nb::borrow(item));
    if (near == nullptr) near = Array::from(item);
  }
  if (kept.empty()) fail(PyExc_ValueError, "at least one array is needed");
  for (nb::object& item : kept) {
    item = uploaded(item, near);
    handles.push_back(Array::from(item)->handle);
  }
}

template <class Integer>
Integers<Integer>::Integers(nb::handle object) : is_given_(!object.is_none()) {
  if (!is_given_) return;
  const bool is_single = PyLong_Check(object.ptr()) || PySequence_Check(object.ptr()) == 0 ||
                         (!PyTuple_Check(object.ptr()) && nb::getattr(object, "ndim", nb::none()).equal(nb::int_(0)));
  if (is_single) {
    items_[size_++] = integer_from<Integer>(object);
    return;
  }
  for (const nb::handle item : object) {
    if (size_ == PK_MAX_RANK) fail(PyExc_ValueError, "%.100R is past the limit of %d axes", object.ptr(), +PK_MAX_RANK);
    items_[size_++] = integer_from<Integer>(item);
  }
}

template class Integers<int32_t>;
template class Integers<int64_t>;

Axis::Axis(nb::handle object) : number(object.is_none() ? PK_AXIS_FLAT : integer_from<int32_t>(object)) {}

void bind_dtypes(nb::module_& module) {
  nb::class_<DType> type(module, "DType", nb::is_final(),
                         "An element type, by its name or from a NumPy or Python type.");
  type.def(nb::new_([](const DTypeChoice& dtype) { return named_type(dtype); }), "dtype"_a.none())
      .def_prop_ro("name", [](const DType& dtype) { return dtype.info.name; })
      .def_prop_ro("itemsize", [](const DType& dtype) { return dtype.info.size; })
      .def_prop_ro(
          "kind",
          [](const DType& dtype) {
            const std::map<uint32_t, char> letters = {{PK_VALUE_BOOL, 'b'},
                                                      {PK_VALUE_UINT, 'u'},
                                                      {PK_VALUE_INT, 'i'},
                                                      {PK_VALUE_FLOAT, 'f'},
                                                      {PK_VALUE_COMPLEX, 'c'}};
            return letters.at(dtype.info.kind);
          },
          "NumPy's letter for it: b, u, i, f or c.")
      .def_prop_ro("_real", [](const DType& dtype) { return dtype_object(dtype.info.real); })
      .def_prop_ro("_min", [](const DType& dtype) { return dtype.info.integer_min; })
      .def_prop_ro("_max", [](const DType& dtype) { return dtype.info.integer_max; })
      .def_prop_ro("__numpy_dtype__",
                   [](const DType& dtype) { return nb::module_::import_("numpy").attr("dtype")(dtype.info.name); })
      .def("__eq__", equals, "other"_a.none(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", hash_of)
      .def_prop_ro("type", [](const DType& dtype) { return dtype_object(dtype.code); })
      .def(
          "__call__", [](nb::handle self, nb::handle value) { return helper("_host", "convert")(self, value); },
          "value"_a = 0, nb::sig("def __call__(self, value: typing.Any = 0) -> typing.Any"),
          "A NumPy scalar of this type from a number, and an array from anything else.")
      .def("__str__", [](const DType& dtype) { return dtype.info.name; })
      .def("__repr__", [](const DType& dtype) { return nb::str("polykern.{}").format(dtype.info.name); })
      .def("__reduce__",
           [](const DType& dtype) { return nb::make_tuple(nb::type<DType>(), nb::make_tuple(dtype.info.name)); });
  for (const auto& [name, member] : {std::pair{"_float_max", &pk_dtype_info::float_max},
                                     {"_epsilon", &pk_dtype_info::epsilon},
                                     {"_smallest_normal", &pk_dtype_info::smallest_normal}})
    type.def_prop_ro(name, [member](const DType& dtype) { return dtype.info.*member; });
  for (pk_dtype code = PK_DTYPE_BOOL; code < dtypes.size(); ++code)
    dtypes[code] = nb::cast(DType{code, info_from(pk_dtype_get_info, code)}).release();
  bind_device_comparison();
  module.def("result_type", result_type, "arrays_and_dtypes"_a,
             "The element type that an operation on these arrays, types and numbers computes in.");
}

}  // namespace pk::python
