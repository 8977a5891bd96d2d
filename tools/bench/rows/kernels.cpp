// Kernels of different kinds, on a small and a large input.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "rows/rows.hpp"

namespace pk::bench {

Job saxpy_job(int count) {
  const Array x = uniform(count);
  const Array y = uniform(count);
  return {"saxpy", "saxpy", one_per_thread(count), {pk_arg_i32(count), pk_arg_f32(2), x, y}, {{3, [=](uint64_t index) {
                                                                                                 return 2 * x[index] +
                                                                                                        y[index];
                                                                                               }}}};
}

namespace {

Shape square(int side, uint32_t tile_width, uint32_t tile_height, uint32_t block_height) {
  return {{blocks_for(side, tile_width), blocks_for(side, tile_height), 1}, {tile_width, block_height, 1}};
}

double sum_over(uint64_t count, const std::function<double(uint64_t)>& term) {
  double sum = 0;
  for (uint64_t index = 0; index < count; ++index) sum += term(index);
  return sum;
}

Job stencil_job(int side) {
  const uint64_t width = side;
  const Array in = uniform(width * width);
  const auto average = [=](uint64_t at) {
    const bool is_edge = at % width == 0 || at % width == width - 1 || at < width || at / width == width - 1;
    return is_edge ? 0 : (in[at] + in[at - 1] + in[at + 1] + in[at - width] + in[at + width]) / 5;
  };
  return {"stencil", "stencil", square(side, 64, 4, 4), {pk_arg_i32(side), in, zeros(in.count())}, {{2, average}}};
}

Job transpose_job(int side) {
  const uint64_t width = side;
  const Array in = uniform(width * width);
  return {"transpose",
          "transpose",
          square(side, 32, 32, 8),
          {pk_arg_i32(side), in, zeros(in.count())},
          {{2, [=](uint64_t at) { return in[at % width * width + at / width]; }, 0}}};
}

Job reduction_job(int count) {
  constexpr uint64_t per_block = 1024;
  const Array in = uniform(count);
  const uint32_t blocks = count / per_block;
  const auto total = [=](uint64_t block) {
    return sum_over(per_block, [&](uint64_t index) { return in[block * per_block + index]; });
  };
  return {"reduction", "reduction", one_per_thread(count / 4), {in, zeros(blocks)}, {{1, total, 1e-5, 32}}};
}

Job matmul_job(int side) {
  const uint64_t width = side;
  const Array a = uniform(width * width);
  const Array b = uniform(width * width);
  const auto product = [=](uint64_t at) {
    return sum_over(width, [&](uint64_t k) { return a[at / width * width + k] * b[k * width + at % width]; });
  };
  return {"matmul",
          "matmul",
          square(side, 16, 16, 16),
          {pk_arg_i32(side), a, b, zeros(a.count())},
          {{3, product, 1e-4, 16}}};
}

Job nbody_job(int count) {
  const Array bodies = uniform(4 * count);
  const auto acceleration = [=](uint64_t at) {
    const uint64_t self = at / 3 * 4;
    const auto pull = [&](uint64_t other) {
      const auto delta = [&](uint64_t axis) { return bodies[4 * other + axis] - bodies[self + axis]; };
      const double squared = delta(0) * delta(0) + delta(1) * delta(1) + delta(2) * delta(2) + 0.01;
      return bodies[4 * other + 3] * delta(at % 3) / (squared * std::sqrt(squared));
    };
    return sum_over(count, pull) / count;
  };
  return {"nbody",
          "nbody",
          one_per_thread(count),
          {pk_arg_i32(count), bodies, zeros(3 * count)},
          {{2, acceleration, 1e-3, 3}}};
}

Job black_scholes_job(int count) {
  const Array price = uniform(count, 5, 30);
  const Array strike = uniform(count, 1, 100);
  const Array years = uniform(count, 0.25, 10);
  const auto option = [=](double sign) {
    return [=](uint64_t at) {
      constexpr double rate = 0.02;
      constexpr double volatility = 0.3;
      const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
      const double spread = volatility * std::sqrt(years[at]);
      const double upper = (std::log(price[at] / strike[at]) + rate * years[at]) / spread + spread / 2;
      const double discounted = strike[at] * std::exp(-rate * years[at]);
      return sign * (price[at] * normal(sign * upper) - discounted * normal(sign * (upper - spread)));
    };
  };
  return {"black_scholes",
          "black_scholes",
          one_per_thread(count),
          {pk_arg_i32(count), price, strike, years, zeros(count), zeros(count)},
          {{4, option(1), 1e-4}, {5, option(-1), 1e-4}}};
}

Job softmax_job(int rows) {
  constexpr uint64_t columns = 1024;
  const Array in = uniform(rows * columns, -4, 4);
  const auto share = [=](uint64_t at) {
    const uint64_t start = at / columns * columns;
    return std::exp(in[at]) / sum_over(columns, [&](uint64_t column) { return std::exp(in[start + column]); });
  };
  return {"softmax",
          "softmax",
          one_per_thread(rows * uint64_t{256}),
          {pk_arg_i32(columns), in, zeros(in.count())},
          {{2, share, 1e-7, 16}}};
}

Job histogram_job(int count) {
  const Array values = uniform<uint8_t>(count, 0, 256);
  std::vector<double> bins(256);
  for (uint64_t index = 0; index < std::min(values.count(), usual_period); ++index) {
    bins[static_cast<size_t>(values[index])] += blocks_for(count - index, usual_period);
  }
  return {"histogram",
          "histogram",
          one_per_thread(count / 32),
          {pk_arg_i32(count), values, zeros<uint32_t>(bins.size())},
          {{2, [=](uint64_t bin) { return bins[bin]; }, 0}}};
}

struct Kind {
  const char* name;
  Job (*make)(int size);
  int tiny;
  int small;
  int large_on_cpu;
  int large_on_gpu;
  std::optional<Peer> cpu_peer;
};

const std::array kinds{
    Kind{"saxpy", saxpy_job, 1000, 512'000, 1 << 25, 1 << 28, Peer::openmp},
    Kind{"stencil", stencil_job, 70, 768, 4096, 16384, Peer::openmp},
    Kind{"transpose", transpose_job, 64, 768, 4096, 16384, Peer::pocl},
    Kind{"reduction", reduction_job, 4096, 512'000, 1 << 24, 1 << 28, Peer::pocl},
    Kind{"matmul", matmul_job, 32, 256, 768, 2048, Peer::pocl},
    Kind{"nbody", nbody_job, 256, 1024, 8192, 65536, Peer::pocl},
    Kind{"black_scholes", black_scholes_job, 1000, 512'000, 1 << 22, 1 << 26},
    Kind{"softmax", softmax_job, 4, 500, 4096, 65536, Peer::pocl},
    Kind{"histogram", histogram_job, 8192, 512'000, 1 << 24, 1 << 28, Peer::pocl},
};

Outcome run(Session& session, const Kind& kind, bool large) {
  std::vector<Peer> peers = gpu_compilers;
  if (kind.cpu_peer) peers.push_back(*kind.cpu_peer);
  const int large_size = session.is_gpu() ? kind.large_on_gpu : kind.large_on_cpu;
  const int size = session.quick() ? kind.tiny : large ? large_size : kind.small;
  // Several launches share one wait, since other rows time that.
  const int launches = !session.is_gpu() ? 1 : large ? 8 : 100;
  return race(session, peers, kind.make(size), launches);
}

}  // namespace

void add_kernel_rows(std::vector<Row>& rows) {
  for (const bool large : {false, true}) {
    for (const Kind& kind : kinds) {
      rows.push_back({std::string(large ? "large/" : "small/") + kind.name,
                      [&kind, large](Session& session) { return run(session, kind, large); }});
    }
  }
}

}  // namespace pk::bench
