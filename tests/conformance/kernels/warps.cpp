// Warps have 32 lanes on every device, whatever its own width.
#include "conformance/kernels/common.hpp"

#include <bit>

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

const Module& warp_kernels() {
  static const Module module = compile(R"(
    constexpr u32 all = ~0u;
    __global__ void shuffles(u32* out, u32 operand, int width) {
      u32 i = global_id();
      out[5 * i] = __shfl_sync(all, i, operand, width);
      out[5 * i + 1] = __shfl_up_sync(all, i, operand, width);
      out[5 * i + 2] = __shfl_down_sync(all, i, operand, width);
      out[5 * i + 3] = __shfl_xor_sync(all, i, operand, width);
      out[5 * i + 4] = __shfl_sync(all, i, i * 7 + operand, width);
    }
    __global__ void wide_values(u64* words, double* doubles) {
      u32 i = global_id();
      words[i] = __shfl_xor_sync(all, u64(i) << 40 | i, 17);
      double sum = i + 0.5;
      for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_xor_sync(all, sum, step);
      doubles[i] = sum + __shfl_sync(all, i * 0.25f, 31);
    }
    __global__ void votes(const u32* flags, u32* out) {
      u32 t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
      out[3 * t] = __ballot_sync(all, flags[t]);
      out[3 * t + 1] = __any_sync(all, flags[t]) != 0;
      out[3 * t + 2] = __all_sync(all, flags[t]) != 0;
    }
    __global__ void partial_sum(u32* out) {
      u32 lane = threadIdx.x % 32, lanes = min(32u, blockDim.x - (threadIdx.x - lane)), sum = global_id();
      u32 mask = lanes == 32 ? all : (1u << lanes) - 1;
      for (u32 step = 16; step > 0; step /= 2) {
        u32 other = __shfl_down_sync(mask, sum, step);
        if (lane + step < lanes) sum += other;
      }
      out[global_id()] = __shfl_sync(mask, sum, 0);
    }
    __global__ void one_warp(u32* out, u32 chosen) {
      __shared__ u32 total;
      u32 value = global_id();
      if (threadIdx.x / 32 == chosen) {
        for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(all, value, step);
        if (threadIdx.x % 32 == 0) total = value;
      }
      __syncthreads();
      out[global_id()] = total;
    }
    __global__ void rounds_by_warp(u32* out) {
      u32 value = threadIdx.x;
      for (u32 round = 0; round < threadIdx.x / 32; ++round) value = __shfl_sync(all, value, threadIdx.x + 1);
      __syncthreads();
      out[threadIdx.x] = value;
    }
    __global__ void two_sides(const u32* flags, u32* out) {
      u32 t = threadIdx.x, mask = __ballot_sync(all, flags[t]), value;
      if (flags[t]) value = __shfl_sync(mask, t, __ffs(mask) - 1) + 1000 * __popc(__ballot_sync(mask, t % 2));
      else value = __shfl_sync(~mask, t, 31 - __clz(~mask));
      out[t] = __shfl_xor_sync(all, value, 1);
    }
    __global__ void tiles_at_once(u32* out) {
      u32 t = threadIdx.x, mask = 0xFFu << (t & 24), value = t;
      for (u32 round = 0; round <= t / 8 % 3; ++round) value = __shfl_sync(mask, value, t + 1, 8);
      out[t] = value + 1000 * (__all_sync(mask, t % 32 < 12) != 0);
    }
    __global__ void leave_in_turn(const u32* rounds, u32* out) {
      u32 t = threadIdx.x, mask = all, value = t;
      for (u32 round = 0;; ++round) {
        u32 leaving = __ballot_sync(mask, round == rounds[t]);
        if (round == rounds[t]) {
          value += 1000 * __shfl_sync(leaving, value, __ffs(leaving) - 1);
          break;
        }
        mask &= ~leaving;
        value += __shfl_sync(mask, t, __ffs(mask) - 1);
      }
      __syncwarp();
      out[t] = __shfl_xor_sync(all, value, 31);
    }
    __global__ void until_all_done(u32* values) {
      u32 value = values[threadIdx.x];
      while (true) {
        u32 larger = max(value, __shfl_sync(all, value, threadIdx.x + 1));
        if (__all_sync(all, larger == value)) break;
        value = larger;
      }
      values[threadIdx.x] = value;
    }
    __global__ void after_returns(u32* out) {
      if (threadIdx.x % 4 == 1 || threadIdx.x / 32 == 1) return;
      u32 ballot = __ballot_sync(all, 1);
      __syncthreads();
      out[threadIdx.x] = ballot ^ __shfl_xor_sync(ballot, threadIdx.x, 8);
    }
    __global__ void through_shared(u32* out) {
      __shared__ u32 slots[96];
      u32 t = threadIdx.x;
      slots[t] = t;
      if (t / 32 != 1) {
        for (u32 step = 16; step > 0; step /= 2) {
          __syncwarp();
          u32 other = slots[t ^ step];
          __syncwarp();
          slots[t] += other;
        }
      }
      out[t] = slots[t];
    })");
  return module;
}

