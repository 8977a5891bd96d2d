// Several GPUs, and one on a link without PCIe atomics.
#include <polykern/interop.h>

#include "runtime.hpp"
#include "spirv/native.hpp"

using namespace pk::test;

namespace {

pk_status try_borrow(void* pointer) {
  const pk_borrowed_memory memory{
      .struct_size = sizeof memory, .address = reinterpret_cast<uintptr_t>(pointer), .size = 4};
  pk_buffer buffer = nullptr;
  pk_status status = pk_buffer_import(queue(), &memory, &buffer);
  ok(pk_buffer_release(buffer));
  return status;
}

}  // namespace

TEST_CASE("another GPU's memory is refused, and host memory is taken whichever GPU it was made for") {
  constexpr unsigned portable_and_coherent = 0x40000001;
  void* own = nullptr;
  void* other = nullptr;
  void* pinned = nullptr;
  void* managed = nullptr;
  ok(try_open_device());
  REQUIRE(call("hipSetDevice", 1) == 0);
  REQUIRE(call("hipMalloc", &other, size_t{4}) == 0);
  REQUIRE(call("hipHostMalloc", &pinned, size_t{4}, portable_and_coherent) == 0);
  REQUIRE(call("hipMallocManaged", &managed, size_t{4}, 1U) == 0);
  REQUIRE(call("hipSetDevice", 0) == 0);
  REQUIRE(call("hipMalloc", &own, size_t{4}) == 0);
  for (void* pointer : {own, pinned, managed}) ok(try_borrow(pointer));
  fails(try_borrow(other), PK_ERROR_INVALID_ARGUMENT, {"this device's memory"});
  CHECK(call("hipGetLastError") == 0);
  for (void* pointer : {own, other, managed}) CHECK(call("hipFree", pointer) == 0);
  CHECK(call("hipHostFree", pinned) == 0);
}

TEST_CASE("no PCIe atomics" * doctest::skip()) {
  const Module module(R"(
    __global__ void count(unsigned* total) { atomicAdd(total, 1); }
    __global__ void report(int value) { printf("%d\n", value); assert(value == 0); })");
  fails(module.try_run("report", {1, 1}, 7), PK_ERROR_KERNEL_FAULT, {"value == 0"});
  CHECK(take_output() == "7\n");
  for (const pk_memory_kind kind : {PK_MEMORY_PINNED, PK_MEMORY_SHARED}) {
    pk_buffer created = nullptr;
    ok(pk_buffer_create(device(), kind, 4, &created));
    const Owned<pk_buffer> buffer(created, pk_buffer_release);
    pk_buffer_info info{.struct_size = sizeof info};
    ok(pk_buffer_get_info(created, &info));
    *static_cast<uint32_t*>(info.host) = 0;
    module.run("count", {3, 32}, pk_arg_buffer(created));
    CHECK(*static_cast<uint32_t*>(info.host) == 96);
  }
  uint32_t host = 0;
  pk_buffer wrapped = nullptr;
  CHECK_FALSE(has_feature(PK_FEATURE_WRAP_HOST_MEMORY));
  fails(pk_buffer_wrap(device(), &host, sizeof host, &wrapped), PK_ERROR_UNSUPPORTED, {"PK_MEMORY_PINNED"});
}

TEST_CASE("without PCIe atomics, faults, output and atomics on host memory still arrive") {
  check_alone("no PCIe atomics", {"POLYKERN_BACKEND=hip:2"});
}
