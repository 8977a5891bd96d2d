// Source that can't be compiled gives an error with its place, and harms nothing.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

pk_status compile_file(const char* text, const char* header_text = "") {
  const pk_source source{"broken.cu", text}, header{"helper.h", header_text};
  const pk_compile_options options{.struct_size = sizeof options, .headers = &header, .header_count = 1};
  pk_module module = nullptr;
  pk_status status = pk_module_link(device(), &source, 1, &options, &module);
  CHECK((module == nullptr) == (status != PK_OK));
  ok(pk_module_release(module));
  return status;
}

TEST_CASE("a compile error has its file, line and column") {
  fails(compile_file("__global__ void k(int* out) {\n  int x = 1;\n  *out = x + missing;\n}"), PK_ERROR_COMPILE,
        {"broken.cu:3:14", "missing"});
  fails(compile_file("__global__ void k(int* out) {\n  *out = 1\n}"), PK_ERROR_COMPILE, {"broken.cu:2:11", "';'"});
  fails(compile_file("\n#include \"absent.h\""), PK_ERROR_COMPILE, {"broken.cu:2:10", "absent.h"});
  fails(compile_file("static_assert(sizeof(int) == 8, \"too narrow\");"), PK_ERROR_COMPILE,
        {"broken.cu:1:", "too narrow"});
}

TEST_CASE("a compile error in a header has the header's place") {
  fails(compile_file("#include \"helper.h\"\n__global__ void k(int* out) { *out = helper(); }",
                     "\n__device__ int helper() { return nope; }"),
        PK_ERROR_COMPILE, {"helper.h:2:34", "nope"});
}

TEST_CASE("line numbers survive a byte-order mark and CRLF") {
  fails(compile_file("\xEF\xBB\xBF// first\r\n__global__ void k(int* out) {\r\n  *out = missing;\r\n}\r\n"),
        PK_ERROR_COMPILE, {"broken.cu:3:10"});
}

TEST_CASE("a call to a host function or to an undefined one is a compile error") {
  fails(compile_file("int on_host() { return 1; }\n__global__ void k(int* out) { *out = on_host(); }"),
        PK_ERROR_COMPILE, {"broken.cu:2:", "on_host"});
  fails(compile_file("__device__ int elsewhere(int);\n__global__ void k(int* out) { *out = elsewhere(1); }"),
        PK_ERROR_COMPILE, {"broken.cu:2", "elsewhere"});
}

TEST_CASE("a wrong instantiation is a compile error") {
  const std::string source = "template <class T>\n__global__ void twice(T* x) { *x = *x % 2; }";
  fails(try_compile(source, {.instantiations = {"twice<float>"}}), PK_ERROR_COMPILE, {":2:39", "float"});
  fails(try_compile(source, {.instantiations = {"thrice<int>"}}), PK_ERROR_COMPILE, {"thrice"});
}

TEST_CASE("bytes that are not source are a compile error") {
  fails(compile_file("\x7F"
                     "ELF\x02\x01\x01\xFF\xFE\x80"),
        PK_ERROR_COMPILE, {"broken.cu"});
}

TEST_CASE("source that crashes the compiler is an error, and the next compile works") {
  const Buffer<int> value(std::vector{41});
  for (const char* how : {"crash", "parser_crash", "llvm_fatal_error"}) {
    INFO(std::string(how));
    const std::string source = std::string("#pragma clang __debug ") + how + "\n__global__ void k() {}";
    fails(compile_file(source.c_str()), PK_ERROR_COMPILE,
          {how == std::string_view("llvm_fatal_error") ? "LLVM" : "compiler"});
  }
  fails(compile_file(("int x = " + std::string(200000, '(') + ";").c_str()), PK_ERROR_COMPILE);
  fails(compile_file(("int x = " + std::string(1000000, '!') + "1;").c_str()), PK_ERROR_COMPILE,
        {"broken.cu", "nests too deeply"});
  Module("__global__ void add(int* value) { ++*value; }").run("add", {1, 1}, value);
  check_values(value, {42});
}

TEST_CASE("a warning does not stop a module, and can be read") {
  const Module module(
      "__device__ int f(int x) {\n  x == 1;\n  return x;\n}\n__global__ void k(int* out) { *out = f(2); }");
  pk_module_info info{.struct_size = sizeof info};
  ok(pk_module_get_info(module.get(), &info));
  CHECK(std::string_view(info.warnings).find(":2:5: warning") != std::string_view::npos);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
