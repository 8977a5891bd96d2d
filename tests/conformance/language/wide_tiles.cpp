// Cooperative groups' tiles of several warps, and the collectives that end in one thread.
#include <numeric>

#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("language");

constexpr const char* tiles = R"(
  #include <cooperative_groups/scan.h>
  namespace cg = cooperative_groups;

  // As much of cuda::atomic_ref as the collectives use.
  struct Atomic {
    enum Order { relaxed };
    __device__ u32 load(Order = relaxed) const { return atomicAdd(place, 0); }
    __device__ void store(u32 value, Order) const { atomicExch(place, value); }
    __device__ u32 fetch_add(u32 value, Order) const { return atomicAdd(place, value); }
    __device__ bool compare_exchange_weak(u32& seen, u32 value, Order) const {
      const u32 expected = seen;
      return (seen = atomicCAS(place, expected, value)) == expected;
    }
    u32* place;
  };

  __global__ void collectives(u32* out) {
    __shared__ cg::block_tile_memory<256> memory;
    const auto half = cg::tiled_partition<128>(cg::this_thread_block(memory));
    const auto tile = cg::tiled_partition<64>(half);
    const u32 t = threadIdx.x;
    out[t] = cg::reduce(half, t, cg::plus<u32>());
    out[256 + t] = cg::exclusive_scan(tile, t);
    out[512 + t] = tile.shfl(t, 37) + 1000 * tile.any(t == 70) + 10000 * tile.meta_group_rank();
  }

  // The tiles make different numbers of rounds, which a barrier for the block would not allow.
  __device__ void rotate(const cg::thread_group& group, u32* values) {
    const u32 next = values[(group.thread_rank() + 1) % group.size()];
    group.sync();
    values[group.thread_rank()] = next;
    group.sync();
  }
  __global__ void apart(u32* out) {
    __shared__ u32 values[192];
    values[threadIdx.x] = threadIdx.x;
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    for (u32 round = 0; round < 2 * tile.meta_group_rank(); ++round) rotate(tile, values + 64 * tile.meta_group_rank());
    out[threadIdx.x] = values[threadIdx.x];
  }

  __global__ void updates(u32* totals, u32* out) {
    const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    const u32 t = threadIdx.x;
    cg::reduce_update_async(tile, Atomic{totals}, t, cg::plus<u32>());
    cg::reduce_update_async(tile, Atomic{totals + 1}, t, cg::greater<u32>());
    cg::reduce_store_async(tile, totals + 3 + t / 16, t, cg::less<u32>());
    const u32 first = cg::invoke_one_broadcast(tile, [](u32 own) { return own + 100; }, t);
    out[cg::exclusive_scan_update(tile, Atomic{totals + 2}, 1u)] = first - t / 16 * 16;
  })";

const Module& tile_kernels() {
  static const Module module = compile(tiles);
  return module;
}

u32 sum_between(u32 first, u32 end) { return (first + end - 1) * (end - first) / 2; }

TEST_CASE("tiles of several warps reduce, scan, shuffle and vote") {
  const Buffer<u32> out(3 * 256);
  tile_kernels().run("collectives", {1, 256}, out);
  check_each(out, [](u32 i) {
    const u32 t = i % 256;
    if (i < 256) return sum_between(t / 128 * 128, t / 128 * 128 + 128);
    if (i < 512) return sum_between(t / 64 * 64, t);
    return t / 64 * 64 + 37 + (t / 64 == 1 ? 1000 : 0) + t / 64 % 2 * 10000;
  });
}

TEST_CASE("tiles of several warps synchronise apart from each other, and must divide their block") {
  const Buffer<u32> out(192);
  tile_kernels().run("apart", {1, 192}, out);
  check_each(out, [](u32 t) { return t / 64 * 64 + (t + t / 64 * 2) % 64; });
  fails(tile_kernels().try_run("apart", {1, 96}, out), PK_ERROR_KERNEL_FAULT, {"divide their block"});
}

TEST_CASE("a group's reduction or scan updates an atomic") {
  const Buffer<u32> totals(6), out(48);
  tile_kernels().run("updates", {1, 48}, totals, out);
  check_values(totals, {sum_between(0, 48), 47, 48, 0, 16, 32});
  check_each(out, [](u32) { return 100; });
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
