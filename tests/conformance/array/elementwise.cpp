// Promotion, the elementwise functions and fused maps.
#include <map>

#include "arrays.hpp"

using namespace pk::test;

namespace {

constexpr long double nan_value = NAN;
constexpr long double infinity = INFINITY;

Array apply_to(const Trial& trial, pk_function function, const std::vector<pk_value>& operands) {
  return made(pk_array_apply, trial.queue(), function, operands.data(), operands.size(), nullptr);
}

void expect_binary(const Trial& trial, pk_function function, const Host& x, const Host& y, const Host& expected) {
  CAPTURE(function);
  trial.expect(apply_to(trial, function, {pk_value_array(trial.upload(x)), pk_value_array(trial.upload(y))}), expected);
}

pk_dtype promote(pk_queue queue, const std::vector<pk_value>& values) {
  pk_dtype dtype = PK_DTYPE_AUTO;
  ok(pk_result_type(queue, values.data(), values.size(), &dtype));
  return dtype;
}

pk_value typed(pk_dtype dtype) { return {.kind = PK_VALUE_INT, .dtype = dtype}; }

struct Reference {
  pk_function function;
  std::function<Number(Number x, Number y)> value;
  bool takes_complex = true;
  bool gives_bool = false;
};

#define OF_COMPLEX(function, expression) \
  {function, [](Number x, [[maybe_unused]] Number y) -> Number { return expression; }}
#define OF_REAL(function, expression, ...)                          \
  {function,                                                        \
   [](Number a, Number b) -> Number {                               \
     [[maybe_unused]] const long double x = a.real(), y = b.real(); \
     return expression;                                             \
   },                                                               \
   false __VA_OPT__(, ) __VA_ARGS__}

// For x in (0, 1) and y in (1, 2), where all are defined.
const std::vector<Reference> references = {
    OF_COMPLEX(PK_FUNCTION_ACOS, acos(x)),
    OF_COMPLEX(PK_FUNCTION_ASIN, asin(x)),
    OF_COMPLEX(PK_FUNCTION_ASINH, asinh(x)),
    OF_COMPLEX(PK_FUNCTION_ATAN, atan(x)),
    OF_COMPLEX(PK_FUNCTION_ATANH, atanh(x)),
    OF_COMPLEX(PK_FUNCTION_CONJ, conj(x)),
    OF_COMPLEX(PK_FUNCTION_COS, cos(x)),
    OF_COMPLEX(PK_FUNCTION_COSH, cosh(x)),
    OF_COMPLEX(PK_FUNCTION_EXP, exp(x)),
    OF_COMPLEX(PK_FUNCTION_EXPM1, exp(x) - 1.0L),
    OF_COMPLEX(PK_FUNCTION_LOG, log(x)),
    OF_COMPLEX(PK_FUNCTION_LOG10, log10(x)),
    OF_COMPLEX(PK_FUNCTION_LOG1P, log(x + 1.0L)),
    OF_COMPLEX(PK_FUNCTION_LOG2, log(x) / std::log(2.0L)),
    OF_COMPLEX(PK_FUNCTION_NEGATIVE, -x),
    OF_COMPLEX(PK_FUNCTION_POSITIVE, x),
    OF_COMPLEX(PK_FUNCTION_RECIPROCAL, 1.0L / x),
    OF_COMPLEX(PK_FUNCTION_SIGN, x / abs(x)),
    OF_COMPLEX(PK_FUNCTION_SIN, sin(x)),
    OF_COMPLEX(PK_FUNCTION_SINH, sinh(x)),
    OF_COMPLEX(PK_FUNCTION_SQRT, sqrt(x)),
    OF_COMPLEX(PK_FUNCTION_SQUARE, x* x),
    OF_COMPLEX(PK_FUNCTION_TAN, tan(x)),
    OF_COMPLEX(PK_FUNCTION_TANH, tanh(x)),
    OF_COMPLEX(PK_FUNCTION_ADD, x + y),
    OF_COMPLEX(PK_FUNCTION_DIVIDE, x / y),
    OF_COMPLEX(PK_FUNCTION_MULTIPLY, x* y),
    OF_COMPLEX(PK_FUNCTION_POW, pow(x, y)),
    OF_COMPLEX(PK_FUNCTION_SUBTRACT, x - y),
    OF_COMPLEX(PK_FUNCTION_MAXIMUM, sorts_before(x, y) ? y : x),
    OF_COMPLEX(PK_FUNCTION_MINIMUM, sorts_before(x, y) ? x : y),
    OF_COMPLEX(PK_FUNCTION_ROUND, Number(std::rint(x.real()), std::rint(x.imag()))),
    OF_REAL(PK_FUNCTION_ABS, std::abs(x)),
    OF_REAL(PK_FUNCTION_ACOSH, std::acosh(x)),
    OF_REAL(PK_FUNCTION_CEIL, std::ceil(x)),
    OF_REAL(PK_FUNCTION_FLOOR, std::floor(x)),
    OF_REAL(PK_FUNCTION_TRUNC, std::trunc(x)),
    OF_REAL(PK_FUNCTION_REAL, x),
    OF_REAL(PK_FUNCTION_IMAG, 0),
    OF_REAL(PK_FUNCTION_ATAN2, std::atan2(x, y)),
    OF_REAL(PK_FUNCTION_COPYSIGN, std::copysign(x, y)),
    OF_REAL(PK_FUNCTION_HYPOT, std::hypot(x, y)),
    OF_REAL(PK_FUNCTION_LOGADDEXP, std::log(std::exp(x) + std::exp(y))),
    OF_REAL(PK_FUNCTION_ISFINITE, std::isfinite(x), true),
    OF_REAL(PK_FUNCTION_ISINF, std::isinf(x), true),
    OF_REAL(PK_FUNCTION_ISNAN, std::isnan(x), true),
    OF_REAL(PK_FUNCTION_SIGNBIT, std::signbit(x), true),
    OF_REAL(PK_FUNCTION_EQUAL, x == y, true),
    OF_REAL(PK_FUNCTION_NOT_EQUAL, x != y, true),
    OF_REAL(PK_FUNCTION_LESS, x < y, true),
    OF_REAL(PK_FUNCTION_LESS_EQUAL, x <= y, true),
    OF_REAL(PK_FUNCTION_GREATER, x > y, true),
    OF_REAL(PK_FUNCTION_GREATER_EQUAL, x >= y, true),
    OF_REAL(PK_FUNCTION_LOGICAL_NOT, x == 0, true),
    OF_REAL(PK_FUNCTION_LOGICAL_AND, x != 0 && y != 0, true),
    OF_REAL(PK_FUNCTION_LOGICAL_OR, x != 0 || y != 0, true),
    OF_REAL(PK_FUNCTION_LOGICAL_XOR, (x != 0) != (y != 0), true)};

void compare_with_reference(Trial& trial, const Reference& reference, pk_dtype dtype) {
  const char* name = nullptr;
  uint32_t count = 0;
  ok(pk_function_get_info(reference.function, &name, &count));
  CAPTURE(std::string(name));
  const auto draw = [&](const Lengths&) {
    const auto part = [&](int64_t range) { return (trial.below(2 * range) - range + 0.5L) / 16; };
    return reference.takes_complex && dtype < PK_DTYPE_COMPLEX64 ? Number(std::abs(part(16)))
                                                                 : Number(part(40), part(40));
  };
  const Host x(dtype, {70}, draw);
  const Host y(dtype, {70}, draw);
  const std::array arrays = {trial.upload(x), trial.upload(y)};
  std::vector<pk_value> operands = {pk_value_array(arrays[0]), pk_value_array(arrays[1])};
  operands.resize(count);
  trial.expect(apply_to(trial, reference.function, operands),
               {reference.gives_bool ? pk_dtype{PK_DTYPE_BOOL} : dtype,
                {70},
                [&](const Lengths& index) { return reference.value(x.at(index), y.at(index)); }},
               16);
}

}  // namespace

