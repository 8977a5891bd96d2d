// Sorting, searching, and picking by masks and indices.
#include <algorithm>
#include <numeric>

#include "arrays.hpp"

using namespace pk::test;

namespace {

// Many ties, values that fill every byte, and the floats that compare oddly.
Host sort_keys(Trial& trial, const Lengths& shape) {
  const pk_dtype dtype = trial.any_type();
  const int64_t range = trial.one_of<int64_t>({2, 300, int64_t{1} << 61});
  Host keys = trial.numbers(dtype, shape, range);
  for (Number& key : keys.values) {
    if (!is_exact(dtype) && trial.below(16) == 0)
      key = trial.one_of<long double>({NAN, -NAN, -0.0, INFINITY, -INFINITY, 0.5});
  }
  return keys;
}

Host stable_order(const Host& keys, int32_t axis, bool descending) {
  const int64_t length = keys.shape[axis];
  const int64_t inner = count_of({keys.shape.begin() + axis + 1, keys.shape.end()});
  Host order = keys;
  order.dtype = PK_DTYPE_INT64;
  std::vector<int64_t> line(length);
  for (int64_t number = 0; number < count_of(keys.shape) / length; ++number) {
    const int64_t first = number / inner * inner * length + number % inner;
    const Number* key = &keys.values[first];
    std::iota(line.begin(), line.end(), 0);
    std::sort(line.begin(), line.end(), [&](int64_t a, int64_t b) {
      const Number first = key[(descending ? b : a) * inner];
      const Number second = key[(descending ? a : b) * inner];
      return sorts_before(first, second) || (a < b && !sorts_before(second, first));
    });
    for (int64_t place = 0; place < length; ++place) order.values[first + place * inner] = line[place];
  }
  return order;
}

Host reorder(const Host& values, const Host& order, int32_t axis) {
  return {values.dtype, order.shape, [&](Lengths index) {
            index[axis] = static_cast<int64_t>(order.at(index).real());
            return values.at(index);
          }};
}

void check_sort(Trial& trial, const Lengths& shape, int32_t axis) {
  const Host keys = sort_keys(trial, shape);
  const pk_sort_options options{.struct_size = sizeof options, .flags = static_cast<uint64_t>(trial.below(2))};
  const Host order = stable_order(keys, axis, options.flags != 0);
  const Array array = trial.upload_anyhow(keys);
  const int64_t form = trial.below(4);
  CAPTURE(form);
  CAPTURE(keys.dtype);
  if (form == 0) return trial.expect(made(pk_array_argsort, trial.queue(), array, axis, &options), order);
  if (form == 1)
    return trial.expect(made(pk_array_sort, trial.queue(), array, axis, &options, nullptr), reorder(keys, order, axis));
  if (form == 2) {
    ok(pk_array_sort(trial.queue(), array, axis, &options, array, nullptr));
    return trial.expect(array, reorder(keys, order, axis));
  }
  const Host values = trial.numbers(trial.any_type(), shape, 100);
  pk_array sorted_keys = nullptr;
  trial.expect(
      made(pk_array_sort_by_key, trial.queue(), array, trial.upload_anyhow(values), axis, &options, &sorted_keys),
      reorder(values, order, axis));
  trial.expect(Array(sorted_keys), reorder(keys, order, axis));
}

pk_index by(const Array& array) { return {.kind = PK_INDEX_ARRAY, .array = array}; }
constexpr pk_index all = {PK_INDEX_SLICE, 0, INT64_MIN, INT64_MAX, 1};

}  // namespace

ARRAY_PROPERTY("sorts along any axis are stable", 7) {
  const Lengths shape = trial.shape_up_to(12000);
  check_sort(trial, shape, trial.below(shape.size()));
}

ARRAY_PROPERTY("sorts of long lines are stable", 5) {
  const int64_t length = 4096 + trial.length_up_to(trial.thorough() ? 60000 : 20000);
  const int64_t lines = trial.one_of<int64_t>({1, 1, 2});
  const auto axis = static_cast<int32_t>(trial.below(2));
  check_sort(trial, {axis == 0 ? length : lines, axis == 0 ? lines : length}, axis);
}

TEST_CASE("array: a sort is stable where atomics don't serve lanes in their order" * doctest::skip(skips_examples())) {
  Trial trial("gpu,odd-lanes", 1, false);
  const Host keys = trial.numbers(PK_DTYPE_UINT8, {5000}, 40);
  trial.expect(made(pk_array_argsort, trial.queue(), trial.upload(keys), 0, nullptr), stable_order(keys, 0, false));
}

