// Shared memory, static and dynamic, and the barriers that order it.
#include "conformance/kernels/common.hpp"

#include <algorithm>
#include <numeric>

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

const Module& shared_kernels() {
  static const Module module = compile(R"(
    __global__ void transpose(const int* in, int* out, u32 rows, u32 columns) {
      __shared__ int tile[16][17];
      u32 x = blockIdx.x * 16, y = blockIdx.y * 16;
      if (x + threadIdx.x < columns && y + threadIdx.y < rows)
        tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * columns + x + threadIdx.x];
      __syncthreads();
      if (y + threadIdx.x < rows && x + threadIdx.y < columns)
        out[(x + threadIdx.y) * rows + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
    }
    __global__ void scan(u64* values) {
      extern __shared__ u64 both[];
      u64 *from = both, *to = both + blockDim.x;
      u32 t = threadIdx.x;
      from[t] = values[global_id()];
      for (u32 step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        to[t] = from[t] + (t >= step ? from[t - step] : 0);
        u64* swapped = from; from = to; to = swapped;
      }
      values[global_id()] = from[t];
    }
    __global__ void store_after_barrier(int* values) {
      __shared__ int slots[2];
      int t = threadIdx.x, first = 0, second = 0;
      slots[t] = values[t];
      __syncthreads();
      if (t == 0) { first = slots[0]; second = slots[1]; }
      __syncthreads();
      if (t == 1) slots[1] = 0;
      if (t == 0) { values[2] = first; values[3] = second; }
      __syncthreads();
      values[t] = slots[t];
    }
    __global__ void through_global(u32* scratch, u32* out) {
      scratch[global_id()] = global_id() * 3;
      __syncthreads();
      out[global_id()] = scratch[blockIdx.x * blockDim.x + blockDim.x - 1 - threadIdx.x];
    }
    __noinline__ __device__ u32 from_next(u32 value) {
      __shared__ u32 slots[100];
      __syncthreads();
      slots[threadIdx.x] = value;
      __syncthreads();
      return slots[(threadIdx.x + 1) % blockDim.x];
    }
    __global__ void uniform_branches(u32* out) {
      u32 value = threadIdx.x, kept[4] = {1, 2, 3, 4};
      for (u32 round = 0; round < blockIdx.x; ++round) {
        if (round == 1) continue;
        if (round % 2) value = from_next(value) + 1000; else value = from_next(from_next(value));
        kept[(threadIdx.x + round) % 4] += 10;
        if (round == 4) break;
      }
      out[global_id()] = value + 10000 * kept[0];
    })");
  return module;
}

TEST_CASE("a tiled transpose with ragged edges") {
  constexpr u32 rows = 37, columns = 50;
  const Buffer<int> out(rows * columns);
  shared_kernels().run("transpose", {{4, 3}, {16, 16}}, Buffer(tabulate<int>(rows * columns, [](u32 i) { return i; })),
                       out, rows, columns);
  check_each(out, [](u32 i) { return i % rows * columns + i / rows; });
}

TEST_CASE("a scan in dynamic shared memory, at each block size") {
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(shared_kernels().kernel("scan").get(), &info));
  for (const u32 threads : {1u, 2u, 31u, 64u, 128u, 255u, info.max_block_threads}) {
    INFO(threads, " threads");
    std::vector<u64> values = random_words(3 * threads);
    const Buffer buffer(values);
    shared_kernels().run("scan", {3, threads, 16 * threads}, buffer);
    for (auto block = values.begin(); block != values.end(); block += threads)
      std::partial_sum(block, block + threads, block);
    check_values(buffer, values);
  }
}

TEST_CASE("a store does not move across a barrier") {
  const Buffer<int> values({10, 10, 0, 0});
  shared_kernels().run("store_after_barrier", {1, 2}, values);
  check_values(values, {10, 0, 10, 10});
}

TEST_CASE("a barrier orders global memory within the block") {
  const Buffer<u32> out(1000);
  shared_kernels().run("through_global", {5, 200}, Buffer<u32>(1000), out);
  check_each(out, [](u32 i) { return 3 * (i / 200 * 200 + 199 - i % 200); });
}