// The ballot of the warp that holds `thread`, in a block of `threads`.
template <class Predicate>
u32 ballot(u32 thread, u32 threads, Predicate predicate) {
  u32 mask = 0;
  for (u32 t = thread & ~31u; t < threads && t / 32 == thread / 32; ++t) mask |= u32(bool(predicate(t))) << t % 32;
  return mask;
}

u32 first_of(u32 thread, u32 mask) { return (thread & ~31u) + std::countr_zero(mask); }

u32 sum_of_range(u32 first, u32 count) { return count * first + count * (count - 1) / 2; }

TEST_CASE("each shuffle, at each width") {
  const Buffer<u32> out(5 * 192);
  for (const u32 width : {1, 2, 4, 8, 16, 32}) {
    for (const u32 operand : {0, 1, 3, 8, 21, 31}) {
      INFO("width ", width, ", operand ", operand);
      warp_kernels().run("shuffles", {2, 96}, out, operand, int(width));
      check_each(out, [&](u32 position) {
        const u32 i = position / 5, offset = i % width, first = i - offset;
        return std::array{first + operand % width, offset >= operand ? i - operand : i,
                          offset + operand < width ? i + operand : i, (i ^ operand) < first + width ? i ^ operand : i,
                          first + (i * 7 + operand) % width}[position % 5];
      });
    }
  }
}

TEST_CASE("shuffles carry 64-bit integers, floats and doubles") {
  const Buffer<u64> words(128);
  const Buffer<double> doubles(128);
  warp_kernels().run("wide_values", {2, 64}, words, doubles);
  check_each(words, [](u32 i) { return u64(i ^ 17) << 40 | (i ^ 17); });
  check_each(doubles, [](u32 i) { return sum_of_range(i & ~31u, 32) + 16 + (i | 31) * 0.25; });
}

TEST_CASE("votes span 32 consecutive threads, in blocks of any shape") {
  const auto flags = tabulate<u32>(160, [](u32 t) { return t < 32 ? t % 3 : t < 64 ? 0 : t < 96 ? t == 95 : 256; });
  for (const Dim& block : {Dim(160), Dim(1), Dim(5), Dim(33), Dim(100), Dim(8, 16), Dim(5, 7, 3)}) {
    const u32 threads = block.x * block.y * block.z;
    INFO("a block of ", block.x, " x ", block.y, " x ", block.z);
    const Buffer<u32> out(3 * threads);
    warp_kernels().run("votes", {1, block}, Buffer(flags), out);
    check_each(out, [&](u32 i) {
      const u32 yes = ballot(i / 3, threads, [&](u32 t) { return flags[t]; });
      const u32 no = ballot(i / 3, threads, [&](u32 t) { return !flags[t]; });
      return std::array<u32, 3>{yes, yes != 0, no == 0}[i % 3];
    });
  }
}