TEST_CASE("array: types are promoted as in NumPy") {
  const std::vector<std::array<pk_dtype, 3>> cases = {{PK_DTYPE_BOOL, PK_DTYPE_INT8, PK_DTYPE_INT8},
                                                      {PK_DTYPE_UINT8, PK_DTYPE_INT8, PK_DTYPE_INT16},
                                                      {PK_DTYPE_UINT32, PK_DTYPE_INT16, PK_DTYPE_INT64},
                                                      {PK_DTYPE_UINT8, PK_DTYPE_INT32, PK_DTYPE_INT32},
                                                      {PK_DTYPE_UINT64, PK_DTYPE_INT8, PK_DTYPE_FLOAT64},
                                                      {PK_DTYPE_INT8, PK_DTYPE_FLOAT16, PK_DTYPE_FLOAT16},
                                                      {PK_DTYPE_INT16, PK_DTYPE_FLOAT16, PK_DTYPE_FLOAT32},
                                                      {PK_DTYPE_INT32, PK_DTYPE_FLOAT32, PK_DTYPE_FLOAT64},
                                                      {PK_DTYPE_FLOAT16, PK_DTYPE_BFLOAT16, PK_DTYPE_FLOAT32},
                                                      {PK_DTYPE_FLOAT64, PK_DTYPE_COMPLEX64, PK_DTYPE_COMPLEX128},
                                                      {PK_DTYPE_UINT16, PK_DTYPE_COMPLEX64, PK_DTYPE_COMPLEX64}};
  for (const auto& [a, b, expected] : cases) {
    CHECK(promote(nullptr, {typed(a), typed(b)}) == expected);
    CHECK(promote(nullptr, {typed(b), typed(a)}) == expected);
  }
  CHECK(promote(nullptr, {typed(PK_DTYPE_UINT8), pk_value_int(1)}) == PK_DTYPE_UINT8);
  CHECK(promote(nullptr, {typed(PK_DTYPE_BOOL), pk_value_int(1)}) == PK_DTYPE_INT64);
  CHECK(promote(nullptr, {typed(PK_DTYPE_FLOAT16), pk_value_float(1)}) == PK_DTYPE_FLOAT16);
  CHECK(promote(nullptr, {typed(PK_DTYPE_INT8), pk_value_float(1)}) == PK_DTYPE_FLOAT64);
  CHECK(promote(nullptr, {typed(PK_DTYPE_FLOAT32), pk_value_complex(0, 1)}) == PK_DTYPE_COMPLEX64);

  const Trial trial("no-doubles", 1, false);
  CHECK(promote(trial.queue(), {typed(PK_DTYPE_INT64), typed(PK_DTYPE_FLOAT32)}) == PK_DTYPE_FLOAT32);
  CHECK(promote(trial.queue(), {typed(PK_DTYPE_INT8), pk_value_float(1)}) == PK_DTYPE_FLOAT32);
  pk_array result = nullptr;
  fails(pk_array_create(trial.queue(), PK_DTYPE_FLOAT64, nullptr, 0, &result), PK_ERROR_UNSUPPORTED, {"float32"});
}

