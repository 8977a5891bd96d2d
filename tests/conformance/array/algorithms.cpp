// The kernels of <polykern/algorithms.h> against plain loops on the host. Small whole numbers keep every sum exact.
// tests/python/test_numpy.py compares the functions' finer rules with NumPy's.
#include <polykern/algorithms.h>

#include <algorithm>
#include <numeric>

#include "arrays.hpp"

using namespace pk::test;

namespace {

using Numbers = std::vector<Number>;

// Lines that are sorted, that one block selects in, and that several do.
Lengths some_lines(Trial& trial) {
  return trial.one_of<Lengths>({{3, 200},
                                {2, 1025 + trial.below(7000)},
                                {2, 9000 + trial.below(9000)},
                                {1, 140000 + trial.below(9000)},
                                {1, 140000 + trial.below(9000)}});
}

// With few or many ties, and sometimes fractions, which fill a float's lower digits.
Host some_keys(Trial& trial, const Lengths& shape) {
  const pk_dtype dtype = trial.one_of<pk_dtype>({PK_DTYPE_FLOAT32, trial.real_type()});
  const Host whole = trial.numbers(dtype, shape, type_of(dtype).size == 1 ? 100 : trial.one_of<int64_t>({3, 30000}));
  return {dtype, shape, [&](const Lengths& index) { return whole.at(index) / (is_exact(dtype) ? 1.0L : 7.0L); }};
}

Numbers row_of(const Host& matrix, int64_t row) {
  return {matrix.values.begin() + row * matrix.shape[1], matrix.values.begin() + (row + 1) * matrix.shape[1]};
}

Numbers sorted(Numbers numbers) {
  std::ranges::sort(numbers, {}, [](Number number) { return number.real(); });
  return numbers;
}

Host places_below(Trial& trial, int64_t limit, int64_t count) {
  return {PK_DTYPE_INT32, {count}, [&](const Lengths&) { return Number(trial.below(limit)); }};
}

}  // namespace

ARRAY_PROPERTY("quantiles are the elements at their ranks", 4) {
  const Lengths shape = some_lines(trial);
  const Host keys = some_keys(trial, shape);
  std::vector<double> fractions(trial.one_of<size_t>({1, 2, 4}));
  for (double& fraction : fractions) fraction = static_cast<double>(trial.below(65)) / 64;
  std::vector<Numbers> lines;
  for (int64_t row = 0; row < shape[0]; ++row) lines.push_back(sorted(row_of(keys, row)));
  const int32_t axis = 1;
  const pk_quantile_options options{
      .struct_size = sizeof options, .axes = &axis, .axis_count = 1, .method = PK_QUANTILE_LOWER};
  trial.expect(made(pk_array_quantile, trial.queue(), trial.upload(keys), fractions.data(), fractions.size(), &options),
               Host(keys.dtype, {std::ssize(fractions), shape[0]}, [&](const Lengths& index) {
                 return lines[index[1]][static_cast<size_t>(fractions[index[0]] * static_cast<double>(shape[1] - 1))];
               }));
}

ARRAY_PROPERTY("a partition keeps the elements, on the right sides of its rank", 3) {
  const Lengths shape = some_lines(trial);
  const Host keys = some_keys(trial, shape);
  const int64_t rank = trial.below(shape[1]);
  pk_array values = nullptr, positions = nullptr;
  ok(pk_array_partition(trial.queue(), trial.upload(keys), rank, 1, &values, &positions));
  const Host moved = trial.download(Array(values)), origins = trial.download(Array(positions));
  Numbers all(shape[1]);
  std::iota(all.begin(), all.end(), 0);
  for (int64_t row = 0; row < shape[0]; ++row) {
    const Numbers before = row_of(keys, row), after = row_of(moved, row), from = row_of(origins, row);
    REQUIRE(sorted(from) == all);
    const long double pivot = sorted(before)[rank].real();
    int64_t misplaced = 0;
    for (int64_t place = 0; place < shape[1]; ++place) {
      const long double key = after[place].real();
      misplaced += after[place] != before[static_cast<size_t>(from[place].real())] || (place <= rank && key > pivot) ||
                   (place >= rank && key < pivot);
    }
    CHECK(misplaced == 0);
  }
}

ARRAY_PROPERTY("bins hold their elements' count, or their weight", 4) {
  const int64_t bins = trial.one_of<int64_t>({5, 1000, 5000, 20000}), count = trial.length_up_to(200000);
  const Host places = places_below(trial, bins + 2, count), weights = trial.numbers(PK_DTYPE_FLOAT32, {count});
  const bool is_weighted = trial.below(2) == 0;
  Numbers totals(bins);
  // The bins have the width 1, and the last one includes its upper edge.
  for (int64_t index = 0; index < count; ++index) {
    const auto place = static_cast<int64_t>(places.values[index].real());
    if (place <= bins) totals[std::min(place, bins - 1)] += is_weighted ? weights.values[index] : 1;
  }
  const std::array range = {0.0, static_cast<double>(bins)};
  pk_array result = nullptr;
  ok(pk_array_histogram(trial.queue(), trial.upload_anyhow(places), is_weighted ? trial.upload(weights) : Array(), bins,
                        range.data(), &result, nullptr));
  trial.expect(Array(result), Host(is_weighted ? PK_DTYPE_FLOAT32 : PK_DTYPE_INT64, totals));
}

