// Code that the GPUs' own passes rewrite, and code like it that they must leave alone.
#include <array>

#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

// clang-format off
HOST_AND_DEVICE(copies,
  struct Table { u32 cells[40]; };
  __device__ Table filled(u64 seed) {
    Table table;
    for (u32 i = 0; i < 40; ++i) table.cells[(i + seed % 40) % 40] = u32(seed >> i);
    return table;
  }
  __device__ u32 look_up(Table table, u64 place) { return table.cells[place % 40] + table.cells[place / 40 % 40]; }
  __device__ u64 only_read(u64 a, u64 b) { const Table table = filled(a); return look_up(table, b) * 3ull + look_up(table, a); }
  __device__ u64 original_changes(u64 a, u64 b) {
    Table table = filled(a);
    const Table copy = table;
    table.cells[b % 40] += 7;
    return copy.cells[b / 2 % 40] * 5ull + copy.cells[b % 40] + table.cells[a % 40];
  }
  __device__ u64 copy_changes(u64 a, u64 b) {
    const Table table = filled(a);
    Table copy = table;
    copy.cells[b % 40] += 7;
    return table.cells[b % 40] * 5ull + copy.cells[a % 40];
  }
  __device__ u64 copied_in_some_rounds(u64 a, u64 b) {
    Table table = filled(a), copy;
    // With a bound of 64 bits, the Level Zero rig's LLVM 19 runs too many rounds.
    for (u32 round = 0; round < 3 + u32(b) % 5; ++round) {
      if (round % 3 == 0) copy = table;
      a = a * 3 + copy.cells[(b + round) % 40];
      table.cells[(b + round + 1) % 40] = u32(a);
    }
    return a;
  }
  __device__ u64 outlives_original(u64 a, u64 b) {
    Table copy;
    { const Table first = filled(a); copy = first; a += first.cells[b % 40]; }
    const Table second = filled(b);
    return copy.cells[a % 40] * 5ull + second.cells[a % 40];
  }
)

HOST_AND_DEVICE(narrow_arrays,
  __device__ u64 bytes_and_halves(u64 a, u64 b) {
    i8 bytes[19];
    u16 halves[9];
    for (u32 i = 0; i < 19; ++i) bytes[i] = i8(a >> i * 3);
    for (u32 i = 0; i < 9; ++i) halves[i] = u16(b >> i * 6);
    for (u32 i = 0; i < a % 7; ++i) bytes[halves[(b + i) % 9] % 19] += i8(halves[i]++);
    return bytes[b % 19] * 100'000ll + bytes[b & 1] + halves[a % 9];
  }
  __device__ u64 wide_views(u64 a, u64 b) {
    __align__(16) u8 bytes[32];
    const u64 words[4] = {a, b, a ^ b, a + b};
    __builtin_memcpy(bytes, words, 32);
    bytes[a % 32] = bytes[b % 32];
    u64 back[2];
    __builtin_memcpy(back, bytes + (b & 16), 16);
    return back[0] * 3 + back[1];
  }
  __device__ u64 either_array(u64 a, u64 b) {
    u8 first[8], second[8], third[8];
    for (u32 i = 0; i < 8; ++i) first[i] = u8(a >> 8 * i), second[i] = u8(b >> 8 * i), third[i] = u8(i);
    (a % 3 == 0 ? first : second)[b % 8] = 99;
    for (u8* cell = third + a % 8; cell < third + 8; cell += 1 + b % 3) *cell += first[*cell % 8];
    return first[a % 8] << 16 | second[b % 8] << 8 | third[b % 8];
  }
)

HOST_AND_DEVICE(loops_and_divisions,
  __device__ u64 steady_choice(u64 a, u64 b) {
    u64 sum = 0;
    for (u32 i = 0; i < a % 6; ++i) {
      u64 scale = b;
      if (__builtin_expect(b % 4 == 1, 0)) scale = b * b + (b >> 9) * 77;
      u64 share = 1;
      if (u32(b) != 0) share = u32(a) / u32(b);
      sum = sum * scale + share + i;
    }
    return sum;
  }
  __device__ u64 signed_fields(u64 a, u64 b) { return u64(i64(a << 1) >> 63) + u64(i64(b << 14) >> 34) * 3; }
  __device__ u64 quotients(u64 a, u64 b) {
    u64 sum = 0;
    for (u32 shift = 0; shift < 32 + b % 2; ++shift) {
      const u32 top = u32(a), bottom = u32(b) >> shift % 32;
      if (bottom == 0) continue;
      sum = sum * 31 + top / bottom + 3 * (top % bottom) + (a >> shift) / bottom + i64(a >> shift >> 1) % -i64(bottom);
      if (bottom != ~0u) sum += 5ll * (i32(top) / i32(bottom)) + 7ll * (i32(top) % i32(bottom));
    }
    return sum;
  }
)