// tests/array runs this on such a device, which refuses any kernel that needs doubles.
TEST_CASE("array: a device without doubles works on floats and integers" * doctest::skip()) {
  REQUIRE_FALSE(has_feature(PK_FEATURE_FLOAT64));
  const Trial trial("", 1, false);
  pk_queue queue = trial.queue();
  const pk_value half = pk_value_float(0.5), two = pk_value_int(2);
  const Array x = made(pk_array_arange, queue, PK_DTYPE_AUTO, nullptr, &two, &half);
  trial.expect(x, {PK_DTYPE_FLOAT32, {0, 0.5, 1, 1.5}});
  const Array integers = trial.upload({PK_DTYPE_INT64, {1, 3}});
  trial.expect(apply_to(trial, PK_FUNCTION_POW, {pk_value_array(integers), half}),
               {PK_DTYPE_FLOAT32, {1, std::sqrt(3.0L)}}, 4);
  trial.expect(made(pk_array_reduce, queue, PK_REDUCE_DEVIATION, integers, nullptr, nullptr),
               {PK_DTYPE_FLOAT32, {}, [](const Lengths&) { return 1; }}, 4);
  pk_generator generator{};
  ok(pk_array_random_normal(queue, &generator, x));
  CHECK(std::abs(trial.download(x).values[0]) < 7);
}

