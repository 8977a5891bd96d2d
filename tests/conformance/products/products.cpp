// pk_array_multiply_add against sums on the host. Small whole numbers keep every type's sums exact.
#include <polykern/product.h>

#include <span>

#include "../array/arrays.hpp"

using namespace pk::test;

namespace {

enum class Layout : uint8_t { rows, columns, padded, anyhow };
enum class Addend : uint8_t { none, result, row };

struct Case {
  pk_dtype factors, dtype;
  int64_t rows, depth, columns;
  Layout left = Layout::rows, right = Layout::rows, result = Layout::rows;
  Addend addend = Addend::none;
  uint64_t flags = 0;
  int64_t batch = 1;
  bool shares_right = false;
};

Array turned(const Array& array) {
  const int32_t from = -1, to = -2;
  return made(pk_array_move_axes, array, &from, &to, 1);
}

Array upload(Trial& trial, const Host& host, Layout layout) {
  const int64_t rows = host.shape[1], columns = host.shape[2];
  if (layout == Layout::rows) return trial.upload(host);
  if (layout == Layout::anyhow) return trial.upload_anyhow(host);
  if (layout == Layout::columns) {
    return turned(trial.upload({host.dtype, {host.shape[0], columns, rows}, [&](const Lengths& at) {
                                  return host.at({at[0], at[2], at[1]});
                                }}));
  }
  // The rows are aligned, and what follows each would spoil any sum that it got into.
  const Number poison = is_exact(host.dtype) ? 1 : NAN;
  const Host padded(host.dtype, {host.shape[0], rows, (columns / 16 + 1) * 16},
                    [&](const Lengths& at) { return at[2] < columns ? host.at(at) : poison; });
  return made(pk_array_slice, trial.upload(padded), 2, 0, columns, 1);
}

Host product_of(const Host& left, const Host& right, pk_dtype dtype, uint64_t flags) {
  const int64_t rows = left.shape[1], depth = left.shape[2], columns = right.shape[2];
  const auto narrowed = [](const Host& host, bool conjugates) {
    std::vector<std::complex<double>> values;
    for (const Number& value : host.values) values.emplace_back(conjugates ? std::conj(value) : value);
    return values;
  };
  const auto a = narrowed(left, (flags & PK_PRODUCT_CONJUGATE_LEFT) != 0);
  const auto b = narrowed(right, (flags & PK_PRODUCT_CONJUGATE_RIGHT) != 0);
  Host sums(PK_DTYPE_COMPLEX128, {left.shape[0], rows, columns}, [&](const Lengths& at) {
    std::complex<double> sum = 0;
    for (int64_t inner = 0; inner < depth; ++inner)
      sum += a[(at[0] * rows + at[1]) * depth + inner] * b[(at[0] % right.shape[0] * depth + inner) * columns + at[2]];
    return Number(sum);
  });
  sums.dtype = dtype;
  return sums;
}

void check_product(Trial& trial, const Case& test) {
  if (type_of(test.dtype).real == PK_DTYPE_FLOAT64 && !trial.has_doubles()) return;
  INFO(std::string(type_of(test.factors).name), " ", describe({test.batch, test.rows, test.depth, test.columns}),
       " layouts ", int(test.left), int(test.right), int(test.result), " addend ", int(test.addend), " flags ",
       test.flags);
  const Host left = trial.numbers(test.factors, {test.batch, test.rows, test.depth}, 4);
  const Host right = trial.numbers(test.factors, {test.shares_right ? 1 : test.batch, test.depth, test.columns}, 4);
  const Host before = trial.numbers(test.dtype, {test.batch, test.rows, test.columns});
  const Host row = trial.numbers(test.dtype, {test.columns});
  const Array result = upload(trial, before, test.result), row_array = trial.upload(row);

  pk_product_options options{.struct_size = sizeof options, .flags = test.flags, .dtype = test.dtype};
  Number alpha = 1, beta = 0;
  if (test.addend != Addend::none) {
    const bool is_complex = type_of(test.dtype).kind == PK_VALUE_COMPLEX;
    alpha = {2, is_complex ? -1.0L : 0.0L}, beta = 3;
    options.alpha = is_complex ? pk_value_complex(2, -1) : pk_value_uint(2);
    options.beta = pk_value_uint(3);
    options.addend = test.addend == Addend::row ? row_array : result;
  }
  ok(pk_array_multiply_add(trial.queue(), upload(trial, left, test.left), upload(trial, right, test.right), &options,
                           result, nullptr));
  const Host sums = product_of(left, right, test.dtype, test.flags);
  trial.expect(result,
               {test.dtype, before.shape, [&](const Lengths& at) {
                  const uint64_t other_side = at[1] < at[2] ? PK_PRODUCT_LOWER : at[1] > at[2] ? PK_PRODUCT_UPPER : 0;
                  if ((test.flags & other_side) != 0) return before.at(at);
                  return alpha * sums.at(at) + beta * (test.addend == Addend::row ? row : before).at(at);
                }});
}

Case any_case(Trial& trial, pk_dtype factors, int64_t longest) {
  const auto layout = [&] { return static_cast<Layout>(trial.below(4)); };
  Case test{factors,
            factors,
            16 + trial.length_up_to(longest),
            trial.length_up_to(trial.below(4) == 0 ? 1500 : 150),
            3 + trial.length_up_to(longest),
            layout(),
            layout(),
            layout()};
  const pk_dtype_info& type = type_of(factors);
  if (type.size <= 2 && factors != PK_DTYPE_BOOL && trial.below(2) == 0)
    test.dtype = is_exact(factors) ? PK_DTYPE_INT32 : PK_DTYPE_FLOAT32;
  // Unsigned types take no signed alpha.
  if (factors != PK_DTYPE_BOOL && type_of(test.dtype).kind != PK_VALUE_UINT)
    test.addend = static_cast<Addend>(trial.below(3));
  test.flags = trial.below(8) | trial.one_of<uint64_t>({0, 0, 0, PK_PRODUCT_LOWER, PK_PRODUCT_UPPER});
  test.batch = trial.one_of<int64_t>({1, 1, 3});
  test.shares_right = trial.below(2) == 0;
  return test;
}

// The CPU then acts out an H100, with its matrix units and asynchronous copies. The comma keeps the tiles full-sized.
Trial full_sized(unsigned seed) { return {backend_is("cpu") ? ",gpu" : "", seed, false}; }

using enum Layout;
constexpr pk_dtype half = PK_DTYPE_FLOAT16, brain = PK_DTYPE_BFLOAT16, single = PK_DTYPE_FLOAT32,
                   twofold = PK_DTYPE_FLOAT64;

}  // namespace

