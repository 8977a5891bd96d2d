// Complex and random numbers.
#include <complex>
#include <set>

#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

template <class Real>
void check_complex(const char* kernel) {
  static const Module module = compile(R"(
    #include <cuComplex.h>
    #include <polykern/kernel.h>
    template <class Real> __global__ void functions(pk::complex<Real> a, pk::complex<Real> b, Real huge, pk::complex<Real>* out) {
      pk::complex<Real> c = a;
      c += b, c *= 2, c -= 1, c /= b;
      const cuDoubleComplex d = cuCdiv(cuCfma(make_cuDoubleComplex(a.re, a.im), cuConj({b.re, b.im}), {1, 0}), {0, 2});
      const pk::complex<Real> results[] = {
        a + b, a - b, a * b, a / b, 2 / a, c, conj(-a), {abs(a), arg(a)}, norm(a), pk::polar(b.re * b.re, b.im), exp(a), log(a),
        sin(a), cos(a), sqrt(a), pow(a, b), a * huge / (b * huge), sqrt(a * huge), sqrt(a * 0) + 1, {Real(d.x), Real(d.y)}};
      for (pk::complex<Real> result : results) *out++ = result;
    })",
                                       {.instantiations = {"functions<float>", "functions<double>"}});
  using Exact = std::complex<long double>;
  const Real huge = std::numeric_limits<Real>::max() / 16;
  for (const auto& [a, b] :
       {std::pair<Exact, Exact>{{1.5, -2}, {0.25, 3}}, {{-4, 0}, {2, -0.5}}, {{-0.75, -0.125}, {-1, 0}}}) {
    const long double scale = huge;
    const std::vector<Exact> expected = {a + b,    a - b,
                                         a * b,    a / b,
                                         2.0L / a, ((a + b) * 2.0L - 1.0L) / b,
                                         conj(-a), {abs(a), arg(a)},
                                         norm(a),  std::polar(b.real() * b.real(), b.imag()),
                                         exp(a),   log(a),
                                         sin(a),   cos(a),
                                         sqrt(a),  pow(a, b),
                                         a / b,    sqrt(a * scale),
                                         1,        (a * conj(b) + 1.0L) / Exact(0, 2)};
    const Buffer<std::complex<Real>> out(expected.size());
    module.run(kernel, {1, 1}, std::complex<Real>(a), std::complex<Real>(b), huge, out);
    const std::vector<std::complex<Real>> actual = out.read();
    for (size_t i = 0; i < expected.size(); ++i) {
      INFO(std::string(kernel), ", result ", i, " for ", a.real());
      CHECK(abs(Exact(actual[i]) - expected[i]) <= 16 * std::numeric_limits<Real>::epsilon() * abs(expected[i]));
    }
  }
}

TEST_CASE("complex numbers agree with the host's") {
  check_complex<float>("functions<float>");
  check_complex<double>("functions<double>");
}

const Module& random_kernels() {
  static const Module module = compile(R"(
    #include <cuda_bf16.h>
    #include <polykern/kernel.h>
    __global__ void block(const uint4* counters, const uint2* keys, uint4* out) {
      out[threadIdx.x] = pk::philox4x32(counters[threadIdx.x], keys[threadIdx.x]);
    }
    __global__ void seeded(u64 seed, u64 stream, u64 skip, u32* out) {
      pk::philox random(seed, stream + global_id(), skip);
      for (int i = 0; i < 8; ++i) out[8 * global_id() + i] = random.next32();
    }
    __global__ void unseeded(u64* out) { out[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x] = pk::philox().next64(); }
    __device__ __noinline__ u64 noise() { return pk::philox().next64(); }
    __global__ void many_unseeded(u64* out, int rounds) {
      out += global_id() * (rounds + 1);
      for (int round = 0; round < rounds; ++round) out[round] = noise();
      __syncthreads();
      out[rounds] = pk::philox().next64();
    }
    __global__ void one_double(double* out) { out[threadIdx.x] = pk::philox().uniform<double>(); }
    __global__ void ramp(float* out) { out[global_id()] = global_id() % 1000; }
    __global__ void row_products(const float* matrix, float* out) {
      __shared__ float products[1000];
      products[threadIdx.x] = matrix[global_id()] * matrix[1];
      __syncthreads();
      if (threadIdx.x != 0) return;
      float sum = 0;
      for (const float product : products) sum += product;
      out[blockIdx.x] = sum;
    }
    __global__ void draws(u64 stream, u64 skip, double* out) {
      const pk::philox random(0, stream + global_id(), skip);
      const auto fresh = [&] { return random; };
      out += global_id();
      const u32 count = gridDim.x * blockDim.x;
      out[0] = fresh().uniform<float>();
      out[count] = fresh().uniform<double>();
      out[2 * count] = fresh().uniform<half>();
      out[3 * count] = fresh().uniform<nv_bfloat16>();
      out[4 * count] = fresh().normal<float>();
      out[5 * count] = fresh().normal<double>();
    })");
  return module;
}