ARRAY_PROPERTY("a function agrees with the host's", 4) {
  const Reference reference = trial.one_of(references);
  const pk_dtype dtype = trial.one_of<pk_dtype>({PK_DTYPE_FLOAT16, PK_DTYPE_BFLOAT16, PK_DTYPE_FLOAT32,
                                                 trial.has_doubles() ? PK_DTYPE_FLOAT64 : PK_DTYPE_FLOAT32});
  compare_with_reference(trial, reference, dtype);
}

TEST_CASE("array, at length: every function agrees with the host's" * doctest::test_suite("large")) {
  Trial trial("", 1, true);
  for (const Reference& reference : references) {
    compare_with_reference(trial, reference, reference.takes_complex ? PK_DTYPE_COMPLEX64 : PK_DTYPE_FLOAT32);
  }
  compare_with_reference(trial, OF_COMPLEX(PK_FUNCTION_ACOSH, acosh(x)), PK_DTYPE_COMPLEX64);
}

ARRAY_EXAMPLE("functions have NumPy's meaning at the edges") {
  const Host x(PK_DTYPE_INT32, {-1, -769, 7, -7, 5, INT32_MIN});
  const Host y(PK_DTYPE_INT32, {3, 768, -2, -2, 0, -1});
  expect_binary(trial, PK_FUNCTION_REMAINDER, x, y, {PK_DTYPE_INT32, {2, 767, -1, -1, 0, 0}});
  expect_binary(trial, PK_FUNCTION_FLOOR_DIVIDE, x, y, {PK_DTYPE_INT32, {-1, -2, -4, 3, 0, INT32_MIN}});
  expect_binary(trial, PK_FUNCTION_FLOOR_DIVIDE, {PK_DTYPE_FLOAT32, {1, -1, 1, -1}},
                {PK_DTYPE_FLOAT32, {0.1L, 3, 0, infinity}}, {PK_DTYPE_FLOAT32, {9, -1, infinity, -1}});
  expect_binary(trial, PK_FUNCTION_POW, {PK_DTYPE_INT8, {2, -3, 0, 2}}, {PK_DTYPE_INT8, {7, 3, 0, 8}},
                {PK_DTYPE_INT8, {-128, -27, 1, 0}});
  expect_binary(trial, PK_FUNCTION_BITWISE_RIGHT_SHIFT, {PK_DTYPE_INT8, {-8, -8, 8}}, {PK_DTYPE_INT8, {1, 100, 8}},
                {PK_DTYPE_INT8, {-4, -1, 0}});
  expect_binary(trial, PK_FUNCTION_MAXIMUM, {PK_DTYPE_FLOAT32, {nan_value, 1, 2}},
                {PK_DTYPE_FLOAT32, {1, nan_value, 3}}, {PK_DTYPE_FLOAT32, {nan_value, nan_value, 3}});
  expect_binary(trial, PK_FUNCTION_LESS, {PK_DTYPE_INT64, {-1, INT64_MAX - 1, 5}},
                {PK_DTYPE_UINT64, {UINT64_MAX, INT64_MAX, 5}}, {PK_DTYPE_BOOL, {1, 1, 0}});
  expect_binary(trial, PK_FUNCTION_NEXTAFTER, {PK_DTYPE_FLOAT16, {1, 1, -1}}, {PK_DTYPE_FLOAT16, {2, 1, -2}},
                {PK_DTYPE_FLOAT16, {1 + 0x1p-10L, 1, -1 - 0x1p-10L}});
  expect_binary(trial, PK_FUNCTION_POW, {PK_DTYPE_COMPLEX64, {{0, 1}, 0}}, {PK_DTYPE_COMPLEX64, {2, 0}},
                {PK_DTYPE_COMPLEX64, {-1, 1}});

  const Array bytes = trial.upload({PK_DTYPE_UINT8, {0, 9, 255}});
  trial.expect(apply_to(trial, PK_FUNCTION_GREATER, {pk_value_array(bytes), pk_value_int(-1)}),
               {PK_DTYPE_BOOL, {1, 1, 1}});
  trial.expect(apply_to(trial, PK_FUNCTION_CLIP, {pk_value_array(bytes), pk_value_int(3), pk_value_int(1000)}),
               {PK_DTYPE_UINT8, {3, 9, 255}});
  trial.expect(apply_to(trial, PK_FUNCTION_WHERE, {pk_value_array(bytes), pk_value_array(bytes), pk_value_int(7)}),
               {PK_DTYPE_UINT8, {7, 9, 255}});
}

