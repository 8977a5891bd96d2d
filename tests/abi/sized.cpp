// Every sized struct, at each length that an older or newer header could give it. abi.py checks that none is left out.
#include <dlfcn.h>
#include <polykern/algorithms.h>
#include <polykern/fft.h>
#include <polykern/interop.h>
#include <polykern/plugin.h>
#include <polykern/product.h>
#include <polykern/runtime.h>
#include <polykern/testing.h>
#include <polykern/texture.h>
#include <sys/mman.h>

#include <cmath>
#include <utility>

#include "support/harness.hpp"
#include "support/process.hpp"

namespace pk::test {
namespace {

constexpr size_t shortest = 16, step = 8, most_growth = 24;

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// The bytes of `value` cut or padded to `size`, which they then state.
template <class T>
std::string resized(const T& value, uint64_t size, char padding = 0) {
  std::string bytes = bytes_of(value);
  bytes.resize(size, padding);
  return bytes.replace(0, sizeof size, bytes_of(size));
}

// Memory that ends at an unmapped page, so that touching one byte more is a crash.
template <class T>
class Fenced {
 public:
  explicit Fenced(const std::string& bytes)
      : pages_(static_cast<char*>(mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        size_(bytes.size()) {
    REQUIRE(mprotect(pages_, page, PROT_READ | PROT_WRITE) == 0);
    bytes.copy(pages_ + page - size_, size_);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(pages_, 2 * page); }

  T* get() const { return reinterpret_cast<T*>(pages_ + page - size_); }
  std::string bytes() const { return {pages_ + page - size_, size_}; }

 private:
  static constexpr size_t page = 4096;
  char* pages_;
  size_t size_;
};

// `fill` gives as much as there is room for, and zeros for what it does not know. A caller's struct may start with any
// contents, but the core zeroes those that it gives to a plugin.
template <class T, class Fill>
void check_output(Fill fill, char contents = 'x') {
  T whole{.struct_size = sizeof whole};
  fill(&whole);
  for (size_t size = shortest; size <= sizeof(T) + most_growth; size += step) {
    CAPTURE(size);
    const Fenced<T> given(resized(uint64_t{}, size, contents));
    fill(given.get());
    CHECK(given.bytes() == resized(whole, size));
  }
}

// `use` acts as if the missing members were zero. It returns a code, and sets a number that shows what it did.
template <class T, class Use>
void check_input(const T& whole, int64_t expected, Use use, size_t least = shortest) {
  const auto outcome = [&](const std::string& bytes) {
    int64_t result = 0;
    const pk_code code = use(Fenced<T>(bytes).get(), result);
    return std::pair(code, result);
  };
  for (size_t size = least; size <= sizeof(T) + most_growth; size += step) {
    CAPTURE(size);
    T zeroed{};
    resized(whole, size).copy(reinterpret_cast<char*>(&zeroed), sizeof zeroed);
    CHECK(outcome(resized(whole, size)) == outcome(resized(zeroed, sizeof(T))));
  }
  CHECK(outcome(resized(whole, sizeof(T))) == std::pair(pk_code{PK_SUCCESS}, expected));
}

// The library also refuses a member that it does not know, and a size that was never set.
template <class T, class Use>
void check_callers_input(const T& whole, int64_t expected, Use use) {
  check_input(whole, expected, [&](const T* given, int64_t& result) { return pk_status_code(use(given, result)); });
  int64_t ignored = 0;
  const std::string longer = resized(whole, sizeof(T) + most_growth);
  fails(use(Fenced<T>(longer.substr(0, longer.size() - 1) + '\1').get(), ignored), PK_ERROR_UNSUPPORTED);
  fails(use(Fenced<T>(bytes_of(uint64_t{0})).get(), ignored), PK_ERROR_INVALID_ARGUMENT, {"struct_size"});
}

const char* const source = R"(
#ifndef VALUE
#define VALUE 1
#endif
extern "C" __global__ void add(int* sum) { atomicAdd(sum, VALUE); })";

pk_array numbers() {
  static pk_array array = nullptr;
  const int values[] = {2, 7, 3};
  const int64_t length = 3;
  if (array == nullptr) ok(pk_array_from_host(queue(), PK_DTYPE_INT32, &length, 1, values, nullptr, &array));
  return array;
}

pk_status take_first(pk_status status, const pk_array& array, int64_t& result) {
  if (status != PK_OK) return status;
  pk_value value{};
  ok(pk_array_read_element(queue(), array, 0, &value));
  result = value.kind == PK_VALUE_FLOAT ? std::llround(value.real) : value.integer;
  return pk_array_release(array);
}

}  // namespace

TEST_CASE("the library fills callers' structs of any length") {
  const Module module(source);
  const auto kernel = module.kernel("add");
  const Buffer<int> buffer(3);
  pk_array array = numbers();
  ok(pk_queue_wait(queue()));
  check_output<pk_backend_info>([](auto* info) { ok(pk_backend_get_info(0, info)); });
  check_output<pk_device_info>([](auto* info) { ok(pk_device_get_info(device(), info)); });
  check_output<pk_pool_info>([](auto* info) { ok(pk_device_get_pool_info(device(), info)); });
  check_output<pk_buffer_info>([&](auto* info) { ok(pk_buffer_get_info(buffer.get(), info)); });
  check_output<pk_module_info>([&](auto* info) { ok(pk_module_get_info(module.get(), info)); });
  check_output<pk_kernel_info>([&](auto* info) { ok(pk_kernel_get_info(kernel.get(), info)); });
  check_output<pk_device_properties>([](auto* properties) { ok(pk_device_get_properties(device(), properties)); });
  check_output<pk_kernel_resources>([&](auto* resources) { ok(pk_kernel_get_resources(kernel.get(), resources)); });
  check_output<pk_cache_info>([](auto* info) { ok(pk_cache_get_info(info)); });
  check_output<pk_dtype_info>([](auto* info) { ok(pk_dtype_get_info(PK_DTYPE_COMPLEX64, info)); });
  check_output<pk_array_info>([&](auto* info) { ok(pk_array_get_info(array, info)); });
}

TEST_CASE("the library's own structs state their length") {
  const auto kernel = Module(source).kernel("add");
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(kernel.get(), &info));
  CHECK(info.parameters[0].type->struct_size == bytes_of<pk_type>({}).size());
  CHECK(info.parameters[0].type->element->struct_size == sizeof(pk_type));
}

TEST_CASE("textures are made from callers' structs of any length") {
  const Buffer<float> texels(4);
  const pk_texture_level level{texels.get()};
  const pk_texture_layout row{sizeof row, 0, PK_TYPE_FLOAT, 4, 1, 4, 1, 1, &level, 1};
  const auto create = [](const pk_texture_layout* layout, const pk_sampler* sampler, int64_t& result) {
    pk_texture texture = nullptr;
    pk_status status = pk_texture_create(layout, sampler, &texture);
    result = texture != nullptr ? 1 : 0;
    pk_texture_release(texture);
    return status;
  };
  check_callers_input<pk_texture_layout>(
      row, 1, [&](auto* layout, int64_t& result) { return create(layout, nullptr, result); });
  const pk_sampler levels{.flags = PK_SAMPLER_CLAMP_LEVELS, .min_level = 1, .max_level = 2};
  check_callers_input<pk_sampler>(levels, 1,
                                  [&](auto* sampler, int64_t& result) { return create(&row, sampler, result); });
}

TEST_CASE("the runtime reads callers' structs of any length") {
  check_callers_input<pk_launch_config>(pk_launch_config_1d(2, 3), 6, [](auto* config, int64_t& result) {
    const Buffer<int> sum(1);
    const pk_arg arg = to_arg(sum);
    pk_status status = pk_launch(queue(), Module(source).kernel("add").get(), config, &arg, 1);
    result = sum.read()[0];
    return status;
  });

  const char* const define = "VALUE=5";
  check_callers_input<pk_compile_options>(
      {.defines = &define, .define_count = 1}, 5, [](auto* options, int64_t& result) {
        pk_module module = nullptr;
        if (pk_status status = pk_module_from_source(device(), source, options, &module)) return status;
        const Buffer<int> sum(1);
        Module(module).run("add", {1, 1}, sum);
        result = sum.read()[0];
        return PK_OK;
      });

  static int64_t printed = 0;
  const pk_queue_options counting{.output = [](void*, const char*, uint64_t size) { printed += size; }};
  check_callers_input<pk_queue_options>(counting, 1, [](auto* options, int64_t& result) {
    pk_queue own = nullptr;
    if (pk_status status = pk_queue_create_with(device(), options, &own)) return status;
    const pk_launch_config config = pk_launch_config_1d(1, 1);
    ok(pk_launch(own, Module(R"(__global__ void say() { printf("\n"); })").kernel("say").get(), &config, nullptr, 0));
    ok(pk_queue_wait(own));
    result = std::exchange(printed, 0);
    return pk_queue_release(own);
  });
}

TEST_CASE("the array library reads callers' structs of any length") {
  const pk_value operand = pk_value_array(numbers());
  const pk_expression square{.code = "x * x", .operands = &operand, .operand_count = 1};
  pk_array made = nullptr;
  check_callers_input<pk_expression>(square, 4, [&](auto* expression, int64_t& result) {
    return take_first(pk_array_map(queue(), expression, nullptr, &made), made, result);
  });
  check_callers_input<pk_reduce_options>({.initial = pk_value_int(100)}, 112, [&](auto* options, int64_t& result) {
    return take_first(pk_array_reduce(queue(), PK_REDUCE_SUM, numbers(), options, nullptr, &made), made, result);
  });
  check_callers_input<pk_expression>({.code = "x * x"}, 62, [&](auto* expression, int64_t& result) {
    const pk_reduce_options options{.struct_size = sizeof options, .map = expression};
    return take_first(pk_array_reduce(queue(), PK_REDUCE_SUM, numbers(), &options, nullptr, &made), made, result);
  });
  check_callers_input<pk_sort_options>({.flags = PK_SORT_DESCENDING}, 7, [&](auto* options, int64_t& result) {
    return take_first(pk_array_sort(queue(), numbers(), 0, options, nullptr, &made), made, result);
  });
  check_callers_input<pk_quantile_options>({.method = PK_QUANTILE_HIGHER}, 7, [&](auto* options, int64_t& result) {
    const double fraction = 0.75;
    return take_first(pk_array_quantile(queue(), numbers(), &fraction, 1, options, &made), made, result);
  });
  check_callers_input<pk_fft_options>({.norm = PK_FFT_NORM_FORWARD}, 5, [&](auto* options, int64_t& result) {
    // The mean of 2, 7, 3 and 7, rounded.
    return take_first(pk_array_fft(queue(), PK_FFT_FORWARD_TO_REAL, numbers(), options, nullptr, &made), made, result);
  });
  check_callers_input<pk_product_options>({.alpha = pk_value_int(2)}, 124, [&](auto* options, int64_t& result) {
    return take_first(pk_array_multiply_add(queue(), numbers(), numbers(), options, nullptr, &made), made, result);
  });
}

TEST_CASE("the testing kit takes structs of any length") {
  const pk_value one = pk_value_float(1), two = pk_value_float(2);
  check_output<pk_comparison>(
      [&](auto* comparison) { fails(pk_compare_values("x", &one, &two, nullptr, comparison), PK_ERROR_MISMATCH); });

  const pk_test_arg arg{.value = two};
  const pk_test_callback identity = [](void*, const pk_test_call* call) {
    CHECK(call->struct_size == bytes_of<pk_test_call>({}).size());
    return pk_test_return(call, nullptr, call->args);
  };
  static int64_t reports = 0;
  const char* const cpu = "cpu";
  const pk_compare_options on_cpu{
      .devices = &cpu, .device_count = 1, .report = [](void*, const char*, pk_status) { ++reports; }};
  check_callers_input<pk_compare_options>(on_cpu, 1, [&](auto* options, int64_t& result) {
    pk_status status = pk_compare_devices(identity, nullptr, &arg, 1, options);
    result = std::exchange(reports, 0);
    return status;
  });

  // Only the tolerance, which is the last member, lets this wrong rule pass.
  const pk_test_callback too_steep = [](void*, const pk_test_call* call) {
    const pk_value tangent = pk_value_float(1.01 * call->tangents->real);
    return pk_test_return(call, nullptr, &tangent);
  };
  const pk_check_options lenient{.tolerance = {.given = PK_TOLERANCE_ABSOLUTE, .absolute = 100}};
  check_callers_input<pk_check_options>(lenient, 0, [&](auto* options, int64_t&) {
    return pk_check_forward(queue(), identity, too_steep, nullptr, &arg, 1, options);
  });
}

TEST_CASE("borrowed memory is described by a struct of any length") {
  static const int value = 42;
  const pk_borrowed_memory memory{.flags = PK_SHARE_HOST, .address = reinterpret_cast<uintptr_t>(&value), .size = 4};
  check_callers_input<pk_borrowed_memory>(memory, 4, [](auto* given, int64_t& result) {
    pk_buffer buffer = nullptr;
    if (pk_status status = pk_buffer_import(queue(), given, &buffer)) return status;
    pk_buffer_info info{.struct_size = sizeof info};
    ok(pk_buffer_get_info(buffer, &info));
    result = info.size;
    return pk_buffer_release(buffer);
  });
}

// The CPU has no such handles, so this runs on the level_zero rig.
TEST_CASE("native devices are described by structs of any length") {
  check_output<pk_native_device>([](auto* native) { ok(pk_device_get_native(device(), native)); });
  pk_native_device whole{.struct_size = sizeof whole};
  ok(pk_device_get_native(device(), &whole));
  check_callers_input<pk_native_device>(whole, 1, [](auto* native, int64_t& result) {
    pk_device imported = nullptr;
    if (pk_status status = pk_device_import(device_info().backend, native, &imported)) return status;
    pk_device_info info{.struct_size = sizeof info};
    ok(pk_device_get_info(imported, &info));
    result = info.index == device_info().index;
    return pk_device_release(imported);
  });
}

// The test stands in for an older or newer core, with a copy of the plugin that the real core has not started.
TEST_CASE("a plugin reads and fills the core's structs at any length") {
  const ScratchDirectory folder;
  void* library = dlopen(folder.write("plugin.so", read_file(CPU_PLUGIN)).c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  const pk_plugin_host whole_host{.fail = [](const char*, const char*) {}, .log = [](const char*) {}};
  static const Fenced<pk_plugin_host> host(resized(whole_host, sizeof whole_host + most_growth, 'x'));
  const auto get = reinterpret_cast<decltype(&pk_plugin_get)>(dlsym(library, "pk_plugin_get"));
  const pk_plugin& plugin = *get(PK_PLUGIN_VERSION, host.get());
  // tests/core has plugins with shorter and longer tables.
  CHECK(plugin.struct_size == bytes_of<pk_plugin>({}).size());

  const auto succeeds = [](pk_code code) { REQUIRE(code == PK_SUCCESS); };
  uint32_t count = 0;
  succeeds(plugin.start(&count));
  check_output<pk_device_info>([&](auto* info) { succeeds(plugin.device_describe(0, info)); }, 0);

  pk_blob blob = nullptr;
  ok(pk_module_get_code(Module(source).get(), PK_FORMAT_NATIVE, &blob));
  const std::string code = take_blob(blob);
  pk_plugin_device cpu = nullptr;
  pk_plugin_module module = nullptr;
  const char* target = nullptr;
  succeeds(plugin.device_open(0, &cpu, &target));
  succeeds(plugin.module_load(cpu, code.c_str(), code.size(), &module));

  pk_plugin_kernel kernel = nullptr;
  const auto create = [&](const pk_plugin_kernel_desc* desc, pk_plugin_kernel_info* info) {
    if (kernel != nullptr) plugin.kernel_destroy(std::exchange(kernel, nullptr));
    return plugin.kernel_create(module, desc, &kernel, info);
  };
  const pk_plugin_kernel_desc desc{.struct_size = sizeof desc, .symbol = "add", .name = "add", .static_shared_size = 8};
  check_output<pk_plugin_kernel_info>([&](auto* info) { succeeds(create(&desc, info)); }, 0);
  const auto shared_size = [&](auto* given, int64_t& result) {
    pk_plugin_kernel_info info{.struct_size = sizeof info};
    const pk_code created = create(given, &info);
    result = info.static_shared_size;
    return created;
  };
  check_input<pk_plugin_kernel_desc>(desc, 8, shared_size, offsetof(pk_plugin_kernel_desc, flags));

  pk_plugin_queue own = nullptr;
  pk_plugin_event done = nullptr;
  succeeds(plugin.queue_create(cpu, &own));
  succeeds(plugin.event_create(cpu, 0, &done));
  int sum = 0;
  alignas(16) int* const arguments = &sum;
  const pk_plugin_launch launch{
      .kernel = kernel, .grid = {2, 1, 1}, .block = {3, 1, 1}, .argument_size = 8, .arguments = &arguments};
  const auto add = [&](auto* given, int64_t& result) {
    const pk_code launched = plugin.queue_launch(own, given);
    succeeds(plugin.event_record(own, done));
    succeeds(plugin.event_wait(done));
    result = std::exchange(sum, 0);
    return launched;
  };
  check_input<pk_plugin_launch>(launch, 6, add, offsetof(pk_plugin_launch, parameters));

  plugin.event_destroy(done);
  plugin.queue_destroy(own);
  plugin.kernel_destroy(kernel);
  plugin.module_unload(module);
}

}  // namespace pk::test
