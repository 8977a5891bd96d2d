// <polykern/testing.h> with real kernels. tests/python/test_testing.py tries its numerics on many more functions.
#include <polykern/testing.h>

#include <cmath>
#include <cstdlib>
#include <functional>

#include "support/harness.hpp"

namespace pk::test {
namespace {

const Module& kernels() {
  static const Module module(R"(
    #include <cuda_fp16.h>
    template <class T> __global__ void product(T* out, const T* x, const T* y, float factor, bool adds) {
      const int i = blockIdx.x;
      out[i] = T((adds ? float(out[i]) : 0.0f) + factor * float(x[i]) * float(y[i]));
    }
    __global__ void complex_product(float2* out, const float2* x, const float2* y, float sign, bool adds) {
      const float2 a = x[blockIdx.x], b = {y[blockIdx.x].x, sign * y[blockIdx.x].y};
      const float2 old = adds ? out[blockIdx.x] : float2{0, 0};
      out[blockIdx.x] = {old.x + a.x * b.x - a.y * b.y, old.y + a.x * b.y + a.y * b.x};
    }
    __global__ void root(float* x) {
      assert(x[0] > 0);
      x[0] = sqrtf(x[0]);
    })",
                             {.instantiations = {"product<float>", "product<__half>"}});
  return module;
}

pk_array_info info_of(const pk_value& array) {
  pk_array_info info{.struct_size = sizeof info};
  ok(pk_array_get_info(array.array, &info));
  return info;
}

struct Array : pk_value {
  explicit Array(pk_array adopted) : pk_value(pk_value_array(adopted)), handle(adopted, pk_array_release) {}
  std::shared_ptr<pk_array_t> handle;
};

template <class T>
Array upload(pk_dtype dtype, const std::vector<T>& values, std::vector<int64_t> shape = {}, pk_queue on = queue()) {
  if (shape.empty()) shape = {std::ssize(values) / (dtype == PK_DTYPE_COMPLEX64 ? 2 : 1)};
  pk_array array = nullptr;
  ok(pk_array_from_host(on, dtype, shape.data(), shape.size(), values.data(), nullptr, &array));
  return Array(array);
}

Array floats(const std::vector<float>& values, const std::vector<int64_t>& shape = {}) {
  return upload(PK_DTYPE_FLOAT32, values, shape);
}

Array slice(const Array& array, int64_t start, int64_t stop, int64_t step = 1) {
  pk_array view = nullptr;
  ok(pk_array_slice(array.array, 0, start, stop, step, &view));
  return Array(view);
}

template <class T = float>
std::vector<T> download(const pk_value& array) {
  std::vector<T> values(info_of(array).size);
  ok(pk_array_read(queue(), array.array, values.data(), nullptr));
  return values;
}

Array like(const pk_value& model) {
  const pk_array_info info = info_of(model);
  pk_array array = nullptr;
  ok(pk_array_create(queue(), info.dtype, info.shape, info.rank, &array));
  return Array(array);
}

void launch(const char* name, const std::vector<pk_value>& values) {
  const pk_launch_config config = pk_launch_config_1d(info_of(values[0]).size, 1);
  ok(pk_launch_values(queue(), kernels().kernel(name).get(), &config, values.data(), nullptr, values.size()));
}

// For complex numbers, a `factor` of -1 conjugates `y`.
pk_value multiply(const pk_value& out, const pk_value& x, const pk_value& y, float factor = 1, bool adds = false) {
  const pk_dtype dtype = info_of(out).dtype;
  const char* name = dtype == PK_DTYPE_COMPLEX64 ? "complex_product"
                     : dtype == PK_DTYPE_FLOAT16 ? "product<__half>"
                                                 : "product<float>";
  launch(name, {out, x, y, pk_value_float(factor), pk_value_bool(adds)});
  return out;
}

void give(const pk_test_call& call, const pk_value& value) { ok(pk_test_return(&call, nullptr, &value)); }

using Body = std::function<void(const pk_test_call&)>;
using Args = std::vector<pk_test_arg>;

template <size_t index>
pk_status call_body(void* bodies, const pk_test_call* call) {
  static_cast<Body*>(bodies)[index](*call);
  return PK_OK;
}

pk_status check(decltype(pk_check_forward) mode, const Body& function, const Body& rule, const Args& args,
                uint64_t flags = 0) {
  Body bodies[] = {function, rule};
  const pk_check_options options{.struct_size = sizeof options, .flags = flags};
  return mode(queue(), call_body<0>, call_body<1>, bodies, args.data(), args.size(), &options);
}

void product(const pk_test_call& call) { give(call, multiply(like(call.args[0]), call.args[0], call.args[1])); }

// `factor` is that of the second argument's term.
Body product_jvp(float factor) {
  return [=](const pk_test_call& call) {
    const Array tangent = like(call.args[0]);
    multiply(tangent, call.tangents[0], call.args[1]);
    give(call, multiply(tangent, call.args[0], call.tangents[1], factor, true));
  };
}

Body product_vjp(float first_factor, float second_factor) {
  return [=](const pk_test_call& call) {
    give(call, multiply(like(call.args[0]), call.cotangents[0], call.args[1], first_factor));
    give(call, multiply(like(call.args[0]), call.cotangents[0], call.args[0], second_factor));
  };
}

TEST_CASE("right rules pass, and a wrong sign or a small fault is named") {
  const Array x = floats({1, -2e6, 3e-6, 0.5}, {2, 2}), y = floats({4, 5, -6, 7}, {2, 2});
  ok(check(pk_check_forward, product, product_jvp(1), {{x}, {y}}));
  ok(check(pk_check_reverse, product, product_vjp(1, 1), {{x}, {y}}));
  fails(check(pk_check_forward, product, product_jvp(-1), {{x}, {y}}), PK_ERROR_MISMATCH,
        {"forward rule", "argument 1 at [0, 0]", "output 0 at [0, 0]", "sign"});
  fails(check(pk_check_reverse, product, product_vjp(1, 1.01F), {{x}, {y, "weights"}}), PK_ERROR_MISMATCH,
        {"reverse rule", "weights at [0, 0]"});
  fails(check(pk_check_reverse, product, product_vjp(NAN, 1), {{x}, {y}}), PK_ERROR_MISMATCH, {"NaN", "argument 0"});
  ok(check(pk_check_reverse, product, product_vjp(1, -1), {{x}, {y, nullptr, PK_TEST_CONSTANT}}));
}

TEST_CASE("a wrong sign is caught in float16") {
  const Array x = upload<_Float16>(PK_DTYPE_FLOAT16, {1.5, -2}), y = upload<_Float16>(PK_DTYPE_FLOAT16, {0.25, 3});
  ok(check(pk_check_reverse, product, product_vjp(1, 1), {{x}, {y}}));
  fails(check(pk_check_reverse, product, product_vjp(-1, 1), {{x}, {y}}), PK_ERROR_MISMATCH, {"argument 0 at [0]"});
}

TEST_CASE("a missing conjugate is caught") {
  const Array z = upload<float>(PK_DTYPE_COMPLEX64, {1, 2, 3, -4}),
              w = upload<float>(PK_DTYPE_COMPLEX64, {5, 6, -7, 8});
  ok(check(pk_check_forward, product, product_jvp(1), {{z}, {w}}));
  ok(check(pk_check_reverse, product, product_vjp(-1, -1), {{z}, {w}}));
  fails(check(pk_check_reverse, product, product_vjp(-1, 1), {{z}, {w}}), PK_ERROR_MISMATCH,
        {"argument 1 at [0]", "conj"});
}

TEST_CASE("overwriting where adding was due is caught, also with aliased arguments") {
  const auto vjp = [](bool adds) {
    return [=](const pk_test_call& call) {
      multiply(call.gradients[0], call.cotangents[0], call.args[1], 1, true);
      multiply(call.gradients[1], call.cotangents[0], call.args[0], 1, adds);
    };
  };
  const Array x = floats({1, 2, 3}), y = floats({4, 5, 6}), head = slice(x, 0, 2), tail = slice(x, 1, 3);
  for (const Args& args : {Args{{x}, {y}}, Args{{x}, {x}}, Args{{head}, {tail}}}) {
    ok(check(pk_check_reverse, product, vjp(true), args, PK_CHECK_ACCUMULATE));
    fails(check(pk_check_reverse, product, vjp(false), args, PK_CHECK_ACCUMULATE), PK_ERROR_MISMATCH,
          {"does not add", "argument 1", "overwrites"});
  }
}

TEST_CASE("a written argument is an output, and the caller's stays as it was") {
  const Body scale = [](const pk_test_call& call) { multiply(call.args[0], call.args[0], call.args[1]); };
  const Body jvp = [](const pk_test_call& call) {
    CHECK((call.output_count == 1 && call.written_count == 1 && call.written[0] == 0));
    multiply(call.tangents[0], call.tangents[0], call.args[1]);
    multiply(call.tangents[0], call.args[0], call.tangents[1], 1, true);
  };
  const Array x = floats({1, 2}), y = floats({4, 5});
  ok(check(pk_check_forward, scale, jvp, {{x}, {y}}));
  ok(check(pk_check_reverse, scale, product_vjp(1, 1), {{x}, {y}}));
  fails(check(pk_check_forward, scale, [](const pk_test_call&) {}, {{x}, {y}}), PK_ERROR_MISMATCH,
        {"the written argument 0 at [0]"});
  CHECK(download(x) == std::vector<float>{1, 2});
}

TEST_CASE("a kernel's assertion at a nearby point is no failure, and at the point itself is") {
  const Body root = [](const pk_test_call& call) { launch("root", {call.args[0]}); };
  const Body vjp = [](const pk_test_call& call) {
    give(call, floats({download(call.cotangents[0])[0] / 2 / std::sqrt(download(call.args[0])[0])}));
  };
  ok(check(pk_check_reverse, root, vjp, {{floats({1e-3F})}}));
  fails(check(pk_check_reverse, root, vjp, {{floats({-1})}}), PK_ERROR_KERNEL_FAULT, {"x[0] > 0"});
}

TEST_CASE("a check needs no doubles on the device") {
  setenv("POLYKERN_ARRAY_TRAITS", "no-doubles", 1);
  pk_queue created = nullptr;
  ok(pk_queue_create(device(), &created));
  const Owned<pk_queue> plain(created, pk_queue_release);
  const Array x = upload<float>(PK_DTYPE_FLOAT32, {1, 2}, {}, created);
  unsetenv("POLYKERN_ARRAY_TRAITS");
  pk_array refused = nullptr;
  fails(pk_array_create(created, PK_DTYPE_FLOAT64, nullptr, 0, &refused), PK_ERROR_UNSUPPORTED);

  Body bodies[] = {[](const pk_test_call& call) { give(call, call.args[0]); },
                   [](const pk_test_call& call) { give(call, call.tangents[0]); }};
  const Args args = {{x}, {pk_value_float(2)}};
  ok(pk_check_forward(created, call_body<0>, call_body<1>, bodies, args.data(), 2, nullptr));
}

TEST_CASE("a check refuses what it can't use") {
  const Array x = floats({1});
  const pk_test_call* kept = nullptr;
  fails(check(pk_check_reverse, product, [&](const pk_test_call& call) { kept = &call; }, {{x}, {x}}),
        PK_ERROR_MISMATCH, {"0 gradients for 2 arguments"});
  fails(pk_test_return(kept, nullptr, &x), PK_ERROR_INVALID_HANDLE);
  fails(check(pk_check_forward, product, product, {{x}, {x}}, PK_CHECK_ACCUMULATE), PK_ERROR_INVALID_ARGUMENT,
        {"flags"});
  fails(check(pk_check_forward, product, product, {{x, "x", 3}}), PK_ERROR_INVALID_ARGUMENT, {"x has the flags"});
  fails(check(pk_check_forward, product, product, {}), PK_ERROR_INVALID_ARGUMENT, {"nothing to vary"});
  fails(check(pk_check_forward, product, product, {{pk_value_array(nullptr)}}), PK_ERROR_INVALID_HANDLE);
  fails(pk_check_forward(queue(), nullptr, call_body<1>, nullptr, nullptr, 0, nullptr), PK_ERROR_INVALID_ARGUMENT,
        {"function"});
  fails(pk_check_forward(nullptr, call_body<0>, call_body<1>, nullptr, nullptr, 0, nullptr), PK_ERROR_INVALID_HANDLE);
}

TEST_CASE("flattening counts shared elements once, and rebuilding shares them again") {
  const Array x = floats({1, 2, 3, 4}), odd = slice(x, 1, 4, 2), counts = upload<int64_t>(PK_DTYPE_INT64, {INT64_MAX});
  const Array z = upload<float>(PK_DTYPE_COMPLEX64, {5, 6}), half = upload<_Float16>(PK_DTYPE_FLOAT16, {7});
  const pk_value values[] = {odd, x, counts, z, x, half, pk_value_float(8), pk_value_int(-9)};
  pk_layout layout = nullptr;
  uint64_t length = 0;
  ok(pk_layout_create(queue(), values, 8, &layout));
  ok(pk_layout_get_length(layout, &length));
  std::vector<double> vector(length);
  ok(pk_layout_flatten(layout, vector.data(), length));
  CHECK(vector == std::vector<double>{2, 4, 1, 3, 5, 6, 7, 8});

  for (double& number : vector) number *= 10;
  pk_value rebuilt[8];
  fails(pk_layout_rebuild(queue(), layout, vector.data(), 7, rebuilt, 8), PK_ERROR_INVALID_ARGUMENT,
        {"7 numbers", "8"});
  fails(pk_layout_rebuild(queue(), layout, vector.data(), 8, rebuilt, 7), PK_ERROR_INVALID_ARGUMENT, {"count"});
  ok(pk_layout_rebuild(queue(), layout, vector.data(), 8, rebuilt, 8));
  CHECK(download(rebuilt[1]) == std::vector<float>{10, 20, 30, 40});
  CHECK(download<int64_t>(rebuilt[2]) == std::vector{INT64_MAX});
  CHECK(download<std::array<float, 2>>(rebuilt[3])[0] == std::array<float, 2>{50, 60});
  CHECK(float{download<_Float16>(rebuilt[5])[0]} == 70);
  CHECK((rebuilt[6].real == 80 && rebuilt[7].integer == -9));
  const float others[] = {0, -2, 0, -4};
  ok(pk_array_write(queue(), rebuilt[4].array, others, nullptr));
  CHECK(download(rebuilt[0]) == std::vector<float>{-2, -4});
  CHECK(download(x) == std::vector<float>{1, 2, 3, 4});
  for (const pk_value& value : rebuilt) ok(pk_array_release(value.array));

  ok(pk_layout_release(layout));
  ok(pk_layout_release(nullptr));
  fails(pk_layout_release(layout), PK_ERROR_INVALID_HANDLE);
  fails(pk_layout_get_length(reinterpret_cast<pk_layout>(x.array), &length), PK_ERROR_INVALID_HANDLE);
}

TEST_CASE("a comparison gives the first and the worst difference") {
  const Array expected = floats({1, 2, 3, 4, NAN, INFINITY}, {2, 3});
  const auto compare = [&](const Array& actual, pk_tolerance tolerance = {}, pk_comparison* found = nullptr) {
    return pk_compare_values("y", &expected, &actual, &tolerance, found);
  };
  const Array close = floats({1.000001F, 2, 3, 4, -NAN, INFINITY}, {2, 3});
  const Array far = floats({1, 2.5, 3, 40, NAN, INFINITY}, {2, 3});
  ok(compare(close));
  fails(compare(close, {PK_TOLERANCE_RELATIVE}), PK_ERROR_MISMATCH, {"1 of 6", "got 1.000001"});
  pk_comparison found{.struct_size = sizeof found};
  fails(compare(far, {}, &found), PK_ERROR_MISMATCH,
        {"y differs in 2 of 6", "first at [0, 1]: expected 2, got 2.5", "worst at [1, 0]: expected 4, got 40"});
  CHECK((found.difference_count == 2 && found.first.position == 1 && found.worst.position == 3));
  CHECK((found.worst.expected.real == 4 && found.worst.actual.real == 40));
  ok(compare(far, {PK_TOLERANCE_ABSOLUTE, 0, 36}));
  fails(compare(floats({1, NAN, 3, 4, 5, -INFINITY}, {2, 3}), {PK_TOLERANCE_ABSOLUTE, 0, 1e30}), PK_ERROR_MISMATCH,
        {"3 of 6"});
  fails(compare(floats({1, 2, 3, 4, 5, 6})), PK_ERROR_MISMATCH, {"shape [6], not [2, 3]"});
  fails(compare(close, {0, 0.1}), PK_ERROR_INVALID_ARGUMENT, {"`given`"});
}

TEST_CASE("a comparison's tolerance suits the type and the magnitude") {
  const auto agree = [](pk_value expected, pk_value actual, pk_dtype dtype = PK_DTYPE_AUTO) {
    actual.dtype = dtype;
    return pk_compare_values(nullptr, &expected, &actual, nullptr, nullptr) == PK_OK;
  };
  const auto agree_within = [&](double size, double share, pk_dtype dtype) {
    return agree(pk_value_float(size), pk_value_float(size * (1 + share)), dtype);
  };
  for (const double size : {1e-30, 1.0, 1e30}) {
    CHECK((agree_within(size, 1e-13, PK_DTYPE_FLOAT64) && !agree_within(size, 1e-11, PK_DTYPE_FLOAT64)));
    CHECK((agree_within(size, 1e-6, PK_DTYPE_FLOAT32) && !agree_within(size, 1e-4, PK_DTYPE_FLOAT32)));
    CHECK((agree_within(size, 1e-2, PK_DTYPE_BFLOAT16) && !agree_within(size, 1e-1, PK_DTYPE_BFLOAT16)));
  }
  CHECK((agree_within(1, 2e-3, PK_DTYPE_FLOAT16) && !agree_within(1, 2e-2, PK_DTYPE_FLOAT16)));
  CHECK(agree(pk_value_float(1e-40), pk_value_float(-0.0), PK_DTYPE_FLOAT32));
  CHECK(!agree(pk_value_float(1e308), pk_value_float(-1e308)));
  CHECK(!agree(pk_value_int(INT64_MAX), pk_value_int(INT64_MAX - 1)));
  CHECK(!agree(pk_value_int(-1), pk_value_uint(UINT64_MAX)));
  CHECK(!agree(pk_value_complex(1, 2), pk_value_complex(1, -2)));
}

TEST_CASE("large elements do not hide a wrong small one") {
  const Array expected = floats({1e6, 1e6, 1e6, 4}), actual = floats({1e6, 1e6, 1e6, -5});
  fails(pk_compare_values("y", &expected, &actual, nullptr, nullptr), PK_ERROR_MISMATCH,
        {"1 of 4", "at [3]: expected 4, got -5", "absolute tolerance"});
}

TEST_CASE("a function is compared between the CPU and a device") {
  struct Plan {
    pk_code failure = PK_SUCCESS;
    float planted = 2;
    int calls = 0;
    std::vector<pk_code> reports;
  };
  const std::string selector = std::string(device_info().backend) + ":" + std::to_string(device_info().index);
  const Array x = floats({1, 2});
  const auto compare = [&](Plan& plan, uint64_t device_count = 1) {
    const char* devices[] = {selector.c_str()};
    const pk_compare_options options{
        .struct_size = sizeof options,
        .devices = devices,
        .device_count = device_count,
        .report = [](void* data, const char*,
                     pk_status status) { static_cast<Plan*>(data)->reports.push_back(pk_status_code(status)); },
        .report_user_data = &plan};
    const pk_test_callback function = [](void* data, const pk_test_call* call) {
      Plan& own = *static_cast<Plan*>(data);
      give(*call, call->args[0]);
      if (own.calls++ == 0) return PK_OK;
      const float values[] = {1, own.planted};
      ok(pk_array_write(call->queue, call->args[0].array, values, nullptr));
      return pk_status_create(own.failure, "planted");
    };
    const pk_test_arg arg{x, "x"};
    return pk_compare_devices(function, &plan, &arg, 1, &options);
  };
  Plan same, different{.planted = 3}, broken{PK_ERROR_DRIVER}, lacking{PK_ERROR_UNSUPPORTED};
  ok(compare(same));
  CHECK(same.reports == std::vector<pk_code>{PK_SUCCESS});
  fails(compare(different), PK_ERROR_MISMATCH,
        {selector + " differs from cpu:0", "x differs", "at [1]: expected 2, got 3"});
  CHECK(download(x) == std::vector<float>{1, 2});
  fails(compare(broken), PK_ERROR_DRIVER, {selector + ": planted"});
  fails(compare(lacking, 0), PK_ERROR_INCONCLUSIVE, {"no other backend"});
  CHECK((backend_is("cpu") || !lacking.reports.empty()));
}

}  // namespace
}  // namespace pk::test