ARRAY_PROPERTY("a map broadcasts its operands", 6) {
  const Lengths shape = trial.shape_up_to(60000);
  Lengths thinner(shape.begin() + trial.below(shape.size()), shape.end());
  thinner[trial.below(thinner.size())] = 1;
  const Host x = trial.numbers(trial.real_type(), shape);
  const Host y = trial.numbers(trial.real_type(), thinner);
  const Array x_array = trial.upload_anyhow(x);
  const Array y_array = trial.upload_anyhow(y);
  const Array into = trial.upload_anyhow(trial.numbers(PK_DTYPE_INT32, shape));
  Code code("int(scale) * int(x) + twice(y)", {pk_value_int(1), pk_value_array(x_array), pk_value_array(y_array)});
  code.expression.names = "scale, x, y";
  code.expression.preamble = "int twice(int n) { return 2 * n; }  // with no line end";
  ok(pk_array_map(trial.queue(), code, into, nullptr));
  trial.expect(into, {PK_DTYPE_INT32, shape, [&](const Lengths& index) { return x.at(index) + 2.0L * y.at(index); }});
}

ARRAY_EXAMPLE("a map takes many operands, and new numbers and lengths without the compiler") {
  const Array ones = trial.upload({PK_DTYPE_FLOAT32, {9000}, [](const Lengths&) { return 1; }});
  std::string names = "a";
  std::string sum = "a";
  for (int number = 0; number < 40; ++number) {
    names += ", x" + std::to_string(number);
    sum += " + x" + std::to_string(number);
  }
  const auto run = [&](int64_t first, int64_t length) {
    const Array part = slice(ones, first, first + length);
    std::vector<pk_value> operands(41, pk_value_array(part));
    operands[0] = pk_value_int(length);
    Code code(sum.c_str(), operands);
    code.expression.names = names.c_str();
    const Array result = made(pk_array_map, trial.queue(), code, nullptr);
    pk_value last{};
    ok(pk_array_read_element(trial.queue(), result, -1, &last));
    CHECK(last.real == length + 40);
  };
  run(0, 1024);
  const char* setting = std::getenv("POLYKERN_COMPILER");
  const std::string compiler = setting != nullptr ? setting : "";
  setenv("POLYKERN_COMPILER", "/nonexistent", 1);
  for (const int64_t length : {1, 7, 8191}) CHECK_NOTHROW(run(length % 4, length));
  setenv("POLYKERN_COMPILER", compiler.c_str(), 1);
}
