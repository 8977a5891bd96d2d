// Arrays, and the Python objects that stand for element types, numbers, shapes and axes.
#pragma once

#include <array>

#include "devices.hpp"

namespace pk::python {

// There is one for each element type, and it is never destroyed.
struct DType {
  pk_dtype code;
  pk_dtype_info info;
};

using DTypeObject = nb::typed<nb::object, DType>;
DTypeObject dtype_object(pk_dtype code);

// A `dtype` argument. None is PK_DTYPE_AUTO.
struct DTypeChoice {
  static constexpr auto hint = hint_of("polykern._core.DType | str | type");
  explicit DTypeChoice(nb::handle object);
  operator pk_dtype() const { return code; }
  pk_dtype value_or(pk_dtype other) const { return code != PK_DTYPE_AUTO ? code : other; }

  pk_dtype code = PK_DTYPE_AUTO;
};

struct Array {
  // Null if the object is no Array.
  static const Array* from(nb::handle object);

  explicit Array(Device& device, pk_array handle = nullptr) : handle(handle), device(device) {}
  Array(Array&& other) noexcept
      : handle(std::exchange(other.handle, nullptr)),
        device(other.device),
        is_value(other.is_value),
        has_axes(other.has_axes) {}
  ~Array() {
    if (handle != nullptr) pk_array_release(handle);
  }

  operator pk_array() const { return handle; }
  pk_array_info info() const { return info_from(pk_array_get_info, handle); }

  pk_array handle;
  Device& device;

  // Like a scalar of NumPy's: it has no axes, and nothing writes it.
  bool is_value = false;

  // Where that is known without asking the library.
  bool has_axes = false;
};

// As in NumPy, a computed result without axes is a value.
inline Array as_result(Array array) {
  array.has_axes = array.has_axes || array.info().rank != 0;
  array.is_value = !array.has_axes;
  return array;
}

inline bool is_integer(pk_dtype dtype) {
  const uint32_t kind = info_from(pk_dtype_get_info, dtype).kind;
  return kind == PK_VALUE_INT || kind == PK_VALUE_UINT;
}

// As in NumPy, it acts like the integer that it holds: as an index it picks a view, and it repeats a list.
inline bool is_integer_value(const Array& array) { return array.is_value && is_integer(array.info().dtype); }

// `role` says what would have written it.
[[noreturn]] void refuse_to_write_value(const char* role);

// For an array that a kernel gets as `type`.
inline bool would_write_value(const Array* array, const pk_type& type) {
  return array != nullptr && array->is_value && type.element != nullptr && type.element_is_const == 0;
}

// The buffer under an array, and where its first element lies there.
struct Location {
  explicit Location(pk_array array);

  Owned<pk_buffer, pk_buffer_release> buffer;
  uint64_t offset = 0;
};

using ArrayObject = nb::typed<nb::object, Array>;
using ArrayTuple = nb::typed<nb::tuple, Array, nb::ellipsis>;

// Takes over the handles.
ArrayTuple tuple_of(Device& device, const std::vector<pk_array>& handles);

// Calls a function that takes a queue first and gives an array last.
template <class Function, class... Arguments>
Array compute(Device& device, const Function& function, const Arguments&... arguments) {
  Array result(device);
  run(function, device.queue(), arguments..., &result.handle);
  return result;
}

inline Array copy_of(const Array& array) { return compute(array.device, pk_array_copy, array, PK_DTYPE_AUTO); }

// An `out` argument, which may be None.
struct Output {
  static constexpr auto hint = hint_of("polykern._core.Array");
  Output() : object(Py_None) {}
  explicit Output(nb::handle object);

  // The same for a function that takes `into` before its result.
  template <class Function, class... Arguments>
  ArrayObject compute(Device& device, const Function& function, const Arguments&... arguments) const {
    if (array == nullptr) return nb::cast(as_result(python::compute(device, function, arguments..., nullptr)));
    run(function, array->device.queue(), arguments..., array->handle, nullptr);
    return nb::borrow(object);
  }