TEST_CASE("Philox gives Random123's known answers") {
  const Buffer<u32> counters(
      std::vector<u32>{0, 0, 0, 0, ~0u, ~0u, ~0u, ~0u, 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344});
  const Buffer<u32> keys(std::vector<u32>{0, 0, ~0u, ~0u, 0xa4093822, 0x299f31d0});
  const Buffer<u32> out(12);
  random_kernels().run("block", {1, 3}, counters, keys, out);
  check_values(out, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd,
                     0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

std::vector<u32> seeded(const Shape& shape, u64 seed, u64 stream, u64 skip) {
  const Buffer<u32> out(8 * shape.grid.x * shape.block.x);
  random_kernels().run("seeded", shape, seed, stream, skip, out);
  return out.read();
}

TEST_CASE("a seeded generator depends on its seed, stream and position alone") {
  const Buffer<u32> blocks(8);
  random_kernels().run("block", {1, 2}, Buffer<u32>(std::vector<u32>{~0u, 0, 3, 4, 0, 1, 3, 4}),
                       Buffer<u32>(std::vector<u32>{1, 2, 1, 2}), blocks);
  const std::vector<u32> words = seeded({1, 1}, 0x200000001, 0x400000003, 4 * u64{~0u});
  check_values(blocks, words);
  CHECK(seeded({1, 1}, 0x200000001, 0x400000003, 4 * u64{~0u} + 3)[2] == words[5]);
  check_equal(seeded({6, 10}, 42, 0, 0), seeded({2, 30}, 42, 0, 0));
}

TEST_CASE("an unseeded generator differs from thread to thread and from launch to launch") {
  std::set<u64> seen;
  const Buffer<u64> out(600);
  for (int launch = 0; launch < 10; ++launch) {
    random_kernels().run("unseeded", {{2, 3}, 100}, out);
    for (const u64 word : out.read()) seen.insert(word);
  }
  CHECK(seen.size() == 6000);
}

TEST_CASE("each unseeded generator that a thread makes has its own sequence") {
  const Buffer<u64> out(400);
  random_kernels().run("many_unseeded", {2, 50}, out, 3);
  const std::vector<u64> words = out.read();
  CHECK(std::set(words.begin(), words.end()).size() == words.size());
}

TEST_CASE("unseeded generators differ in a recursive function too" * only_if(has_recursion)) {
  const Module module(R"(
    #include <polykern/kernel.h>
    __device__ void fill(unsigned long long* out, int count) {
      if (count == 1) return void(*out = pk::philox().next64());
      fill(out, count / 2);
      fill(out + count / 2, count / 2);
    }
    __global__ void tree(unsigned long long* out, int count) { fill(out + threadIdx.x * count, count); })",
                      {.portable = false});
  const Buffer<u64> out(80);
  module.run("tree", {1, 10}, out, 8);
  const std::vector<u64> words = out.read();
  CHECK(std::set(words.begin(), words.end()).size() == words.size());
}

TEST_CASE("an unseeded generator does not repeat after kernels that leave the same shared memory") {
  const Buffer<float> matrix(1000 * 1000), sums(1000);
  const Buffer<double> out(1000);
  std::set<double> seen;
  for (int round = 0; round < 10; ++round) {
    random_kernels().run("ramp", {1000, 1000}, matrix);
    random_kernels().run("row_products", {1000, 1000}, matrix, sums);
    random_kernels().run("one_double", {1, 1000}, out);
    seen.insert(out.read()[99]);
  }
  CHECK(sums.read()[99] == 499'500);
  CHECK(seen.size() == 10);
}

TEST_CASE("uniform and normal draws have the right range and moments") {
  constexpr u32 count = 1 << 14;
  const Buffer<double> out(6 * count);
  random_kernels().run("draws", {count / 128, 128}, u64{0}, u64{0}, out);
  const std::vector<double> draws = out.read();
  for (u32 kind = 0; kind < 6; ++kind) {
    INFO("kind ", kind);
    const bool uniform = kind < 4;
    double mean = 0;
    double square = 0;
    u32 outside = 0;
    for (u32 i = kind * count; i < (kind + 1) * count; ++i) {
      mean += draws[i] / count;
      square += draws[i] * draws[i] / count;
      outside += uniform ? draws[i] < 0 || draws[i] >= 1 : std::fabs(draws[i]) > 6;
    }
    CHECK(outside == 0);
    // Four standard errors.
    CHECK(std::fabs(mean - (uniform ? 0.5 : 0)) < (uniform ? 0.01 : 0.032));
    CHECK(std::fabs(square - mean * mean - (uniform ? 1.0 / 12 : 1)) < (uniform ? 0.003 : 0.045));
  }
}

TEST_CASE("the least and the greatest random words give draws in range") {
  // In stream 0 of seed 0, the words at these positions have their top 24 bits all clear or all set.
  for (const auto& [position, uniform] : {std::pair<u64, double>{59535980, 0}, {9320226, 1 - 0x1p-24}}) {
    const Buffer<double> out(6);
    random_kernels().run("draws", {1, 1}, u64{0}, position, out);
    const std::vector<double> draws = out.read();
    CHECK(draws[0] == uniform);
    CHECK(std::max(draws[2], draws[3]) < 1);
    CHECK(std::isfinite(draws[4]));
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language
