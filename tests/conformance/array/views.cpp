// Views, copies, overlap and the errors of bad arguments.
#include <algorithm>
#include <numeric>
#include <thread>

#include "arrays.hpp"

using namespace pk::test;

namespace {

Host counting(pk_dtype dtype, const Lengths& shape) {
  long double next = 0;
  return {dtype, shape, [&](const Lengths&) { return ++next; }};
}

void assign(const Trial& trial, const Array& target, const Array& source) {
  const pk_value value = pk_value_array(source);
  ok(pk_array_assign(trial.queue(), target, &value));
}

bool may_overlap(const Array& first, const Array& second) {
  uint32_t overlap = 0;
  ok(pk_array_may_overlap(first, second, &overlap));
  return overlap != 0;
}

}  // namespace

ARRAY_PROPERTY("a copy converts any view", 7) {
  const Host host = trial.numbers(trial.any_type(), trial.shape_up_to(70000, 0), 100);
  const pk_dtype dtype = trial.below(2) == 0 ? host.dtype : trial.any_type();
  // Integers wrap around, and floats stop at the end of the type's range.
  const bool stops_at_zero = !is_exact(host.dtype) && type_of(dtype).kind == PK_VALUE_UINT;
  const auto converted = [&](const Lengths& index) {
    return stops_at_zero && host.at(index).real() < 0 ? Number() : host.at(index);
  };
  trial.expect(made(pk_array_copy, trial.queue(), trial.upload_anyhow(host), dtype), {dtype, host.shape, converted});
}

