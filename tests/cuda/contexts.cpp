// The plugin beside another user of the CUDA driver.
#include <cuda.h>
#include <dlfcn.h>

#include <future>

#include "support/harness.hpp"

using namespace pk::test;

namespace {

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  void* const function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  REQUIRE(reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...) == CUDA_SUCCESS);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  call("cuCtxGetCurrent", &context);
  return context;
}

constexpr const char* doubling = "__global__ void twice(int* value) { *value *= 2; }";

}  // namespace

TEST_CASE("a caller's own context stays current") {
  device();
  CUcontext own = nullptr;
  call("cuCtxCreate_v2", &own, 0U, CUdevice{0});
  {
    const Buffer<int> value(std::vector{21});
    Module(doubling).run("twice", {1, 1}, value);
    CHECK(value.read()[0] == 42);
  }
  CHECK(current_context() == own);
  call("cuCtxDestroy_v2", own);
}

TEST_CASE("a thread's first call may be a launch") {
  const Module module(doubling);
  const Buffer<int> value(std::vector{21});
  const auto kernel = module.kernel("twice");
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  const pk_arg argument = to_arg(value);
  ok(std::async(std::launch::async, pk_launch, queue(), kernel.get(), &config, &argument, 1).get());
  CHECK(value.read()[0] == 42);
}

TEST_CASE("memory of the primary context is a valid address") {
  CUcontext primary = nullptr;
  CUdeviceptr address = 0;
  const CUdevice index = static_cast<int>(device_info().index);
  int value = 21;
  call("cuDevicePrimaryCtxRetain", &primary, index);
  call("cuCtxPushCurrent_v2", primary);
  call("cuMemAlloc_v2", &address, sizeof value);
  call("cuMemcpyHtoD_v2", address, &value, sizeof value);
  call("cuCtxSynchronize");
  Module(doubling).run("twice", {1, 1}, pk_arg_address(address));
  call("cuMemcpyDtoH_v2", &value, address, sizeof value);
  CHECK(value == 42);
  call("cuMemFree_v2", address);
  call("cuCtxPopCurrent_v2", &primary);
  call("cuDevicePrimaryCtxRelease_v2", index);
}
