// Finding kernels and variables, reflection, code as text, native images and bundles.
#include <set>
#include <span>

#include "conformance/runtime/common.hpp"
#include "support/process.hpp"

namespace pk::test::runtime {
namespace {

struct Inner {
  int16_t low;
  float values[3];
};

struct Outer {
  char tag;
  Inner inner;
  const Outer* next;
};

const Module& described() {
  static const Module module(R"(
    #include <polykern/kernel.h>
    struct Inner { short low; float values[3]; };
    struct Outer { char tag; Inner inner; const Outer* next; };
    struct Empty {};
    __device__ int table[3] = {7, 8, 9};
    __device__ int* cursor = &table[1];
    __global__ void follow(int* out) { *out = *cursor; }
    __global__ void shaped(bool flag, Outer outer, const float* in, pk::slice<unsigned short> out) {
      __shared__ float tile[100];
      tile[threadIdx.x] = in[threadIdx.x];
      __syncthreads();
      out[0] = tile[outer.tag] + flag;
    }
    __global__ void skip(Empty, int* out) { *out = 4; }
    namespace image { __global__ void blur(int* out) { *out = 1; } }
    __global__ void scale(int* out) { *out = 2; }
    __global__ void scale(int* out, int by) { *out = 2 * by; }
    template <class T, int N> __global__ void tile(T* out) { *out = N; })",
                             {.instantiations = {"tile<int, 16>"}});
  return module;
}

pk_kernel_info info_of(pk_kernel kernel) {
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(kernel, &info));
  return info;
}

std::string code_of(const Module& module, pk_format format) {
  pk_blob blob = nullptr;
  ok(pk_module_get_code(module.get(), format, &blob));
  return take_blob(blob);
}

constexpr const char* doubling = R"(extern "C" __global__ void twice(unsigned* out, unsigned in) { *out = 2 * in; })";

std::string compile_for(std::vector<const char*> targets, pk_format format = PK_FORMAT_BUNDLE) {
  const pk_source source{"twice.cu", doubling};
  pk_blob blob = nullptr;
  ok(pk_compile(&source, 1, nullptr, targets.data(), targets.size(), format, &blob));
  return take_blob(blob);
}

const char* own_target() {
  const char* target = nullptr;
  ok(pk_device_get_target(device(), &target));
  return target;
}

void check_doubles(pk_module handle) {
  const Buffer<uint32_t> out(1);
  Module(handle).run("twice", {1, 1}, out, 21U);
  CHECK(out.read()[0] == 42);
}

pk_status load_bundle(std::string_view bytes, pk_module& module) {
  return pk_module_from_bundle(device(), bytes.data(), bytes.size(), &module);
}

}  // namespace

TEST_CASE("kernels are found by their names as written") {
  const Buffer<int> out(1);
  const auto result_of = [&](const char* name, const auto&... args) {
    described().run(name, {1, 1}, out, args...);
    return out.read()[0];
  };
  CHECK(result_of("image::blur") == 1);
  CHECK(result_of("tile<int,16>") == 16);
  CHECK(result_of("scale(int *)") == 2);
  CHECK(result_of("scale(int*, int)", 3) == 6);
  pk_kernel kernel = nullptr;
  fails(pk_module_get_kernel(described().get(), "scale", &kernel), PK_ERROR_INVALID_ARGUMENT, {"ambiguous", "scale("});
  fails(pk_module_get_kernel(described().get(), "tile<int, 8>", &kernel), PK_ERROR_NOT_FOUND,
        {"tile<int, 8>", "`image::blur`", "instantiations"});
}

TEST_CASE("a module lists its kernels and variables") {
  pk_module_info info{.struct_size = sizeof info};
  ok(pk_module_get_info(described().get(), &info));
  CHECK(info.kernel_count == 7);
  for (const char* name : std::span(info.kernel_names, info.kernel_count)) {
    CHECK(std::string(info_of(described().kernel(name).get()).name) == name);
  }
  std::set<std::pair<std::string, uint64_t>> variables;
  for (const pk_field& each : std::span(info.variables, info.variable_count))
    variables.emplace(each.name, each.type->size);
  CHECK(variables == decltype(variables){{"cursor", 8}, {"table", 12}});
  pk_buffer buffer = nullptr;
  fails(pk_module_get_variable(described().get(), "tabel", &buffer), PK_ERROR_NOT_FOUND, {"`tabel`", "`table`"});
}