ARRAY_PROPERTY("permuted axes are copied and reshaped in row-major order", 4) {
  const Host host = trial.numbers(trial.any_type(), trial.shape_up_to(90000, 2), 100);
  Axes axes(host.shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::rotate(axes, axes.begin() + 1 + trial.below(axes.size() - 1));
  Lengths shape;
  for (const int32_t axis : axes) shape.push_back(host.shape[axis]);
  Host expected(host.dtype, shape, [&](const Lengths& index) {
    Lengths from = index;
    for (size_t axis = 0; axis < axes.size(); ++axis) from[axes[axis]] = index[axis];
    return host.at(from);
  });
  const Array view = made(pk_array_transpose, trial.upload_anyhow(host), axes.data(), axes.size());
  trial.expect(view, expected);
  if (trial.thorough()) trial.expect(made(pk_array_copy, trial.queue(), view, PK_DTYPE_AUTO), expected);
  const Lengths asked = {shape[0], 1, -1};
  expected.shape = {shape[0], 1, count_of(shape) / shape[0]};
  trial.expect(made(pk_array_reshape, trial.queue(), view, asked.data(), 3, PK_COPY_IF_NEEDED), expected);
}

ARRAY_PROPERTY("an array is reversed in place", 3) {
  const Host host = trial.numbers(trial.any_type(), trial.shape_up_to(30000), 100);
  Axes axes = {0};
  if (host.shape.size() > 1 && trial.below(2) == 0) axes.push_back(std::ssize(host.shape) - 1);
  const Array array = trial.upload_anyhow(host);
  assign(trial, array, made(pk_array_flip, array, axes.data(), axes.size()));
  trial.expect(array, {host.dtype, host.shape, [&](Lengths index) {
                         for (const int32_t axis : axes) index[axis] = host.shape[axis] - 1 - index[axis];
                         return host.at(index);
                       }});
}

ARRAY_PROPERTY("arrays are rolled and joined", 2) {
  const Host host = trial.numbers(trial.any_type(), trial.shape_up_to(5000), 100);
  const auto axis = static_cast<int32_t>(trial.below(host.shape.size()));
  const int64_t length = host.shape[axis];
  const int64_t shift = trial.below(6 * length) - 3 * length;
  const Array array = trial.upload(host);
  const Array rolled = made(pk_array_roll, trial.queue(), array, &shift, &axis, 1);
  Lengths shape = host.shape;
  shape[axis] *= 2;
  trial.expect(made(pk_array_concatenate, trial.queue(), std::array<pk_array, 2>{array, rolled}.data(), 2, axis),
               {host.dtype, shape, [&](Lengths index) {
                  if (index[axis] >= length) index[axis] += 3 * length - shift;
                  return host.at(index);
                }});
}

ARRAY_EXAMPLE("an output that overlaps an input gets what a copy would give") {
  constexpr int64_t n = 5000;
  const Array x = trial.upload(counting(PK_DTYPE_INT32, {n}));
  assign(trial, slice(x, 1, n), slice(x, n - 2, INT64_MIN, -1));
  trial.expect(x, {PK_DTYPE_INT32, {n}, [](const Lengths& index) { return index[0] == 0 ? 1 : n - index[0]; }});

  const Array ten = trial.upload(counting(PK_DTYPE_INT64, {10}));
  const pk_reduce_options options{.struct_size = sizeof options, .flags = PK_REDUCE_KEEP_AXES};
  ok(pk_array_reduce(trial.queue(), PK_REDUCE_SUM, slice(ten, 1, 10), &options, slice(ten, 0, 1), nullptr));
  trial.expect(slice(ten, 0, 2), {PK_DTYPE_INT64, {54, 2}});

  // The bytes of the first quarter, widened over all of the array.
  const Array wide = trial.upload({PK_DTYPE_INT32, {n}, [](const Lengths&) { return 0x04030201; }});
  assign(trial, wide, slice(made(pk_array_reinterpret, wide, PK_DTYPE_UINT8), 0, n));
  trial.expect(wide, {PK_DTYPE_INT32, {n}, [](const Lengths& index) { return 1 + index[0] % 4; }});

  // Two wrappings of one buffer have only their addresses in common.
  pk_buffer buffer = nullptr;
  uint64_t offset = 0;
  const Array y = trial.upload(counting(PK_DTYPE_INT32, {n}));
  ok(pk_array_get_buffer(slice(y, 1, n), &buffer, &offset));
  const int64_t rest = n - 1;
  const Array tail = made(pk_array_wrap, buffer, offset, PK_DTYPE_INT32, &rest, nullptr, 1);
  ok(pk_buffer_release(buffer));
  assign(trial, tail, slice(y, 0, rest));
  trial.expect(y, {PK_DTYPE_INT32, {n}, [](const Lengths& index) { return std::max<int64_t>(index[0], 1); }});

  CHECK(may_overlap(tail, y));
  CHECK_FALSE(may_overlap(slice(y, 0, 1), tail));
  CHECK_FALSE(may_overlap(slice(y, 9, 4, -1), slice(y, 10, 20)));
  CHECK_FALSE(may_overlap(slice(y, 3, 3), y));
  CHECK_FALSE(may_overlap(x, y));
}

ARRAY_EXAMPLE("views share memory, and follow Python's slices") {
  const Array x = trial.upload(counting(PK_DTYPE_INT32, {2, 3, 4}));
  const std::array<pk_index, 4> indices = {{{PK_INDEX_INTEGER, 0, -1},
                                            {PK_INDEX_NEW_AXIS},
                                            {PK_INDEX_ELLIPSIS},
                                            {PK_INDEX_SLICE, 0, INT64_MAX, INT64_MIN, -3}}};
  const Array view = made(pk_array_index, x, indices.data(), 4);
  trial.expect(view,
               {PK_DTYPE_INT32, {1, 3, 2}, [](const Lengths& index) { return 16 + 4 * index[1] - 3 * index[2]; }});
  CHECK(may_overlap(view, x));
  CHECK(made(pk_array_squeeze, view, nullptr, 0).info().rank == 2);
  CHECK(made(pk_array_expand, view, Axes{-1, 0}.data(), 2).info().shape[2] == 3);
  CHECK(made(pk_array_move_axes, x, Axes{-1}.data(), Axes{0}.data(), 1).info().shape[2] == 3);
  CHECK(slice(x, 5, 9).info().size == 0);
  CHECK(slice(x, INT64_MAX, INT64_MIN, INT64_MIN).info().shape[0] == 1);

  const Array columns = made(pk_array_slice, x, 2, 0, 4, 2);
  trial.expect(made(pk_array_reshape, nullptr, columns, Lengths{3, 4}.data(), 2, PK_COPY_NEVER),
               {PK_DTYPE_INT32, {3, 4}, [](const Lengths& index) { return 1 + 8 * index[0] + 2 * index[1]; }});
  pk_array result = nullptr;
  fails(pk_array_reshape(nullptr, view, Lengths{6}.data(), 1, PK_COPY_NEVER, &result), PK_ERROR_INVALID_ARGUMENT,
        {"without a copy"});

  pk_value element{};
  ok(pk_array_read_element(trial.queue(), view, -1, &element));
  CHECK(element.integer == 21);
}

ARRAY_EXAMPLE("host memory may have any strides") {
  std::array<int32_t, 24> host{};
  std::iota(host.begin(), host.end(), 0);
  const Lengths shape = {3, 2};
  const Lengths strides = {-8, 48};
  const Array array =
      made(pk_array_from_host, trial.queue(), PK_DTYPE_INT32, shape.data(), 2, &host[5], strides.data());
  trial.expect(array, {PK_DTYPE_INT32, shape, [](const Lengths& index) { return 5 - 2 * index[0] + 12 * index[1]; }});
  host.fill(-1);
  ok(pk_array_read(trial.queue(), array, &host[4], strides.data()));
  CHECK(std::vector(host.begin(), host.begin() + 6) == std::vector{1, -1, 3, -1, 5, -1});
  CHECK(host[16] == 17);
  ok(pk_array_read(trial.queue(), slice(array, 2, INT64_MIN, -2), host.data(), nullptr));
  CHECK(std::vector(host.begin(), host.begin() + 4) == std::vector{1, 13, 5, 17});
}

ARRAY_EXAMPLE("arrays are made from rules") {
  pk_queue queue = trial.queue();
  const std::array numbers = {pk_value_int(10), pk_value_int(0), pk_value_int(-3), pk_value_float(0.25),
                              pk_value_int(1)};
  trial.expect(made(pk_array_arange, queue, PK_DTYPE_AUTO, &numbers[0], &numbers[1], &numbers[2]),
               {PK_DTYPE_INT64, {10, 7, 4, 1}});
  trial.expect(made(pk_array_arange, queue, PK_DTYPE_FLOAT32, nullptr, &numbers[4], &numbers[3]),
               {PK_DTYPE_FLOAT32, {0, 0.25, 0.5, 0.75}});
  trial.expect(made(pk_array_linspace, queue, PK_DTYPE_FLOAT32, &numbers[0], &numbers[4], 4, 1),
               {PK_DTYPE_FLOAT32, {10, 7, 4, 1}});
  trial.expect(made(pk_array_full, queue, PK_DTYPE_FLOAT16, Lengths{2}.data(), 1, &numbers[3]),
               {PK_DTYPE_FLOAT16, {0.25, 0.25}});
  trial.expect(made(pk_array_eye, queue, PK_DTYPE_INT32, 3, 4, 1),
               {PK_DTYPE_INT32, {3, 4}, [](const Lengths& index) { return index[1] == index[0] + 1; }});

  const Host host = counting(PK_DTYPE_INT32, {2, 3});
  const Array x = trial.upload(host);
  trial.expect(made(pk_array_triangle, queue, x, 0, 0), {PK_DTYPE_INT32, {2, 3}, [&](const Lengths& index) {
                                                           return index[1] <= index[0] ? host.at(index) : 0;
                                                         }});
  trial.expect(made(pk_array_tile, queue, x, Lengths{2, 1, 2}.data(), 3),
               {PK_DTYPE_INT32, {2, 2, 6}, [&](const Lengths& index) { return host.at(index); }});
  trial.expect(made(pk_array_stack, queue, std::array<pk_array, 2>{x, x}.data(), 2, 0),
               {PK_DTYPE_INT32, {2, 2, 3}, [&](const Lengths& index) { return host.at(index); }});
  const Array squares = trial.upload({PK_DTYPE_INT32, {1, 4, 9, 16}});
  trial.expect(made(pk_array_diff, queue, squares, -1, 2, &numbers[1], &numbers[0]), {PK_DTYPE_INT32, {2, 2, 2, -13}});
  trial.expect(made(pk_array_diff, queue, squares, 0, 9, nullptr, nullptr), {PK_DTYPE_INT32, std::vector<Number>()});
  std::array<pk_array, 2> grids{};
  ok(pk_array_meshgrid(std::array<pk_array, 2>{squares, slice(squares, 0, 1)}.data(), 2, 1, grids.data()));
  trial.expect(Array(grids[0]), {PK_DTYPE_INT32, {1, 4}, [](const Lengths& i) { return (i[1] + 1) * (i[1] + 1); }});
  CHECK(Array(grids[1]).info().strides[1] == 0);
  const Array counts = trial.upload({PK_DTYPE_INT64, {0, 2, 1, 0, 0, 3}});
  const pk_value each = pk_value_array(counts);
  trial.expect(made(pk_array_repeat, queue, x, &each, PK_AXIS_FLAT), {PK_DTYPE_INT32, {2, 2, 3, 6, 6, 6}});
}

ARRAY_EXAMPLE("empty arrays pass through every operation") {
  pk_queue queue = trial.queue();
  const Host none = counting(PK_DTYPE_INT64, {3, 0});
  const Array x = trial.upload(none);
  trial.expect(made(pk_array_map, queue, Code("x + 1", {pk_value_array(x)}), nullptr), none);
  trial.expect(made(pk_array_sort, queue, x, 1, nullptr, nullptr), none);
  trial.expect(made(pk_array_scan, queue, PK_REDUCE_SUM, x, 0, nullptr, nullptr), none);
  trial.expect(made(pk_array_roll, queue, x, Lengths{1}.data(), Axes{1}.data(), 1), none);
  trial.expect(made(pk_array_find_all, queue, x, nullptr), counting(PK_DTYPE_INT64, {0}));
  trial.expect(made(pk_array_take, queue, x, slice(made(pk_array_find_all, queue, x, nullptr), 0, 0), 1), none);
  trial.expect(made(pk_array_matmul, queue, x, made(pk_array_transpose, x, nullptr, 0), nullptr),
               {PK_DTYPE_INT64, {3, 3}, [](const Lengths&) { return 0; }});
  pk_array values = nullptr;
  trial.expect(made(pk_array_unique, queue, x, &values, nullptr, nullptr), counting(PK_DTYPE_INT64, {0}));
  CHECK(Array(values).info().size == 0);
  int64_t first = 0;
  ok(pk_array_find_first(queue, x, nullptr, &first));
  CHECK(first == -1);
}

ARRAY_EXAMPLE("PK_AXIS_FLAT and the lists of indices follow row-major order") {
  pk_queue queue = trial.queue();
  // 1 3 5, 2 4 6
  const Array x = made(pk_array_transpose, trial.upload(counting(PK_DTYPE_INT64, {3, 2})), nullptr, 0);
  trial.expect(made(pk_array_scan, queue, PK_REDUCE_SUM, x, PK_AXIS_FLAT, nullptr, nullptr),
               {PK_DTYPE_INT64, {1, 4, 9, 11, 15, 21}});
  trial.expect(made(pk_array_argsort, queue, x, PK_AXIS_FLAT, nullptr), {PK_DTYPE_INT64, {0, 3, 1, 4, 2, 5}});
  const Array rolled = made(pk_array_roll, queue, x, Lengths{1}.data(), Axes{PK_AXIS_FLAT}.data(), 1);
  trial.expect(
      made(pk_array_concatenate, queue, std::array<pk_array, 2>{rolled, slice(x, 0, 1)}.data(), 2, PK_AXIS_FLAT),
      {PK_DTYPE_INT64, {6, 1, 3, 5, 2, 4, 1, 3, 5}});

  std::array<pk_array, 2> pair{};
  ok(pk_array_broadcast_together(std::array<pk_array, 2>{slice(x, 1, 2), x}.data(), 2, pair.data()));
  const std::array views = {Array(pair[0]), Array(pair[1])};
  const std::array operands = {pk_value_array(views[0]), pk_value_array(views[1])};
  // 2 & 1, 4 & 3, 6 & 5; 2, 4, 6
  ok(pk_array_nonzero(queue, made(pk_array_apply, queue, PK_FUNCTION_BITWISE_AND, operands.data(), 2, nullptr),
                      pair.data(), 2));
  trial.expect(Array(pair[0]), {PK_DTYPE_INT64, {0, 1, 1, 1}});
  trial.expect(Array(pair[1]), {PK_DTYPE_INT64, {2, 0, 1, 2}});
}

static Array five_on_the_cpu() {
  pk_device cpu = nullptr;
  pk_queue cpu_queue = nullptr;
  ok(pk_device_open("cpu", &cpu));
  ok(pk_queue_create(cpu, &cpu_queue));
  Array there = made(pk_array_from_host, cpu_queue, PK_DTYPE_INT32, Lengths{5}.data(), 1,
                     std::array{1, 2, 3, 4, 5}.data(), nullptr);
  ok(pk_queue_release(cpu_queue));
  ok(pk_device_release(cpu));
  return there;
}

TEST_CASE("array: a view is copied from the CPU to the device") {
  const Trial trial("", 1, false);
  trial.expect(made(pk_array_copy, trial.queue(), slice(five_on_the_cpu(), 3, 0, -2), PK_DTYPE_AUTO),
               {PK_DTYPE_INT32, {4, 2}});
}

TEST_CASE("array: an array of another device is refused" * only_if([] { return !is_cpu_backend(); })) {
  pk_array result = nullptr;
  fails(pk_array_sort(queue(), five_on_the_cpu(), 0, nullptr, nullptr, &result), PK_ERROR_INVALID_ARGUMENT,
        {"another device"});
}

TEST_CASE("array: errors name the shapes, types or index") {
  Trial trial("", 1, false);
  pk_queue queue = trial.queue();
  const Array matrix = trial.upload(counting(PK_DTYPE_FLOAT32, {2, 3}));
  const Array bytes = trial.upload(counting(PK_DTYPE_UINT8, {4}));
  pk_array result = matrix;
  std::array operands = {pk_value_array(matrix), pk_value_array(bytes)};
  fails(pk_array_apply(queue, PK_FUNCTION_ADD, operands.data(), 2, nullptr, &result), PK_ERROR_INVALID_ARGUMENT,
        {"[2, 3]", "[4]"});
  CHECK(result == nullptr);
  fails(pk_array_apply(queue, PK_FUNCTION_BITWISE_INVERT, operands.data(), 1, nullptr, &result), PK_ERROR_INVALID_TYPE,
        {"bitwise_invert", "float32"});
  operands[0] = pk_value_int(300);
  fails(pk_array_apply(queue, PK_FUNCTION_ADD, operands.data(), 2, nullptr, &result), PK_ERROR_OUT_OF_RANGE,
        {"300", "uint8"});
  operands[0] = pk_value_float(0.5);
  fails(pk_array_apply(queue, PK_FUNCTION_ADD, operands.data(), 2, bytes, nullptr), PK_ERROR_INVALID_TYPE,
        {"float", "uint8"});
  fails(pk_array_matmul(queue, matrix, matrix, nullptr, &result), PK_ERROR_INVALID_ARGUMENT, {"[2, 3] and [2, 3]"});
  fails(pk_array_sort(queue, matrix, 2, nullptr, nullptr, &result), PK_ERROR_OUT_OF_RANGE, {"axis 2"});
  fails(pk_array_reduce(queue, PK_REDUCE_MAX, slice(matrix, 0, 0), nullptr, nullptr, &result),
        PK_ERROR_INVALID_ARGUMENT, {"max", "[0, 3]"});
  fails(pk_array_assign(queue, made(pk_array_broadcast, bytes, Lengths{2, 4}.data(), 2), operands.data()),
        PK_ERROR_INVALID_ARGUMENT, {"broadcast"});
  fails(pk_array_create(queue, PK_DTYPE_BOOL, Lengths{1LL << 40, 1LL << 40}.data(), 2, &result),
        PK_ERROR_INVALID_ARGUMENT, {"limit"});
  fails(pk_array_map(queue, Code("x + nothing", {operands[1]}), nullptr, &result), PK_ERROR_COMPILE,
        {"expression:1", "nothing"});

  const Buffer<float> buffer(4);
  fails(pk_array_wrap(buffer.get(), 4, PK_DTYPE_FLOAT32, Lengths{4}.data(), nullptr, 1, &result), PK_ERROR_OUT_OF_RANGE,
        {"16 bytes"});
  fails(pk_array_wrap(buffer.get(), 0, PK_DTYPE_FLOAT32, Lengths{2}.data(), Lengths{-4}.data(), 1, &result),
        PK_ERROR_OUT_OF_RANGE);
  fails(pk_array_wrap(buffer.get(), 2, PK_DTYPE_FLOAT32, Lengths{2}.data(), nullptr, 1, &result),
        PK_ERROR_INVALID_ARGUMENT, {"misaligned"});

  ok(pk_array_index(matrix, nullptr, 0, &result));
  ok(pk_array_release(result));
  const Array in_its_slot = slice(matrix, 0, 1);
  fails(pk_array_release(result), PK_ERROR_INVALID_HANDLE, {"released"});
  fails(pk_array_release(reinterpret_cast<pk_array>(buffer.get())), PK_ERROR_INVALID_HANDLE,
        {"array handle is that of a buffer"});
  fails(pk_array_create(nullptr, PK_DTYPE_BOOL, nullptr, 0, &result), PK_ERROR_INVALID_HANDLE, {"queue"});
  fails(pk_status_create(PK_ERROR_NOT_FOUND, "a library's own"), PK_ERROR_NOT_FOUND, {"a library's own"});
}

TEST_CASE("array: nothing writes to a read-only array or to its views") {
  const Trial trial("", 1, false);
  pk_queue queue = trial.queue();
  const Host host = counting(PK_DTYPE_FLOAT32, {2, 2});
  const Array x = trial.upload(host);
  const Array guarded = made(pk_array_read_only, x);
  const Array same = made(pk_array_broadcast, guarded, Lengths{2, 2}.data(), 2);
  const Array y = made(pk_array_reshape, queue, made(pk_array_flip, same, nullptr, 0), Lengths{2, 2}.data(), 2, 0);
  CHECK(x.info().read_only == 0);
  CHECK(y.info().read_only == 1);
  CHECK(made(pk_array_broadcast, x, Lengths{3, 2, 2}.data(), 3).info().read_only == 1);

  const pk_value one = pk_value_int(1);
  const Array rows = trial.upload({PK_DTYPE_INT64, {0}});
  const pk_index index{.kind = PK_INDEX_ARRAY, .array = rows};
  const int32_t unread = 0;
  const pk_reduce_options over_none{.struct_size = sizeof over_none, .axes = &unread};
  pk_generator generator{};
  for (pk_status status :
       {pk_array_assign(queue, y, &one), pk_array_write(queue, y, std::array<float, 4>{}.data(), nullptr),
        pk_array_map(queue, Code("x", {one}), y, nullptr), pk_array_assign_where(queue, y, nullptr, &one),
        pk_array_set(queue, y, &index, 1, &one), pk_array_reduce(queue, PK_REDUCE_SUM, x, &over_none, y, nullptr),
        pk_array_scan(queue, PK_REDUCE_SUM, x, 0, nullptr, y, nullptr), pk_array_sort(queue, x, 0, nullptr, y, nullptr),
        pk_array_matmul(queue, x, x, y, nullptr), pk_array_random_normal(queue, &generator, y)}) {
    fails(status, PK_ERROR_INVALID_ARGUMENT, {"read-only"});
  }
  trial.expect(guarded, host);
}

TEST_CASE("array: threads share a queue, whose release gives back its scratch memory") {
  const auto used_size = [] {
    pk_pool_info info{.struct_size = sizeof info};
    ok(pk_device_get_pool_info(device(), &info));
    return info.used_size;
  };
  const uint64_t before = used_size();
  {
    Trial trial("", 1, false);
    std::array<pk_value, 4> sums{};
    std::vector<std::jthread> threads;
    for (size_t number = 0; number < sums.size(); ++number) {
      const Array x = trial.upload({PK_DTYPE_INT64, {50000}, [&](const Lengths&) { return number; }});
      threads.emplace_back([&, x, number] {
        for (int round = 0; round < 10; ++round)
          pk_array_reduce_to_host(trial.queue(), PK_REDUCE_SUM, x, nullptr, &sums.at(number), nullptr);
      });
    }
    threads.clear();
    for (int64_t number = 0; number < 4; ++number) CHECK(sums.at(number).integer == 50000 * number);
  }
  CHECK(used_size() == before);
}