ARRAY_PROPERTY("scaled products of any type, shape and layout are exact", 8) {
  check_product(trial, any_case(trial, trial.any_type(), 140));
}

TEST_CASE("products: every type has a kernel on a CPU and on a GPU" * doctest::test_suite("large")) {
  for (const char* traits : {"", "gpu"}) {
    Trial trial(traits, 1, false);
    for (pk_dtype dtype = PK_DTYPE_BOOL; dtype <= PK_DTYPE_COMPLEX128; ++dtype)
      check_product(trial, any_case(trial, dtype, 100));
  }
}

ARRAY_EXAMPLE("products cover tiles, slabs and thin shapes") {
  for (const Case& test :
       std::vector<Case>{{single, single, 541, 270, 263, rows, rows, rows, Addend::result},
                         {twofold, twofold, 107, 300, 131, columns, columns, columns, Addend::result, PK_PRODUCT_LOWER},
                         {PK_DTYPE_COMPLEX64, PK_DTYPE_COMPLEX64, 33, 21, 47, columns, rows, padded, Addend::row,
                          PK_PRODUCT_CONJUGATE_LEFT},
                         {brain, brain, 20, 9000, 24, rows, rows, rows, Addend::row},
                         {PK_DTYPE_BOOL, PK_DTYPE_BOOL, 20, 3, 21},
                         {single, single, 70, 50, 1, rows, rows, rows, Addend::result},
                         {twofold, twofold, 3, 270, 45, columns, rows, rows, Addend::row},
                         {single, single, 3, 2, 5, rows, columns, rows, Addend::result, 0, 401},
                         {single, single, 5, 0, 5, rows, rows, rows, Addend::result, PK_PRODUCT_UPPER}}) {
    check_product(trial, test);
  }
}

TEST_CASE("products: matrix units and pipelines") {
  const std::vector<Case> cases = {
      {half, half, 37, 203, 45, padded, padded, rows, Addend::row},
      {brain, single, 16, 700, 56, columns, columns},
      {PK_DTYPE_INT8, PK_DTYPE_INT32, 30, 300, 31, rows, columns},
      {twofold, twofold, 45, 70, 41, rows, padded, columns, Addend::result, PK_PRODUCT_UPPER},
      {single, single, 32, 140, 32, columns, rows, rows, Addend::none, PK_PRODUCT_TF32},
      {single, single, 60, 90, 62, rows, padded, rows, Addend::result}};
  Trial trial = full_sized(1);
  for (const Case& test : std::span(cases).first(is_rig() ? 2 : cases.size())) check_product(trial, test);
}

