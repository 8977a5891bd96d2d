// The elementwise functions, as NumPy's ufuncs and as operators.
#include <string>

#include "values.hpp"

namespace pk::python {
namespace {

using Self = nb::pointer_and_handle<Array>;

// The other side of an operator. For what it does not claim, Python asks that side.
struct Other {
  static constexpr auto hint = hint_of("polykern._core.Array | complex");
  explicit Other(nb::handle object) : object(object) {}
  static bool claims(nb::handle object) {
    PyObject* const pointer = object.ptr();
    return Array::from(object) != nullptr || PyFloat_Check(pointer) || PyLong_Check(pointer) ||
           PyComplex_Check(pointer) || is_host_array(object);
  }

  nb::handle object;
};

// `==` would give False for any other kind of number or sequence, so those are claimed in order to be refused.
struct Compared : Other {
  using Other::Other;
  static bool claims(nb::handle object) {
    if (Other::claims(object)) return true;
    const bool is_sequence = PySequence_Check(object.ptr()) != 0 && !nb::isinstance<nb::str>(object);
    return is_sequence || PyNumber_Check(object.ptr()) != 0;
  }
};

// NumPy leaves `host += x` to our reflected operator, and Python would then rebind the name and leave the array as it
// was.
void refuse_host_target(nb::handle left) {
  PyObject* const pointer = left.ptr();
  if (!PyFloat_Check(pointer) && !PyLong_Check(pointer) && PySequence_Check(pointer) != 0)
    helper("_host", "refuse_in_place")(left);
}

// `[0] * count` repeats the list, which Python does once the operator declines.
bool repeats_sequence(pk_function function, nb::handle self, nb::handle other) {
  return function == PK_FUNCTION_MULTIPLY && (PyList_Check(other.ptr()) || PyTuple_Check(other.ptr())) &&
         is_integer_value(*Array::from(self));
}

// A value stays as it is, and Python binds the name to the result.
Output in_place(Self self) { return Output(self.p->is_value ? nb::none() : self.h); }

// These are slots, since Python takes longer to find and call a method than the library takes to defer an operation.
template <pk_function function>
PyObject* operate(PyObject* left, PyObject* right) {
  return guarded_slot([&]() -> nb::object {
    const bool reflects = Array::from(left) == nullptr;
    const nb::handle self = reflects ? right : left, other = reflects ? left : right;
    if (Array::from(self) == nullptr || !Other::claims(other) || repeats_sequence(function, self, other))
      return nb::not_implemented();
    if (reflects) refuse_host_target(other);
    return apply(function, {left, right}, Output());
  });
}

template <pk_function function>
PyObject* operate_in_place(PyObject* self, PyObject* other) {
  return guarded_slot([&]() -> nb::object {
    if (Array::from(self) == nullptr || !Other::claims(other)) return nb::not_implemented();
    return apply(function, {self, other}, in_place({nb::inst_ptr<Array>(self), self}));
  });
}

// pow() takes a modulus too, which arrays don't.
template <binaryfunc power>
PyObject* without_modulus(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? power(base, exponent) : nb::not_implemented().release().ptr();
}

template <pk_function function>
void add_slots(std::vector<PyType_Slot>& slots, int plain, int in_place) {
  slots.push_back({plain, reinterpret_cast<void*>(operate<function>)});
  slots.push_back({in_place, reinterpret_cast<void*>(operate_in_place<function>)});
}

void bind_operators(nb::class_<Array> type) {
  using Operators = std::initializer_list<std::pair<std::string, pk_function>>;
  const auto name = [](const char* prefix, const std::string& stem) { return "__" + (prefix + stem) + "__"; };
  for (const auto& [stem, function] : Operators{{"lt", PK_FUNCTION_LESS},
                                                {"le", PK_FUNCTION_LESS_EQUAL},
                                                {"gt", PK_FUNCTION_GREATER},
                                                {"ge", PK_FUNCTION_GREATER_EQUAL},
                                                {"eq", PK_FUNCTION_EQUAL},
                                                {"ne", PK_FUNCTION_NOT_EQUAL}}) {
    type.def(
        name("", stem).c_str(),
        [code = function](nb::handle_t<Array> self, const Compared& other) {
          return apply(code, {self, other.object}, Output());
        },
        nb::is_operator());
  }
  type.attr("__hash__") = nb::none();
  for (const auto& [stem, code] : Operators{{"abs", PK_FUNCTION_ABS},
                                            {"neg", PK_FUNCTION_NEGATIVE},
                                            {"pos", PK_FUNCTION_POSITIVE},
                                            {"invert", PK_FUNCTION_BITWISE_INVERT}}) {
    type.def(name("", stem).c_str(),
             [function = code](nb::handle_t<Array> self) { return apply(function, {self}, Output()); });
  }
  for (const std::string prefix : {"", "r", "i"}) {
    type.def(
        name(prefix.c_str(), "matmul").c_str(),
        [reflects = prefix == "r", assigns = prefix == "i"](Self self, const Other& other) {
          if (reflects) refuse_host_target(other.object);
          const nb::object factor = uploaded(other.object, self.p);
          const Array& left = reflects ? *Array::from(factor) : *self.p;
          const Array& right = reflects ? *self.p : *Array::from(factor);
          return (assigns ? in_place(self) : Output()).compute(left.device, pk_array_matmul, left, right);
        },
        nb::is_operator());
  }
  // NumPy's scalars and arrays then leave their operators to ours.
  type.attr("__array_priority__") = 100;
}

struct Ufunc {
  pk_function function;
  const char* name;
  uint32_t operand_count;
};

// Operands, and `out` by position or by keyword, are all that is handled here.
PyObject* call(PyObject* self, PyObject* args, PyObject* keywords) {
  return guarded_slot([&]() -> nb::object {
    if (!nb::inst_ready(self)) fail(PyExc_TypeError, "a ufunc can't be made; use one such as polykern.add");
    const Ufunc& ufunc = *nb::inst_ptr<Ufunc>(self);
    const size_t count = PyTuple_Size(args), keyword_count = keywords != nullptr ? PyDict_Size(keywords) : 0;
    const auto at = [&](size_t index) { return nb::handle(PyTuple_GetItem(args, static_cast<Py_ssize_t>(index))); };
    nb::handle out;
    if (count == ufunc.operand_count && keyword_count <= 1)
      out = keyword_count == 0 ? Py_None : PyDict_GetItemString(keywords, "out");
    if (count == ufunc.operand_count + 1 && keyword_count == 0) out = at(count - 1);
    if (!out.is_valid() || PyTuple_Check(out.ptr())) {
      return helper("_numpy.ufuncs", "call")(nb::handle(self), nb::handle(args),
                                             keywords != nullptr ? nb::borrow(keywords) : nb::dict());
    }
    return ufunc.operand_count == 1 ? apply(ufunc.function, {at(0)}, Output(out))
                                    : apply(ufunc.function, {at(0), at(1)}, Output(out));
  });
}

void bind_ufuncs(nb::module_& module) {
  static const std::array<PyType_Slot, 2> slots = {{{Py_tp_call, reinterpret_cast<void*>(call)}, {}}};
  nb::class_<Ufunc> type(module, "ufunc", nb::is_final(), nb::dynamic_attr(), nb::type_slots(slots.data()),
                         "An elementwise function. It takes its operands, and then `out`, `where` and `dtype`.");
  type.def_ro("_function", &Ufunc::function)
      .def_ro("nin", &Ufunc::operand_count)
      .def_prop_ro("__signature__",
                   [](const Ufunc& ufunc) { return helper("_numpy.ufuncs", "signature_of")(ufunc.operand_count); })
      .def_prop_ro("nout", [](const Ufunc&) { return 1; })
      .def_prop_ro("nargs", [](const Ufunc& ufunc) { return ufunc.operand_count + 1; })
      .def_prop_ro("identity", [](nb::handle self) { return helper("_numpy.ufuncs", "identity_of")(self); })
      .def("__repr__", [](const Ufunc& ufunc) { return nb::str("<ufunc '{}'>").format(ufunc.name); })
      .def("__reduce__", [](const Ufunc& ufunc) { return ufunc.name; });
  for (const char* method : {"reduce", "accumulate", "outer", "at", "reduceat"}) {
    type.def(
        method,
        [method](nb::handle self, const nb::args& args, const nb::kwargs& keywords) {
          return helper("_numpy.ufuncs", method)(self, *args, **keywords);
        },
        nb::sig(("def " + std::string(method) + "(self, *args, **kwargs) -> typing.Any").c_str()));
  }
  Ufunc each{};
  for (; pk_function_get_info(each.function, &each.name, &each.operand_count) == PK_OK; ++each.function) {
    if (each.operand_count > 2 || each.function == PK_FUNCTION_ROUND) continue;
    module.attr(each.name) = Ufunc(each);
    module.attr(each.name).attr("__name__") = each.name;
  }
}

}  // namespace

const PyType_Slot* operator_slots() {
  static std::vector<PyType_Slot> slots;
  slots = {{Py_nb_power, reinterpret_cast<void*>(without_modulus<operate<PK_FUNCTION_POW>>)},
           {Py_nb_inplace_power, reinterpret_cast<void*>(without_modulus<operate_in_place<PK_FUNCTION_POW>>)}};
  add_slots<PK_FUNCTION_ADD>(slots, Py_nb_add, Py_nb_inplace_add);
  add_slots<PK_FUNCTION_SUBTRACT>(slots, Py_nb_subtract, Py_nb_inplace_subtract);
  add_slots<PK_FUNCTION_MULTIPLY>(slots, Py_nb_multiply, Py_nb_inplace_multiply);
  add_slots<PK_FUNCTION_DIVIDE>(slots, Py_nb_true_divide, Py_nb_inplace_true_divide);
  add_slots<PK_FUNCTION_FLOOR_DIVIDE>(slots, Py_nb_floor_divide, Py_nb_inplace_floor_divide);
  add_slots<PK_FUNCTION_REMAINDER>(slots, Py_nb_remainder, Py_nb_inplace_remainder);
  add_slots<PK_FUNCTION_BITWISE_AND>(slots, Py_nb_and, Py_nb_inplace_and);
  add_slots<PK_FUNCTION_BITWISE_OR>(slots, Py_nb_or, Py_nb_inplace_or);
  add_slots<PK_FUNCTION_BITWISE_XOR>(slots, Py_nb_xor, Py_nb_inplace_xor);
  add_slots<PK_FUNCTION_BITWISE_LEFT_SHIFT>(slots, Py_nb_lshift, Py_nb_inplace_lshift);
  add_slots<PK_FUNCTION_BITWISE_RIGHT_SHIFT>(slots, Py_nb_rshift, Py_nb_inplace_rshift);
  slots.push_back({});
  return slots.data();
}

ArrayObject apply(pk_function function, std::initializer_list<nb::handle> operands, const Output& out) {
  std::array<pk_value, 3> values;
  std::array<nb::object, 3> kept;
  std::array<const Array*, 3> arrays{};
  const Array* first = out.array;
  bool has_axes = false;
  uint32_t count = 0;
  for (const nb::handle object : operands) {
    const Array* const array = arrays[count++] = Array::from(object);
    if (first == nullptr) first = array;
    has_axes = has_axes || (array != nullptr && array->has_axes);
  }
  for (uint32_t place = 0; place < count; ++place) {
    if (arrays[place] != nullptr) {
      values[place] = {.kind = PK_VALUE_ARRAY, .array = arrays[place]->handle};
      continue;
    }
    nb::handle object = operands.begin()[place];
    std::optional<Operand> operand = Operand::from(object);
    if (!operand && is_host_array(object)) object = kept[place] = uploaded(object, first);
    if (!operand) operand.emplace(object);
    if (first == nullptr) first = operand->array();
    values[place] = operand->value();
  }
  Device& device = first != nullptr ? first->device : Device::current();
  pk_array outcome = nullptr;
  check(pk_array_try_apply(device.queue(), function, values.data(), count,
                           out.array != nullptr ? out.array->handle : nullptr, &outcome));
  if (outcome == nullptr) return out.compute(device, pk_array_apply, function, values.data(), count);
  if (out.array != nullptr) return nb::borrow(out.object);
  Array result(device, outcome);
  result.has_axes = has_axes;
  return nb::cast(as_result(std::move(result)));
}

void bind_elementwise(nb::module_& module) {
  bind_operators(array_class());
  bind_ufuncs(module);
  const auto out = "out"_a = nb::none();
  module.def(
      "where",
      [](const Other& condition, const Other& x1, const Other& x2, const Output& out) {
        return apply(PK_FUNCTION_WHERE, {condition.object, x1.object, x2.object}, out);
      },
      "condition"_a, "x1"_a, "x2"_a, nb::kw_only(), out);
  define_with_method(
      module, "clip",
      [](const Other& x, nb::handle min, nb::handle max, const Output& out) {
        return apply(PK_FUNCTION_CLIP, {x.object, min, max}, out);
      },
      "min"_a = nb::none(), "max"_a = nb::none(), out, "Limit each element to the bounds that are given.");
  define_with_method(
      module, "round",
      [](const Other& x, int64_t decimals, const Output& out) -> ArrayObject {
        if (decimals == 0) return apply(PK_FUNCTION_ROUND, {x.object}, out);
        return helper("_numpy.elementwise", "round_to")(x.object, decimals, out.object);
      },
      "decimals"_a = 0, out, "Round to the nearest number with so many decimals, and in a tie to the even one.");
  for (const char* name : {"conj", "conjugate"})
    array_class().def(name, [](nb::handle_t<Array> self) { return apply(PK_FUNCTION_CONJ, {self}, Output()); });
}

}  // namespace pk::python
