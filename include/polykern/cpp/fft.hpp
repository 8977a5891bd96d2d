// Fourier transforms, by NumPy's names. Include <polykern/polykern.hpp> for them.
#ifndef POLYKERN_CPP_FFT_HPP
#define POLYKERN_CPP_FFT_HPP

#include <polykern/fft.h>
#include <polykern/cpp/array.hpp>

#include <optional>
#include <stdexcept>

namespace pk::fft {

using Axes = std::vector<int32_t>;

// Along `axes`, or all if there are none. Without `lengths`, each is pk_fft_options' default.
inline Array transform(pk_fft_transform kind, const Array& array, const Axes& axes = {}, const Shape& lengths = {},
                       pk_fft_norm norm = PK_FFT_NORM_BACKWARD) {
  if (!axes.empty() && !lengths.empty() && axes.size() != lengths.size())
    throw std::invalid_argument("pk::fft: the axes and the lengths differ in number");
  auto options = detail::sized<pk_fft_options>();
  options.axes = axes.empty() ? nullptr : axes.data();
  options.lengths = lengths.empty() ? nullptr : lengths.data();
  options.axis_count = static_cast<uint32_t>(axes.empty() ? lengths.size() : axes.size());
  options.norm = norm;
  return Array::make(array.queue(), pk_array_fft, kind, array.get(), &options, nullptr);
}

// Each transform has a function for one axis, and one ending in n for several.
#define PK_FFT_FUNCTIONS(name, kind)                                                           \
  inline Array name(const Array& array, int32_t axis = -1, std::optional<int64_t> length = {}, \
                    pk_fft_norm norm = PK_FFT_NORM_BACKWARD) {                                 \
    return transform(kind, array, {axis}, length ? Shape{*length} : Shape(), norm);            \
  }                                                                                            \
  inline Array name##n(const Array& array, const Axes& axes = {}, const Shape& lengths = {},   \
                       pk_fft_norm norm = PK_FFT_NORM_BACKWARD) {                              \
    return transform(kind, array, axes, lengths, norm);                                        \
  }
PK_FFT_FUNCTIONS(fft, PK_FFT_FORWARD)
PK_FFT_FUNCTIONS(ifft, PK_FFT_INVERSE)
PK_FFT_FUNCTIONS(rfft, PK_FFT_FORWARD_FROM_REAL)
PK_FFT_FUNCTIONS(irfft, PK_FFT_INVERSE_TO_REAL)
PK_FFT_FUNCTIONS(hfft, PK_FFT_FORWARD_TO_REAL)
PK_FFT_FUNCTIONS(ihfft, PK_FFT_INVERSE_FROM_REAL)
#undef PK_FFT_FUNCTIONS

template <class T>
Array fftfreq(const Queue& queue, int64_t length, double spacing = 1) {
  return Array::make(queue, pk_array_fft_frequencies, dtype_of<T>(), length, spacing, 0U);
}

template <class T>
Array rfftfreq(const Queue& queue, int64_t length, double spacing = 1) {
  return Array::make(queue, pk_array_fft_frequencies, dtype_of<T>(), length, spacing, 1U);
}

inline Array fftshift(const Array& array, const Axes& axes = {}, bool inverse = false) {
  return Array::make(array.queue(), pk_array_fft_shift, array.get(), axes.empty() ? nullptr : axes.data(),
                     static_cast<uint32_t>(axes.size()), inverse ? 1U : 0U);
}

inline Array ifftshift(const Array& array, const Axes& axes = {}) { return fftshift(array, axes, true); }

}  // namespace pk::fft

#endif
