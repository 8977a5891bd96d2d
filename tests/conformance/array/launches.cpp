// Arrays and numbers as the arguments of kernels, and waits that a callback may end.
#include "arrays.hpp"

using namespace pk::test;

namespace {

constexpr const char* source = R"(
  #include <cuda_bf16.h>
  #include <cuda_fp16.h>
  #include <polykern/kernel.h>
  struct Mixed { int count; float weight; };
  struct Holder { pk::slice<float> values; __half scale; };
  __device__ short table[2][3] = {{1, 2, 3}, {4, 5, 6}};
  __device__ Mixed mixed;

  __global__ void numbers(pk::slice<float> out, bool flag, signed char tiny, unsigned long long big, float real,
                          __half small, __nv_bfloat16 brain, pk::complex<float> z, Mixed raw) {
    const float all[] = {float(flag), float(tiny), float(big >> 60), real, float(small), float(brain), z.re, z.im,
                         raw.weight, float(out.size())};
    for (int i = 0; i < 10; ++i) out[i] = all[i];
  }
  __global__ void held(Holder holder) { holder.values[0] = holder.values.size() * float(holder.scale); }
  __global__ void pointers(float* plain, const float4* vectors, const pk::complex<float>* z, const Mixed* structs,
                           const void* anything) {}
  __global__ void usual(pk::slice<float> out, float a, short b, bool c) { out[0] = a + b + c + out.size(); }
  __global__ void wide(pk::complex<double>) {}
  __global__ void spin(const int* flag) { while (__atomic_load_n(flag, __ATOMIC_RELAXED) == 0) {} }
)";

const Module& module() {
  static const Module compiled(source);
  return compiled;
}

const pk_launch_config single = pk_launch_config_1d(1, 1);

// Puts `value` in one place of valid arguments, and has both ways of converting them agree.
pk_status convert_with(const char* name, std::vector<pk_value> values, size_t place, const pk_value& value,
                       std::vector<pk_arg> args = {}) {
  values.at(place) = value;
  args.resize(values.size());
  const auto kernel = module().kernel(name);
  const pk_launch_config empty = pk_launch_config_1d(0, 1);
  pk_status launched = pk_launch_values(queue(), kernel.get(), &empty, values.data(), args.data(), values.size());
  CHECK(pk_status_code(pk_args_from_values(kernel.get(), values.data(), values.size(), args.data())) ==
        pk_status_code(launched));
  return launched;
}

}  // namespace

TEST_CASE("array: an integer is rounded once for a kernel's float") {
  Trial trial("", 1, false);
  const Array out = trial.upload(trial.numbers(PK_DTYPE_FLOAT32, {1}));
  const std::array values = {pk_value_array(out), pk_value_int((int64_t{1} << 60) + (int64_t{1} << 36) + 1),
                             pk_value_int(0), pk_value_bool(0)};
  ok(pk_launch_values(trial.queue(), module().kernel("usual").get(), &single, values.data(), nullptr, 4));
  trial.expect(out, {PK_DTYPE_FLOAT32, {0x1p60L + 0x1p37L}});
}

