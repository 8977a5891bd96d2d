// cuRAND's host calls. The expected values are those of NVIDIA's host generators, and the device must agree with the
// host.
#include <curand_kernel.h>
#include <math.h>

#include <vector>

#include "check.h"

#define DONE(...) EQUAL((__VA_ARGS__), CURAND_STATUS_SUCCESS)

struct Summary {
  unsigned long long digest;  // of what is exact
  double sum;                 // of what is rounded
};

// Each call leaves the generator at an odd place, and the long ones go round all of its subsequences.
Summary summarize(curandRngType_t type, bool is_on_host, cudaStream_t stream) {
  const size_t most = 270001;
  std::vector<double> host(most);
  double* const output = is_on_host ? host.data() : device_array<double>(most);
  unsigned* const words = reinterpret_cast<unsigned*>(output);
  float* const floats = reinterpret_cast<float*>(output);
  Summary summary = {};
  const auto fetch = [&](auto sample, size_t count) {
    std::vector<decltype(sample)> values(count);
    if (is_on_host) memcpy(values.data(), output, count * sizeof sample);
    if (!is_on_host) OK(cudaMemcpyAsync(values.data(), output, count * sizeof sample, cudaMemcpyDeviceToHost, stream));
    if (!is_on_host) OK(cudaStreamSynchronize(stream));
    return values;
  };
  const auto exact = [&](size_t word_count) {
    for (const unsigned word : fetch(0u, word_count)) summary.digest = summary.digest * 1000003 + word;
  };
  const auto near = [&](auto sample, size_t count) {
    size_t index = 0;
    for (const auto value : fetch(sample, count)) summary.sum += value * (1 + index++ % 7);
  };

  curandGenerator_t generator = nullptr;
  DONE((is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type));
  if (!is_on_host) DONE(curandSetStream(generator, stream));
  DONE(curandGenerate(generator, words, 7)), exact(7);
  DONE(curandSetPseudoRandomGeneratorSeed(generator, 0x123456789abc));
  DONE(curandGenerateUniformDouble(generator, output, most)), exact(2 * most);
  DONE(curandGenerateNormal(generator, floats, 1002, 1, 2)), near(0.f, 1002);
  DONE(curandGenerateUniform(generator, floats, most)), exact(most);
  DONE(curandSetGeneratorOffset(generator, 1000003));
  DONE(curandGenerateNormalDouble(generator, output, 9002, 1, 2)), near(0.0, 9002);
  DONE(curandGenerateLogNormal(generator, floats, 502, 0, 0.5)), near(0.f, 502);
  DONE(curandGenerateLogNormalDouble(generator, output, 502, 0, 0.5)), near(0.0, 502);
  DONE(curandGeneratePoisson(generator, words, 20001, 30));
  double first = 0, second = 0;
  for (const double count : fetch(0u, 20001)) first += count / 20001, second += (count - 30) * (count - 30) / 20001;
  HOLDS(fabs(first - 30) < 0.15 && fabs(second - 30) < 1.2);
  DONE(curandGenerate(generator, words, 5001)), exact(5001);
  DONE(curandDestroyGenerator(generator));
  if (!is_on_host) OK(cudaFree(output));
  return summary;
}

unsigned long long sobol_digest(curandRngType_t type, bool is_on_host) {
  const size_t count = 3 * 100001;
  std::vector<unsigned> words(2 * count);
  void* const output = is_on_host ? static_cast<void*>(words.data()) : device_array<double>(count);
  const bool is_wide = type == CURAND_RNG_QUASI_SOBOL64;
  curandGenerator_t generator = nullptr;
  DONE((is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type));
  DONE(curandSetQuasiRandomGeneratorDimensions(generator, 3));
  DONE(curandSetGeneratorOffset(generator, is_wide ? 0x123456789abc : 0x12345678));
  EQUAL(curandGenerateUniform(generator, static_cast<float*>(output), 4), CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  DONE(is_wide ? curandGenerateLongLong(generator, static_cast<unsigned long long*>(output), count)
               : curandGenerate(generator, static_cast<unsigned*>(output), count));
  DONE(curandGenerateUniformDouble(generator, static_cast<double*>(output), 30));
  DONE(curandDestroyGenerator(generator));
  if (!is_on_host) OK(cudaMemcpy(words.data(), output, count * sizeof(double), cudaMemcpyDeviceToHost));
  unsigned long long digest = 0;
  for (const unsigned word : words) digest = digest * 1000003 + word;
  return digest;
}

unsigned long long directions_digest() {
  curandDirectionVectors64_t* vectors = nullptr;
  DONE(curandGetDirectionVectors64(&vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
  unsigned long long digest = 0;
  for (int dimension = 0; dimension < 20000; ++dimension) {
    for (const unsigned long long word : vectors[dimension]) digest = digest * 1000003 + word + (word >> 32);
  }
  return digest;
}

__global__ void first_words(unsigned* words) {
  curandState state;
  curand_init(5, threadIdx.x, 0, &state);
  words[threadIdx.x] = curand(&state);
}

int main() {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const struct {
    curandRngType_t type;
    Summary summary;
  } expected[] = {{CURAND_RNG_PSEUDO_DEFAULT, {0xb871c13c338f5e66, 44541.849}},
                  {CURAND_RNG_PSEUDO_PHILOX4_32_10, {0x5b9fba5136382bfc, 46205.443}},
                  {CURAND_RNG_PSEUDO_MRG32K3A, {0x2852be387f2b1eb4, 44307.505}}};
  for (const auto& [type, wanted] : expected) {
    for (const bool is_on_host : {true, false}) {
      // Its kernels take seconds to compile.
      const bool is_large = type == CURAND_RNG_PSEUDO_MRG32K3A && getenv("POLYKERN_TEST_FULL") == nullptr;
      if (!is_on_host && is_large) continue;
      const Summary got = summarize(type, is_on_host, stream);
      EQUAL(got.digest, wanted.digest);
      HOLDS(fabs(got.sum - wanted.sum) < 0.05);
    }
  }

  EQUAL(directions_digest(), 0x902b1e56482e0eb1);
  for (const bool is_on_host : {true, false}) {
    EQUAL(sobol_digest(CURAND_RNG_QUASI_SOBOL32, is_on_host), 0x4777a79950e0b25b);
    EQUAL(sobol_digest(CURAND_RNG_QUASI_SOBOL64, is_on_host), 0x98f1f1f87ddfc47d);
  }

  curandGenerator_t generator = nullptr;
  unsigned words[4];
  float floats[3];
  DONE(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_XORWOW));
  DONE(curandSetPseudoRandomGeneratorSeed(generator, 5));
  DONE(curandGenerate(generator, words, 4));
  EQUAL(curandGenerateNormal(generator, floats, 3, 0, 1), CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  EQUAL(curandGeneratePoisson(generator, words, 1, -1), CURAND_STATUS_OUT_OF_RANGE);
  EQUAL(curandSetGeneratorOrdering(generator, CURAND_ORDERING_QUASI_DEFAULT), CURAND_STATUS_OUT_OF_RANGE);
  DONE(curandDestroyGenerator(generator));
  EQUAL(curandGenerate(nullptr, words, 1), CURAND_STATUS_NOT_INITIALIZED);
  EQUAL(curandCreateGeneratorHost(&generator, curandRngType_t(5)), CURAND_STATUS_TYPE_ERROR);
  unsigned* on_device = device_array<unsigned>(4);
  first_words<<<1, 4>>>(on_device);
  EQUAL(value_at(on_device + 3), words[3]);
  return finish();
}
