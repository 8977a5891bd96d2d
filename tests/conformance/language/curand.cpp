// cuRAND's device functions. The expected values come from the same source with cuRAND 10.4's header, on the host.
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>

#include "support/harness.hpp"

namespace pk::test {
namespace {

TEST_SUITE_BEGIN("language");

bool has_doubles() { return has_feature(PK_FEATURE_FLOAT64); }

// Its kernels take seconds to compile for each target.
bool draws_all() { return has_doubles() && (is_cpu_backend() || std::getenv("POLYKERN_TEST_FULL") != nullptr); }

constexpr const char* draws = R"(
  #include <curand_kernel.h>
  using u64 = unsigned long long;

  // A digest of what must be exact, and a weighted sum of what is rounded.
  struct Draws {
    __device__ void word(u64 value) { digest = (digest ^ value) * 0x100000001b3 + (digest >> 29); }
    __device__ void unit(double value) { word(value * 0x1p60); }
    __device__ void near(double value) { sum += value * (1 + ++count % 7); }
    template <class Two> __device__ void near2(Two two) { near(two.x), near(two.y); }
    template <class Four> __device__ void near4(Four four) { near2(four), near(four.z), near(four.w); }
    u64 digest, count;
    double sum;
  };

  template <class State> __device__ void common(Draws& out, State* state) {
    out.word(curand(state)), out.unit(curand_uniform(state)), out.unit(curand_uniform_double(state));
    out.near(curand_normal(state)), out.near(curand_normal_double(state));
    out.near(curand_log_normal(state, 0.5f, 0.25f)), out.near(curand_log_normal_double(state, 0.5, 0.25));
  }

  template <class State> __device__ Draws pseudo(u64 seed, u64 subsequence, u64 offset, State& state) {
    Draws out{sizeof state * 100 + alignof(State)};
    curand_init(seed, subsequence, offset, &state);
    #pragma nounroll
    for (int round = 0; round < 5; ++round) {
      common(out, &state);
      out.near(curand_normal(&state)), out.near(curand_normal(&state));
      out.near2(curand_normal2(&state)), out.near2(curand_log_normal2_double(&state, 0, 1));
      out.word(curand_poisson(&state, round % 2 != 0 ? 3.5 : 5000));
      skipahead(offset + round, &state), skipahead_sequence(subsequence + round, &state);
    }
    return out;
  }

  __device__ Draws draw(int kind, u64 seed, u64 subsequence, u64 offset) {
    if (kind == 0) {
      curandState state;
      return pseudo(seed, subsequence, offset, state);
    }
    if (kind == 1) {
      curandStateMRG32k3a_t state;
      return pseudo(seed, subsequence >> 13, offset, state);
    }
    if (kind == 2) {
      curandStatePhilox4_32_10_t state;
      Draws out = pseudo(seed, subsequence, offset, state);
      #pragma nounroll
      for (int round = 0; round < 4; ++round, curand(&state)) {
        const uint4 words = curand4(&state);
        out.word(words.x), out.word(words.y), out.word(words.z), out.word(words.w);
        out.unit(curand_uniform4(&state).z), out.unit(curand_uniform4_double(&state).w);
        out.near4(curand_normal4(&state)), out.near4(curand_log_normal4_double(&state, 0, 1));
      }
      out.word(curand_poisson4(&state, 7).z);
      return out;
    }
    curandDirectionVectors32_t narrow;
    curandDirectionVectors64_t wide;
    for (int bit = 0; bit < 64; ++bit) wide[bit] = (seed * (bit + 3) | 1) << (63 - bit), narrow[bit / 2] = wide[bit / 2] >> 32;
    curandStateSobol32_t plain;
    curandStateScrambledSobol64_t scrambled;
    Draws out{sizeof plain + sizeof scrambled};
    curand_init(narrow, offset, &plain), curand_init(wide, subsequence, offset, &scrambled);
    for (int round = 0; round < 3; ++round) {
      out.word(curand(&plain)), out.unit(curand_uniform(&plain)), out.unit(curand_uniform_double(&plain));
      out.word(curand(&scrambled)), out.unit(curand_uniform(&scrambled)), out.unit(curand_uniform_double(&scrambled));
      skipahead(77, &plain), skipahead(offset, &scrambled);
    }
    return out;
  }

  // Each thread has a start of its own, and thread 0 has all zeros.
  __device__ Draws draw_for(int kind, u64 thread) {
    const u64 bits = thread * 0x9e3779b97f4a7c15;
    return thread == 1 ? draw(kind, ~0ull, ~0ull, ~0ull - 2) : draw(kind, bits, bits * 3 >> thread % 64, bits * 5 >> thread / 2 % 64);
  }

