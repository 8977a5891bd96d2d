// What polykern.fft is made of.
#include <polykern/fft.h>

#include "values.hpp"

namespace pk::python {

void bind_fft(nb::module_& module) {
  module.def(
      "_fft",
      [](pk_fft_transform transform, const Array& x, const Shape& lengths, const Axes& axes, pk_fft_norm norm,
         const Output& out) {
        if (lengths.data() != nullptr && lengths.size() != axes.size())
          fail(PyExc_ValueError, "`s` has %u lengths, for %u axes", lengths.size(), axes.size());
        const pk_fft_options options{.struct_size = sizeof options,
                                     .axes = axes.data(),
                                     .lengths = lengths.data(),
                                     .axis_count = axes.size(),
                                     .norm = norm};
        return out.compute(x.device, pk_array_fft, transform, x, &options);
      },
      "transform"_a, "x"_a, "lengths"_a.none(), "axes"_a.none(), "norm"_a, "out"_a.none());
  module.def(
      "_fft_frequencies",
      [](int64_t length, double spacing, bool from_real, const DTypeChoice& dtype, const DeviceChoice& device) {
        return compute(*device, pk_array_fft_frequencies, dtype, length, spacing, from_real);
      },
      "length"_a, "spacing"_a, "from_real"_a, "dtype"_a.none(), "device"_a.none());
  module.def(
      "_fft_shift",
      [](const Array& x, const Axes& axes, bool inverse) {
        return compute(x.device, pk_array_fft_shift, x, axes.data(), axes.size(), inverse);
      },
      "x"_a, "axes"_a.none(), "inverse"_a);
}

}  // namespace pk::python