  nb::handle object;
  const Array* array = nullptr;
};

// Calls a function that takes an array first and gives a view last.
template <class Function, class... Arguments>
Array view(const Array& array, const Function& function, const Arguments&... arguments) {
  Array result(array.device);
  check(function(array.handle, arguments..., &result.handle));
  return result;
}

// What Python gets for a view of `source`. That of a value is a value too, or with axes a copy.
Array offered(const Array& source, Array view);

template <class Function, class... Arguments>
Array offered_view(const Array& array, const Function& function, const Arguments&... arguments) {
  return offered(array, view(array, function, arguments...));
}

// A list, a NumPy array or the like, which `uploaded` takes. NumPy's scalars count too.
bool is_host_array(nb::handle object);

// The object itself if it is an Array. `near` is an array whose device it goes to, or null.
ArrayObject uploaded(nb::handle object, const Array* near);

// An array, a number, or None.
class Operand {
 public:
  static constexpr auto hint = hint_of("polykern._core.Array | complex");

  // A host array is left to the overload that uploads it.
  static bool claims(nb::handle object);

  Operand() = default;
  explicit Operand(nb::handle object);
  static std::optional<Operand> from(nb::handle object);

  const pk_value& value() const { return value_; }
  const pk_value* pointer() const { return value_.kind != PK_VALUE_NONE ? &value() : nullptr; }
  const Array* array() const { return array_; }

  // Outside arithmetic, NumPy gives a plain number the type that asarray would, and not that of the arrays beside it.
  Operand with_own_type(const Device& device) const;

 protected:
  pk_value value_{};

 private:
  void set_integer(nb::handle object);
  bool set_numpy_scalar(nb::handle object);

  const Array* array_ = nullptr;
};

// An Operand that must be on the host, so an array of one element is read.
struct Number : Operand {
  explicit Number(nb::handle object);
};

nb::object number_of(const pk_value& value);

// An elementwise function. Host arrays among the operands go to the device of the others.
ArrayObject apply(pk_function function, std::initializer_list<nb::handle> operands, const Output& out);

// The Array class's operators with two sides.
const PyType_Slot* operator_slots();

// Anything that Python takes as a float.
struct Real {
  static constexpr auto hint = hint_of("float");
  explicit Real(nb::handle object) : number(PyFloat_AsDouble(object.ptr())) {
    if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  }
  operator double() const { return number; }

  double number;
};

inline nb::class_<Array> array_class() { return nb::borrow<nb::class_<Array>>(nb::type<Array>()); }

// A function whose first parameter is the array `x`, and the method of the same name.
template <class Function, class... Extra>
void define_with_method(nb::module_& module, const char* name, const Function& function, const Extra&... extra) {
  module.def(name, Function(function), "x"_a, extra...);
  array_class().def(name, Function(function), extra...);
}

// The arrays of a sequence, of which there is at least one. Host arrays and numbers go to the device of the others.
struct Arrays {
  static constexpr auto hint = hint_of("collections.abc.Iterable[polykern._core.Array]");
  explicit Arrays(nb::handle sequence);
  Device& device() const { return Array::from(kept[0])->device; }

  std::vector<nb::object> kept;
  std::vector<pk_array> handles;
};

// One integer or a sequence of them. None has null for its data.
template <class Integer>
class Integers {
 public:
  static constexpr auto hint = hint_of("int | collections.abc.Sequence[int]");
  explicit Integers(nb::handle object);
  const Integer* data() const { return is_given_ ? items_.data() : nullptr; }
  uint32_t size() const { return size_; }

 private:
  std::array<Integer, PK_MAX_RANK> items_;
  uint32_t size_ = 0;
  bool is_given_;
};

using Shape = Integers<int64_t>;
using Axes = Integers<int32_t>;

// None is PK_AXIS_FLAT.
struct Axis {
  static constexpr auto hint = hint_of("int");
  explicit Axis(nb::handle object);
  operator int32_t() const { return number; }

  int32_t number;
};

}  // namespace pk::python
