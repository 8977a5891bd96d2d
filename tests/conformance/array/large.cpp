// Lengths past 32 bits, and many repeats of the algorithms whose blocks work together.
#include "arrays.hpp"

using namespace pk::test;

namespace {

struct Large : Trial {
  explicit Large(const char* traits = "") : Trial(traits, 1, true) {}

  Array full(pk_dtype dtype, const Lengths& shape, int64_t number) const {
    const pk_value value = pk_value_int(number);
    return made(pk_array_full, queue(), dtype, shape.data(), shape.size(), &value);
  }

  Array uniform(const Lengths& shape) {
    Array array = made(pk_array_create, queue(), PK_DTYPE_FLOAT32, shape.data(), shape.size());
    ok(pk_array_random_uniform(queue(), &generator, array));
    return array;
  }

  void set(const Array& array, int64_t position, int64_t number) const {
    const pk_value value = pk_value_int(number);
    ok(pk_array_assign(queue(), slice(array, position, position + 1), &value));
  }

  pk_value reduced(pk_reduction kind, const Array& array, const pk_expression* map = nullptr,
                   int64_t* position = nullptr) const {
    const pk_reduce_options options{.struct_size = sizeof options, .map = map};
    pk_value value{};
    ok(pk_array_reduce_to_host(queue(), kind, array, &options, &value, position));
    return value;
  }

  int64_t differences(const Array& first, const Array& second) const {
    return reduced(PK_REDUCE_COUNT, first, Code("x != y", {pk_value_array(second)})).integer;
  }

  pk_generator generator{1, 0};
};

constexpr int64_t past_31_bits = (int64_t{1} << 31) + 1, past_32_bits = (int64_t{1} << 32) + 1;

bool has_room_for(int64_t length) { return !is_rig() && device_info().memory_size >= uint64_t{6} * length; }

}  // namespace

TEST_SUITE_BEGIN("large");

TEST_CASE("array, at length: lengths past 2^31 and 2^32" * only_if([] { return has_room_for(past_31_bits); })) {
  Large large;
  for (const int64_t n : {past_31_bits, past_32_bits}) {
    CAPTURE(n);
    if (!has_room_for(n)) continue;
    const Array x = large.full(PK_DTYPE_UINT8, {n}, 0);
    large.set(x, n - 1, 1);
    int64_t position = 0;
    large.reduced(PK_REDUCE_ARGMAX, x, nullptr, &position);
    CHECK(position == n - 1);
    ok(pk_array_find_first(large.queue(), x, nullptr, &position));
    CHECK(position == n - 1);
    large.set(x, 1, 1);
    large.expect(made(pk_array_find_all, large.queue(), x, nullptr), {PK_DTYPE_INT64, {1, n - 1.0L}});

    const pk_reduce_options in_bytes{.struct_size = sizeof in_bytes, .dtype = PK_DTYPE_UINT8};
    ok(pk_array_scan(large.queue(), PK_REDUCE_SUM, x, 0, &in_bytes, x, nullptr));
    large.expect(slice(x, 0, 3), {PK_DTYPE_UINT8, {0, 1, 1}});
    large.expect(slice(x, -2, n), {PK_DTYPE_UINT8, {1, 2}});
    CHECK(large.reduced(PK_REDUCE_SUM, x).integer == n);

    const Array reversed = made(pk_array_copy, large.queue(), made(pk_array_flip, x, nullptr, 0), PK_DTYPE_AUTO);
    large.expect(slice(reversed, 0, 2), {PK_DTYPE_UINT8, {2, 1}});
    CHECK(large.differences(made(pk_array_sort, large.queue(), reversed, 0, nullptr, nullptr), x) == 0);
  }
}