ARRAY_PROPERTY("an update reaches an element as often as the indices name it", 4) {
  const pk_dtype dtype = trial.any_type();
  const bool adds = type_of(dtype).kind == PK_VALUE_COMPLEX || trial.below(2) == 0;
  const int64_t length = trial.one_of<int64_t>({301, 20001}), count = length + trial.below(9 * length);
  const Host start = trial.numbers(dtype, {length}), values = trial.numbers(dtype, {count}, 3);
  const Host places = places_below(trial, length, count);
  Numbers expected = start.values;
  for (int64_t index = 0; index < count; ++index) {
    Number& cell = expected[static_cast<size_t>(places.values[index].real())];
    cell = adds ? cell + values.values[index] : std::max(cell.real(), values.values[index].real());
  }
  const Array array = trial.upload_anyhow(start), indices = trial.upload(places), operand = trial.upload(values);
  const pk_index key{.kind = PK_INDEX_ARRAY, .array = indices};
  const pk_value value = pk_value_array(operand);
  ok(pk_array_update(trial.queue(), adds ? PK_FUNCTION_ADD : PK_FUNCTION_MAXIMUM, array, &key, 1, &value));
  trial.expect(array, Host(dtype, expected));
}

ARRAY_PROPERTY("a convolution sums the products at each shift", 4) {
  const pk_dtype dtype = trial.one_of<pk_dtype>({PK_DTYPE_FLOAT32, PK_DTYPE_INT64, PK_DTYPE_COMPLEX64});
  const int64_t taps = trial.one_of<int64_t>({1 + trial.below(12), 250 + trial.below(300), 2100});
  const int64_t length = taps + trial.length_up_to(5000) - 1;
  const Host signal = trial.numbers(dtype, {length}), kernel = trial.numbers(dtype, {taps});
  const pk_overlap overlap = trial.below(3);
  const int64_t first = overlap == PK_OVERLAP_FULL ? 0 : overlap == PK_OVERLAP_SAME ? (taps - 1) / 2 : taps - 1;
  const int64_t count = overlap == PK_OVERLAP_SAME ? length : length + taps - 1 - 2 * first;
  trial.expect(made(pk_array_convolve, trial.queue(), trial.upload(signal), trial.upload_anyhow(kernel), overlap),
               Host(dtype, {count}, [&](const Lengths& index) {
                 Number sum;
                 const int64_t shift = first + index[0];
                 for (int64_t tap = std::max<int64_t>(shift - length + 1, 0); tap <= std::min(shift, taps - 1); ++tap)
                   sum += signal.values[shift - tap] * kernel.values[tap];
                 return sum;
               }));
}

ARRAY_PROPERTY("padding continues each axis", 2) {
  const Lengths shape = {1 + trial.below(9), 1 + trial.below(70)};
  const Host source = trial.numbers(trial.any_type(), shape);
  const Lengths widths = {trial.below(20), trial.below(3), trial.below(3), 1 + trial.below(99)};
  const bool wraps = trial.below(2) == 0;
  const Lengths padded = {shape[0] + widths[0] + widths[1], shape[1] + widths[2] + widths[3]};
  trial.expect(made(pk_array_pad, trial.queue(), trial.upload_anyhow(source), wraps ? PK_PAD_WRAP : PK_PAD_CONSTANT,
                    widths.data(), nullptr, 4),
               Host(source.dtype, padded, [&](const Lengths& index) {
                 const Lengths own = {index[0] - widths[0], index[1] - widths[2]};
                 const Lengths wrapped = {(own[0] + 20 * shape[0]) % shape[0], (own[1] + 3 * shape[1]) % shape[1]};
                 return wraps || own == wrapped ? source.at(wrapped) : 0;
               }));
}

ARRAY_PROPERTY("a permutation has each number once, and a shorter choice is its start", 2) {
  const int64_t length = trial.length_up_to(100000), count = trial.below(length);
  pk_generator generator{7, 0}, twin = generator;
  const Array order = made(pk_array_random_choice, trial.queue(), &generator, length, length, nullptr, 0);
  Numbers all(length);
  std::iota(all.begin(), all.end(), 0);
  CHECK(sorted(trial.download(order).values) == all);
  trial.expect(made(pk_array_random_choice, trial.queue(), &twin, length, count, nullptr, 0),
               trial.download(slice(order, 0, count)));
}

ARRAY_EXAMPLE("an infinite tap reaches only the shifts at which it meets the signal") {
  const Array signal = trial.upload(Host(PK_DTYPE_FLOAT32, {1, 2, 3}));
  const Array taps = trial.upload(Host(PK_DTYPE_FLOAT32, {1, INFINITY}));
  trial.expect(made(pk_array_convolve, trial.queue(), signal, taps, PK_OVERLAP_FULL),
               Host(PK_DTYPE_FLOAT32, {1, INFINITY, INFINITY, INFINITY}));
}