ARRAY_EXAMPLE("a sort keeps the signs of zeros in order, and takes a key expression") {
  const Host zeros(PK_DTYPE_FLOAT32, {5000}, [&](const Lengths&) { return trial.below(2) == 0 ? 0.0 : -0.0; });
  const Host sorted = trial.download(made(pk_array_sort, trial.queue(), trial.upload(zeros), 0, nullptr, nullptr));
  CHECK(std::ranges::equal(sorted.values, zeros.values,
                           [](Number a, Number b) { return std::signbit(a.real()) == std::signbit(b.real()); }));
  const pk_sort_options by_sign{.struct_size = sizeof by_sign, .flags = PK_SORT_SIGNED_ZEROS};
  const Array odd = trial.upload({PK_DTYPE_FLOAT32, {-NAN, 0, -0.0, -0x1p-149, -INFINITY, NAN, 0x1p-149}});
  trial.expect(made(pk_array_argsort, trial.queue(), odd, 0, &by_sign), {PK_DTYPE_INT64, {4, 3, 2, 1, 6, 0, 5}});

  const Array x = trial.upload({PK_DTYPE_INT32, {-3, 2, 3, -1, -2}});
  const Code size("abs(x)");
  const pk_sort_options options{.struct_size = sizeof options, .key = size};
  ok(pk_array_sort(trial.queue(), x, PK_AXIS_FLAT, &options, x, nullptr));
  trial.expect(x, {PK_DTYPE_INT32, {-1, 2, -2, -3, 3}});
}

ARRAY_PROPERTY("values are found in a sorted vector", 2) {
  Host sorted = sort_keys(trial, {trial.length_up_to(3000)});
  const Host values(sorted.dtype, {7, 9},
                    [&](const Lengths&) { return trial.one_of(sorted.values) + Number(trial.below(2)); });
  std::ranges::sort(sorted.values, sorts_before);
  const auto right = static_cast<uint32_t>(trial.below(2));
  const Array array = trial.upload(values);
  const pk_value operand = pk_value_array(array);
  trial.expect(made(pk_array_search_sorted, trial.queue(), trial.upload_anyhow(sorted), &operand, right, nullptr),
               {PK_DTYPE_INT64, values.shape, [&](const Lengths& index) {
                  const auto equals = std::ranges::equal_range(sorted.values, values.at(index), sorts_before);
                  return (right != 0 ? equals.end() : equals.begin()) - sorted.values.begin();
                }});
}

ARRAY_PROPERTY("the distinct elements are listed, placed and counted", 1) {
  const Host host = sort_keys(trial, trial.shape_up_to(trial.thorough() ? 9000 : 900));
  const Host flat(host.dtype, host.values);
  std::vector<Number> values, positions, counts;
  Host inverse(PK_DTYPE_INT64, host.shape, [](const Lengths&) { return 0; });
  for (const Number place : stable_order(flat, 0, false).values) {
    const auto position = static_cast<size_t>(place.real());
    if (values.empty() || flat.values[position] != values.back()) {
      values.push_back(flat.values[position]);
      positions.push_back(place);
      counts.emplace_back();
    }
    counts.back() += 1;
    inverse.values[position] = values.size() - 1;
  }
  std::array<pk_array, 4> found{};
  ok(pk_array_unique(trial.queue(), trial.upload_anyhow(host), &found[0], &found[1], &found[2], &found[3]));
  trial.expect(Array(found[0]), {host.dtype, values});
  trial.expect(Array(found[1]), {PK_DTYPE_INT64, positions});
  trial.expect(Array(found[2]), inverse);
  trial.expect(Array(found[3]), {PK_DTYPE_INT64, counts});
}

ARRAY_EXAMPLE("membership is exact, and a sorter orders the vector that is searched") {
  const auto isin = [&](const Host& values, const Host& set, uint32_t invert) {
    const std::array arrays = {trial.upload(values), trial.upload(set)};
    const std::array both = {pk_value_array(arrays[0]), pk_value_array(arrays[1])};
    return made(pk_array_isin, trial.queue(), &both[0], &both[1], invert);
  };
  const Host mixed(PK_DTYPE_INT64, {-1, INT64_MAX - 1, INT64_MAX, 5});
  trial.expect(isin(mixed, {PK_DTYPE_UINT64, {UINT64_MAX, 5, INT64_MAX}}, 0), {PK_DTYPE_BOOL, {0, 0, 1, 1}});
  trial.expect(isin(mixed, {PK_DTYPE_UINT64, std::vector<Number>()}, 0), {PK_DTYPE_BOOL, {0, 0, 0, 0}});

  const Array line = trial.upload({PK_DTYPE_INT32, {30, 10, 20}});
  const pk_value sought = pk_value_array(line);
  trial.expect(made(pk_array_search_sorted, trial.queue(), line, &sought, 1, trial.upload({PK_DTYPE_INT64, {1, 2, 0}})),
               {PK_DTYPE_INT64, {3, 1, 2}});
  if (!trial.thorough()) return;
  trial.expect(isin({PK_DTYPE_FLOAT32, {NAN, -0.0, 1, 2}}, {PK_DTYPE_FLOAT16, {2, NAN, 0}}, 1),
               {PK_DTYPE_BOOL, {1, 0, 1, 0}});
  const pk_value twenty = pk_value_int(20);
  trial.expect(made(pk_array_isin, trial.queue(), &sought, &twenty, 0), {PK_DTYPE_BOOL, {0, 0, 1}});
}