TEST_CASE("array, at length: single-pass algorithms give the same bits 10,000 times") {
  Large large;
  const int repeats = is_rig() || backend_is("cpu") ? 20 : 10000;
  const Array vector = large.uniform({524288});
  const Array columns = large.uniform({20000, 24});
  const Axes first = {0};
  const pk_reduce_options down{.struct_size = sizeof down, .axes = first.data(), .axis_count = 1};
  const Code above("x > 0.5f");
  pk_queue queue = large.queue();
  const Array truths = large.full(PK_DTYPE_BOOL, {524288}, 1);
  const std::vector<std::function<Array()>> jobs = {
      [&] { return made(pk_array_reduce, queue, PK_REDUCE_SUM, vector, nullptr, nullptr); },
      [&] { return made(pk_array_reduce, queue, PK_REDUCE_SUM, columns, &down, nullptr); },
      [&] { return made(pk_array_scan, queue, PK_REDUCE_SUM, vector, 0, nullptr, nullptr); },
      [&] { return made(pk_array_scan, queue, PK_REDUCE_SUM, columns, 0, nullptr, nullptr); },
      [&] { return made(pk_array_scan, queue, PK_REDUCE_SUM, truths, 0, nullptr, nullptr); },
      [&] { return made(pk_array_reduce, queue, PK_REDUCE_ARGMIN, vector, nullptr, nullptr); },
      [&] { return made(pk_array_select, queue, vector, above); },
      [&] { return made(pk_array_sort, queue, vector, 0, nullptr, nullptr); }};
  for (const auto& job : jobs) {
    CAPTURE(&job - jobs.data());
    const Array expected = job();
    const pk_array_info info = expected.info();
    const Array wrong = large.full(PK_DTYPE_INT32, {info.shape, info.shape + info.rank}, 0);
    for (int repeat = 0; repeat < repeats; ++repeat) {
      ok(pk_array_map(queue,
                      Code("x + (y != z)", {pk_value_array(wrong), pk_value_array(job()), pk_value_array(expected)}),
                      wrong, nullptr));
    }
    CHECK(large.reduced(PK_REDUCE_MAX, wrong).integer == 0);
  }
  const pk_value count = pk_value_int(524289), one = pk_value_int(1);
  CHECK(large.differences(made(pk_array_scan, queue, PK_REDUCE_SUM, truths, 0, nullptr, nullptr),
                          made(pk_array_arange, queue, PK_DTYPE_INT64, &one, &count, nullptr)) == 0);
}

TEST_CASE("array, at length: the kernels for large arrays agree with closed forms" *
          only_if([] { return !is_rig(); })) {
  for (const char* traits : {"", "two-pass"}) {
    Large large(traits);
    pk_queue queue = large.queue();
    constexpr int64_t n = 3 << 23;
    const pk_value count = pk_value_int(n);
    const Array positions = made(pk_array_arange, queue, PK_DTYPE_INT32, nullptr, &count, nullptr);
    const Array ones = large.full(PK_DTYPE_INT32, {n}, 1);
    for (const int64_t length : {int64_t{3}, int64_t{96}, int64_t{4096}, n / 3, n}) {
      CAPTURE(length);
      const Lengths shape = {n / length, length};
      const auto as_matrix = [&](const Array& array) {
        return made(pk_array_reshape, queue, array, shape.data(), 2, PK_COPY_NEVER);
      };
      const pk_reduce_options exclusive{
          .struct_size = sizeof exclusive, .flags = PK_SCAN_EXCLUSIVE, .dtype = PK_DTYPE_INT32};
      for (const int32_t axis : {0, 1}) {
        const Array places = made(
            pk_array_map, queue,
            Code(axis == 0 ? "x / y" : "x % y", {pk_value_array(as_matrix(positions)), pk_value_int(length)}), nullptr);
        CHECK(large.differences(made(pk_array_scan, queue, PK_REDUCE_SUM, as_matrix(ones), axis, &exclusive, nullptr),
                                places) == 0);
        const pk_reduce_options along{.struct_size = sizeof along, .axes = &axis, .axis_count = 1};
        CHECK(large.differences(made(pk_array_reduce, queue, PK_REDUCE_SUM, places, &along, nullptr),
                                large.full(PK_DTYPE_INT64, {}, shape[axis] * (shape[axis] - 1) / 2)) == 0);
      }
    }
    // The multiplier shares no factor with n, so this is a permutation.
    const Array mixed = made(pk_array_map, queue,
                             Code("x * 1000003LL % y", {pk_value_array(positions), count}, PK_DTYPE_INT32), nullptr);
    CHECK(large.differences(made(pk_array_sort, queue, mixed, 0, nullptr, nullptr), positions) == 0);
    CHECK(large.differences(made(pk_array_take, queue, mixed, made(pk_array_argsort, queue, mixed, 0, nullptr), 0),
                            positions) == 0);
    CHECK(large.differences(made(pk_array_find_all, queue, positions, Code("x % 3 == 0")), slice(positions, 0, n, 3)) ==
          0);

    // A diagonal of ones, moved by one, moves the other factor's rows.
    const Array matrix = large.uniform({1540, 1600});
    const Array moved =
        made(pk_array_matmul, queue, made(pk_array_eye, queue, PK_DTYPE_FLOAT32, 1539, 1540, 1), matrix, nullptr);
    CHECK(large.differences(moved, slice(matrix, 1, 1540)) == 0);
  }
}