TEST_CASE("array: numbers become the types of a kernel's parameters, if they fit") {
  Trial trial("", 1, false);
  const Array out = trial.upload(trial.numbers(PK_DTYPE_FLOAT32, {12}));
  const Array tail = slice(out, 2, 12);
  const std::vector values = {pk_value_array(tail),      pk_value_bool(1),        pk_value_int(-128),
                              pk_value_uint(UINT64_MAX), pk_value_int(3),         pk_value_float(-1.0006),
                              pk_value_float(257),       pk_value_complex(1, -2), pk_value{}};
  const struct {
    int count = 0;
    float weight = 0.5;
  } raw;
  std::vector<pk_arg> args(values.size());
  args.back() = to_arg(raw);
  ok(pk_launch_values(trial.queue(), module().kernel("numbers").get(), &single, values.data(), args.data(), 9));
  trial.expect(tail, {PK_DTYPE_FLOAT32, {1, -128, 15, 3, -1 - 0x1p-10L, 256, 1, -2, 0.5, 10}});

  const auto with = [&](size_t place, const pk_value& value) {
    return convert_with("numbers", values, place, value, args);
  };
  fails(with(3, pk_value_big_int(0x1p64, 0)), PK_ERROR_OUT_OF_RANGE, {"`big`", "does not fit"});
  fails(with(2, pk_value_int(128)), PK_ERROR_OUT_OF_RANGE, {"numbers: argument 2 (`tiny`, signed char)", "128"});
  fails(with(1, pk_value_int(2)), PK_ERROR_OUT_OF_RANGE, {"`flag`"});
  fails(with(3, pk_value_int(-1)), PK_ERROR_OUT_OF_RANGE, {"`big`", "-1"});
  fails(with(4, pk_value_float(1e39)), PK_ERROR_OUT_OF_RANGE, {"`real`"});
  fails(with(5, pk_value_int(65520)), PK_ERROR_OUT_OF_RANGE, {"float16"});
  ok(with(5, pk_value_float(INFINITY)));
  fails(with(2, pk_value_float(2)), PK_ERROR_INVALID_TYPE, {"pass an integer"});
  fails(with(4, pk_value_complex(0, 1)), PK_ERROR_INVALID_TYPE, {"real part"});
  fails(with(0, pk_value_int(0)), PK_ERROR_INVALID_TYPE, {"pass an array"});
  fails(with(4, pk_value_array(out)), PK_ERROR_INVALID_TYPE, {"pass a number"});
  fails(with(8, pk_value_int(0)), PK_ERROR_INVALID_TYPE, {"8 bytes"});
  fails(convert_with("wide", {{}, {}}, 0, {}), PK_ERROR_INVALID_ARGUMENT, {"wide: got 2 arguments for 1 parameter"});

  // These types alone take a quicker way.
  const std::vector usual = {pk_value_array(tail), pk_value_float(0.5), pk_value_int(-32768), pk_value_int(1)};
  ok(pk_launch_values(trial.queue(), module().kernel("usual").get(), &single, usual.data(), nullptr, 4));
  trial.expect(slice(tail, 0, 1), {PK_DTYPE_FLOAT32, {-32756.5}});
  fails(convert_with("usual", usual, 1, pk_value_float(-1e39)), PK_ERROR_OUT_OF_RANGE);
  fails(convert_with("usual", usual, 2, pk_value_int(32768)), PK_ERROR_OUT_OF_RANGE);
  fails(convert_with("usual", usual, 2, pk_value_uint(UINT64_MAX)), PK_ERROR_OUT_OF_RANGE);
  fails(convert_with("usual", usual, 3, pk_value_int(-1)), PK_ERROR_OUT_OF_RANGE);

  pk_value whole = pk_value_int(7);
  ok(pk_args_from_values(module().kernel("wide").get(), &whole, 1, args.data()));
  CHECK(*reinterpret_cast<const std::complex<double>*>(args[0].value) == 7.0);
}

