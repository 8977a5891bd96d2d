// Writes through indices that name an element more than once.
#include "arrays.hpp"

using namespace pk::test;

namespace {

pk_index by(const Array& indices) { return {.kind = PK_INDEX_ARRAY, .array = indices}; }

Host counting(const Lengths& shape) {
  int64_t next = 0;
  return {PK_DTYPE_INT32, shape, [&](const Lengths&) { return ++next; }};
}

Host zeros(const Lengths& shape) {
  return {PK_DTYPE_INT32, shape, [](const Lengths&) { return 0; }};
}

// Few distinct indices, of which half count from the end.
Host crowded(Trial& trial, const Lengths& shape, int64_t length) {
  const int64_t step = std::max<int64_t>(length / 50, 1);
  return {PK_DTYPE_INT64, shape,
          [&](const Lengths&) { return trial.below(length / step) * step - trial.below(2) * length; }};
}

int64_t place_of(Number index, int64_t length) { return (static_cast<int64_t>(index.real()) + length) % length; }

}  // namespace

ARRAY_PROPERTY("the last write to an element stays", 2) {
  // Many writes into a short array, and few into a long one.
  for (const auto& [length, count] : {std::pair<int64_t, int64_t>{1000, 100000}, {200000, 3000}}) {
    Host expected = zeros({length});
    const Array array = trial.upload(expected);
    const Host indices = crowded(trial, {count}, length);
    const Host values = counting({count});
    const Array index_array = trial.upload(indices), value_array = trial.upload(values);
    const pk_index index = by(index_array);
    const pk_value value = pk_value_array(value_array);
    ok(pk_array_set(trial.queue(), array, &index, 1, &value));
    for (int64_t write = 0; write < count; ++write)
      expected.values[place_of(indices.values[write], length)] = values.values[write];
    trial.expect(array, expected);
  }
}

ARRAY_PROPERTY("the last write to a row stays, by several arrays of indices", 2) {
  constexpr int64_t side = 5, width = 40;
  Host expected = zeros({side, side, width});
  const Array array = trial.upload_anyhow(expected);
  const Host rows = crowded(trial, {60, 1}, side), columns = crowded(trial, {50}, side);
  const Host values = counting({60, 50, width});
  const Array row_array = trial.upload(rows), column_array = trial.upload(columns), value_array = trial.upload(values);
  const std::array indices = {by(row_array), by(column_array)};
  const pk_value value = pk_value_array(value_array);
  ok(pk_array_set(trial.queue(), array, indices.data(), 2, &value));
  for (int64_t write = 0; write < count_of(values.shape); ++write) {
    const Lengths at = index_of(write, values.shape);
    const int64_t row = place_of(rows.values[at[0]], side) * side + place_of(columns.values[at[1]], side);
    expected.values[row * width + at[2]] = values.values[write];
  }
  trial.expect(array, expected);
}

ARRAY_PROPERTY("the last write stays where an array's strides overlap", 2) {
  constexpr int64_t windows = 3000, width = 40;
  Host expected = zeros({windows + width - 1});
  const Array line = trial.upload(expected);
  pk_buffer buffer = nullptr;
  uint64_t offset = 0;
  ok(pk_array_get_buffer(line, &buffer, &offset));
  const Owned<pk_buffer> owned(buffer, pk_buffer_release);
  const Array sliding =
      made(pk_array_wrap, buffer, offset, PK_DTYPE_INT32, Lengths{windows, width}.data(), Lengths{4, 4}.data(), 2);
  const Host values = counting({windows, width});
  const Array value_array = trial.upload(values);
  const pk_value value = pk_value_array(value_array);

  ok(pk_array_assign(trial.queue(), sliding, &value));
  for (int64_t write = 0; write < windows * width; ++write)
    expected.values[write / width + write % width] = values.values[write];
  trial.expect(line, expected);

  // The running maximum of ascending rows is the rows themselves.
  ok(pk_array_scan(trial.queue(), PK_REDUCE_MAX, value_array, 1, nullptr, sliding, nullptr));
  trial.expect(line, expected);

  const Array backwards = trial.upload({PK_DTYPE_INT32, {windows}, [](const Lengths& at) { return -1 - at[0]; }});
  const pk_index index = by(backwards);
  ok(pk_array_set_distinct(trial.queue(), sliding, &index, 1, &value));
  for (int64_t write = 0; write < windows * width; ++write)
    expected.values[windows - 1 - write / width + write % width] = values.values[write];
  trial.expect(line, expected);
}

ARRAY_PROPERTY("distinct indices are written and checked", 2) {
  const Array array = trial.upload(zeros({3}));
  const Array values = trial.upload(counting({2}));
  const pk_value value = pk_value_array(values);
  const Array good = trial.upload({PK_DTYPE_INT64, {2, -3}}), bad = trial.upload({PK_DTYPE_INT64, {1, 3}});
  const std::array indices = {by(good), by(bad)};
  ok(pk_array_set_distinct(trial.queue(), array, indices.data(), 1, &value));
  for (const auto set : {pk_array_set, pk_array_set_distinct})
    fails(set(trial.queue(), array, &indices[1], 1, &value), PK_ERROR_OUT_OF_RANGE, {"index 3"});
  trial.expect(array, {PK_DTYPE_INT32, {2, 0, 1}});
}
