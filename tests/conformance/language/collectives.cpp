// Subgroup and block reductions and scans, against serial folds.
#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

// Products of matrices show operands that were swapped. Bytes show damage to neighbours.
// clang-format off
HOST_AND_DEVICE(operators,
  struct Matrix {
    u32 a, b, c, d;
    __device__ Matrix(u32 seed) : a(1 + seed * (seed >> 8)), b(seed), c(seed >> 8), d(1) {}
    __device__ Matrix operator+(Matrix other) const {
      Matrix product = *this;
      product.a = a * other.a + b * other.c;
      product.b = a * other.b + b * other.d;
      product.c = c * other.a + d * other.c;
      product.d = c * other.b + d * other.d;
      return product;
    }
    __device__ explicit operator u32() const { return a + 3 * b + 5 * c + 7 * d; }
  };
)
// clang-format on

const Module& collective_kernels() {
  static const Module module = compile(std::string("\n#include <polykern/kernel.h>\n") + operators + R"(
    template <class T> __global__ void all(const u64* seeds, u32* out, u32 count) {
      const u32 t = threadIdx.x + blockDim.x * threadIdx.y;
      if (t >= count) return;
      const T value = u32(seeds[blockIdx.x * count + t]), initial = 77u;
      out += 6 * (blockIdx.x * count + t);
      out[0] = u32(pk::block_reduce(value));
      out[1] = u32(pk::block_inclusive_scan(value));
      out[2] = u32(pk::block_exclusive_scan(value, initial));
      out[3] = u32(pk::subgroup_reduce(value));
      out[4] = u32(pk::subgroup_inclusive_scan(value, [](T a, T b) { return T(a + b); }));
      out[5] = u32(pk::subgroup_exclusive_scan(value, initial));
    }
    __global__ void rounds(double* out) {
      double sum = 0;
      for (int round = 0; round < 20; ++round) sum += pk::block_reduce(round * 0.5 - threadIdx.x, pk::maximum());
      out[threadIdx.x] = sum + pk::block_reduce(threadIdx.x + 3.0, pk::minimum());
    }
    __global__ void lanes(u32* out) {
      out += 4 * threadIdx.x;
      out[0] = pk::subgroup_size();
      out[1] = pk::subgroup_index() * pk::subgroup_size() + pk::subgroup_lane();
      out[2] = pk::subgroup_shuffle(u64(threadIdx.x) << 32, 0) >> 32;
      out[3] = __popcll(pk::subgroup_ballot(threadIdx.x != 0));
    }
    __global__ void gap(int* out) {
      if (threadIdx.x == 1) return;
      out[0] = pk::block_reduce(1);
    })",
                                       {.instantiations = {"all<Matrix>", "all<u8>"}});
  return module;
}

template <class T>
void check_collectives(const char* kernel, Dim block, u32 count) {
  INFO(std::string(kernel), " with ", count, " of ", block.x, " by ", block.y, " threads");
  const std::vector<u64> seeds = random_words(2 * count);
  const Buffer<u32> out(6 * seeds.size());
  collective_kernels().run(kernel, {2, block}, Buffer<u64>(seeds), out, count);

  std::vector<u32> expected(6 * seeds.size());
  const auto fold = [&](u32 first, u32 last, u32 column) {
    T inclusive = u32(seeds[first]);
    T exclusive = 77u;
    for (u32 t = first; t < last; ++t) {
      if (t != first) inclusive = inclusive + T(seeds[t]);
      expected[6 * t + column + 1] = u32(inclusive);
      expected[6 * t + column + 2] = u32(exclusive);
      exclusive = exclusive + T(seeds[t]);
    }
    for (u32 t = first; t < last; ++t) expected[6 * t + column] = u32(inclusive);
  };
  const u32 width = device_info().subgroup_size;
  for (const u32 start : {0u, count}) {
    fold(start, start + count, 0);
    for (u32 first = 0; first < count; first += width) fold(start + first, start + std::min(first + width, count), 3);
  }
  check_values(out, expected);
}

TEST_CASE("reductions and scans keep the threads' order, in blocks of any size") {
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(collective_kernels().kernel("all<Matrix>").get(), &info));
  for (const u32 size : {1u, 7u, 33u, 128u, 333u, info.max_block_threads})
    check_collectives<Matrix>("all<Matrix>", size, size);
  check_collectives<Matrix>("all<Matrix>", {10, 10}, 100);
  check_collectives<u8>("all<u8>", 200, 200);
}

TEST_CASE("a block's last threads may return before a reduction, and a gap is reported") {
  for (const u32 count : {1, 31, 64, 100}) check_collectives<Matrix>("all<Matrix>", 128, count);
  fails(collective_kernels().try_run("gap", {1, 128}, Buffer<int>(1)), PK_ERROR_KERNEL_FAULT, {"gap", "reduction"});
}

TEST_CASE("reductions may follow each other with no barrier between") {
  const Buffer<double> out(256);
  collective_kernels().run("rounds", {1, 256}, out);
  check_each(out, [](u32) { return 98; });
}

TEST_CASE("subgroups have the width that the device reports") {
  const u32 width = device_info().subgroup_size;
  const Buffer<u32> out(4 * 128);
  collective_kernels().run("lanes", {1, 128}, out);
  check_each(out,
             [&](u32 i) { return std::array{width, i / 4, i / 4 / width * width, width - (i / 4 < width)}[i % 4]; });
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language
