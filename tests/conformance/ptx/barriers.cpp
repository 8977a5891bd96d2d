// Barriers at which some threads wait while others go on.
#include "conformance/ptx/instructions.hpp"

namespace pk::test::ptx {
namespace {

TEST_SUITE_BEGIN("ptx");

TEST_CASE("a barrier in shared memory goes through its phases") {
  const char* source = R"(
    #include <cuda_awbarrier.h>
    __global__ void run(u32* out) {
      __shared__ nvcuda::experimental::awbarrier barrier;
      __shared__ u32 values[96];
      if (threadIdx.x == 0) init(&barrier, 96);
      __syncthreads();
      u32 sum = 0;
      for (u32 round = 0; round < 3; ++round) {
        values[threadIdx.x] = round * 1000 + threadIdx.x;
        if (round == 1 && threadIdx.x >= 64) {
          barrier.arrive_and_drop();
          break;
        }
        barrier.arrive_and_wait();
        sum += values[95 - threadIdx.x];
        barrier.arrive();
        while (!barrier.try_wait_parity(true, 100)) {}
      }
      out[threadIdx.x] = sum;
    })";
  const Buffer<u32> out(96);
  compile(source).run("run", {1, 96}, out);
  check_each(out, [](u32 i) { return i >= 64 ? 95 - i : 3 * (95 - i) + (i < 32 ? 2000 : 3000); });
}

TEST_CASE("numbered barriers let some warps of a block produce what others consume") {
  const char* source = R"(
    __global__ void run(u32* out) {
      __shared__ u32 values[64];
      u32 sum = 0;
      for (u32 round = 0; round < 4 && threadIdx.x < 96; ++round) {
        if (threadIdx.x >= 32) {
          values[threadIdx.x - 32] = round * threadIdx.x;
          asm volatile("bar.arrive 1, 96; bar.sync 2, 96;" ::: "memory");
        } else {
          __barrier_sync_count(1, 96);
          sum += values[threadIdx.x] + values[threadIdx.x + 32];
          asm volatile("bar.arrive %0, 96;" :: "r"(2) : "memory");
        }
      }
      __syncthreads();
      out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
    })";
  const Buffer<u32> out(3 * 128);
  compile(source).run("run", {3, 128}, out);
  check_each(out, [](u32 i) { return i % 128 < 32 ? 6 * (i % 128 * 2 + 96) : 0; });
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::ptx
