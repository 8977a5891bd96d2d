#include "array/ops/fft/tables.hpp"

#include <cmath>
#include <complex>
#include <list>
#include <numbers>
#include <vector>

#include "array/model/handles.hpp"
#include "array/ops/fft/lines.hpp"
#include "array/ops/fft/sizes.hpp"
#include "array/ops/map/map.hpp"
#include "array/plan/iteration_space.hpp"

namespace pk::array::fft {
namespace {

constexpr size_t most_tables = 256;
constexpr int64_t most_bytes = int64_t{256} << 20;

enum class TableKind : uint8_t { stage_twiddles, fold_roots, split_roots, chirp_rows };

struct Key {
  TableKind kind;
  pk_dtype dtype;
  int64_t length;

  bool operator==(const Key&) const = default;
};

using Tables = std::list<std::pair<Key, Array>>;  // the latest used comes first

// Under Lock::array_tables. Arrays are dropped after that lock.
struct Registry {
  std::unordered_map<pk_queue, Tables> queues;
};

void forget(void* queue) {
  decltype(Registry::queues)::node_type dropped;
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  dropped = immortal<Registry>().queues.extract(static_cast<pk_queue>(queue));
}

std::optional<Array> find(pk_queue queue, const Key& key) {
  {
    const std::lock_guard lock(global_mutex(Lock::array_tables));
    const auto [known, is_new] = immortal<Registry>().queues.try_emplace(queue);
    Tables& tables = known->second;
    if (const auto found = std::ranges::find(tables, key, &Tables::value_type::first); found != tables.end()) {
      tables.splice(tables.begin(), tables, found);
      return found->second;
    }
    if (!is_new) return std::nullopt;
  }
  check(pk_queue_on_release(queue, forget, queue));
  return std::nullopt;
}

void keep(pk_queue queue, const Key& key, const Array& table) {
  const auto bytes_of = [](const Array& array) { return array.size() * size_of(array.dtype); };
  if (bytes_of(table) > most_bytes) return;
  Tables dropped;
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  Tables& tables = immortal<Registry>().queues[queue];
  tables.emplace_front(key, table);
  size_t count = 0;
  int64_t bytes = 0;
  const auto excess = std::ranges::find_if(tables, [&](const auto& entry) {
    return ++count > most_tables || (bytes += bytes_of(entry.second)) > most_bytes;
  });
  dropped.splice(dropped.end(), tables, excess, tables.end());
}

template <class Make>
Array cached(const Context& context, const Key& key, const Make& make) {
  if (const std::optional<Array> known = find(context.queue(), key)) return *known;
  Array table = make();
  keep(context.queue(), key, table);
  return table;
}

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
Array computed(const Context& context, const Key& key, const Fill& fill) {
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

Array chirp_rows(Context& context, pk_dtype dtype, int64_t length) {
  // The chirp squares its indices in 64 bits.
  if (length > UINT32_MAX) {
    fail(PK_ERROR_OUT_OF_RANGE, "the length {} is over 2^32 and has a large prime factor; pad it to one that has none",
         length);
  }
  return cached(context, {TableKind::chirp_rows, dtype, length}, [&] {
    const int64_t size = chirped_size(length);
    Array rows = context.allocate(dtype, {2, size});
    const Array chirp = rows.pick(0, 0);
    run_map(context,
            {.code = "fft::chirp_at(index, length, size, roots, shift)",
             .operands = {Operand::position({size}, 0), Operand::integer(length), Operand::integer(size),
                          Operand::table(split_roots(context, dtype, 2 * length).pick(0, 0)),
                          Operand::integer(split_shift(2 * length))},
             .dtype = dtype,
             .names = "index, length, size, roots, shift",
             .header = steps_header},
            {&chirp, 1}, {size});
    const double scale = 1 / static_cast<double>(size);
    transform_lines(context, chirp, rows.pick(0, 1), {.real = scale, .imaginary = scale});
    return rows;
  });
}

}  // namespace pk::array::fft