ARRAY_PROPERTY("elements are found and selected in row-major order", 5) {
  const Host host = trial.numbers(
      trial.real_type(), trial.below(2) == 0 ? Lengths{135000 + trial.below(99)} : trial.shape_up_to(50000), 100);
  const auto bound = trial.one_of<int64_t>({-101, 0, 98, 100});
  std::vector<Number> positions, values;
  for (size_t position = 0; position < host.values.size(); ++position) {
    if (host.values[position].real() <= bound) continue;
    positions.emplace_back(position);
    values.push_back(host.values[position]);
  }
  const Array array = trial.upload_anyhow(host);
  const Code above("int(x) > y", {{.kind = PK_VALUE_INT, .dtype = PK_DTYPE_INT32, .integer = bound}});
  if (trial.below(2) == 0)
    return trial.expect(made(pk_array_select, trial.queue(), array, above), {host.dtype, values});
  trial.expect(made(pk_array_find_all, trial.queue(), array, above), {PK_DTYPE_INT64, positions});
  int64_t first = 0;
  ok(pk_array_find_first(trial.queue(), array, above, &first));
  CHECK(first == (positions.empty() ? -1 : positions[0].real()));
}

ARRAY_EXAMPLE("the search for a first element ends where it finds one") {
  // Reading all of this would take hours.
  const Array row = trial.upload({PK_DTYPE_BOOL, {2, 1}, [](const Lengths& index) { return index[0]; }});
  const Lengths spread = {1 << 22, 2, 1 << 20};
  int64_t first = 0;
  ok(pk_array_find_first(trial.queue(), made(pk_array_broadcast, row, spread.data(), 3), nullptr, &first));
  CHECK(first == 1 << 20);
}

ARRAY_PROPERTY("elements are gathered along an axis", 2) {
  const Host host = trial.numbers(trial.any_type(), trial.shape_up_to(9000), 100);
  const auto axis = static_cast<int32_t>(trial.below(host.shape.size()));
  const int64_t length = host.shape[axis];
  Lengths shape = host.shape;
  shape[axis] = 5;
  Host order(PK_DTYPE_INT32, shape, [&](const Lengths&) { return trial.below(2 * length) - length; });
  const Array indices = trial.upload_anyhow(order);
  for (Number& index : order.values) index += length;
  trial.expect(made(pk_array_take_along, trial.queue(), trial.upload_anyhow(host), indices, axis),
               reorder(host, order, axis));
}

ARRAY_EXAMPLE("arrays index as in NumPy, and a bad index is named before anything is written") {
  pk_queue queue = trial.queue();
  const auto code_of = [](int64_t a, int64_t b, int64_t c) { return 100 * a + 10 * b + c; };
  const Host host(PK_DTYPE_INT32, {2, 3, 4}, [&](const Lengths& i) { return code_of(i[0], i[1], i[2]); });
  const Array x = trial.upload(host);
  const Array backwards = trial.upload({PK_DTYPE_INT64, {-1, 0}});
  const pk_index one = {PK_INDEX_INTEGER, 0, 1};
  trial.expect(made(pk_array_get, queue, x, std::array{all, one, by(backwards)}.data(), 3),
               {PK_DTYPE_INT32, {2, 2}, [&](const Lengths& i) { return code_of(i[0], 1, 3 - 3 * i[1]); }});
  trial.expect(made(pk_array_get, queue, x, std::array{one, all, by(backwards)}.data(), 3),
               {PK_DTYPE_INT32, {2, 3}, [&](const Lengths& i) { return code_of(1, i[1], 3 - 3 * i[0]); }});
  const Array diagonal = made(pk_array_eye, queue, PK_DTYPE_BOOL, 2, 3, 1);
  trial.expect(made(pk_array_get, queue, x, std::array{by(diagonal)}.data(), 1),
               {PK_DTYPE_INT32, {2, 4}, [&](const Lengths& i) { return code_of(i[0], i[0] + 1, i[1]); }});

  const Array vector = trial.upload({PK_DTYPE_INT32, {5, 6, 7, 8}});
  const Array bad = trial.upload({PK_DTYPE_INT64, {0, -5}});
  pk_value value = pk_value_int(0);
  pk_array result = nullptr;
  fails(pk_array_take(queue, vector, bad, 0, &result), PK_ERROR_OUT_OF_RANGE, {"index -5", "length 4"});
  fails(pk_array_set(queue, vector, std::array{by(bad)}.data(), 1, &value), PK_ERROR_OUT_OF_RANGE, {"index -5"});
  const Array front = slice(vector, 0, 2);
  value = pk_value_array(front);
  ok(pk_array_set(queue, vector, std::array{by(backwards)}.data(), 1, &value));
  trial.expect(vector, {PK_DTYPE_INT32, {6, 6, 7, 5}});

  value = pk_value_int(-1);
  const Array mask = trial.upload({PK_DTYPE_BOOL, {0, 1, 0, 0}});
  ok(pk_array_set(queue, vector, std::array{by(mask)}.data(), 1, &value));
  ok(pk_array_assign_where(queue, vector, Code("x > y  // a comment", {pk_value_int(6)}), &value));
  trial.expect(vector, {PK_DTYPE_INT32, {6, -1, -1, 5}});
}
