// HIP's own rules, on the rig. Its devices are a gfx1100 and a gfx90a:sramecc+:xnack-.
#include <dlfcn.h>

#include "support/harness.hpp"

using namespace pk::test;

namespace {

template <class... Arguments>
int call(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libamdhip64.so.7", RTLD_NOW), name))(arguments...);
}

}  // namespace

TEST_CASE("the caller's current device and last error are left alone") {
  REQUIRE(call("hipSetDevice", 1) == 0);
  const Buffer<int> value(1);
  Module("__global__ void answer(int* value) { *value = 42; }").run("answer", {1, 1}, value);
  CHECK(value.read()[0] == 42);
  pk_buffer buffer = nullptr;
  fails(pk_buffer_create(device(), PK_MEMORY_DEVICE, uint64_t{1} << 50, &buffer), PK_ERROR_OUT_OF_MEMORY);
  int host = 0;
  ok(pk_buffer_wrap(device(), &host, sizeof host, &buffer));
  ok(pk_buffer_release(buffer));

  CHECK(call("hipGetLastError") == 0);
  int current = 0;
  REQUIRE(call("hipGetDevice", &current) == 0);
  CHECK(current == 1);
  REQUIRE(call("hipSetDevice", 0) == 0);
}

TEST_CASE("a grid of 2^32 threads along x is refused, not cut short") {
  fails(Module("__global__ void nothing() {}").try_run("nothing", {1 << 22, 1024}), PK_ERROR_OUT_OF_RANGE, {"2^32"});
}

TEST_CASE("the suggested block keeps within launch bounds that are no whole number of waves") {
  const Module module("__global__ void __launch_bounds__(100) bounded() {}");
  uint32_t block_threads = 0;
  uint32_t blocks = 0;
  ok(pk_kernel_suggest_size(module.kernel("bounded").get(), 0, &block_threads, &blocks));
  CHECK(block_threads <= 100);
  module.run("bounded", {blocks, block_threads});
}