TEST_CASE("a block's last warp may be partial") {
  for (const u32 threads : {1, 7, 40, 95}) {
    const Buffer<u32> out(2 * threads);
    warp_kernels().run("partial_sum", {2, threads}, out);
    check_each(out, [&](u32 i) {
      const u32 thread = i % threads;
      return sum_of_range(i - thread % 32, std::min(32u, threads - (thread & ~31u)));
    });
  }
}

TEST_CASE("one warp of a block may shuffle while the others wait at a barrier") {
  for (const u32 chosen : {0, 1, 3}) {
    const Buffer<u32> out(256);
    warp_kernels().run("one_warp", {2, 128}, out, chosen);
    check_each(out, [&](u32 i) { return sum_of_range(i / 128 * 128 + 32 * chosen, 32); });
  }
}

TEST_CASE("warps may shuffle different numbers of times") {
  const Buffer<u32> out(160);
  warp_kernels().run("rounds_by_warp", {1, 160}, out);
  check_each(out, [](u32 t) { return (t & ~31u) + (t + t / 32) % 32; });
}

TEST_CASE("both sides of a branch may shuffle under their own masks, and then together") {
  const auto flags = tabulate<u32>(128, [](u32 t) { return t < 64 ? t % 5 < 2 : t < 96; });
  const Buffer<u32> out(128);
  warp_kernels().run("two_sides", {1, 128}, Buffer(flags), out);
  check_each(out, [&](u32 i) -> u32 {
    const u32 t = i ^ 1, mask = ballot(t, 128, [&](u32 other) { return flags[other]; });
    return flags[t] ? first_of(t, mask) + 1000 * std::popcount(mask & 0xAAAAAAAA) : (t | 31) - std::countl_zero(~mask);
  });
}

TEST_CASE("parts of a warp may make the same call with different masks") {
  const Buffer<u32> out(64);
  warp_kernels().run("tiles_at_once", {1, 64}, out);
  check_each(out, [](u32 t) { return (t & ~7u) + (t + t / 8 % 3 + 1) % 8 + (t % 32 < 8 ? 1000 : 0); });
}

TEST_CASE("a shuffle just before a break involves the lanes that leave in that round") {
  const auto rounds = tabulate<u32>(64, [](u32 t) { return (t * 7 + t / 9) % 6; });
  const auto on_leaving = [&](u32 t) {
    u32 value = t;
    for (u32 round = 0; round < rounds[t]; ++round) {
      value += first_of(t, ballot(t, 64, [&](u32 other) { return rounds[other] > round; }));
    }
    return value;
  };
  const Buffer<u32> out(64);
  warp_kernels().run("leave_in_turn", {1, 64}, Buffer(rounds), out);
  check_each(out, [&](u32 i) {
    const u32 t = i ^ 31, leaving = ballot(t, 64, [&](u32 other) { return rounds[other] == rounds[t]; });
    return on_leaving(t) + 1000 * on_leaving(first_of(t, leaving));
  });
}

TEST_CASE("a vote may end a loop") {
  const Buffer values(tabulate<u32>(96, [](u32 t) { return t < 64 ? t * 5 % 32 + t / 32 : 9; }));
  warp_kernels().run("until_all_done", {1, 96}, values);
  check_each(values, [](u32 t) { return t < 64 ? 31 + t / 32 : 9; });
}

TEST_CASE("lanes that have returned take no part in a vote") {
  const Buffer<u32> out(96);
  warp_kernels().run("after_returns", {1, 96}, out);
  check_each(out, [](u32 t) { return t % 4 == 1 || t / 32 == 1 ? 0 : 0xDDDDDDDD ^ t ^ 8; });
}

TEST_CASE("__syncwarp orders shared memory within a warp") {
  const Buffer<u32> out(96);
  warp_kernels().run("through_shared", {1, 96}, out);
  check_each(out, [](u32 t) { return t / 32 == 1 ? t : sum_of_range(t & ~31u, 32); });
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