TEST_CASE("products: every tile on matrix units and off them" * doctest::test_suite("large")) {
  Trial trial = full_sized(2);
  for (const pk_dtype dtype :
       std::vector<pk_dtype>{half, brain, PK_DTYPE_UINT8, single, twofold, PK_DTYPE_COMPLEX128}) {
    for (int round = 0; round < 4; ++round) check_product(trial, any_case(trial, dtype, 300));
    if (is_rig()) continue;
    check_product(trial, {dtype, dtype, 250, 330, 500, padded, padded});
    check_product(trial, {dtype, dtype, 1, 4100, 1030, rows, columns});
    check_product(trial, {dtype, dtype, 13, 41, 15, padded, columns, rows, Addend::none, 0, 140});
    // These fill a GPU with its largest tiles, and with chains.
    if (!backend_is("cpu")) check_product(trial, {dtype, dtype, 2040, 200, 2040, padded, columns});
  }
  check_product(trial, {single, single, 64, 4500, 64, rows, rows, rows, Addend::result, 0, is_rig() ? 2 : 132});
}

TEST_CASE("products: wgmma skips the tiles outside a triangle" * doctest::test_suite("large")) {
  if (!backend_is("cuda") || is_rig()) return;
  Trial trial = full_sized(3);
  for (const uint64_t part : {PK_PRODUCT_LOWER, PK_PRODUCT_UPPER})
    check_product(trial, {half, single, 1000, 400, 1000, rows, rows, rows, Addend::result, part});
}

ARRAY_EXAMPLE("a zero leaves its term out of a product") {
  const auto filled = [&](long double value) {
    return trial.upload({single, {24, 24}, [&](const Lengths&) { return value; }});
  };
  const auto scalar = [&](long double value) {
    return trial.upload({single, {}, [&](const Lengths&) { return value; }});
  };
  const Array ones = filled(1), spoilt = filled(NAN), zero = scalar(0), two = scalar(2);
  const auto expect = [&](const Array& left, const Array& alpha, const Array& beta, const Array& addend,
                          long double value) {
    const pk_product_options options{sizeof options, 0, pk_value_array(alpha), pk_value_array(beta), addend};
    trial.expect(made(pk_array_multiply_add, trial.queue(), left, ones, &options, nullptr),
                 {single, {24, 24}, [&](const Lengths&) { return value; }});
  };
  expect(ones, two, zero, spoilt, 48);
  expect(spoilt, zero, two, ones, 2);
}

ARRAY_EXAMPLE("a product's result may overlap its factors and its addend") {
  const Host host = trial.numbers(single, {1, 24, 24});
  const Array square = trial.upload(host), addend = turned(square);
  const pk_product_options options{.struct_size = sizeof options, .addend = addend};
  ok(pk_array_multiply_add(trial.queue(), square, square, &options, square, nullptr));
  const Host sums = product_of(host, host, single, 0);
  trial.expect(square,
               {single, host.shape, [&](const Lengths& at) { return sums.at(at) + host.at({0, at[2], at[1]}); }});
}

TEST_CASE("products: float32 keeps its digits unless tf32 is asked for" * doctest::skip(skips_examples())) {
  Trial trial = full_sized(1);
  const auto of = [](const std::function<Number(const Lengths&)>& value) { return Host(single, {32, 32}, value); };
  const Host fine = of([](const Lengths&) { return 1 + 0x1p-11L + 0x1p-20L; });
  const Array left = turned(trial.upload(fine)),
              eye = trial.upload(of([](const Lengths& at) { return at[0] == at[1]; }));
  trial.expect(made(pk_array_multiply_add, trial.queue(), left, eye, nullptr, nullptr), fine);
  const pk_product_options options{.struct_size = sizeof options, .flags = PK_PRODUCT_TF32};
  trial.expect(made(pk_array_multiply_add, trial.queue(), left, eye, &options, nullptr),
               of([](const Lengths&) { return 1 + 0x1p-10L; }));
}

ARRAY_EXAMPLE("a product's options are checked") {
  const Array x = trial.upload(trial.numbers(single, {2, 2})), other = trial.upload(trial.numbers(single, {3}));
  const auto refuses = [&](pk_product_options options, pk_code code, const char* words) {
    options.struct_size = sizeof options;
    pk_array result = nullptr;
    fails(pk_array_multiply_add(trial.queue(), x, x, &options, nullptr, &result), code, {words});
  };
  refuses({.flags = 1 << 20}, PK_ERROR_INVALID_ARGUMENT, "unknown");
  refuses({.flags = PK_PRODUCT_LOWER | PK_PRODUCT_UPPER}, PK_ERROR_INVALID_ARGUMENT, "both triangles");
  refuses({.flags = PK_PRODUCT_LOWER}, PK_ERROR_INVALID_ARGUMENT, "`into`");
  refuses({.beta = pk_value_float(1)}, PK_ERROR_INVALID_ARGUMENT, "`addend`");
  refuses({.alpha = pk_value_array(other)}, PK_ERROR_INVALID_ARGUMENT, "`alpha` has the shape [3]");
  refuses({.addend = other}, PK_ERROR_INVALID_ARGUMENT, "[3]");
  refuses({.dtype = PK_DTYPE_INT32}, PK_ERROR_INVALID_TYPE, "int32");
}
