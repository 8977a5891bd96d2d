// Reductions, scans, sorting and searching; their fused forms over C++ expressions; and random numbers.
#include <cstring>
#include <string>

#include "values.hpp"

namespace pk::python {
namespace {

// Those that need nothing but an array, by the names of their functions.
constexpr std::array<std::pair<const char*, pk_reduction>, 15> reductions = {{{"sum", PK_REDUCE_SUM},
                                                                              {"prod", PK_REDUCE_PRODUCT},
                                                                              {"min", PK_REDUCE_MIN},
                                                                              {"max", PK_REDUCE_MAX},
                                                                              {"any", PK_REDUCE_ANY},
                                                                              {"all", PK_REDUCE_ALL},
                                                                              {"count_nonzero", PK_REDUCE_COUNT},
                                                                              {"mean", PK_REDUCE_MEAN},
                                                                              {"var", PK_REDUCE_VARIANCE},
                                                                              {"std", PK_REDUCE_DEVIATION},
                                                                              {"argmin", PK_REDUCE_ARGMIN},
                                                                              {"argmax", PK_REDUCE_ARGMAX},
                                                                              {"bitwise_and", PK_REDUCE_AND},
                                                                              {"bitwise_or", PK_REDUCE_OR},
                                                                              {"bitwise_xor", PK_REDUCE_XOR}}};

pk_reduce_options over(const Axes& axes, bool keeps_axes, pk_dtype dtype = PK_DTYPE_AUTO) {
  return {.struct_size = sizeof(pk_reduce_options),
          .flags = keeps_axes ? uint64_t{PK_REDUCE_KEEP_AXES} : 0,
          .axes = axes.data(),
          .axis_count = axes.size(),
          .dtype = dtype};
}

ArrayObject reduce(pk_reduction kind, const Array& x, const pk_reduce_options& options, const Output& out) {
  return out.compute(x.device, pk_array_reduce, kind, x, &options);
}

pk_reduce_options scanning(bool includes_initial, pk_dtype dtype) {
  return {.struct_size = sizeof(pk_reduce_options),
          .flags = includes_initial ? uint64_t{PK_SCAN_BOTH_ENDS} : 0,
          .dtype = dtype};
}

void bind_totals(nb::module_& module, const char* name, pk_reduction kind) {
  const auto axis = "axis"_a = nb::none();
  const auto dtype = "dtype"_a = nb::none();
  const auto out = "out"_a = nb::none();
  const bool is_sum = kind == PK_REDUCE_SUM;
  define_with_method(
      module, name,
      [kind](const Array& x, const Axes& axes, const DTypeChoice& dtype, const Output& out, bool keeps,
             const Number& initial) {
        pk_reduce_options options = over(axes, keeps, dtype);
        options.initial = initial.value();
        return reduce(kind, x, options, out);
      },
      axis, dtype, out, "keepdims"_a = false, "initial"_a = nb::none());
  if (kind == PK_REDUCE_MEAN) return;
  module.def(
      is_sum ? "cumulative_sum" : "cumulative_prod",
      [kind](const Array& x, const Axis& axis, const DTypeChoice& dtype, bool includes_initial) {
        if (axis == PK_AXIS_FLAT && x.info().rank > 1)
          fail(PyExc_ValueError, "the array has several axes; pass `axis`");
        const pk_reduce_options options = scanning(includes_initial, dtype);
        return compute(x.device, pk_array_scan, kind, x, axis, &options, nullptr);
      },
      "x"_a, nb::kw_only(), axis, dtype, "include_initial"_a = false);
  define_with_method(
      module, is_sum ? "cumsum" : "cumprod",
      [kind](const Array& x, const Axis& axis, const DTypeChoice& dtype, const Output& out) {
        const pk_reduce_options options = scanning(false, dtype);
        return out.compute(x.device, pk_array_scan, kind, x, axis, &options);
      },
      axis, dtype, out);
}

void bind_statistics(nb::module_& module) {
  const auto axis = "axis"_a = nb::none();
  const auto out = "out"_a = nb::none();
  const auto keepdims = "keepdims"_a = false;
  for (const auto& [name, code] : reductions) {
    const pk_reduction kind = code;
    if (kind == PK_REDUCE_SUM || kind == PK_REDUCE_PRODUCT || kind == PK_REDUCE_MEAN) {
      bind_totals(module, name, kind);
    } else if (kind == PK_REDUCE_VARIANCE || kind == PK_REDUCE_DEVIATION) {
      define_with_method(
          module, name,
          [kind](const Array& x, const Axes& axes, const DTypeChoice& dtype, const Output& out, const Real& ddof,
                 bool keeps, const Real& correction) {
            if (ddof != 0 && correction != 0) fail(PyExc_ValueError, "`ddof` and `correction` mean the same; pass one");
            pk_reduce_options options = over(axes, keeps, dtype);
            options.correction = ddof + correction;
            return reduce(kind, x, options, out);
          },
          axis, "dtype"_a = nb::none(), out, "ddof"_a = 0, keepdims, nb::kw_only(), "correction"_a = 0.0);
    } else if (kind == PK_REDUCE_COUNT) {
      module.def(
          name,
          [](const Array& x, const Axes& axes, bool keeps) {
            return reduce(PK_REDUCE_COUNT, x, over(axes, keeps), Output(nb::none()));
          },
          "x"_a, axis, nb::kw_only(), keepdims);
    } else if (kind != PK_REDUCE_AND && kind != PK_REDUCE_OR && kind != PK_REDUCE_XOR) {
      define_with_method(
          module, name,
          [kind](const Array& x, const Axes& axes, const Output& out, bool keeps, const Number& initial) {
            pk_reduce_options options = over(axes, keeps);
            options.initial = initial.value();
            return reduce(kind, x, options, out);
          },
          axis, out, keepdims, "initial"_a = nb::none());
    }
  }
}

// Sorts are stable whatever the caller asks for.
pk_sort_options ordering(bool descending) {
  return {.struct_size = sizeof(pk_sort_options), .flags = descending ? uint64_t{PK_SORT_DESCENDING} : 0};
}

void bind_searching(nb::module_& module) {
  const auto axis = "axis"_a.none() = -1;
  const auto descending = "descending"_a = false;
  const auto stable = "stable"_a = true;
  const char* const promise = "It is always stable, with NaN as the largest value.";
  module.def(
      "sort",
      [](const Array& x, const Axis& axis, bool descending, bool) {
        const pk_sort_options options = ordering(descending);
        return compute(x.device, pk_array_sort, x, axis, &options, nullptr);
      },
      "x"_a, axis, nb::kw_only(), descending, stable, promise);
  array_class().def(
      "sort",
      [](nb::handle_t<Array> self, const Axis& axis, bool descending, bool) {
        const pk_sort_options options = ordering(descending);
        const Output out(self);
        out.compute(out.array->device, pk_array_sort, *out.array, axis, &options);
      },
      "axis"_a = -1, nb::kw_only(), descending, stable, "Sort in place.");
  define_with_method(
      module, "argsort",
      [](const Array& x, const Axis& axis, bool descending, bool) {
        const pk_sort_options options = ordering(descending);
        return compute(x.device, pk_array_argsort, x, axis, &options);
      },
      axis, nb::kw_only(), descending, stable, promise);
  module.def(
      "searchsorted",
      [](const Array& sorted, const Operand& values, const char* side, const Array* sorter) {
        const bool right = std::strcmp(side, "right") == 0;
        if (!right && std::strcmp(side, "left") != 0)
          fail(PyExc_ValueError, "`side` is '%s'; pass 'left' or 'right'", side);
        return as_result(compute(sorted.device, pk_array_search_sorted, sorted,
                                 values.with_own_type(sorted.device).pointer(), right,
                                 sorter != nullptr ? sorter->handle : nullptr));
      },
      "x1"_a, "x2"_a, "side"_a = "left", "sorter"_a = nb::none());
  define_with_method(module, "nonzero", [](const Array& x) {
    std::vector<pk_array> indices(x.info().rank);
    run(pk_array_nonzero, x.device.queue(), x, indices.data(), indices.size());
    return tuple_of(x.device, indices);
  });
  module.def(
      "isin",
      [](const Operand& values, const Operand& set, bool invert) {
        const Array* first = values.array() != nullptr ? values.array() : set.array();
        Device& device = first != nullptr ? first->device : Device::current();
        return compute(device, pk_array_isin, values.with_own_type(device).pointer(),
                       set.with_own_type(device).pointer(), invert);
      },
      "x1"_a, "x2"_a, nb::kw_only(), "invert"_a = false);
  module.def(
      "_unique",
      [](const Array& x, bool indices, bool inverse, bool counts) {
        std::vector<pk_array> parts(4);
        run(pk_array_unique, x.device.queue(), x, parts.data(), indices ? &parts[1] : nullptr,
            inverse ? &parts[2] : nullptr, counts ? &parts[3] : nullptr);
        return tuple_of(x.device, parts);
      },
      "x"_a, "indices"_a = false, "inverse"_a = false, "counts"_a = false);
}

// An expression with its operands, the first array among them at the front.
class Fused {
 public:
  Fused(const Text& code, const nb::args& unnamed, const nb::kwargs& named, const Text& preamble, pk_dtype dtype)
      : expression_{.struct_size = sizeof expression_,
                    .code = code,
                    .preamble = preamble,
                    .dtype = dtype != PK_DTYPE_AUTO ? dtype : pk_dtype{PK_DTYPE_DEDUCED}} {
    static constexpr std::array letters = {"x", "y", "z", "w"};
    if (unnamed.size() > letters.size())
      fail(PyExc_TypeError, "only four operands have names of their own, x, y, z and w; pass the rest by keyword");
    for (size_t index = 0; index < unnamed.size(); ++index) {
      if (!named.empty() && named.contains(letters[index]))
        fail(PyExc_TypeError, "`%s` is given by position and by keyword", letters[index]);
      add(letters[index], unnamed[index]);
    }
    for (const auto& [name, operand] : named) add(Text(name), operand);
  }

