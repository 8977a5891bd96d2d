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

TEST_CASE("atomics of each scope and order lose no update") {
  const Module module = compile(R"(
    template <int order> __device__ void update(u32* words, u64* wide) {
      __atomic_fetch_add(words, 2, order);
      __atomic_fetch_sub(words, 1, order);
      __atomic_fetch_max(words + 1, global_id(), order);
      __atomic_fetch_or((u8*)(words + 2) + 1, 1 << global_id() % 8, order);
      __atomic_fetch_and((u16*)(words + 3) + 1, ~(1 << global_id() % 4), order);
      u32 seen = __atomic_load_n(words + 4, order == __ATOMIC_SEQ_CST ? order : __ATOMIC_ACQUIRE);
      while (!__atomic_compare_exchange_n(words + 4, &seen, seen + 1, true, order, __ATOMIC_RELAXED)) {}
      __atomic_store_n(words + 5, 9, order == __ATOMIC_SEQ_CST ? order : __ATOMIC_RELEASE);
      __atomic_fetch_add(wide, 1ull << 31, order);
      __atomic_thread_fence(order);
      __atomic_signal_fence(order);
    }
    __global__ void ordered(u32* words, u64* wide, float* sums) {
      update<__ATOMIC_ACQUIRE>(words, wide);
      update<__ATOMIC_RELEASE>(words, wide);
      update<__ATOMIC_ACQ_REL>(words, wide);
      update<__ATOMIC_SEQ_CST>(words, wide);
      atomicInc_system(words + 6, 99);
      atomicDec_block(words + 7 + blockIdx.x, 99);
      atomicAdd_system(sums, 0.5f);
      atomicAdd_block(sums + 1 + blockIdx.x, 2.f);
      atomicExch_system(sums + 3, 7.f);
    })");
  const Buffer<u32> words({0, 0, 0, ~0U, 0, 0, 0, 0, 0});
  const Buffer<u64> wide(1);
  const Buffer<float> sums(4);
  module.run("ordered", {2, 64}, words, wide, sums);
  check_values(words, {512, 127, 0xff00, 0xfff0ffff, 512, 9, 28, 36, 36});
  check_values(wide, {512ull << 31});
  check_values(sums, {64, 128, 128, 7});
}

TEST_CASE("a release publishes one block's stores to the block that acquires") {
  const Module module = compile(R"(
    __global__ void k(u32* partial, u32* arrived, u32* total) {
      partial[blockIdx.x] = blockIdx.x + 1;
      if (__atomic_fetch_add(arrived, 1, __ATOMIC_ACQ_REL) != gridDim.x - 1) return;
      for (u32 i = 0; i < gridDim.x; ++i) *total += partial[i];
    })");
  for (int round = 0; round < 10; ++round) {
    const Buffer<u32> total(1);
    module.run("k", {2048, 1}, Buffer<u32>(2048), Buffer<u32>(1), total);
    check_values(total, {2048 * 2049 / 2});
  }
}

TEST_CASE("a launch tells AMD's atomics which arguments are in the device's own memory") {
  const Module module = compile(R"(
    __global__ void k(int, u64* out, int* pinned, int* address, int* device) {
      *out = __pk_launch_field(pk::detail::LaunchField::device_buffers);
    })");
  pk_buffer created = nullptr;
  ok(pk_buffer_create(device(), PK_MEMORY_PINNED, 4, &created));
  const Owned<pk_buffer> pinned(created, pk_buffer_release);
  const Buffer<u64> out(1);
  const Buffer<int> own(1);
  module.run("k", {1, 1}, 0, out, pk_arg_buffer(created), pk_arg_address(own.address()), own);
  check_values(out, {0b10010});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