TEST_CASE("barriers work in called functions, and in loops and branches that a whole block takes") {
  const Buffer<u32> out(700);
  shared_kernels().run("uniform_branches", {7, 100}, out);
  check_each(out, [](u32 i) {
    u32 shift = 0, added = 0, kept = 1;
    for (const u32 round : {0, 2, 3, 4}) {
      if (round >= i / 100) break;
      shift += round % 2 ? 1 : 2;
      added += round % 2 ? 1000 : 0;
      kept += (i % 100 + round) % 4 == 0 ? 10 : 0;
    }
    return (i + shift) % 100 + added + 10000 * kept;
  });
}

const Module& layout_kernels() {
  static const Module module = compile(R"(
    __shared__ u16 at_file_scope[3];
    template <class T> __device__ T& slot() { __shared__ T value; return value; }
    __global__ void separate(u64* out) {
      __shared__ u8 small[3];
      extern __shared__ __align__(16) u8 dynamic_bytes[];
      extern __shared__ u64 dynamic_words[];
      if (threadIdx.x == 0) {
        for (int i = 0; i < 3; ++i) { small[i] = 1; at_file_scope[i] = 2; }
        slot<double>() = 3;
        slot<char>() = 4;
        dynamic_words[0] = dynamic_words[1] = 0x0505050505050505;
        dynamic_bytes[8] = 6;
      }
      __syncthreads();
      const u64 values[] = {small[threadIdx.x % 3], at_file_scope[threadIdx.x % 3], u64(slot<double>()), u64(slot<char>()),
                            dynamic_bytes[threadIdx.x], dynamic_words[1], (u64)dynamic_bytes % 16};
      out[threadIdx.x] = values[threadIdx.x];
    }
    __global__ void fill_all(u32* out, u32 words) {
      __shared__ u32 fixed[64];
      extern __shared__ u32 rest[];
      fixed[threadIdx.x] = threadIdx.x;
      for (u32 i = threadIdx.x; i < words; i += 64) rest[i] = i + blockIdx.x;
      __syncthreads();
      u32 sum = fixed[63 - threadIdx.x];
      for (u32 i = 63 - threadIdx.x; i < words; i += 64) sum += rest[i];
      atomicAdd(out + blockIdx.x, sum);
    }
    struct Particle { double mass; u8 kind; i16 charge; float position[3]; };
    struct __align__(16) Quad { u32 x, y, z, w; };
    __global__ void casts(u64* out) {
      __shared__ __align__(16) float storage[32 * 16];
      u32 t = threadIdx.x, other = 31 - t;
      ((Particle*)storage)[t] = {t + 0.5, u8(t), i16(-t), {1, 2, float(t)}};
      ((u8*)(storage + 256))[t] = t + 1;
      ((Quad*)(storage + 384))[t] = {t, 1, 2, 0x40000000};
      __syncthreads();
      Particle particle = ((Particle*)storage)[other];
      out[4 * t] = u64(2 * particle.mass + particle.position[2]) + 1000 * particle.kind - 100000 * particle.charge;
      out[4 * t + 1] = ((u64*)(storage + 256))[t % 4];
      out[4 * t + 2] = ((u64*)(storage + 384))[2 * other] + u64(storage[384 + 4 * other + 3]);
      out[4 * t + 3] = ((u16*)storage)[12 * other + 5];
    })");
  return module;
}

TEST_CASE("shared variables are separate, and dynamic arrays all start at one aligned place") {
  const Buffer<u64> out(7);
  layout_kernels().run("separate", {1, 7, 16}, out);
  check_values(out, {1, 2, 3, 4, 5, 0x0505050505050506, 0});
}

TEST_CASE("a kernel may use all the dynamic shared memory that it is told of, and no more") {
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(layout_kernels().kernel("fill_all").get(), &info));
  CHECK(info.static_shared_size >= 256);
  for (const u32 words : {0u, 1u, 1000u, info.max_dynamic_shared_size / 4, 7u}) {
    const Buffer<u32> out(5);
    layout_kernels().run("fill_all", {5, 64, 4 * words}, out, words);
    check_each(out, [&](u32 block) { return 63 * 32 + u64(words) * (words - 1) / 2 + words * block; });
  }
  fails(layout_kernels().try_run("fill_all", {1, 64, info.max_dynamic_shared_size + 1}, Buffer<u32>(1), 0u),
        PK_ERROR_OUT_OF_RANGE, {"fill_all", "shared"});
}

