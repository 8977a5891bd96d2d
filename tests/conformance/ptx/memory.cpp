// PTX's loads, stores, atomics and copies, and the kinds of memory.
#include <numeric>

#include "conformance/ptx/instructions.hpp"

namespace pk::test::ptx {
namespace {

TEST_SUITE_BEGIN("ptx");

TEST_CASE("PTX's loads and stores of each type, order and hint") {
  const char* source = R"ptx(
    #define LOAD(text) { u32 x; asm volatile(text : "=r"(x) : "l"(in) : "memory"); *out++ = x; }
    #define STORE(text) asm volatile(text :: "l"(out++), "r"(0x89abcdefu) : "memory");
    __global__ void run(const u32* in, u32* out, u32* wide) {
      LOAD("ld.global.u8 %0, [%1+3];")
      LOAD("ld.global.nc.s8 %0, [%1 + 3];")
      LOAD("ld.relaxed.gpu.s16 %0, [%1+2];")
      LOAD("ld.acquire.sys.global.u32 %0, [%1+4];")
      LOAD("ld.volatile.f32 %0, [%1+2*4];")
      LOAD("{ .reg .u64 a; cvta.to.global.u64 a, %1; add.u64 a, a, 16; ld.global.cg.L2::128B.b32 %0, [a+-4]; }")
      LOAD("{ .reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy, 1.0; prefetch.global.L2 [%1];"
           "  ld.global.L2::cache_hint.b32 %0, [%1], policy; }")
      LOAD("{ .reg .b16 h<2>; ld.relaxed.cta.v2.u16 {h0, h1}, [%1]; mov.b32 %0, {h1, h0}; }")
      STORE("st.global.u8 [%0+1], %1;")
      STORE("st.release.gpu.u16 [%0+2], %1; fence.sc.gpu; membar.cta; fence.acq_rel.sys;")
      STORE("st.global.cs.b32 [%0], %1;")
      STORE("st.volatile.f32 [%0], 1.0;")
      u32 a, b, c, d;
      asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(in));
      asm volatile("st.global.wt.v4.u32 [%0], {%4, %3, %2, %1};" :: "l"(wide), "r"(a), "r"(b), "r"(c), "r"(d) : "memory");
      asm volatile("{ .reg .b64 x, y; ld.acquire.gpu.v2.u64 {x, y}, [%1]; st.release.gpu.v2.u64 [%0+16], {y, x}; }"
                   :: "l"(wide), "l"(in) : "memory");
    })ptx";
  const std::vector<u32> in{0x83828180, 0x11111111, 0x40490fdb, 0x33333333};
  const Buffer<u32> out(std::vector<u32>(12));
  const Buffer<u32> wide(8);
  compile(source).run("run", {1, 1}, Buffer<u32>(in), out, wide);
  check_values(out, {0x83, 0xffffff83, 0xffff8382, in[1], in[2], in[3], in[0], 0x81808382, 0xef00, 0xcdef0000,
                     0x89abcdef, 0x3f800000});
  check_values(wide, {in[3], in[2], in[1], in[0], in[2], in[3], in[0], in[1]});
}

TEST_CASE("PTX's atomics and reductions, in global and in shared memory") {
  const char* source = R"ptx(
    #define UPDATE(space, place, operand) \
      asm volatile("{ .reg .b32 old; .reg .f32 one; mov.f32 one, 1.0;" \
                   "red" space ".add.u32 [%0], %1;           atom.acq_rel.gpu" space ".min.s32 old, [%0+4], %1;" \
                   "atom" space ".max.u32 old, [%0+8], %1;   red.release.cta" space ".and.b32 [%0+12], %1;" \
                   "red.sys" space ".xor.b32 [%0+16], %1;    atom" space ".inc.u32 old, [%0+20], 9;" \
                   "atom" space ".dec.u32 old, [%0+24], 9;   red" space ".add.f32 [%0+28], one;" \
                   "atom" space ".cas.b32 old, [%0+32], 0, 5;  red" space ".add.u32 [%0+36], old;" \
                   "atom" space ".exch.b32 old, [%0+40], 3;  red" space ".or.b32 [%0+44], old;" \
                   "mov.b32 old, 0x40003c00;                 red" space ".add.noftz.f16x2 [%0+48], old; }" \
                   :: operand(place), "r"(value) : "memory");
    __global__ void run(u32* global, u32* copy) {
      __shared__ u32 shared[13];
      const u32 value = (threadIdx.x * 7 - 100) | 2;
      if (threadIdx.x < 13) shared[threadIdx.x] = copy[threadIdx.x];
      __syncthreads();
      UPDATE(".global", global, "l")
      UPDATE(".shared", u32(__cvta_generic_to_shared(shared)), "r")
      __syncthreads();
      if (threadIdx.x < 13) copy[threadIdx.x] = shared[threadIdx.x];
    })ptx";
  constexpr u32 count = 64;
  const std::vector<u32> start{0, 0, 0, ~0U, 0, 0, 0, 0, 0, 0, 8, 0, 0};
  const std::vector<u32> values = tabulate<u32>(count, [](u32 i) { return (i * 7 - 100) | 2; });
  const auto fold = [&](u32 first, auto combine) {
    return std::accumulate(values.begin(), values.end(), first, combine);
  };
  const Buffer<u32> global(start);
  const Buffer<u32> shared(start);
  compile(source).run("run", {1, count}, global, shared);
  for (const auto* buffer : {&global, &shared}) {
    check_values(*buffer, {fold(0, std::plus()), values.front(), std::ranges::max(values), fold(~0U, std::bit_and()),
                           fold(0, std::bit_xor()), count % 10, 10 - count % 10, std::bit_cast<u32>(64.0F), 5,
                           5 * (count - 1), 3, 11, 0x58005400});
  }
}

