// Kernels whose threads go different ways, and others that a CPU finds hard.
#include "divergent.hpp"

#include "rows/rows.hpp"

namespace pk::bench {
namespace {

// A last bit may decide a branch.
constexpr uint64_t chaotic_outliers = 8;

Shape tiles(int side) { return {{blocks_for(side, 16), blocks_for(side, 16), 1}, {16, 16, 1}}; }

Job mandelbrot_job(int side) {
  constexpr int limit = 256;
  const auto count = [=](int at) { return escape_time(at % side, at / side, side, limit); };
  return {"divergent",
          "mandelbrot",
          tiles(side),
          {pk_arg_i32(side), pk_arg_i32(limit), zeros<int>(uint64_t{1} * side * side)},
          {{.argument = 2, .value = count, .tolerance = 0, .outliers = chaotic_outliers}}};
}

Job ray_march_job(int side) {
  const auto depth = [=](int at) { return ray_depth(at % side, at / side, side); };
  return {"divergent",
          "ray_march",
          tiles(side),
          {pk_arg_i32(side), zeros(uint64_t{1} * side * side)},
          {{.argument = 1, .value = depth, .tolerance = 1e-3, .outliers = chaotic_outliers}}};
}

Job monte_carlo_job(int count) {
  constexpr int steps = 200;
  const auto price = [](uint64_t path) { return final_price(path, steps); };
  return {"divergent",
          "monte_carlo",
          one_per_thread(count),
          {pk_arg_i32(count), pk_arg_i32(steps), zeros(count)},
          {{.argument = 2, .value = price, .tolerance = 1e-3, .outliers = chaotic_outliers}}};
}

Job binary_search_job(int count) {
  constexpr int length = 65536;
  const std::vector<double> values = uniform_values(length, 0, 1);
  std::vector<float> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const Array keys = uniform(count);
  const auto place = [=](uint64_t at) { return std::ranges::lower_bound(sorted, keys[at]) - sorted.begin(); };
  return {"divergent",
          "binary_search",
          one_per_thread(count),
          {pk_arg_i32(count), pk_arg_i32(length), Array(length, sorted), keys, zeros<int>(count)},
          {{4, place, 0}}};
}

Job grid_stride_job(int count) {
  const Array x = uniform(count);
  return {"divergent",
          "grid_stride",
          one_per_thread(std::min(count / 3, 1 << 18)),
          {pk_arg_i32(count), x, zeros(count)},
          {{2, [=](uint64_t at) { return 2 * x[at] + 1; }}}};
}

Job sparse_product_job(int rows) {
  constexpr int width = 65536;
  const std::vector<double> lengths = uniform_values(rows, 16, 113);
  std::vector<int> starts{0};
  for (const double length : lengths) starts.push_back(starts.back() + static_cast<int>(length));
  const Array columns = uniform<int>(starts.back(), 0, width);
  const Array values = uniform(starts.back());
  const Array x = uniform(width);
  const auto product = [=](uint64_t row) {
    double sum = 0;
    for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
      sum += values[entry] * x[static_cast<uint64_t>(columns[entry])];
    return sum;
  };
  return {"divergent",
          "sparse_product",
          one_per_thread(uint64_t{32} * rows),
          {pk_arg_i32(rows), Array(starts.size(), starts), columns, values, x, zeros(rows)},
          {{5, product}}};
}

Job float_histogram_job(int count) {
  const Array bins = uniform<int>(count, 0, histogram_bins);
  const Array weights = uniform(count);
  std::vector<double> totals(histogram_bins);
  for (uint64_t at = 0; at < std::min(bins.count(), usual_period); ++at)
    totals[static_cast<size_t>(bins[at])] += weights[at] * blocks_for(count - at, usual_period);
  return {"divergent",
          "float_histogram",
          one_per_thread(count),
          {pk_arg_i32(count), bins, weights, zeros(histogram_bins)},
          {{3, [=](uint64_t bin) { return totals[bin]; }, 1e-3}}};
}

struct Kind {
  const char* name;
  Job (*make)(int size);
  int tiny;
  int on_cpu;
  int on_gpu;
  std::vector<Peer> cpu_peers;
};

}  // namespace

void add_divergent_rows(std::vector<Row>& rows) {
  const std::vector<Peer> all{Peer::openmp, Peer::ispc, Peer::pocl};
  for (const Kind& kind : {
           Kind{"mandelbrot", mandelbrot_job, 40, 1024, 8192, all},
           Kind{"ray_march", ray_march_job, 40, 512, 8192, all},
           Kind{"monte_carlo", monte_carlo_job, 300, 1 << 14, 1 << 22, all},
           Kind{"binary_search", binary_search_job, 1000, 1 << 19, 1 << 26, all},
           Kind{"grid_stride", grid_stride_job, 3000, 1 << 24, 1 << 28, {Peer::openmp, Peer::pocl}},
           Kind{"sparse_product", sparse_product_job, 100, 1 << 16, 1 << 20, {Peer::openmp}},
           Kind{"float_histogram", float_histogram_job, 3000, 1 << 22, 1 << 22, {Peer::openmp, Peer::pocl}},
       }) {
    rows.push_back({std::string("divergent/") + kind.name, [kind](Session& session) {
                      std::vector<Peer> peers = gpu_compilers;
                      peers.insert(peers.end(), kind.cpu_peers.begin(), kind.cpu_peers.end());
                      const int size = session.quick() ? kind.tiny : session.is_gpu() ? kind.on_gpu : kind.on_cpu;
                      return race(session, peers, kind.make(size), 1);
                    }});
  }
}

}  // namespace pk::bench