TEST_CASE("casts view shared memory as any type") {
  const Buffer<u64> out(128);
  layout_kernels().run("casts", {1, 32}, out);
  check_each(out, [](u32 i) {
    const u64 thread = i / 4, other = 31 - thread;
    return std::array<u64, 4>{101003 * other + 1, 0x0807060504030201 + thread % 4 * 0x0808080808080808,
                              (1ull << 32) + other + 2, u16(-other)}[i % 4];
  });
}

template <class T, class Stored>
void check_narrow_reduction(const Module& module, const char* kernel) {
  for (const u32 threads : {17, 33, 64, 250}) {
    INFO(std::string(kernel), " with ", threads, " threads");
    constexpr u32 blocks = 65;
    const std::vector<u64> random = random_words(blocks * threads);
    const auto in = tabulate<Stored>(random.size(), [&](u32 i) { return T(random[i] % (i / threads + 2) == 0); });
    const Buffer<Stored> parity(blocks), largest(blocks);
    module.run(kernel, {blocks, threads}, Buffer(in), parity, largest);
    const auto ones = [&](u32 block) { return std::count(&in[block * threads], &in[block * threads] + threads, 1); };
    check_each(parity, [&](u32 block) { return ones(block) % 2; });
    check_each(largest, [&](u32 block) { return ones(block) > 0; });
  }
}

TEST_CASE("narrow stores to shared memory leave their neighbours alone") {
  const Module module = compile(R"(
    template <class T> __global__ void reduce(const T* in, T* parity, T* largest) {
      __shared__ T odd[250], high[250];
      u32 t = threadIdx.x;
      odd[t] = high[t] = in[global_id()];
      for (u32 step = 128; step > 0; step /= 2) {
        __syncthreads();
        if (t < step && t + step < blockDim.x) {
          odd[t] ^= odd[t + step];
          if (high[t + step] > high[t]) high[t] = high[t + step];
        }
      }
      if (t == 0) { parity[blockIdx.x] = odd[0]; largest[blockIdx.x] = high[0]; }
    })",
                                {.instantiations = {"reduce<bool>", "reduce<i8>", "reduce<i16>"}});
  check_narrow_reduction<bool, u8>(module, "reduce<bool>");
  check_narrow_reduction<i8, i8>(module, "reduce<i8>");
  check_narrow_reduction<i16, i16>(module, "reduce<i16>");
}

TEST_CASE("threads that have returned count as having reached later barriers") {
  const Module module = compile(R"(
    __global__ void tail_leaves(u32* out, u32 count) {
      __shared__ u32 slots[128];
      if (threadIdx.x >= count) return;
      slots[threadIdx.x] = global_id();
      __syncthreads();
      out[global_id()] = slots[count - 1 - threadIdx.x] + 1;
    }
    __global__ void halves_leave(u32* out) {
      __shared__ u32 slots[128];
      u32 t = 127 - threadIdx.x;
      slots[t] = global_id();
      for (u32 step = 64; step > 0; step /= 2) {
        __syncthreads();
        if (t >= step) return;
        slots[t] += slots[t + step];
      }
      out[blockIdx.x] = slots[0];
    }
    __global__ void scattered_leave(u32* out) {
      for (u32 round = 0; round < 5; ++round) {
        if (threadIdx.x % 7 == round) return;
        out[threadIdx.x] += __syncthreads_count(1);
      }
    })");
  for (const u32 count : {0, 1, 32, 45, 127}) {
    const Buffer<u32> out(256);
    module.run("tail_leaves", {2, 128}, out, count);
    check_each(out, [&](u32 i) { return i % 128 < count ? i / 128 * 128 + count - i % 128 : 0; });
  }
  const Buffer<u32> sums(3), counts(70);
  module.run("halves_leave", {3, 128}, sums);
  check_each(sums, [](u32 block) { return 128 * 128 * block + 127 * 64; });
  module.run("scattered_leave", {1, 70}, counts);
  check_each(counts, [](u32 i) { return std::array{0, 60, 110, 150, 180, 200, 200}[i % 7]; });
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
