// XORWOW and MRG32k3a. A fixed number of subsequences, the lanes, take turns at one draw each.
#include <optional>

#include "generator.cuh"

namespace pk::rand {
namespace {

template <class State>
struct Start {
  __host__ __device__ void operator()(uint64_t lane) const {
    curand_init(seed, lane, position / lane_count + (lane < position % lane_count ? 1 : 0), states + lane);
  }

  State* states;
  unsigned lane_count;
  uint64_t seed, position;
};

// One lane's draws.
template <class State, class Shape>
struct Draw {
  __host__ __device__ void operator()(uint64_t first) const {
    State& stored = states[(first_lane + unsigned(first)) % lane_count];
    State state = stored;
#pragma unroll 4
    for (uint64_t index = first; index < count; index += lane_count) {
      request.shape(&state, request.output + index * Shape::width);
    }
    stored = state;
  }

  State* states;
  unsigned lane_count, first_lane;
  Request<Shape> request;
  uint64_t count;
};

template <class State>
class Lanes final : public curandGenerator_st {
 public:
  explicit Lanes(unsigned usual_count) : usual_count_(usual_count) {}

  void start() override {
    if (!states_) states_.emplace(usual_count_, is_on_host);
    for_each(lane_count(), Start<State>{states_->get(), lane_count(), seed, position});
  }

  void generate(const AnyRequest& request, size_t count) override {
    visit_fitting<unsigned>(request, [&](const auto& each) { draw(each, count); });
  }

 private:
  unsigned lane_count() const { return ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 4096 : usual_count_; }

  template <class Shape>
  void draw(Request<Shape> request, size_t count) {
    require(count % Shape::width == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    // The host goes through the output a few rounds at a time, to stay within its caches.
    const uint64_t most = is_on_host ? 8 * lane_count() : UINT64_MAX;
    for (uint64_t left = count / Shape::width; left != 0;) {
      const uint64_t draws = std::min(left, most);
      for_each(std::min<uint64_t>(draws, lane_count()),
               Draw<State, Shape>{states_->get(), lane_count(), unsigned(position % lane_count()), request, draws});
      request.output += draws * Shape::width;
      position += draws;
      left -= draws;
    }
  }

  const unsigned usual_count_;
  std::optional<Memory<State>> states_;
};

}  // namespace

std::unique_ptr<curandGenerator_st> make_xorwow() { return std::make_unique<Lanes<curandStateXORWOW>>(4096); }
std::unique_ptr<curandGenerator_st> make_mrg32k3a() { return std::make_unique<Lanes<curandStateMRG32k3a>>(81920); }

}  // namespace pk::rand
