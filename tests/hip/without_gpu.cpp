// AMD's own runtime, on a machine without its GPUs.
#include "support/harness.hpp"
#include "support/process.hpp"

using namespace pk::test;

TEST_CASE("the runtime has every function that the plugin needs, and its refusal is passed on") {
  pk_device opened = nullptr;
  fails(pk_device_open("hip", &opened), PK_ERROR_UNAVAILABLE, {"no AMD GPU", "hipInit", "/dev/kfd"});
}

TEST_CASE("`polykern devices` gives the reason") {
  const ProcessResult result = run_process({POLYKERN_COMMAND, "devices"});
  CHECK(result.status == 0);
  CHECK(doctest::String(result.output.c_str()) == doctest::Contains("no AMD GPU"));
}

TEST_CASE("another backend works in the same process") {
  REQUIRE(backend_is("cpu"));
  const Buffer<int> value(1);
  Module("__global__ void answer(int* value) { *value = 42; }").run("answer", {1, 1}, value);
  CHECK(value.read()[0] == 42);
}
