// Integer atomics under contention.
#include "conformance/kernels/common.hpp"

#include <algorithm>

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

const Module& atomic_kernels() {
  static const Module module = compile(
      R"(
    template <class U, class S> __device__ void update(U* slots, U value) {
      atomicAdd(slots, value);
      atomicMin(slots + 1, value);
      atomicMax(slots + 2, value);
      atomicMin((S*)slots + 3, S(value));
      atomicMax((S*)slots + 4, S(value));
      atomicAnd(slots + 5, value | ~U(0) / 3);
      atomicOr(slots + 6, value & ~U(0) / 3);
      atomicXor(slots + 7, value);
      U seen = 1, assumed;
      do { assumed = seen; seen = atomicCAS(slots + 8, assumed, assumed * (value | 1)); } while (seen != assumed);
    }
    template <class U, class S> __global__ void in_global(const U* values, U* slots) { update<U, S>(slots, values[global_id()]); }
    template <class U, class S> __global__ void in_shared(const U* values, U* slots) {
      __shared__ U shared[9];
      if (threadIdx.x < 9) shared[threadIdx.x] = slots[threadIdx.x];
      __syncthreads();
      for (u32 i = threadIdx.x; i < 300; i += blockDim.x) update<U, S>(shared, values[i]);
      __syncthreads();
      if (threadIdx.x < 9) slots[threadIdx.x] = shared[threadIdx.x];
    }
    __global__ void tickets(u32* counter, u64* last, u32* taken, u64* replaced) {
      taken[global_id()] = atomicAdd(counter, 1u);
      replaced[global_id()] = atomicExch(last, u64(global_id() + 1) << 32);
    }
    __global__ void block_totals(u32* out) {
      __shared__ u32 total;
      if (threadIdx.x == 0) total = 0;
      __syncthreads();
      atomicAdd(&total, global_id() + 1);
      __syncthreads();
      if (threadIdx.x == 0) out[blockIdx.x] = total;
    }
    __global__ void last_block_sums(volatile u32* partial, u32* arrived, u32* total) {
      if (threadIdx.x != 0) return;
      partial[blockIdx.x] = blockIdx.x + 1;
      __threadfence();
      if (atomicAdd(arrived, 1u) != gridDim.x - 1) return;
      __threadfence();
      for (u32 i = 0; i < gridDim.x; ++i) *total += partial[i];
    })",
      {.instantiations = {"in_global<u32, i32>", "in_shared<u32, i32>", "in_global<u64, i64>", "in_shared<u64, i64>"}});
  return module;
}

template <class U>
void check_updates(const char* kernel, const Shape& shape) {
  using S = std::make_signed_t<U>;
  INFO(std::string(kernel));
  const std::vector<u64> random = random_words(300);
  const std::vector<U> values(random.begin(), random.end());
  std::vector<U> slots = {5, ~U(0), 0, 0, 0, ~U(0), 0, 0, 1};
  const Buffer buffer(slots);
  atomic_kernels().run(kernel, shape, Buffer(values), buffer);
  for (const U value : values) {
    slots = {slots[0] + value,
             std::min(slots[1], value),
             std::max(slots[2], value),
             U(std::min(S(slots[3]), S(value))),
             U(std::max(S(slots[4]), S(value))),
             slots[5] & (value | ~U(0) / 3),
             slots[6] | (value & ~U(0) / 3),
             slots[7] ^ value,
             slots[8] * (value | 1)};
  }
  check_values(buffer, slots);
}

TEST_CASE("32-bit atomics lose no update") {
  check_updates<u32>("in_global<u32, i32>", {5, 60});
  check_updates<u32>("in_shared<u32, i32>", {1, 100});
}

TEST_CASE("64-bit atomics lose no update") {
  check_updates<u64>("in_global<u64, i64>", {5, 60});
  check_updates<u64>("in_shared<u64, i64>", {1, 100});
}

TEST_CASE("an atomic returns each old value once") {
  constexpr u32 count = 40 * 100;
  const Buffer<u32> counter(1), taken(count);
  const Buffer<u64> last(1), replaced(count);
  atomic_kernels().run("tickets", {40, 100}, counter, last, taken, replaced);
  std::vector<u32> tickets = taken.read();
  std::sort(tickets.begin(), tickets.end());
  check_equal(tickets, tabulate<u32>(count, [](u32 i) { return i; }));
  std::vector<u64> chain = replaced.read();
  chain.push_back(last.read()[0]);
  std::sort(chain.begin(), chain.end());
  check_equal(chain, tabulate<u64>(count + 1, [](u32 i) { return u64(i) << 32; }));
}

TEST_CASE("barriers order atomics on shared memory") {
  for (int round = 0; round < 10; ++round) {
    const Buffer<u32> out(256);
    atomic_kernels().run("block_totals", {256, 256}, out);
    check_each(out, [](u32 block) { return 65536 * block + 32896; });
  }
}

TEST_CASE("a fence publishes one block's stores to another") {
  for (int round = 0; round < 10; ++round) {
    const Buffer<u32> total(1);
    atomic_kernels().run("last_block_sums", {2048, 32}, Buffer<u32>(2048), Buffer<u32>(1), total);
    check_values(total, {2048 * 2049 / 2});
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
