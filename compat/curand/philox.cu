// Philox. 65,536 subsequences, the lanes, take turns at a group of four values each.
#include <optional>

#include "generator.cuh"

namespace pk::rand {
namespace {

constexpr unsigned lane_count = 65536;

struct StartCounter {
  __host__ __device__ void operator()(uint64_t lane) const {
    counters[lane] = group / lane_count + (lane < group % lane_count ? 1 : 0);
  }

  uint64_t* counters;
  uint64_t group;
};

// One lane's groups. A group that is not used up leaves the lane's counter to the next call.
template <class Shape>
struct DrawGroups {
  using Value = typename Shape::Value;
  static constexpr unsigned blocks = sizeof(Value) / 4;

  __host__ __device__ void write_group(unsigned lane, uint64_t counter, uint64_t first) const {
    Value values[4];
#pragma unroll
    for (unsigned block = 0; block < blocks; ++block) {
      const uint4 words = {unsigned(counter + block), unsigned((counter + block) >> 32), lane, 0};
      detail::FourDraws draws{philox4x32(words, {unsigned(seed), unsigned(seed >> 32)})};
#pragma unroll
      for (unsigned done = 0; done < 4 / blocks; done += Shape::width) request.shape(&draws, values + 2 * block + done);
    }
    if (first < count && count - first >= 4 && reinterpret_cast<uintptr_t>(request.output + first) % 16 == 0) {
      __builtin_memcpy(__builtin_assume_aligned(request.output + first, 16), values, sizeof values);
      return;
    }
#pragma unroll
    for (unsigned place = 0; place < 4; ++place) {
      if (first + place < count) request.output[first + place] = values[place];
    }
  }

  __host__ __device__ void operator()(uint64_t index) const {
    const unsigned lane = (position / 4 + index) % lane_count, skipped = position % 4;
    uint64_t counter = counters[lane];
    for (uint64_t start = 4 * index; start < skipped + count; start += 4 * lane_count) {
      // The difference wraps around for the values that an earlier call has had.
      write_group(lane, counter, start - skipped);
      if (start + 4 <= skipped + count) counter += blocks;
    }
    counters[lane] = counter;
  }

  uint64_t* counters;
  uint64_t seed, position;
  Request<Shape> request;
  uint64_t count;
};

class Philox final : public curandGenerator_st {
 public:
  void start() override {
    if (!counters_) counters_.emplace(lane_count, is_on_host);
    place_ = position;
    for_each(lane_count, StartCounter{counters_->get(), position / 4});
  }

  void generate(const AnyRequest& request, size_t count) override {
    visit_fitting<unsigned>(request, [&](const auto& each) { draw(each, count); });
  }

 private:
  template <class Shape>
  void draw(const Request<Shape>& request, size_t count) {
    for_each(std::min<uint64_t>((place_ % 4 + count + 3) / 4, lane_count),
             DrawGroups<Shape>{counters_->get(), seed, place_, request, count});
    position += (place_ % 4 + count) / 4;
    place_ += count;
  }

  std::optional<Memory<uint64_t>> counters_;
  uint64_t place_ = 0;  // in values. As in cuRAND, a new seed goes on from the offset plus the groups so far
};

}  // namespace

std::unique_ptr<curandGenerator_st> make_philox() { return std::make_unique<Philox>(); }

}  // namespace pk::rand
