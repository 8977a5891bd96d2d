// Grids, blocks and the index variables.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

const Module& launch_kernels() {
  static const Module module = compile(R"(
    __global__ void saxpy(float a, const float* x, float* y, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] = a * x[i] + y[i];
    }
    __global__ void nothing() {}
    __global__ void count(u32* total) { atomicAdd(total, 1u); }
    __device__ u32 block_number() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    __device__ u32 thread_number() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    __device__ void store_indices(u32* out) {
      out += (block_number() * (blockDim.x * blockDim.y * blockDim.z) + thread_number()) * 12;
      const u32 values[] = {threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x, blockIdx.y, blockIdx.z,
                            blockDim.x,  blockDim.y,  blockDim.z,  gridDim.x,  gridDim.y,  gridDim.z};
      for (int i = 0; i < 12; ++i) out[i] += values[i] + 1;
    }
    __global__ void indices(u32* out) { store_indices(out); }
    __global__ void indices_after_barrier(u32* out) { __syncthreads(); store_indices(out); }
    __global__ void indices_after_vote(u32* out) { if (__any_sync(~0u, out != nullptr)) store_indices(out); }
    __global__ void number_blocks(u32* out) { if (threadIdx.x == 1) out[block_number()] += block_number() + 1; }
    __global__ void grid_stride(u32* out, u32 n) {
      for (u32 i = global_id(); i < n; i += gridDim.x * blockDim.x) out[i] += i;
    }
    __global__ void mark_far(u8* out, u64 n) {
      u64 i = u64(blockIdx.x) * blockDim.x + threadIdx.x;
      if (i < n) out[i] = u8(i >> 31) * 16 + i % 13;
    })");
  return module;
}

u32 volume(const Dim& size) { return size.x * size.y * size.z; }

void check_indices(const char* kernel, const Dim& grid, const Dim& block) {
  INFO(std::string(kernel), " in blocks of ", block.x, " x ", block.y, " x ", block.z);
  std::vector<u32> expected;
  for (u32 b = 0; b < volume(grid); ++b) {
    for (u32 t = 0; t < volume(block); ++t) {
      for (const u32 value :
           {t % block.x, t / block.x % block.y, t / block.x / block.y, b % grid.x, b / grid.x % grid.y,
            b / grid.x / grid.y, block.x, block.y, block.z, grid.x, grid.y, grid.z}) {
        expected.push_back(value + 1);
      }
    }
  }
  expected.resize(expected.size() + 64);  // which no thread may touch
  const Buffer<u32> out(expected.size());
  launch_kernels().run(kernel, {grid, block}, out);
  check_values(out, expected);
}

TEST_CASE("saxpy leaves the elements past its length alone") {
  const Buffer x(tabulate<float>(1024, [](u32 i) { return i; }));
  const Buffer y(std::vector<float>(1024, 0.5f));
  launch_kernels().run("saxpy", {4, 256}, 2.0f, x, y, 1000);
  check_each(y, [](u32 i) { return i < 1000 ? 2.0 * i + 0.5 : 0.5; });
}

TEST_CASE("a kernel needs no parameters") { CHECK(launch_kernels().try_run("nothing", {3, 5}) == PK_OK); }

TEST_CASE("each thread runs once with its own indices, in one to three dimensions") {
  for (const char* kernel : {"indices", "indices_after_barrier", "indices_after_vote"}) {
    check_indices(kernel, 1, 1);
    check_indices(kernel, 5, 64);
    check_indices(kernel, {3, 4}, {16, 8});
    check_indices(kernel, {2, 3, 4}, {4, 4, 4});
    check_indices(kernel, {1, 1, 3}, {1, 1, 40});
    check_indices(kernel, {1, 3}, {1, 33});
  }
}

TEST_CASE("blocks may have any size") {
  for (const char* kernel : {"indices", "indices_after_barrier"}) {
    for (const u32 threads : {3, 31, 33, 100, 257}) check_indices(kernel, 3, threads);
    check_indices(kernel, {2, 1, 2}, {7, 5, 3});
  }
}

TEST_CASE("a block may be as large as the device says") {
  const Buffer<u32> total(1);
  launch_kernels().run("count", {2, device_info().max_block_threads}, total);
  check_values(total, {2 * device_info().max_block_threads});
}

TEST_CASE("an empty grid does nothing") {
  const Buffer<u32> total(1);
  for (const Dim& grid : {Dim(0), Dim(4, 0), Dim(4, 4, 0), Dim(0, 0, 0)})
    launch_kernels().run("count", {grid, 32}, total);
  check_values(total, {0});
}

TEST_CASE("a grid may be longer than 65,535 blocks") {
  const auto check_grid = [](const Dim& grid) {
    const Buffer<u32> out(volume(grid) + 1);
    launch_kernels().run("number_blocks", {grid, 2}, out);
    check_each(out, [&](u32 i) { return i < volume(grid) ? i + 1 : 0; });
  };
  check_grid({65536});
  check_grid({140001, 2});
  check_grid({2, std::min(70001u, device_info().max_grid[1])});
  check_grid({1, 2, std::min(70001u, device_info().max_grid[2])});
}

TEST_CASE("a grid-stride loop covers each element once") {
  const Buffer<u32> out(100003);
  launch_kernels().run("grid_stride", {7, 96}, out, 100003u);
  check_each(out, [](u32 i) { return i; });
}

TEST_CASE("a block that is empty or too large is refused, and runs nothing") {
  const pk_device_info& info = device_info();
  const Buffer<u32> total(1);
  for (const Dim& block : {Dim(0), Dim(4, 0), Dim(info.max_block_threads + 1), Dim(info.max_block_threads, 2),
                           Dim(1, 1, info.max_block[2] + 1), Dim(65536, 65536, 1)}) {
    pk_status status = launch_kernels().try_run("count", {1, block}, total);
    REQUIRE(status != PK_OK);
    fails(status, pk_status_code(status), {"count", "block"});
  }
  check_values(total, {0});
}

TEST_CASE("indices go past 2^31 and 2^32" * doctest::test_suite("large")) {
  constexpr u64 count = (1ull << 32) + 1000;
  pk_buffer created = nullptr;
  pk_status status = pk_buffer_create(device(), PK_MEMORY_DEVICE, count, &created);
  if (status != PK_OK) {
    MESSAGE("not run: ", std::string(pk_status_message(status)));
    return;
  }
  const Owned<pk_buffer> buffer(created, pk_buffer_release);
  launch_kernels().run("mark_far", {u32(count / 256 + 1), 256}, pk_arg_buffer(created), count);
  for (const u64 start : {0ull, (1ull << 31) - 1000, count - 2000}) {
    std::vector<u8> window(2000);
    ok(pk_buffer_read(queue(), created, start, window.data(), window.size()));
    check_equal(window, tabulate<u8>(2000, [&](u32 i) { return ((start + i) >> 31) * 16 + (start + i) % 13; }));
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
