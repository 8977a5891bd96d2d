// NumPy's views and products that are both functions and methods, and the methods that Python carries out.
#include <polykern/algorithms.h>

#include <string>

#include "values.hpp"

namespace pk::python {
namespace {

Array reshape(const Array& x, const Shape& shape, std::optional<bool> copy) {
  const uint32_t mode = !copy ? PK_COPY_IF_NEEDED : *copy ? PK_COPY_ALWAYS : PK_COPY_NEVER;
  return offered(x, compute(x.device, pk_array_reshape, x, shape.data(), shape.size(), mode));
}

Array flat(const Array& x, uint32_t mode) {
  const int64_t length = x.info().size;
  return compute(x.device, pk_array_reshape, x, &length, 1, mode);
}

// As in NumPy, the result has no gaps.
Array ravel(const Array& x) {
  return flat(x, x.info().contiguous != 0 && !x.is_value ? PK_COPY_NEVER : PK_COPY_ALWAYS);
}

// A method takes a shape as one argument or as several.
nb::handle listed(const nb::args& items) { return items.size() == 1 ? nb::handle(items[0]) : nb::handle(items); }

Array swap_axes(const Array& x, const Axis& first, const Axis& second) {
  const auto rank = static_cast<int32_t>(x.info().rank);
  const std::array<int32_t, 2> from = {first, second}, to = {second, first};
  return view(x, pk_array_move_axes, from.data(), to.data(),
              rank != 0 && (int64_t{first} - second) % rank == 0 ? 1 : 2);
}

// The real parts for `index` 0, and the imaginary ones for 1.
ArrayObject parts_of(nb::handle_t<Array> self, int64_t index) {
  const Array& x = *Array::from(self);
  const pk_dtype dtype = x.info().dtype, real = info_from(pk_dtype_get_info, dtype).real;
  if (real == dtype && index == 0) return nb::borrow(self);
  if (real == dtype || x.is_value) {
    const nb::object made = apply(index == 0 ? PK_FUNCTION_REAL : PK_FUNCTION_IMAG, {self}, Output(nb::none()));
    return x.is_value ? made : nb::cast(view(*Array::from(made), pk_array_read_only));
  }
  const int32_t last = -1;
  const std::array<pk_index, 2> key = {{{.kind = PK_INDEX_ELLIPSIS}, {.kind = PK_INDEX_INTEGER, .start = index}}};
  return nb::cast(
      view(view(view(x, pk_array_expand, &last, 1), pk_array_reinterpret, real), pk_array_index, key.data(), 2));
}

ArrayObject dot(nb::handle_t<Array> left, nb::handle_t<Array> right, const Output& out) {
  const Array &x = *Array::from(left), &y = *Array::from(right);
  if (x.info().rank == 0 || y.info().rank == 0) return apply(PK_FUNCTION_MULTIPLY, {left, right}, out);
  if (y.info().rank <= 2) return out.compute(x.device, pk_array_matmul, x, y);
  const int32_t last = -1, before_last = -2;
  nb::object product = nb::cast(compute(x.device, pk_array_tensordot, x, y, &last, &before_last, 1));
  return out.array == nullptr ? product : helper("_numpy.arguments", "deliver")(product, out.object);
}

ArrayObject outer(const Array& x, const Array& y, const Output& out) {
  const int32_t last = 1;
  const nb::object column = nb::cast(view(flat(x, PK_COPY_IF_NEEDED), pk_array_expand, &last, 1));
  return apply(PK_FUNCTION_MULTIPLY, {column, nb::cast(flat(y, PK_COPY_IF_NEEDED))}, out);
}

void bind_views(nb::module_& module, nb::class_<Array>& type) {
  const auto copy = "copy"_a = nb::none();
  module.def("reshape", reshape, "x"_a, "shape"_a, nb::kw_only(), copy);
  type.def(
      "reshape",
      [](const Array& x, const nb::args& shape, std::optional<bool> copy) {
        if (shape.empty()) fail(PyExc_TypeError, "reshape needs a shape; that of no axes is ()");
        return reshape(x, Shape(listed(shape)), copy);
      },
      "shape"_a, copy);
  type.def(
      "transpose",
      [](const Array& x, const nb::args& given) {
        const Axes axes(given.empty() ? nb::none() : listed(given));
        return offered_view(x, pk_array_transpose, axes.data(), axes.size());
      },
      "axes"_a);
  type.def("flatten", [](const Array& x) { return flat(x, PK_COPY_ALWAYS); }, "A copy with one axis.");
  define_with_method(module, "ravel", &ravel,
                     "The elements along one axis: a view if they are contiguous, else a copy.");
  define_with_method(module, "swapaxes", &swap_axes, "axis1"_a, "axis2"_a);
  define_with_method(
      module, "diagonal",
      [](const Array& x, int64_t offset, const Axis& first, const Axis& second) {
        return view(view(x, pk_array_diagonal, offset, first, second), pk_array_read_only);
      },
      "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1, "The result is a read-only view.");
  for (const int64_t index : {0, 1}) {
    type.def_prop_rw(
        index == 0 ? "real" : "imag", [index](nb::handle_t<Array> self) { return parts_of(self, index); },
        [index](nb::handle_t<Array> self, nb::handle value) { parts_of(self, index)[nb::ellipsis()] = value; });
  }
}

// Each goes to the function of its name in that module.
void bind_python_methods(nb::class_<Array>& type) {
  for (const auto& [name, module] :
       std::initializer_list<std::array<const char*, 2>>{{"argpartition", "_numpy.statistics"},
                                                         {"choose", "_numpy.indexing"},
                                                         {"compress", "_numpy.methods"},
                                                         {"partition", "_numpy.methods"},
                                                         {"put", "_numpy.indexing"},
                                                         {"searchsorted", "_core"},
                                                         {"tobytes", "_numpy.methods"},
                                                         {"trace", "_numpy.products"},
                                                         {"__contains__", "_numpy.methods"},
                                                         {"__divmod__", "_numpy.methods"},
                                                         {"__rdivmod__", "_numpy.methods"},
                                                         {"__round__", "_numpy.methods"},
                                                         {"__trunc__", "_numpy.methods"},
                                                         {"__floor__", "_numpy.methods"},
                                                         {"__ceil__", "_numpy.methods"}}) {
    type.def(
        name,
        [function = name, home = module](nb::handle self, const nb::args& args, const nb::kwargs& keywords) {
          return helper(home, function)(self, *args, **keywords);
        },
        nb::sig(("def " + std::string(name) + "(self, *args, **kwargs) -> typing.Any").c_str()));
  }
  type.def_prop_rw(
          "flat", [](nb::handle self) { return helper("_numpy.methods", "Flat")(self); },
          [](nb::handle self, nb::handle value) { helper("_numpy.methods", "Flat")(self)[nb::ellipsis()] = value; })
      .def_prop_ro("flags", [](nb::handle self) { return helper("_numpy.methods", "Flags")(self); });
}

}  // namespace

void bind_methods(nb::module_& module) {
  nb::class_<Array> type = array_class();
  bind_views(module, type);
  bind_python_methods(type);
  const auto out = "out"_a = nb::none();
  define_with_method(module, "dot", &dot, "b"_a, out);
  module.def("outer", outer, "a"_a, "b"_a, out);
  type.def("fill", [](nb::handle_t<Array> self, nb::handle value) { self[nb::ellipsis()] = value; }, "value"_a);
}

}  // namespace pk::python
