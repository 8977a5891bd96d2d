// The functions of <polykern/algorithms.h>. The package's Python code gives them NumPy's parameters.
#include <nanobind/stl/array.h>
#include <nanobind/stl/vector.h>
#include <polykern/algorithms.h>

#include "values.hpp"

namespace pk::python {
namespace {

pk_array handle_of(const Array* array) { return array != nullptr ? array->handle : nullptr; }

Array pad(const Array& x, pk_padding padding, const std::vector<int64_t>& widths,
          const nb::typed<nb::list, nb::any>& constants) {
  std::vector<pk_value> values;
  for (const nb::handle constant : constants) values.push_back(Operand(constant).value());
  values.resize(widths.size(), pk_value_bool(0));
  return compute(x.device, pk_array_pad, x, padding, widths.data(), values.data(), widths.size());
}

ArrayTuple histogram(const Array& x, const Array* weights, int64_t bins, std::optional<std::array<double, 2>> range,
                     bool counts) {
  std::vector<pk_array> parts(2);
  run(pk_array_histogram, x.device.queue(), x, handle_of(weights), bins, range ? range->data() : nullptr,
      counts ? parts.data() : nullptr, &parts[1]);
  return tuple_of(x.device, parts);
}

Array quantile(const Array& x, const std::vector<double>& fractions, bool is_single, const Axes& axes, bool keeps_axes,
               bool skips_nan, pk_quantile_method method, const DTypeChoice& dtype) {
  const pk_quantile_options options{
      .struct_size = sizeof options,
      .flags = (keeps_axes ? uint64_t{PK_QUANTILE_KEEP_AXES} : 0) | (skips_nan ? uint64_t{PK_QUANTILE_SKIP_NAN} : 0),
      .axes = axes.data(),
      .axis_count = axes.size(),
      .method = method,
      .dtype = dtype};
  Array all = compute(x.device, pk_array_quantile, x, fractions.data(), fractions.size(), &options);
  const int32_t first = 0;
  return is_single ? as_result(view(all, pk_array_squeeze, &first, 1)) : std::move(all);
}

Array partition(const Array& x, int64_t rank, const Axis& axis, bool gives_positions) {
  return compute(x.device, [&](pk_queue queue, pk_array* result) {
    return pk_array_partition(queue, x, rank, axis, gives_positions ? nullptr : result,
                              gives_positions ? result : nullptr);
  });
}

Array einsum(const Text& subscripts, const Arrays& operands) {
  return as_result(
      compute(operands.device(), pk_array_einsum, subscripts, operands.handles.data(), operands.handles.size()));
}

// It gives the generator's next position too.
nb::tuple choose(uint64_t seed, uint64_t position, int64_t population, int64_t count, const Array* weights,
                 bool repeats, const DeviceChoice& device) {
  pk_generator generator{seed, position};
  Array chosen = compute(*device, pk_array_random_choice, &generator, population, count, handle_of(weights), repeats);
  return nb::make_tuple(std::move(chosen), generator.position);
}

}  // namespace

void bind_algorithms(nb::module_& module) {
  const auto weights = "weights"_a.none();
  module.def("_pad", pad, "x"_a, "padding"_a, "widths"_a, "constants"_a);
  module.def("_histogram", histogram, "x"_a, weights, "bins"_a, "range"_a.none(), "counts"_a);
  module.def("_quantile", quantile, "x"_a, "fractions"_a, "is_single"_a, "axes"_a.none(), "keeps_axes"_a, "skips_nan"_a,
             "method"_a, "dtype"_a.none());
  module.def("_partition", partition, "x"_a, "rank"_a, "axis"_a.none(), "gives_positions"_a);
  module.def("_einsum", einsum, "subscripts"_a, "operands"_a);
  module.def("_choose", choose, "seed"_a, "position"_a, "population"_a, "count"_a, weights, "repeats"_a,
             "device"_a.none());
  module.def(
      "_bincount",
      [](const Array& x, const Array* weights, int64_t least_length) {
        return compute(x.device, pk_array_bincount, x, handle_of(weights), least_length);
      },
      "x"_a, weights, "least_length"_a);
  module.def(
      "_histogram_between",
      [](const Array& x, const Array* weights, const Array& edges) {
        return compute(x.device, pk_array_histogram_between, x, handle_of(weights), edges);
      },
      "x"_a, weights, "edges"_a);
  module.def(
      "_interpolate",
      [](const Array& x, const Array& known, const Array& heights, const Operand& left, const Operand& right) {
        return as_result(compute(x.device, pk_array_interpolate, x, known, heights, left.pointer(), right.pointer()));
      },
      "x"_a, "known"_a, "heights"_a, "left"_a.none(), "right"_a.none());
  module.def(
      "_convolve",
      [](const Array& x, const Array& y, pk_overlap overlap, bool correlates) {
        return compute(x.device, correlates ? pk_array_correlate : pk_array_convolve, x, y, overlap);
      },
      "x"_a, "y"_a, "overlap"_a, "correlates"_a);
  module.def(
      "_windows",
      [](const Array& x, const Axis& axis, int64_t length) { return view(x, pk_array_windows, axis, length); }, "x"_a,
      "axis"_a, "length"_a);
  module.def(
      "_may_overlap",
      [](const Array& x, const Array& y) {
        uint32_t overlap = 0;
        check(pk_array_may_overlap(x, y, &overlap));
        return overlap != 0;
      },
      "x"_a, "y"_a);
}

}  // namespace pk::python