  __global__ void run(u64* digests, double* sums) {
    const Draws drawn = draw_for(KIND, threadIdx.x);
    digests[threadIdx.x] = drawn.digest;
    sums[threadIdx.x] = drawn.sum;
  })";

TEST_CASE("cuRAND's generators give NVIDIA's numbers" * only_if(draws_all)) {
  const std::vector<std::pair<uint64_t, double>> expected{{0xa51b245b58049757, 13106.2257},
                                                          {0x8aff0fd9d58289a7, 12549.9275},
                                                          {0x401b6a97c6dd5ecf, 21161.6150},
                                                          {0xbafe1b14069275fb, 0.0000}};
  for (size_t kind = 0; kind < expected.size(); ++kind) {
    INFO("kind ", kind);
    const Buffer<uint64_t> digests(96);
    const Buffer<double> sums(96);
    Module("#define KIND " + std::to_string(kind) + draws).run("run", {1, 96}, digests, sums);
    const auto total = [](const auto& values) { return std::reduce(values.begin(), values.end()); };
    CHECK(total(digests.read()) == expected[kind].first);
    CHECK(std::abs(total(sums.read()) - expected[kind].second) < 0.05);
  }
}

TEST_CASE("XORWOW's jumps are its steps, in every place of the count") {
  const Module module(R"(
    #include <curand_kernel.h>
    __device__ void jump(int is_long, unsigned long long count, curandState* state) {
      is_long ? skipahead_sequence(count, state) : skipahead(count, state);
    }
    // Each entry of the tables is the one before it and one more unit of its place.
    __global__ void run(unsigned* agree) {
      const unsigned place = threadIdx.x / 15, digit = threadIdx.x % 15 + 1, is_long = blockIdx.x;
      curandState whole, parts;
      curand_init(threadIdx.x, 0, 0, &whole);
      parts = whole;
      const unsigned long long unit = 1ull << 4 * place;
      jump(is_long, digit * unit, &whole);
      jump(is_long, digit * unit - 1, &parts);
      if (!is_long) curand(&parts);
      for (int part = 0; is_long && part < 16; ++part) skipahead(1ull << 63, &parts);
      agree[is_long * 240 + threadIdx.x] = curand(&whole) == curand(&parts) && curand_uniform(&whole) > 0;
    })");
  const Buffer<uint32_t> agree(480);
  module.run("run", {2, 240}, agree);
  CHECK(agree.read() == std::vector<uint32_t>(480, 1));
}

TEST_CASE("cuRAND's Poisson and quasi-random normal numbers have their distributions" * only_if(has_doubles)) {
  const Module module(R"(
    #include <curand_kernel.h>
    __global__ void count(unsigned* counts, double mean) {
      curandStatePhilox4_32_10_t state;
      curand_init(1, blockIdx.x * blockDim.x + threadIdx.x, 0, &state);
      counts[blockIdx.x * blockDim.x + threadIdx.x] = curand_poisson(&state, mean);
    }
    // The first dimension of Sobol's sequence.
    __global__ void normal(double* values) {
      curandDirectionVectors32_t directions;
      for (int bit = 0; bit < 32; ++bit) directions[bit] = 1u << (31 - bit);
      curandStateSobol32_t state;
      curand_init(directions, 1, &state);
      values[0] = curand_normal(&state), values[1] = curand_normal(&state), values[2] = curand_normal_double(&state);
    })");
  for (const double mean : {64.0, 900.0}) {
    constexpr uint32_t count = 1 << 16;
    const Buffer<uint32_t> counts(count);
    module.run("count", {count / 256, 256}, counts, mean);
    std::map<uint32_t, double> seen;
    for (const uint32_t value : counts.read()) seen[value] += 1.0 / count;
    // Kolmogorov and Smirnov's test.
    double gap = 0;
    double largest_gap = 0;
    for (uint32_t value = 0; value < 2 * mean; ++value) {
      gap += seen[value] - std::exp(value * std::log(mean) - mean - std::lgamma(value + 1));
      largest_gap = std::max(largest_gap, std::abs(gap));
    }
    CHECK(largest_gap < 1.95 / std::sqrt(count));
  }
  const Buffer<double> values(3);
  module.run("normal", {1, 1}, values);
  const std::array quantiles{0.5, 0.75, 0.25};
  for (size_t index = 0; index < 3; ++index) {
    CHECK(std::erfc(-values.read()[index] / std::sqrt(2)) / 2 == doctest::Approx(quantiles.at(index)));
  }
}

}  // namespace
}  // namespace pk::test
