#include "array/ops/fft/tables.hpp"

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "array/model/handles.hpp"
#include "array/ops/fft/table_cache.hpp"
#include "array/plan/iteration_space.hpp"

namespace pk::array::fft {
namespace {

using Exact = std::complex<long double>;

// Whole quarter turns are taken out first, so that those roots are exact.
Exact root(int64_t power, int64_t length) {
  const int64_t quarters = (4 * power + length / 2) / length;
  const long double rest = static_cast<long double>(4 * power - quarters * length) / static_cast<long double>(length);
  Exact value = std::polar(1.0L, -rest * std::numbers::pi_v<long double> / 2);
  for (int64_t turn = 0; turn < quarters; ++turn) value = {value.imag(), -value.real()};
  return value;
}

template <class Part>
Array upload_as(const Context& context, pk_dtype dtype, const std::vector<Exact>& exact) {
  const std::vector<std::complex<Part>> values(exact.begin(), exact.end());
  const std::span bytes = std::as_bytes(std::span(values));
  const auto buffer = make<pk_buffer>(pk_buffer_create, context.device().handle.get(), PK_MEMORY_DEVICE, bytes.size());
  check(pk_buffer_write(context.queue(), buffer.get(), 0, bytes.data(), bytes.size()));
  const int64_t length = std::ssize(values);
  return array_of(make<pk_array>(pk_array_wrap, buffer.get(), 0, dtype, &length, nullptr, 1).get());
}

// fill(values) appends the table's numbers.
template <class Fill>
Array computed(const Context& context, const TableKey& key, const Fill& fill) {
  return cached(context, key, [&] {
    std::vector<Exact> values;
    fill(values);
    return (needs_doubles(key.dtype) ? upload_as<double> : upload_as<float>)(context, key.dtype, values);
  });
}

}  // namespace

Array stage_twiddles(Context& context, pk_dtype dtype, const PassForm& form) {
  return computed(context, {TableKind::stage_twiddles, dtype, form.size}, [&](std::vector<Exact>& values) {
    const std::span radices(form.radices, form.stage_count);
    values.emplace_back(1);
    for (const int64_t radix : radices) {
      const int64_t span = std::ssize(values);
      for (int64_t index = span; index < span * radix; ++index)
        values.push_back(root(index / span * (index % span), span * radix));
    }
    for (const int64_t radix : radices) {
      for (int64_t power = 0; radix > largest_vector_radix && power < radix; ++power)
        values.push_back(root(power, radix));
    }
  });
}

Array fold_roots(Context& context, pk_dtype dtype, int64_t length) {
  return computed(context, {TableKind::fold_roots, dtype, length}, [&](std::vector<Exact>& values) {
    for (int64_t power = 0; power < length; ++power) values.push_back(root(power, 2 * length));
  });
}

int64_t split_shift(int64_t length) { return log2_of(power_above(length)) / 2; }

Array split_roots(Context& context, pk_dtype dtype, int64_t length) {
  return computed(context, {TableKind::split_roots, dtype, length}, [&](std::vector<Exact>& values) {
    const int64_t step = int64_t{1} << split_shift(length);
    for (int64_t power = 0; power < step; ++power) values.push_back(root(power, length) - 1.0L);
    for (int64_t power = 0; power < length; power += step) values.push_back(root(power, length));
  });
}

}  // namespace pk::array::fft