HOST_AND_DEVICE(widened_bytes,
  __device__ u64 divided(u64 a, u64 b) {
    const signed char byte = (a * 0x9E3779B97F4A7C15) >> 12;
    return 7ull * byte + 5ull * (u16(byte) / 10) + b;
  }
  __device__ u64 multiplied(u64 a, u64 b) {
    const signed char byte = u32(a) * 77 >> 3;
    return 3ull * byte + u32(u16(byte)) * 52429u + u32(u16(byte)) * u16(b);
  }
)
// clang-format on

TEST_CASE("a negative byte that becomes an unsigned short has 16 bits in a product") {
  compare_with_host(widened_bytes, {NAMED(divided), NAMED(multiplied)});
}

TEST_CASE("a struct's copy keeps its values, whatever happens to the original") {
  compare_with_host(copies, {NAMED(only_read), NAMED(original_changes), NAMED(copy_changes),
                             NAMED(copied_in_some_rounds), NAMED(outlives_original)});
}

TEST_CASE("local arrays of narrow elements work through any pointer") {
  compare_with_host(narrow_arrays, {NAMED(bytes_and_halves), NAMED(wide_views), NAMED(either_array)});
}

TEST_CASE("steady branches in loops, signed fields and divisions by variables give the host's results") {
  compare_with_host(loops_and_divisions, {NAMED(steady_choice), NAMED(signed_fields), NAMED(quotients)});
}

TEST_CASE("each launch reads the constants as they were last written, in any width and by any lanes") {
  const Module module = compile(R"(
    __device__ u32 ordinary = 5;
    __constant__ u8 odd[3] = {1, 2, 3};
    __constant__ __align__(16) u8 table[64];
    template <class T> __device__ T at(u32 i) { return reinterpret_cast<const T*>(table)[i % (64 / sizeof(T))]; }
    __global__ void k(u64* out, u32 start) {
      u64 sum = ordinary + odd[start % 3] + at<u8>(threadIdx.x);
      for (u32 i = start; i < start + 4; ++i)
        sum = sum * 3 + at<i8>(i) + at<u16>(i) + at<u32>(i) + at<u64>(i) + (at<uint4>(i).x ^ at<uint4>(i).w);
      out[threadIdx.x] = sum;
    })");
  pk_buffer variable = nullptr;
  ok(pk_module_get_variable(module.get(), "table", &variable));
  const Owned<pk_buffer> table(variable, pk_buffer_release);
  const std::vector<u64> words = random_words(24);
  const std::array outs{Buffer<u64>(64), Buffer<u64>(64), Buffer<u64>(64)};
  for (u32 round = 0; round < outs.size(); ++round) {
    ok(pk_buffer_write(queue(), table.get(), 0, &words[8 * round], 64));
    module.run("k", {1, 64}, outs[round], 7 * round);
  }
  for (u32 round = 0; round < outs.size(); ++round) {
    const auto at = [&]<class T>(T value, u32 i) {
      std::memcpy(&value, reinterpret_cast<const u8*>(&words[8 * round]) + i * sizeof(T) % 64, sizeof(T));
      return value;
    };
    check_each(outs[round], [&](u32 thread) {
      u64 sum = 5 + 1 + 7 * round % 3 + at(u8{}, thread);
      for (u32 i = 7 * round; i < 7 * round + 4; ++i)
        sum = sum * 3 + at(i8{}, i) + at(u16{}, i) + at(u32{}, i) + at(u64{}, i) +
              (at(u32{}, 4 * i) ^ at(u32{}, 4 * i + 3));
      return sum;
    });
  }
}

TEST_CASE("reads through __restrict__ see the kernel's own writes, and those of its block") {
  const Module module = compile(R"(
    __global__ void k(const u32* __restrict__ in, u32* __restrict__ both, u32* common, u32 rounds) {
      const u32 i = threadIdx.x;
      for (u32 round = 0; round < rounds; ++round) {
        common[i] = both[i] + (round % 2 == 0 ? in : both)[i];
        __syncthreads();
        both[i] = common[(i + 33) % 96] + in[round];
        __syncthreads();
      }
    })");
  const auto in = tabulate<u32>(96, [](u32 i) { return i * i; });
  auto both = tabulate<u32>(96, [](u32 i) { return i; });
  const Buffer<u32> result(both);
  module.run("k", {1, 96}, Buffer(in), result, Buffer<u32>(96), 5U);
  for (u32 round = 0; round < 5; ++round) {
    const auto common = tabulate<u32>(96, [&](u32 i) { return both[i] + (round % 2 == 0 ? in : both)[i]; });
    both = tabulate<u32>(96, [&](u32 i) { return common[(i + 33) % 96] + in[round]; });
  }
  check_values(result, both);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
