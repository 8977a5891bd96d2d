// The types that callers' expressions get.
#include "arrays.hpp"

using namespace pk::test;

namespace {

Host single(pk_dtype dtype, Number value) {
  return {dtype, {}, [&](const Lengths&) { return value; }};
}

Array filled(const Trial& trial, pk_dtype dtype, int64_t length) {
  return trial.upload({dtype, {length}, [](const Lengths&) { return 1; }});
}

Array mapped(const Trial& trial, const char* code, const Array& x, pk_dtype dtype = PK_DTYPE_DEDUCED) {
  return made(pk_array_map, trial.queue(), Code(code, {pk_value_array(x)}, dtype), nullptr);
}

pk_reduce_options with(const Code& code) { return {.struct_size = sizeof(pk_reduce_options), .map = code}; }

Array reduced(const Trial& trial, pk_reduction kind, const Array& x, const pk_reduce_options& options) {
  return made(pk_array_reduce, trial.queue(), kind, x, &options, nullptr);
}

}  // namespace

ARRAY_PROPERTY("a deduced type keeps an expression's values", 2) {
  const Array x = trial.upload({PK_DTYPE_UINT8, {0, 200}});
  const Array y = trial.upload({PK_DTYPE_UINT8, {100, 0}});
  const Code squares("(x - y) * (x - y)", {pk_value_array(y)}, PK_DTYPE_DEDUCED);
  trial.expect(reduced(trial, PK_REDUCE_SUM, x, with(squares)), single(PK_DTYPE_INT64, 50000));
  // The first guess at this one's type is wrong.
  trial.expect(mapped(trial, "sqrtf(x) - 1", trial.upload({PK_DTYPE_INT32, {0, 16}})), {PK_DTYPE_FLOAT32, {-1, 3}}, 2);
}

ARRAY_EXAMPLE("a map's deduced type is its value's, with the operands' precision") {
  const Array odd = trial.upload({PK_DTYPE_INT32, {1, 3}});
  if (trial.has_doubles()) trial.expect(mapped(trial, "0.5 * x", odd), {PK_DTYPE_FLOAT64, {0.5, 1.5}});
  const Array halves = trial.upload({PK_DTYPE_FLOAT16, {1, -3}});
  trial.expect(mapped(trial, "0.5f * x", halves), {PK_DTYPE_FLOAT16, {0.5, -1.5}});
  trial.expect(mapped(trial, "x > 0", halves), {PK_DTYPE_BOOL, {1, 0}});
  if (trial.has_doubles())
    trial.expect(mapped(trial, "0.5 * x", trial.upload({PK_DTYPE_FLOAT32, {3}})), {PK_DTYPE_FLOAT32, {1.5}});
  trial.expect(mapped(trial, "x.im", trial.upload({PK_DTYPE_COMPLEX64, {{3, 4}, 0}})), {PK_DTYPE_FLOAT32, {4, 0}});
  // Without elements no kernel runs, and the type is the same.
  trial.expect(mapped(trial, "x * 3LL", slice(odd, 0, 0)), {PK_DTYPE_INT64, std::vector<Number>()});
}

TEST_CASE("array: doubles that an expression asks for stay doubles, and its literals widen nothing" *
          only_if([] { return !skips_examples() && has_feature(PK_FEATURE_FLOAT64); })) {
  const Trial trial("", 1, false);
  // The square of this float needs 25 bits.
  const Array x = trial.upload({PK_DTYPE_FLOAT32, {4097}});
  const long double square = 4097.0L * 4097;
  const auto expect = [&](const char* code, pk_dtype dtype, Number value) {
    CAPTURE(code);
    Code typed(code, {pk_value_array(x)}, PK_DTYPE_DEDUCED);
    typed.expression.preamble = "constexpr double one = 1; double squared(double a) { return a * a; }";
    trial.expect(made(pk_array_map, trial.queue(), typed, nullptr), {dtype, std::vector{value}});
  };
  expect("double(x) * x", PK_DTYPE_FLOAT64, square);
  expect("0.5 * one * x * x", PK_DTYPE_FLOAT64, square / 2);
  expect("std::max(squared(x), 0.5)", PK_DTYPE_FLOAT64, square);
  expect("1e-1 * 1e+1 * x + .5 * 0x1p1 + floor(M_PI) + fmax(x, -2)", PK_DTYPE_FLOAT32, 8198);
  expect("2. * std::max(int(x), 0)", PK_DTYPE_FLOAT32, 8194);

  const Code squares("double(x) * x", {}, PK_DTYPE_DEDUCED);
  trial.expect(reduced(trial, PK_REDUCE_SUM, x, with(squares)), single(PK_DTYPE_FLOAT64, square));
  pk_reduce_options custom{.struct_size = sizeof custom, .dtype = PK_DTYPE_DEDUCED, .identity = pk_value_int(0)};
  for (const auto& [code, dtype] : {std::pair{"a + 1.0 * b", PK_DTYPE_FLOAT32}, {"a + double(b)", PK_DTYPE_FLOAT64}}) {
    custom.combine = code;
    trial.expect(reduced(trial, PK_REDUCE_CUSTOM, x, custom), single(dtype, 4097));
  }
}

