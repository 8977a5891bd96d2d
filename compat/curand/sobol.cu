// Sobol's sequence. The output holds all the points' first dimension, then all their second, and so on.
#include <optional>
#include <vector>

#include "directions.hpp"
#include "generator.cuh"

namespace pk::rand {
namespace {

// Every 2^shift-th point of one dimension. Their Gray codes differ in just two bits.
template <class Word, class Shape>
struct DrawPoints {
  __host__ __device__ void operator()(uint64_t thread) const {
    constexpr int width = 8 * sizeof(Word);
    const uint64_t dimension = thread >> shift, stride = uint64_t{1} << shift;
    const Word* own = directions + dimension * width;
    const Word low_change = shift != 0 ? own[shift - 1] : 0;
    Word point = detail::sobol_point(own, Word(position + thread % stride));
    for (uint64_t index = thread % stride; index < count; index += stride) {
      request.output[dimension * count + index] = request.shape.of_point(point);
      point ^= low_change ^ own[__builtin_ctzg(Word((position + index + stride) & -stride), width - 1)];
    }
  }

  const Word* directions;
  uint64_t position;
  Request<Shape> request;
  uint64_t count;
  int shift;
};

template <class Word>
class Sobol final : public curandGenerator_st {
 public:
  Sobol() { dimensions = 1; }

  bool takes_ordering(curandOrdering_t wanted) const override { return wanted == CURAND_ORDERING_QUASI_DEFAULT; }

  void start() override {
    if (dimensions <= known_dimensions_) return;
    std::vector<Word> words(dimensions * width);
    for (unsigned dimension = 0; dimension < dimensions; ++dimension)
      write_directions(dimension, &words[dimension * width]);
    known_dimensions_ = 0;
    Word* const kept = directions_.emplace(words.size(), is_on_host).get();
    if (is_on_host) {
      std::copy(words.begin(), words.end(), kept);
    } else {
      require(cudaMemcpyAsync(kept, words.data(), words.size() * sizeof(Word), cudaMemcpyHostToDevice, stream) ==
                  cudaSuccess,
              CURAND_STATUS_INITIALIZATION_FAILED);
    }
    known_dimensions_ = dimensions;
  }

  void generate(const AnyRequest& request, size_t count) override {
    require(count % dimensions == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    visit_fitting<Word>(request, [&](const auto& each) { draw(each, count / dimensions); });
  }

 private:
  static constexpr size_t width = 8 * sizeof(Word);

  template <class Shape>
  void draw(const Request<Shape>& request, uint64_t count) {
    constexpr uint64_t enough_threads = 1 << 18;
    int shift = 0;
    while (!is_on_host && uint64_t{dimensions} << shift < enough_threads && uint64_t{2} << shift <= count) ++shift;
    for_each(uint64_t{dimensions} << shift,
             DrawPoints<Word, Shape>{directions_->get(), position, request, count, shift});
    position += count;
  }

  std::optional<Memory<Word>> directions_;
  unsigned known_dimensions_ = 0;
};

}  // namespace

std::unique_ptr<curandGenerator_st> make_sobol32() { return std::make_unique<Sobol<unsigned>>(); }
std::unique_ptr<curandGenerator_st> make_sobol64() { return std::make_unique<Sobol<unsigned long long>>(); }

}  // namespace pk::rand
