// Kinds of code that a compiler easily gets slow.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "rows/rows.hpp"

namespace pk::bench {
namespace {

using Arguments = decltype(Job::arguments);

// The kernel's last argument takes the results.
Job job_of(const char* kernel, uint32_t count, Arguments arguments, std::function<double(uint64_t)> value,
           double tolerance = 0) {
  arguments.emplace_back(zeros(count));
  return {
      "patterns", kernel, one_per_thread(count), arguments, {{arguments.size() - 1, std::move(value), tolerance, 16}}};
}

Job large_parameter(uint32_t count) {
  // Every other row of 256 elements.
  static constexpr struct {
    int64_t axes;
    std::array<int64_t, 20> shape, steps;
  } view{2, {256, INT32_MAX}, {1, 512}};
  const Array in = uniform(2 * uint64_t{count});
  return job_of("large_parameter", count, {pk_arg_bytes(&view, sizeof view), in},
                [=](uint64_t at) { return in[at / 256 * 512 + at % 256]; });
}

Job binary_search(uint32_t count) {
  const std::vector<double> values = uniform_values(count, 0, 1);
  const auto sorted = std::make_shared<std::vector<float>>(values.begin(), values.end());
  std::ranges::sort(*sorted);
  const Array in(count, std::vector<float>(values.begin(), values.end()));
  return job_of("binary_search", count, {pk_arg_i64(count), Array(count, *sorted), in}, [=](uint64_t at) {
    return static_cast<double>(std::ranges::lower_bound(*sorted, in[at]) - sorted->begin());
  });
}

Job backtracking(uint32_t count) {
  std::array<double, 24> partitions{1};
  for (size_t coin = 1; coin < partitions.size(); ++coin) {
    for (size_t amount = coin; amount < partitions.size(); ++amount)
      partitions.at(amount) += partitions.at(amount - coin);
  }
  const Array in = uniform(count, 0, 0.99);
  return job_of("backtracking", count, {in},
                [=](uint64_t at) { return partitions.at(8 + static_cast<int>(static_cast<float>(in[at]) * 15)); });
}

Job constant_table(uint32_t count) {
  const Array in = uniform(count, 0, 0.9);
  const auto value = [=](uint64_t at) {
    double sum = 0;
    for (int index = 0; index < 2048; ++index) sum += std::pow(in[at], 2047 - index) / (1 + index % 37);
    return sum;
  };
  return job_of("constant_table", count, {in}, value, 1e-5);
}

Job fixed_base(uint32_t count) {
  constexpr int years = 128;
  const Array in = uniform(count, 0.5, 1);
  const auto value = [=](uint64_t at) {
    const double ratio = 1 / std::sqrt(1 + in[at] / 16);
    return (1 - std::pow(ratio, years)) / (1 - ratio);
  };
  return job_of("fixed_base", count, {pk_arg_i32(years), in}, value, 1e-4);
}

Job long_shifts(uint32_t count) {
  constexpr int bits = 1024;
  return job_of("long_shifts", count, {pk_arg_i32(bits)}, [](uint64_t sum) {
    for (int bit = 0; bit < bits; ++bit) sum = sum << 1 ^ (sum >> 63) * 0x1ad93d23;
    return static_cast<double>(sum % 65536);
  });
}

Job structs_by_value(uint32_t count) {
  const Array in = uniform(count);
  const auto value = [=](uint64_t at) {
    std::array<double, 32> angles{};
    for (size_t link = 0; link < angles.size(); ++link) angles.at(link) = in[at] * static_cast<double>(link);
    for (int round = 0; round < 3; ++round) {
      const auto old = angles;
      for (size_t link = 0; link < old.size(); ++link)
        angles.at(link) += std::sin(old.at((link + 1) % old.size()) - old.at(link)) / 4;
    }
    return std::accumulate(angles.begin(), angles.end(), 0.0);
  };
  return job_of("structs_by_value", count, {in}, value, 1e-5);
}

Job divisions(uint32_t count) {
  constexpr int steps = 64;
  const auto value = [](uint64_t index) {
    uint64_t sum = 0;
    for (int step = 0; step < steps; ++step, index += 1001)
      sum += index % 113 + index / 113 % 57 + index / 113 / 57 % 19;
    return static_cast<double>(sum);
  };
  return job_of("divisions", count, {pk_arg_i32(steps), pk_arg_i32(113), pk_arg_i32(57), pk_arg_i32(19)}, value);
}

struct Pattern {
  const char* name;
  Job (*make)(uint32_t count);
  uint32_t threads_on_gpu;
};

constexpr std::array patterns{
    Pattern{"large_parameter", large_parameter, 1 << 24},
    Pattern{"binary_search", binary_search, 1 << 22},
    Pattern{"backtracking", backtracking, 1 << 16},
    Pattern{"constant_table", constant_table, 1 << 20},
    Pattern{"fixed_base", fixed_base, 1 << 20},
    Pattern{"long_shifts", long_shifts, 1 << 20},
    Pattern{"structs_by_value", structs_by_value, 1 << 20},
    Pattern{"divisions", divisions, 1 << 20},
};

}  // namespace

void add_pattern_rows(std::vector<Row>& rows) {
  for (const Pattern& pattern : patterns) {
    rows.push_back({std::string("pattern/") + pattern.name, [&pattern](Session& session) {
                      const uint32_t count =
                          session.quick() ? 256 : pattern.threads_on_gpu / (session.is_gpu() ? 1 : 64);
                      return race(session, gpu_compilers, pattern.make(count), session.is_gpu() ? 8 : 1);
                    }});
  }
}

}  // namespace pk::bench
