// Kernels with more local memory than a driver gives a thread, or more calls than can be inlined.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

constexpr const char* local_arrays = R"(
  // Adds up 1 to 10 and the thread's number, by way of places that depend on the thread.
  template <class T, u32 length> __device__ u32 tally(T (&table)[length], u32 rounds) {
    u32 sum = 0, id = global_id();
    for (u32 k = 0; k < rounds; ++k) table[(k * 977 + id) % length] = 0;
    for (u32 k = 0; k < rounds; ++k) table[(k * 977 + id) % length] += k + 1 + (k == 0 ? id % 100 : 0);
    __syncthreads();
    for (u32 k = 0; k < rounds; ++k) sum += table[(k * 977 + id) % length];
    return sum;
  }
  __global__ void bytes(u32* out, u32 rounds) {
    u8 table[16384];
    memset(table, 0, sizeof table);
    out[global_id()] = tally(table, rounds) + table[(global_id() + rounds) % 16384];
  }
  __global__ void several(u32* out, u32 rounds) {
    u16 shorts[3000];
    double reals[1000];
    u32 words[2000];
    out[global_id()] = tally(shorts, rounds) + tally(reals, rounds) - tally(words, rounds);
  }
  __global__ void __launch_bounds__(32) huge(u32* out, u32 rounds) {
    if (threadIdx.x >= 30) { out[global_id()] = 55 + global_id() % 100; return; }
    u64 table[15000];
    out[global_id()] = tally(table, rounds);
  })";

TEST_CASE("local arrays of 16 KiB and more") {
  const Module module = compile(local_arrays);
  for (const auto& [kernel, blocks] : {std::pair{"bytes", 2u}, {"several", 20u}, {"huge", 300u}}) {
    INFO(std::string(kernel));
    for (int time = 0; time < 2; ++time) {
      const Buffer<u32> out(blocks * 32);
      module.run(kernel, {blocks, 32}, out, 10u);
      check_each(out, [](u32 i) { return 55 + i % 100; });
    }
  }
}

// The rig's driver has no such limit.
TEST_CASE("Vulkan's code asks the driver for no array of 16 KiB") {
  const std::string code = compile_to(
      "__global__ void k(int* x) { unsigned char t[16384]; memset(t, 0, sizeof t); t[x[0]] = 1; x[0] = t[x[1]]; }",
      "vulkan", PK_FORMAT_ASSEMBLY);
  CHECK(code.find("_ptr_Function__arr") == std::string::npos);
  CHECK(code.find("OpSpecConstant %uint 16384") != std::string::npos);
}

TEST_CASE("SPIR-V refuses more than 512 KiB of local variables, and names the largest") {
  const char* source = R"(__global__ void k(int* x) {
    int small[40000], table[100000];
    small[x[0]] = table[x[1]] = x[2];
    x[0] = small[x[3]] + table[x[4]];
  })";
  for (const char* target : {"vulkan", "level_zero"}) {
    for (const char* part : {"`table`", "560000 bytes", "512 KiB"})
      CHECK_THROWS_WITH(compile_to(source, target, PK_FORMAT_NATIVE), doctest::Contains(part));
  }
}

// clang-format off
HOST_AND_DEVICE(call_trees,
  struct Pair { u64 first, second; };
  template <int depth> __noinline__ __device__ u64 either(u64 a, u64 b) {
    if constexpr (depth == 0) return a * a + b;
    else if (a >> depth % 13 & 1) return either<depth - 1>(a * 3 + 1, b) + depth;
    else return either<depth - 1>(a ^ b, b + depth) * 5;
  }
  template <int depth> __noinline__ __device__ Pair both(Pair pair, u64* log) {
    u64 own[2] = {pair.first, depth};
    if constexpr (depth > 0) {
      for (u32 i = 0; i < 1 + (pair.first % 11 == 0); ++i) pair = both<depth - 1>({pair.second + i, pair.first * 7}, own + i);
      if (pair.second % 9 == 0) pair.first += both<depth - 1>(pair, log).second;
    }
    *log += own[pair.first % 2];
    return {pair.first + own[0], pair.second ^ own[1]};
  }
  __device__ u64 branching(u64 a, u64 b) { return either<24>(a, b); }
  __device__ u64 looping(u64 a, u64 b) { u64 log = 0; return both<12>({a, b}, &log).first + log; }
)
// clang-format on

TEST_CASE("a deep tree of calls") { compare_with_host(call_trees, {NAMED(branching), NAMED(looping)}); }

TEST_CASE("SPIR-V for a tree of calls grows with the source") {
  const auto size_at = [](int depth) {
    const std::string function = "either<" + std::to_string(depth) + ">";
    return compile_to_text(call_trees, function, "vulkan", PK_FORMAT_NATIVE).size();
  };
  CHECK(size_at(12) < 3 * size_at(9));
  CHECK(size_at(120) < 12 * size_at(12));
}

TEST_CASE("SPIR-V refuses a tree of calls that it must inline and can't") {
  std::string source = "__device__ int f0(int x) { return __shfl_xor_sync(~0u, x, 1); }";
  for (int depth = 1; depth <= 40; ++depth) {
    const std::string below = "f" + std::to_string(depth - 1);
    source +=
        "__noinline__ __device__ int f" + std::to_string(depth) + "(int x) { return " + below + "(" + below + "(x)); }";
  }
  CHECK_THROWS_WITH(
      compile_to((source + "__global__ void k(int* x) { *x = f40(*x); }").c_str(), "vulkan", PK_FORMAT_NATIVE),
      doctest::Contains("once its calls are inlined"));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