TEST_CASE("reflection gives each parameter's type as the host lays it out") {
  const auto kernel = described().kernel("shaped");
  const pk_kernel_info info = info_of(kernel.get());
  REQUIRE(info.parameter_count == 4);
  CHECK(info.static_shared_size >= 400);
  CHECK(info.static_shared_size + info.max_dynamic_shared_size == device_info().max_shared_size);
  CHECK(info.parameters[0].type->kind == PK_TYPE_BOOL);
  CHECK(std::string(info.parameters[1].name) == "outer");

  const pk_type& outer = *info.parameters[1].type;
  CHECK(outer.kind == PK_TYPE_STRUCT);
  CHECK(outer.size == sizeof(Outer));
  CHECK(outer.alignment == alignof(Outer));
  REQUIRE(outer.field_count == 3);
  CHECK(outer.fields[1].offset == offsetof(Outer, inner));
  CHECK(outer.fields[2].offset == offsetof(Outer, next));
  CHECK(outer.fields[2].type->element == &outer);
  const pk_field& values = outer.fields[1].type->fields[1];
  CHECK(std::string(values.name) == "values");
  CHECK(values.offset == offsetof(Inner, values));
  CHECK(values.type->kind == PK_TYPE_ARRAY);
  CHECK(values.type->length == 3);

  const pk_type& in = *info.parameters[2].type;
  const pk_type& out = *info.parameters[3].type;
  CHECK((in.kind == PK_TYPE_POINTER && in.element_is_const == 1 && in.element->kind == PK_TYPE_FLOAT));
  CHECK((out.kind == PK_TYPE_SLICE && out.element_is_const == 0 && out.element->kind == PK_TYPE_UINT));
  CHECK(out.element->size == 2);
}

TEST_CASE("an empty struct takes one byte or none") {
  for (const pk_arg empty : {pk_arg_bytes("", 1), pk_arg_bytes(nullptr, 0)}) {
    const Buffer<int> out(1);
    described().run("skip", {1, 1}, empty, out);
    CHECK(out.read()[0] == 4);
  }
}

TEST_CASE("a suggested size can be launched") {
  const auto kernel = kernels().kernel("iota");
  uint32_t threads = 0;
  uint32_t blocks = 0;
  ok(pk_kernel_suggest_size(kernel.get(), 0, &threads, &blocks));
  const Buffer<uint32_t> out(size_t{threads} * blocks);
  kernels().run("iota", {blocks, threads}, out);
  CHECK(out.read().back() == threads * blocks - 1);
  fails(pk_kernel_suggest_size(kernel.get(), UINT32_MAX, &threads, &blocks), PK_ERROR_OUT_OF_RANGE, {"shared"});
}

TEST_CASE("a variable may start as the address of another") {
  const Buffer<int> out(1);
  described().run("follow", {1, 1}, out);
  CHECK(out.read()[0] == 8);
}

TEST_CASE("each module has its own variables, which outlive its handle") {
  const Buffer<uint32_t> out(1);
  for (int round = 0; round < 3; ++round) {
    const Module changed(kernel_source);
    changed.run("slow_set_total", {1, 1}, 6U, 0U);
    pk_buffer total = nullptr;
    ok(pk_module_get_variable(Module(kernel_source).get(), "total", &total));
    ok(pk_device_trim_pool(device()));
    CHECK(read_word(queue(), total) == 5);
    fill_words(queue(), total, 7);
    changed.run("get_total", {1, 1}, out);
    CHECK(out.read()[0] == 6);
    ok(pk_buffer_release(total));
  }
}

