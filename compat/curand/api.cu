// The calls of <curand.h>.
#include <new>
#include <utility>
#include <vector>

#include "directions.hpp"
#include "generator.cuh"

using namespace pk::rand;

namespace {

template <class Body>
curandStatus_t api(Body body) {
  try {
    body();
    return CURAND_STATUS_SUCCESS;
  } catch (curandStatus_t status) {
    return status;
  } catch (const std::bad_alloc&) {
    return CURAND_STATUS_ALLOCATION_FAILED;
  }
}

template <class Body>
curandStatus_t with(curandGenerator_t generator, Body body) {
  return generator != nullptr ? api(body) : CURAND_STATUS_NOT_INITIALIZED;
}

// For a setting that the states depend on.
template <class Body>
curandStatus_t change(curandGenerator_t generator, Body body) {
  return with(generator, [&] {
    body();
    generator->is_started = false;
  });
}

std::unique_ptr<curandGenerator_st> make(curandRngType_t type) {
  switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW:
      return make_xorwow();
    case CURAND_RNG_PSEUDO_MRG32K3A:
      return make_mrg32k3a();
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
      return make_philox();
    case CURAND_RNG_QUASI_DEFAULT:
    case CURAND_RNG_QUASI_SOBOL32:
      return make_sobol32();
    case CURAND_RNG_QUASI_SOBOL64:
      return make_sobol64();
    default:
      throw CURAND_STATUS_TYPE_ERROR;
  }
}

curandStatus_t create(curandGenerator_t* generator, curandRngType_t type, bool is_on_host) {
  return api([&] {
    require(generator != nullptr, CURAND_STATUS_NOT_INITIALIZED);
    *generator = nullptr;
    require(is_on_host || cudaFree(nullptr) == cudaSuccess, CURAND_STATUS_INITIALIZATION_FAILED);
    *generator = make(type).release();
    (*generator)->is_on_host = is_on_host;
  });
}

void start(curandGenerator_st& generator) {
  generator.start();
  generator.is_started = true;
}

template <class Shape>
curandStatus_t generate(curandGenerator_t generator, const Shape& shape, typename Shape::Value* output, size_t count) {
  return with(generator, [&] {
    if (count == 0) return;
    require(output != nullptr, CURAND_STATUS_OUT_OF_RANGE);
    if (!generator->is_started) start(*generator);
    generator->generate(Request<Shape>{shape, output}, count);
  });
}

template <class Word, size_t width>
curandStatus_t get_directions(Word (**vectors)[width], bool is_their_set) {
  return api([&] {
    require(vectors != nullptr && is_their_set, CURAND_STATUS_OUT_OF_RANGE);
    static std::vector<Word> all = [] {
      std::vector<Word> words(most_dimensions * width);
      for (unsigned dimension = 0; dimension < most_dimensions; ++dimension)
        write_directions(dimension, &words[dimension * width]);
      return words;
    }();
    *vectors = reinterpret_cast<Word(*)[width]>(all.data());
  });
}

}  // namespace

curandStatus_t curandGetVersion(int* version) {
  return api([&] {
    require(version != nullptr, CURAND_STATUS_OUT_OF_RANGE);
    *version = CURAND_VERSION;
  });
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return create(generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return create(generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return with(generator, [&] { delete generator; });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return with(generator, [&] { generator->stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  return with(generator, [&] {
    require(generator->dimensions == 0, CURAND_STATUS_TYPE_ERROR);
    if (std::exchange(generator->seed, seed) != seed) generator->is_started = false;
  });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return change(generator, [&] { generator->position = offset; });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  return change(generator, [&] {
    require(generator->takes_ordering(ordering), CURAND_STATUS_OUT_OF_RANGE);
    generator->ordering = ordering;
  });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
  return change(generator, [&] {
    require(generator->dimensions != 0, CURAND_STATUS_TYPE_ERROR);
    require(dimensions != 0 && dimensions <= most_dimensions, CURAND_STATUS_OUT_OF_RANGE);
    generator->dimensions = dimensions;
  });
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** vectors, curandDirectionVectorSet_t set) {
  return get_directions(vectors, set == CURAND_DIRECTION_VECTORS_32_JOEKUO6);
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** vectors, curandDirectionVectorSet_t set) {
  return get_directions(vectors, set == CURAND_DIRECTION_VECTORS_64_JOEKUO6);
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return with(generator, [&] { start(*generator); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* output, size_t count) {
  return generate(generator, Words<unsigned>{}, output, count);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* output, size_t count) {
  return generate(generator, Words<unsigned long long>{}, output, count);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* output, size_t count) {
  return generate(generator, Uniform<float>{}, output, count);
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* output, size_t count) {
  return generate(generator, Uniform<double>{}, output, count);
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* output, size_t count, double mean) {
  if (!(mean > 0 && mean <= 400000)) return CURAND_STATUS_OUT_OF_RANGE;
  return generate(generator, Poisson(mean), output, count);
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* output, size_t count, float mean,
                                    float deviation) {
  return generate(generator, Normal<float>{mean, deviation, false}, output, count);
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* output, size_t count, double mean,
                                          double deviation) {
  return generate(generator, Normal<double>{mean, deviation, false}, output, count);
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* output, size_t count, float mean,
                                       float deviation) {
  return generate(generator, Normal<float>{mean, deviation, true}, output, count);
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* output, size_t count, double mean,
                                             double deviation) {
  return generate(generator, Normal<double>{mean, deviation, true}, output, count);
}