TEST_CASE("PTX's atomic sums of bfloat16 numbers and of vectors" * only_if(has_sm90_instructions)) {
  const char* source = R"ptx(
    __global__ void run(u32* out) {
      u16 old;
      asm volatile("atom.acq_rel.sys.add.noftz.bf16 %0, [%1+2], %2; red.global.add.noftz.bf16x2 [%1+4], %3;"
                   "red.global.add.v2.f32 [%1+8], {%4, %5};"
                   : "=&h"(old) : "l"(out), "h"(u16(0x3f80)), "r"(0x40003f80), "f"(1.f), "f"(.5f) : "memory");
      atomicMax(out + 4, old);
    })ptx";
  const Buffer<u32> out(std::vector<u32>(5));
  compile(source).run("run", {1, 64}, out);
  check_values(out, {0x42800000, 0x43004280, std::bit_cast<u32>(64.0F), std::bit_cast<u32>(32.0F), 0x427c});
}

TEST_CASE("a pointer tells its kind of memory, and shared memory has 32-bit addresses") {
  const char* source = R"ptx(
    __constant__ u32 table[4];
    __device__ u32 variable;
    extern __shared__ u32 dynamic[];
    __noinline__ __device__ u32 kind(const void* p) {
      return __isGlobal(p) + 2 * __isShared(p) + 4 * __isConstant(p) + 8 * __isLocal(p);
    }
    __device__ void classify(u32* out, u32 index, bool waits) {
      __shared__ u32 tile[8];
      u32 local[4] = {};
      const void* pointers[] = {out, &variable, tile + 7, dynamic + 1000, table + 3, local + index % 4};
      if (waits) __syncthreads();
      out[index] = kind(pointers[index]);
    }
    __global__ void at_once(u32* out) { classify(out, threadIdx.x, false); }
    __global__ void after_barrier(u32* out) { classify(out, threadIdx.x, true); }

    __global__ void reverse(u32* out) {
      __shared__ u32 first[3], tile[64];
      first[threadIdx.x % 3] = 0;
      u32 start;
      asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(start) : "l"(tile));
      asm volatile("st.shared.u32 [%0], %1;" :: "r"(start + 4 * threadIdx.x), "r"(threadIdx.x) : "memory");
      dynamic[threadIdx.x] = 100 * threadIdx.x;
      asm volatile("bar.sync 0;" ::: "memory");
      u32 own;
      asm volatile("ld.shared::cta.u32 %0, [%1];" : "=r"(own) : "l"(__cvta_generic_to_shared(dynamic) + 4 * threadIdx.x) : "memory");
      out[threadIdx.x] = own + first[1] + static_cast<u32*>(__cvta_shared_to_generic(start))[63 - threadIdx.x];
    })ptx";
  const Module module = compile(source);
  for (const char* kernel : {"at_once", "after_barrier"}) {
    const Buffer<u32> kinds(6);
    module.run(kernel, {1, 6, 4096}, kinds);
    check_values(kinds, {1, 1, 2, 2, 4, 8});
  }
  const Buffer<u32> out(64);
  module.run("reverse", {1, 64, 256}, out);
  check_each(out, [](u32 i) { return 100 * i + 63 - i; });
}

TEST_CASE("asynchronous copies fill the rest of a piece with zeros") {
  const char* source = R"ptx(
    #include <cuda_pipeline.h>
    __global__ void run(const uint4* in, uint4* out) {
      __shared__ uint4 tile[4][17];
      const u32 i = threadIdx.x;
      for (auto& row : tile) row[i] = {~0u, ~0u, ~0u, ~0u};
      __pipeline_memcpy_async(&tile[0][i], in + i, 16, i);
      __pipeline_memcpy_async(&tile[1][i], in + i, 8);
      __pipeline_commit();
      asm volatile("{ .reg .pred skip; setp.gt.u32 skip, %2, 7; cp.async.ca.shared.global [%0], [%1], 4, skip; }"
                   :: "r"(u32(__cvta_generic_to_shared(&tile[2][i]))), "l"(in + i), "r"(i) : "memory");
      nvcuda::experimental::pipeline batches;
      memcpy_async(tile[3][i], in[i], batches);
      batches.commit_and_wait();
      __syncthreads();
      for (int row = 0; row < 4; ++row) out[row * 17 + 16 - i] = tile[row][16 - i];
    })ptx";
  constexpr u32 row_size = 17 * 16;
  const std::vector<u8> in = tabulate<u8>(row_size, [](u32 i) { return i % 250 + 1; });
  const Buffer<u8> out(4 * row_size);
  compile(source).run("run", {1, 17}, Buffer<u8>(in), out);
  check_each(out, [&](u32 index) {
    const u32 thread = index % row_size / 16;
    const u32 byte = index % 16;
    const int copied = in[index % row_size];
    return std::array{byte < 16 - thread ? copied : 0, byte < 8 ? copied : 0xff,
                      byte >= 4    ? 0xff
                      : thread > 7 ? 0
                                   : copied,
                      copied}[index / row_size];
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::ptx
