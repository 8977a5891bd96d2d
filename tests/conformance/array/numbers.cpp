// Random numbers and matrix products.
#include <algorithm>

#include "arrays.hpp"

using namespace pk::test;

namespace {

// Philox4x32-10, as its paper gives it.
std::array<uint32_t, 4> philox(uint64_t counter, uint64_t seed) {
  std::array<uint32_t, 4> x = {static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32), 0, 0};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * x[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * x[2];
    x = {static_cast<uint32_t>((second >> 32) ^ x[1] ^ (seed + round * 0x9E3779B9U)), static_cast<uint32_t>(second),
         static_cast<uint32_t>((first >> 32) ^ x[3] ^ ((seed >> 32) + round * 0xBB67AE85U)),
         static_cast<uint32_t>(first)};
  }
  return x;
}

Array empty(const Trial& trial, pk_dtype dtype, const Lengths& shape) {
  return made(pk_array_create, trial.queue(), dtype, shape.data(), shape.size());
}

Host product(const Host& left, const Host& right, const Lengths& shape, pk_dtype dtype) {
  return {dtype, shape, [&](const Lengths& index) {
            Lengths row = index, column = index;
            Number sum;
            for (int64_t inner = 0; inner < left.shape.back(); ++inner) {
              row.back() = column[column.size() - 2] = inner;
              sum += left.at(row) * right.at(column);
            }
            return sum;
          }};
}

}  // namespace

ARRAY_PROPERTY("random floats are Philox's, whatever the device and layout", 2) {
  REQUIRE(philox(0, 0) == std::array<uint32_t, 4>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  const Lengths shape = trial.shape_up_to(20000);
  const Array array = trial.upload_anyhow(trial.numbers(PK_DTYPE_FLOAT32, shape));
  pk_generator generator{0x123456789abcdef, UINT32_MAX - 5};
  const auto word = [&](uint64_t start, int64_t position) {
    return philox(start + position / 4, generator.seed).at(position % 4);
  };

  uint64_t start = generator.position;
  int64_t next = 0;
  ok(pk_array_random_uniform(trial.queue(), &generator, array));
  trial.expect(array, {PK_DTYPE_FLOAT32, shape, [&](const Lengths&) { return (word(start, next++) >> 8) * 0x1p-24L; }});
  CHECK(generator.position == start + (count_of(shape) + 3) / 4);

  start = generator.position;
  next = 0;
  ok(pk_array_random_normal(trial.queue(), &generator, array));
  trial.expect(array,
               {PK_DTYPE_FLOAT32, shape,
                [&](const Lengths&) {
                  const float nonzero = (static_cast<float>(word(start, next & ~1)) + 0.5F) * 0x1p-32F;
                  const long double turns = (word(start, next | 1) >> 8) * 0x1p-24L;
                  const Number pair = std::polar(std::sqrt(-2 * std::log(static_cast<long double>(nonzero))),
                                                 2 * std::numbers::pi * turns);
                  return next++ % 2 == 0 ? pair.real() : pair.imag();
                }},
               64);
}

ARRAY_EXAMPLE("random numbers fill their range and stay inside it") {
  pk_generator generator{7, 0};
  const auto ends = [&](const Array& array) {
    const auto [low, high] = std::ranges::minmax(trial.download(array).values, sorts_before);
    return std::pair(low.real(), high.real());
  };
  for (const auto& [dtype, step] : {std::pair{PK_DTYPE_FLOAT16, 0x1p-11L}, {PK_DTYPE_BFLOAT16, 0x1p-8L}}) {
    const Array small = empty(trial, dtype, {40000});
    ok(pk_array_random_uniform(trial.queue(), &generator, small));
    CHECK(ends(small) == std::pair(0.0L, 1 - step));
  }
  const std::array bounds = {pk_value_int(-10), pk_value_int(10)};
  const Array integers = empty(trial, PK_DTYPE_INT64, {1001});
  ok(pk_array_random_integers(trial.queue(), &generator, &bounds[0], &bounds[1], integers));
  CHECK(ends(integers) == std::pair(-10.0L, 10.0L));
  uint64_t group = generator.position - 1001;
  trial.expect(integers, {PK_DTYPE_INT64, {1001}, [&](const Lengths&) {
                            const auto words = philox(group++, generator.seed);
                            return std::floor((words[1] + words[0] * 0x1p-32L) * 0x1p-32L * 21) - 10;
                          }});
  fails(pk_array_random_integers(trial.queue(), &generator, &bounds[1], &bounds[0], integers),
        PK_ERROR_INVALID_ARGUMENT, {"above"});
  const Array bytes = empty(trial, PK_DTYPE_INT8, {9001});
  ok(pk_array_random_integers(trial.queue(), &generator, nullptr, nullptr, bytes));
  CHECK(ends(bytes) == std::pair(-128.0L, 127.0L));
}

ARRAY_PROPERTY("matrix products are exact", 4) {
  const pk_dtype dtype = trial.any_type();
  const int64_t limit = trial.thorough() ? 140 : 70;
  const int64_t rows = trial.length_up_to(limit), depth = trial.length_up_to(limit),
                columns = trial.length_up_to(limit);
  const int64_t batch = 1 + trial.below(2);
  const Host left = trial.numbers(dtype, {batch, rows, depth});
  const Host right = trial.numbers(dtype, {depth, columns});
  const Array left_array = trial.upload_anyhow(left);
  trial.expect(made(pk_array_matmul, trial.queue(), left_array, trial.upload_anyhow(right), nullptr),
               product(left, right, {batch, rows, columns}, dtype));
}

ARRAY_EXAMPLE("products take vectors, paired axes, and an output that is a factor") {
  pk_queue queue = trial.queue();
  const Host host = trial.numbers(PK_DTYPE_INT64, {20, 20}, int64_t{1} << 29);
  const Array square = trial.upload(host);
  const Host expected = product(host, host, host.shape, PK_DTYPE_INT64);
  trial.expect(made(pk_array_tensordot, queue, square, square, Axes{1}.data(), Axes{0}.data(), 1), expected);
  const Array row = made(pk_array_squeeze, slice(square, 0, 1), nullptr, 0);
  trial.expect(made(pk_array_matmul, queue, row, square, nullptr),
               {PK_DTYPE_INT64, {expected.values.begin(), expected.values.begin() + 20}});
  ok(pk_array_matmul(queue, square, square, square, nullptr));
  trial.expect(square, expected);

  const Array z = trial.upload({PK_DTYPE_COMPLEX64, {{1, 2}, {3, -1}}});
  trial.expect(made(pk_array_vecdot, queue, z, z, -1), {PK_DTYPE_COMPLEX64, {}, [](const Lengths&) { return 15; }});
}