TEST_CASE("array: an array goes to the pointers that it suits") {
  Trial trial("", 1, false);
  const Array floats = trial.upload(trial.numbers(PK_DTYPE_FLOAT32, {8}));
  const auto as = [&](pk_dtype dtype) { return made(pk_array_reinterpret, floats, dtype); };
  const auto with = [&](size_t place, const Array& array) {
    return convert_with("pointers", std::vector<pk_value>(5), place, pk_value_array(array),
                        std::vector(5, pk_arg_address(0)));
  };
  ok(with(0, floats));
  ok(with(1, made(pk_array_read_only, floats)));
  ok(with(2, as(PK_DTYPE_COMPLEX64)));
  ok(with(3, as(PK_DTYPE_UINT8)));
  ok(with(4, as(PK_DTYPE_INT16)));
  fails(with(0, as(PK_DTYPE_INT32)), PK_ERROR_INVALID_TYPE, {"`plain`", "int32", "float32"});
  fails(with(0, as(PK_DTYPE_UINT8)), PK_ERROR_INVALID_TYPE);
  fails(with(2, floats), PK_ERROR_INVALID_TYPE, {"complex64"});
  fails(with(3, floats), PK_ERROR_INVALID_TYPE, {"uint8"});
  fails(with(1, slice(floats, 0, 6)), PK_ERROR_INVALID_ARGUMENT, {"24 bytes", "16"});
  fails(with(0, slice(floats, 0, 8, 2)), PK_ERROR_INVALID_ARGUMENT, {"not contiguous"});
  fails(with(0, made(pk_array_read_only, floats)), PK_ERROR_INVALID_ARGUMENT, {"read-only"});
  fails(with(0, Array()), PK_ERROR_INVALID_HANDLE, {"`plain`", "null"});
}

TEST_CASE("array: values fill a struct's fields, and a module's variables are arrays") {
  Trial trial("", 1, false);
  const auto kernel = module().kernel("held");
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(kernel.get(), &info));
  const pk_type& holder = *info.parameters[0].type;
  const Array x = trial.upload({PK_DTYPE_FLOAT32, {1, 2, 3}});
  const Array tail = slice(x, 1, 3);
  const std::array values = {pk_value_array(tail), pk_value_float(0x1.8p-15)};
  std::vector<char> bytes(holder.size);
  for (size_t index = 0; index < values.size(); ++index)
    ok(pk_value_to_bytes(&values.at(index), holder.fields[index].type, &bytes[holder.fields[index].offset]));
  const pk_arg arg = pk_arg_bytes(bytes.data(), bytes.size());
  ok(pk_launch(trial.queue(), kernel.get(), &single, &arg, 1));
  trial.expect(x, {PK_DTYPE_FLOAT32, {1, 0x1.8p-14, 3}});

  trial.expect(made(pk_module_get_array, module().get(), "table"),
               {PK_DTYPE_INT16, {2, 3}, [](const Lengths& index) { return 1 + 3 * index[0] + index[1]; }});
  trial.expect(made(pk_module_get_array, module().get(), "mixed"), {PK_DTYPE_UINT8, std::vector<Number>(8)});
}

TEST_CASE("array: a callback may end a wait, and the queue goes on" * only_if(is_cpu_backend)) {
  Trial trial("", 1, false);
  const Array x = trial.upload({PK_DTYPE_INT64, {1, 2, 3}});
  int flag = 0;
  const pk_arg arg = pk_arg_address(reinterpret_cast<uintptr_t>(&flag));
  ok(pk_launch(trial.queue(), module().kernel("spin").get(), &single, &arg, 1));
  ok(pk_array_set_wait_callback(trial.queue(), [](void*) { return 1U; }, nullptr));
  pk_value value{};
  fails(pk_array_reduce_to_host(trial.queue(), PK_REDUCE_SUM, x, nullptr, &value, nullptr), PK_ERROR_TIMEOUT);
  fails(pk_array_read_element(trial.queue(), x, 0, &value), PK_ERROR_TIMEOUT);
  const std::vector<char> bytes(1 << 20);
  pk_array uploaded = nullptr;
  fails(pk_array_from_host(trial.queue(), PK_DTYPE_INT8, Lengths{1 << 20}.data(), 1, bytes.data(), nullptr, &uploaded),
        PK_ERROR_TIMEOUT);

  // The sum that was given up arrives during this check of indices, and is not taken for a bad one.
  const auto end_spin = [](void* address) {
    __atomic_store_n(static_cast<int*>(address), 1, __ATOMIC_RELAXED);
    return 0U;
  };
  ok(pk_array_set_wait_callback(trial.queue(), end_spin, &flag));
  trial.expect(made(pk_array_take, trial.queue(), x, slice(x, 0, 2), 0), {PK_DTYPE_INT64, {2, 3}});
}