TEST_CASE("array, at length: scans of 1 to 3 million elements are right with every size of tile") {
  Lengths lengths = {3'000'000};
  for (int64_t edge = 2; edge <= 1 << 21; edge *= 2) lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
  for (const char* traits : {"", "small", "two-pass", "gpu", "gpu,two-pass"}) {
    if (std::string_view(traits).starts_with("gpu") && !backend_is("cpu")) continue;
    CAPTURE(std::string(traits));
    Large large(traits);
    const pk_value count = pk_value_int(lengths[0]);
    const Array positions = made(pk_array_arange, large.queue(), PK_DTYPE_INT64, nullptr, &count, nullptr);
    const Array sums = made(pk_array_map, large.queue(), Code("x * (x + 1) / 2", {pk_value_array(positions)}), nullptr);
    for (const int64_t length : lengths) {
      CAPTURE(length);
      const Array scanned =
          made(pk_array_scan, large.queue(), PK_REDUCE_SUM, slice(positions, 0, length), 0, nullptr, nullptr);
      CHECK(large.differences(scanned, slice(sums, 0, length)) == 0);
    }
  }
}

TEST_CASE("array, at length: scratch memory stays small, and disjoint or empty parts are not copied") {
  Large large;
  pk_queue queue = large.queue();
  constexpr int64_t n = 1 << 24;
  const Array x = large.uniform({n});
  const Array front = slice(x, 0, n / 2), back = slice(x, n / 2, n);
  // In sizes of `x`. What a job releases stays in the pool, as idle memory.
  const auto memory_for = [&](const std::function<pk_status()>& job) {
    std::array<pk_pool_info, 2> pool{{{.struct_size = sizeof pool[0]}, {.struct_size = sizeof pool[0]}}};
    ok(pk_device_trim_pool(device()));
    ok(pk_device_get_pool_info(device(), pool.data()));
    ok(job());
    ok(pk_device_get_pool_info(device(), &pool[1]));
    return static_cast<double>(pool[1].used_size + pool[1].idle_size - pool[0].used_size - pool[0].idle_size) / (4 * n);
  };
  const auto assigning = [&](const Array& target, const Array& source) {
    const pk_value value = pk_value_array(source);
    return memory_for([&] { return pk_array_assign(queue, target, &value); });
  };
  CHECK(assigning(front, made(pk_array_flip, back, nullptr, 0)) == 0);
  CHECK(assigning(slice(x, 5, 5), slice(x, 4, 4)) == 0);
  CHECK(assigning(x, made(pk_array_flip, x, nullptr, 0)) == 0);
  CHECK(assigning(front, slice(x, 1, n / 2 + 1)) >= 0.5);
  pk_value sum{};
  CHECK(memory_for([&] { return pk_array_reduce_to_host(queue, PK_REDUCE_SUM, x, nullptr, &sum, nullptr); }) < 0.05);
  CHECK(memory_for([&] { return pk_array_scan(queue, PK_REDUCE_SUM, x, 0, nullptr, x, nullptr); }) < 0.05);
  // Small tiles have more counters.
  CHECK(memory_for([&] { return pk_array_sort(queue, x, 0, nullptr, x, nullptr); }) < (is_rig() ? 1.7 : 1.2));
}

TEST_CASE("array, at length: 2^26 normal numbers are finite") {
  Large large;
  const Array x = large.full(PK_DTYPE_FLOAT32, {1 << 26}, 0);
  ok(pk_array_random_normal(large.queue(), &large.generator, x));
  CHECK(large.reduced(PK_REDUCE_MAX, x).real == doctest::Approx(5.7).epsilon(0.08));
  CHECK(large.reduced(PK_REDUCE_VARIANCE, x).real == doctest::Approx(1).epsilon(1e-3));
}

TEST_SUITE_END();