  Device& device() const { return first_ != nullptr ? first_->device : Device::current(); }

  const Array& array() const {
    if (first_ == nullptr) fail(PyExc_TypeError, "one of the operands must be an array");
    return *first_;
  }

  const pk_expression* whole() { return from(0); }
  const pk_expression* beside_array() { return from(first_ != nullptr ? 1 : 0); }

 private:
  void add(const char* name, nb::handle object) {
    if (object.is_none()) fail(PyExc_TypeError, "the operand `%s` is None; pass an array or a number", name);
    const Operand operand(object);
    const bool leads = first_ == nullptr && operand.array() != nullptr;
    if (leads) first_ = operand.array();
    values_.insert(leads ? values_.begin() : values_.end(), operand.value());
    names_.insert(leads ? 0 : names_.size(), std::string(name) + ',');
  }

  const pk_expression* from(size_t first) {
    expression_.names = names_.c_str();
    expression_.operands = values_.data() + first;
    expression_.operand_count = values_.size() - first;
    return &expression_;
  }

  pk_expression expression_;
  const Array* first_ = nullptr;
  std::vector<pk_value> values_;
  std::string names_;
};

// Completes `options` from the arguments that map_reduce and map_scan have in common.
pk_reduction combining(pk_reduce_options& options, Fused& fused, const char* op, const Number& identity,
                       const Number& initial) {
  options.map = fused.beside_array();
  options.initial = initial.value();
  if (identity.pointer() != nullptr) {
    options.combine = op;
    options.identity = identity.value();
    options.preamble = options.map->preamble;
    return PK_REDUCE_CUSTOM;
  }
  for (const auto& [name, kind] : reductions) {
    if (std::strcmp(name, op) == 0) return kind;
  }
  fail(PyExc_ValueError, "`op` is '%s'; name a reduction such as 'sum', or pass an expression's `identity`", op);
}

void bind_fused(nb::module_& module) {
  const auto dtype = "dtype"_a = nb::none();
  const auto preamble = "preamble"_a = nb::none();
  const auto out = "out"_a = nb::none();
  module.def(
      "map",
      [](const Text& code, const nb::args& operands, const DTypeChoice& dtype, const Text& preamble, const Output& out,
         const nb::kwargs& named) {
        Fused fused(code, operands, named, preamble, dtype);
        return out.compute(fused.device(), pk_array_map, fused.whole());
      },
      "code"_a, "operands"_a, dtype, preamble, out, "named"_a,
      "Evaluate a C++ expression for each element, in one pass.\n\n"
      "It sees the operands as x, y, z and w, or by their keywords, and the declarations in `preamble`. Its value\n"
      "becomes `dtype`, or the type of `out`, or else keeps its own type, with the precision of float operands.");
  module.def(
      "map_reduce",
      [](const Text& code, const nb::args& operands, const Text& op, const Axes& axes, bool keeps,
         const Number& identity, const Number& initial, const DTypeChoice& dtype, const Text& preamble,
         const Output& out, const nb::kwargs& named) {
        Fused fused(code, operands, named, preamble, dtype);
        pk_reduce_options options = over(axes, keeps, dtype);
        const pk_reduction kind = combining(options, fused, op, identity, initial);
        return out.compute(fused.device(), pk_array_reduce, kind, fused.array(), &options);
      },
      "code"_a, "operands"_a, "op"_a = "sum", "axis"_a = nb::none(), "keepdims"_a = false, "identity"_a = nb::none(),
      "initial"_a = nb::none(), dtype, preamble, out, "named"_a,
      "Reduce what `map` would give, in one pass.\n\n"
      "`op` names a reduction, such as 'sum', 'max', 'argmin' or 'bitwise_or'. With `identity`, it is an associative\n"
      "C++ expression in a and b. `initial` is folded in once, on the left.");
  module.def(
      "map_scan",
      [](const Text& code, const nb::args& operands, const Text& op, const Axis& axis, bool includes_initial,
         const Number& identity, const Number& initial, const DTypeChoice& dtype, const Text& preamble,
         const Output& out, const nb::kwargs& named) {
        Fused fused(code, operands, named, preamble, dtype);
        pk_reduce_options options = scanning(includes_initial, dtype);
        const pk_reduction kind = combining(options, fused, op, identity, initial);
        return out.compute(fused.device(), pk_array_scan, kind, fused.array(), axis, &options);
      },
      "code"_a, "operands"_a, "op"_a = "sum", "axis"_a = nb::none(), "include_initial"_a = false,
      "identity"_a = nb::none(), "initial"_a = nb::none(), dtype, preamble, out, "named"_a,
      "The running form of map_reduce, along `axis` or else over all elements in row-major order.");
  using Picking = std::tuple<const char*, decltype(&pk_array_select), const char*>;
  for (const auto& [name, picks, text] :
       {Picking{"filter", pk_array_select, "A vector of the first array's elements at which a C++ condition holds."},
        Picking{"find_all", pk_array_find_all, "The row-major positions at which a C++ condition holds."}}) {
    module.def(
        name,
        [function = picks](const Text& code, const nb::args& operands, const Text& preamble, const nb::kwargs& named) {
          Fused fused(code, operands, named, preamble, PK_DTYPE_AUTO);
          return compute(fused.device(), function, fused.array(), fused.beside_array());
        },
        "code"_a, "operands"_a, preamble, "named"_a, text);
  }
}

// These fill `x`, and give the generator's next position.
void bind_random(nb::module_& module) {
  for (const auto& [name, draws] :
       {std::pair{"_uniform", &pk_array_random_uniform}, {"_normal", &pk_array_random_normal}}) {
    module.def(
        name,
        [function = draws](uint64_t seed, uint64_t position, const Array& x) {
          if (x.is_value) refuse_to_write_value("`out`");
          pk_generator generator{seed, position};
          run(function, x.device.queue(), &generator, x);
          return generator.position;
        },
        "seed"_a, "position"_a, "x"_a);
  }
  module.def(
      "_integers",
      [](uint64_t seed, uint64_t position, const Array& x, const Operand& low, const Operand& high) {
        pk_generator generator{seed, position};
        run(pk_array_random_integers, x.device.queue(), &generator, low.pointer(), high.pointer(), x);
        return generator.position;
      },
      "seed"_a, "position"_a, "x"_a, "low"_a, "high"_a);
}

}  // namespace

void bind_reductions(nb::module_& module) {
  bind_statistics(module);
  bind_searching(module);
  bind_fused(module);
  bind_random(module);
}

}  // namespace pk::python
