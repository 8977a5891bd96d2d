// Threads of one block that wait for each other, as sm_70 allows.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

constexpr const char* waits = R"(
  __device__ void lock(u32* word) { while (atomicCAS(word, 0, 1) != 0) {} __threadfence(); }
  __device__ void unlock(u32* word) { __threadfence(); atomicExch(word, 0); }
  __device__ u32 await(volatile u32* word) { u32 value; while ((value = *word) == 0) {} return value; }

  __global__ void every_thread(u32* words, u32* out) {
    lock(words);
    const u32 ticket = words[1]++;
    unlock(words);
    __syncthreads();
    out[ticket] = 1;
  }

  __global__ void flag(volatile u32* word, u32* out, u32 setter) {
    if (threadIdx.x == 0) *out = await(word);
    if (threadIdx.x == setter) *word = 7;
  }

  __global__ void backwards(u32* out) {
    __shared__ volatile u32 values[72];
    values[threadIdx.x] = 0;
    __syncthreads();
    const u32 own = threadIdx.x == blockDim.x - 1 ? 1 : await(values + threadIdx.x + 1) + 1;
    values[threadIdx.x] = own;
    __threadfence_block();  // or NVIDIA's assembler moves the store behind the shuffle
    out[threadIdx.x] = __shfl_xor_sync(~0u, own, 1);
  }

  // Each tile adds its ranks under one lock, which its first lane takes.
  template <u32 width>
  __global__ void tiles(u32* words, u32* out) {
    const u32 rank = threadIdx.x % width, mask = u32((1ull << width) - 1) << (threadIdx.x % 32 - rank);
    if (rank == 0) lock(words);
    __syncwarp(mask);
    const u32 before = __shfl_sync(mask, rank == 0 ? *(volatile u32*)out : 0, 0, width);
    if (rank == width - 1) *(volatile u32*)out = before + rank;
    __threadfence();
    __syncwarp(mask);
    if (rank == 0) unlock(words);
  }

  // The consumer comes first, and each side needs the other's previous round.
  __global__ void hand_over(volatile u32* slot, u32* out, u32 producer, u32 count) {
    for (u32 i = 1; i <= count; ++i) {
      if (threadIdx.x == 0) {
        out[i - 1] = await(slot);
        *slot = 0;
      } else if (threadIdx.x == producer) {
        while (*slot != 0) {}
        *slot = i * i;
      }
    }
  }

  // Each round ends once all threads have counted themselves.
  __global__ void own_barrier(u32* count, u32* out, u32 rounds) {
    for (u32 round = 1; round <= rounds; ++round) {
      if (threadIdx.x % 3 == round % 3) atomicAdd(out + blockDim.x + round, 1);
      __threadfence();
      atomicAdd(count, 1);
      while (atomicAdd(count, 0) < round * blockDim.x) {}
      out[threadIdx.x] += atomicAdd(out + blockDim.x + round, 0);
    }
  }

  // A semaphore of two, whose attempt is a loop of its own.
  __device__ bool try_acquire(u32* taken) {
    for (u32 seen = *(volatile u32*)taken; seen < 2;) {
      const u32 found = atomicCAS(taken, seen, seen + 1);
      if (found == seen) return true;
      seen = found;
    }
    return false;
  }
  __global__ void semaphore(u32* words, u32* out) {
    while (!try_acquire(words)) {}
    out[threadIdx.x] = atomicAdd(words + 1, 1) < 2;
    atomicSub(words + 1, 1);
    __threadfence();
    atomicSub(words, 1);
  })";

const Module& wait_kernels() {
  static const Module module = compile(waits, {.instantiations = {"tiles<4>", "tiles<32>"}});
  return module;
}

TEST_CASE("every thread spins for one lock, and keeps what it read under it") {
  const Buffer<u32> out(72);
  wait_kernels().run("every_thread", {1, 72}, Buffer<u32>(2), out);
  check_each(out, [](u32) { return 1; });
}

TEST_CASE("a thread polls a flag that a later one of its warp or its block sets") {
  for (const u32 setter : {1, 9, 32, 71}) {
    const Buffer<u32> out(1);
    wait_kernels().run("flag", {1, 72}, Buffer<u32>(1), out, setter);
    check_values(out, {7});
  }
}

TEST_CASE("lanes that leave a wait one by one meet again at a shuffle") {
  const Buffer<u32> out(72);
  wait_kernels().run("backwards", {1, 72}, out);
  check_each(out, [](u32 i) { return 72 - (i ^ 1); });
}

TEST_CASE("a lock is held across warp operations, by whole warps and by tiles of one warp") {
  for (const auto& [name, width] : {std::pair{"tiles<4>", 4U}, std::pair{"tiles<32>", 32U}}) {
    const Buffer<u32> out(1);
    wait_kernels().run(name, {2, 96}, Buffer<u32>(1), out);
    check_values(out, {2 * 96 / width * (width - 1)});
  }
}

TEST_CASE("two threads hand values over through one slot") {
  for (const u32 producer : {1, 40}) {
    const Buffer<u32> out(9);
    wait_kernels().run("hand_over", {1, 64}, Buffer<u32>(1), out, producer, 9U);
    check_each(out, [](u32 i) { return (i + 1) * (i + 1); });
  }
}

TEST_CASE("a block makes its own barrier and semaphore of atomics") {
  const Buffer<u32> sums(72 + 5);
  wait_kernels().run("own_barrier", {1, 72}, Buffer<u32>(1), sums, 4U);
  check_each(sums, [](u32 i) { return i < 72 ? 4 * 24 : i == 72 ? 0 : 24; });
  const Buffer<u32> had_room(72);
  wait_kernels().run("semaphore", {1, 72}, Buffer<u32>(2), had_room);
  check_each(had_room, [](u32) { return 1; });
}

TEST_CASE("a retried update, a search and a loop that draws its jobs take no turns") {
  const char* source = R"(
    __global__ void k(int* largest, unsigned* next, float* values, unsigned count) {
      for (unsigned job; (job = atomicAdd(next, 1)) < count;) {
        int seen = *largest, expected;
        do {
          expected = seen;
          seen = atomicCAS(largest, expected, __float_as_int(fmaxf(values[job], __int_as_float(expected))));
        } while (seen != expected);
      }
    }
    __global__ void insert(unsigned* table, const unsigned* keys, unsigned count) {
      for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
        unsigned slot = keys[i] % 1024;
        while (true) {
          const unsigned found = atomicCAS(table + slot, 0, keys[i]);
          if (found == 0 || found == keys[i]) { table[1024 + slot] = i; break; }
          slot = (slot + 1) % 1024;
        }
      }
    })";
  CHECK(compile_to(source, "vulkan", PK_FORMAT_ASSEMBLY).find("OpControlBarrier") == std::string::npos);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