TEST_CASE("a module takes a file, include folders, defines and headers in memory") {
  const ScratchDirectory folder;
  folder.write("près de/near.h", "#define NEAR 1\n");
  folder.write("far/far.h", "#define FAR 20\n");
  const std::string path = folder.write("près de/sum.cu", R"(
    #include "near.h"
    #include <far.h>
    #include "given.h"
    __global__ void sum(int* out) { *out = NEAR + FAR + GIVEN + DEFINED; })");
  const std::string far = folder.path() + "/far";
  const char* include_dir = far.c_str();
  const char* define = "DEFINED=4000";
  const pk_source header{"given.h", "#define GIVEN 300\n"};
  const pk_compile_options options{.struct_size = sizeof options,
                                   .include_dirs = &include_dir,
                                   .include_dir_count = 1,
                                   .defines = &define,
                                   .define_count = 1,
                                   .headers = &header,
                                   .header_count = 1};
  pk_module module = nullptr;
  ok(pk_module_from_file(device(), path.c_str(), &options, &module));
  const Buffer<int> out(1);
  Module(module).run("sum", {1, 1}, out);
  CHECK(out.read()[0] == 4321);
  fails(pk_module_from_file(device(), (path + "x").c_str(), nullptr, &module), PK_ERROR_NOT_FOUND, {"sum.cux"});
  fails(pk_module_from_file(device(), far.c_str(), nullptr, &module), PK_ERROR_NOT_FOUND, {"directory"});
}

TEST_CASE("a module gives its code as text") {
  const Module module(doubling);
  const std::string before = code_of(module, PK_FORMAT_LLVM_UNOPTIMIZED);
  const std::string after = code_of(module, PK_FORMAT_LLVM);
  CHECK(before.find("define ") != std::string::npos);
  CHECK(after.find("define ") != std::string::npos);
  CHECK(before != after);
  CHECK(code_of(module, PK_FORMAT_ASSEMBLY).find("twice") != std::string::npos);
}

TEST_CASE("a native image loads, and a damaged one is an error") {
  const std::string code = compile_for({own_target()}, PK_FORMAT_NATIVE);
  pk_module module = nullptr;
  for (const std::string& damaged : {code.substr(0, code.size() / 2), std::string(100, 'x'), std::string()}) {
    fails(pk_module_from_native(device(), damaged.data(), damaged.size(), &module), PK_ERROR_INVALID_IMAGE);
  }
  ok(pk_module_from_native(device(), code.data(), code.size(), &module));
  const Module native(module);
  pk_blob blob = nullptr;
  fails(pk_module_get_code(module, PK_FORMAT_LLVM, &blob), PK_ERROR_UNSUPPORTED, {"source"});
  pk_kernel kernel = nullptr;
  fails(pk_module_get_kernel(module, "thrice", &kernel), PK_ERROR_NOT_FOUND, {"thrice"});
  // Elsewhere our own kernels take their parameters as one block, which the plugins' tests cover.
  if (!backend_is("cpu")) return;
  const Buffer<uint32_t> out(1);
  native.run("twice", {1, 1}, out, 21U);
  CHECK(out.read()[0] == 42);
}

TEST_CASE("a bundle loads from memory and from a file") {
  pk_module module = nullptr;
  const std::string bundle = compile_for({"cuda:sm_75", own_target(), "cpu"});
  ok(load_bundle(bundle, module));
  check_doubles(module);
  const ScratchDirectory folder;
  ok(pk_module_from_bundle_file(device(), folder.write("twice.pkb", bundle).c_str(), &module));
  check_doubles(module);
  ok(load_bundle(code_of(Module(doubling), PK_FORMAT_BUNDLE), module));
  check_doubles(module);
  fails(pk_module_from_bundle_file(device(), "absent.pkb", &module), PK_ERROR_NOT_FOUND, {"absent.pkb"});
}

TEST_CASE("a damaged bundle, or one for other devices, is a clear error") {
  const std::string bundle = compile_for({own_target()});
  pk_module module = nullptr;
  for (size_t position = 0; position < bundle.size(); position += position < 64 ? 1 : 97) {
    fails(load_bundle(std::string_view(bundle).substr(0, position), module), PK_ERROR_INVALID_IMAGE, {"bundle"});
    std::string flipped = bundle;
    flipped[position] ^= 4;
    fails(load_bundle(flipped, module), PK_ERROR_INVALID_IMAGE, {"bundle"});
  }
  fails(load_bundle(bundle + "x", module), PK_ERROR_INVALID_IMAGE, {"damaged"});
  const char* foreign = backend_is("cuda") ? "cpu:x86-64" : "cuda:sm_90";
  fails(load_bundle(compile_for({foreign}), module), PK_ERROR_INVALID_IMAGE, {foreign, own_target()});
}

}  // namespace pk::test::runtime
