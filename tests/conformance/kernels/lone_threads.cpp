// Blocks of one thread, which the CPU runs with no loops over threads.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

constexpr const char* lone_threads = R"(
  __device__ u32 block_number() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

  __global__ __launch_bounds__(1) void triangles(u32* out) {
    u32 sum = threadIdx.x + threadIdx.y + threadIdx.z + blockDim.x * blockDim.y * blockDim.z;
    for (u32 step = 0; step <= block_number(); ++step) sum += out[block_number()] + step * step;
    out[block_number()] = sum;
  }

  __global__ __launch_bounds__(1) void with_sites(u32* lock, u32* total, u32* out) {
    __shared__ volatile u32 cells[2];
    u32 own = block_number();
    for (u32 round = 0; round < gridDim.x; ++round) {
      cells[round % 2] = own + __ballot_sync(1, true);
      __syncthreads();
      own = __shfl_sync(1, cells[round % 2], 0);
    }
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *(volatile u32*)total += 1;
    __threadfence();
    atomicExch(lock, 0);
    out[block_number()] = own;
  }
)";

TEST_CASE("blocks of one thread have their indices, barriers, shuffles and locks") {
  const Module module = compile(lone_threads);
  const Buffer<u32> out(30), total(1);
  module.run("triangles", {{5, 3, 2}, 1}, out);
  check_each(out, [](u32 i) { return 1 + i * (i + 1) * (2 * i + 1) / 6; });
  module.run("with_sites", {{5, 3, 2}, 1}, Buffer<u32>(1), total, out);
  check_each(out, [](u32 i) { return i + 5; });
  check_values(total, {30});
}

}  // namespace
}  // namespace pk::test::kernels