ARRAY_EXAMPLE("reductions, scans and sorts take an expression's own type") {
  pk_queue queue = trial.queue();
  const Array ones = filled(trial, PK_DTYPE_FLOAT16, 5001);
  const Code positive("x > 0", {}, PK_DTYPE_DEDUCED);
  trial.expect(reduced(trial, PK_REDUCE_SUM, ones, with(positive)), single(PK_DTYPE_INT64, 5001));
  pk_reduce_options custom = with(positive);
  custom.combine = "a + b";
  custom.identity = pk_value_int(0);
  trial.expect(reduced(trial, PK_REDUCE_CUSTOM, ones, custom), single(PK_DTYPE_INT32, 5001));

  custom.map = nullptr;
  custom.dtype = PK_DTYPE_DEDUCED;
  trial.expect(reduced(trial, PK_REDUCE_CUSTOM, filled(trial, PK_DTYPE_UINT8, 300), custom),
               single(PK_DTYPE_INT32, 300));

  // No bitwise operator takes the guessed float.
  const Code whole("int(x) * 6", {}, PK_DTYPE_DEDUCED);
  trial.expect(reduced(trial, PK_REDUCE_OR, ones, with(whole)), single(PK_DTYPE_INT32, 6));

  // A wrong guess must leave the input, which is also the output, as it was.
  const Array sums = trial.upload({PK_DTYPE_INT64, {5, 7, 0}});
  const Code low("int(x)", {}, PK_DTYPE_DEDUCED);
  pk_reduce_options both_ends = with(low);
  both_ends.flags = PK_SCAN_BOTH_ENDS;
  ok(pk_array_scan(queue, PK_REDUCE_SUM, slice(sums, 0, 2), 0, &both_ends, sums, nullptr));
  trial.expect(sums, {PK_DTYPE_INT64, {0, 5, 12}});

  const auto expect_order = [&](pk_dtype dtype, const char* code, const std::vector<Number>& order) {
    const Code key(code);
    const pk_sort_options options{.struct_size = sizeof options, .key = key};
    trial.expect(made(pk_array_sort, queue, trial.upload({dtype, {3, 0, 2}}), 0, &options, nullptr), {dtype, order});
  };
  expect_order(PK_DTYPE_UINT8, "x * 0.25f", {0, 2, 3});
  expect_order(PK_DTYPE_UINT8, "-x", {3, 2, 0});
  expect_order(PK_DTYPE_UINT64, "-(x + x)", {3, 2, 0});
  expect_order(PK_DTYPE_UINT64, "-x + 3", {3, 2, 0});
}

ARRAY_EXAMPLE("the default type of an expression stays, or is refused where it would lose values") {
  pk_queue queue = trial.queue();
  pk_array result = nullptr;
  const Array odd = trial.upload({PK_DTYPE_INT32, {1, 3}});
  const Code half("0.5f * x", {pk_value_array(odd)});
  fails(pk_array_map(queue, half, nullptr, &result), PK_ERROR_INVALID_TYPE, {"float32", "PK_DTYPE_DEDUCED"});
  fails(pk_array_map(queue, half, odd, nullptr), PK_ERROR_INVALID_TYPE, {"float32", "`dtype`"});
  trial.expect(odd, {PK_DTYPE_INT32, {1, 3}});
  trial.expect(mapped(trial, "0.5f * x", odd, PK_DTYPE_INT32), {PK_DTYPE_INT32, {0, 1}});
  trial.expect(mapped(trial, "x > 1", odd, PK_DTYPE_AUTO), {PK_DTYPE_INT32, {0, 1}});

  const Code halved("x * 0.5f");
  const pk_dtype real = trial.has_doubles() ? PK_DTYPE_FLOAT64 : PK_DTYPE_FLOAT32;
  trial.expect(reduced(trial, PK_REDUCE_MEAN, odd, with(halved)), single(real, 1));
  const Code square("x * x");
  trial.expect(reduced(trial, PK_REDUCE_SUM, trial.upload({PK_DTYPE_INT8, {100, -100}}), with(square)),
               single(PK_DTYPE_INT64, 20000));
  const Array bytes = trial.upload({PK_DTYPE_UINT8, {16, 15}});
  const pk_reduce_options squares = with(square);
  fails(pk_array_reduce(queue, PK_REDUCE_MAX, bytes, &squares, nullptr, &result), PK_ERROR_INVALID_TYPE, {"int32"});
  trial.expect(reduced(trial, PK_REDUCE_ARGMAX, bytes, squares), single(PK_DTYPE_INT64, 0));

  const Array ones = filled(trial, PK_DTYPE_FLOAT16, 5001);
  const Code positive("x > 0");
  const pk_reduce_options counting = with(positive);
  fails(pk_array_reduce(queue, PK_REDUCE_SUM, ones, &counting, nullptr, &result), PK_ERROR_INVALID_TYPE, {"int64"});
  trial.expect(reduced(trial, PK_REDUCE_SUM, slice(ones, 0, 2048), counting), single(PK_DTYPE_FLOAT16, 2048));
}
