// The barrier-free kernels as plain loops, under OpenMP at -O3.
#include "divergent.hpp"
#include "peers/host_loops.hpp"
#include "peers/peers.hpp"

// What -march=native would give on whichever machine runs the program.
#if defined(__x86_64__) && !defined(__clang__)
#define PK_FOR_EACH_LEVEL __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define PK_FOR_EACH_LEVEL
#endif

namespace pk::bench {
namespace {

PK_FOR_EACH_LEVEL void saxpy_span(int count, float scale, const float* __restrict x, float* __restrict y) {
  for (int index = 0; index < count; ++index) y[index] += scale * x[index];
}

void saxpy(const HostArguments& call) {
  const int count = call.value(0);
  constexpr int span = 16384;
#pragma omp parallel for schedule(static)
  for (int start = 0; start < count; start += span) {
    saxpy_span(std::min(span, count - start), call.value<float>(1), call.array(2) + start, call.array(3) + start);
  }
}

PK_FOR_EACH_LEVEL void stencil_row(int side, const float* __restrict in, float* __restrict out) {
  for (int x = 1; x < side - 1; ++x) out[x] = 0.2F * (in[x] + in[x - 1] + in[x + 1] + in[x - side] + in[x + side]);
}

void stencil(const HostArguments& call) {
  const int side = call.value(0);
#pragma omp parallel for schedule(static)
  for (int y = 1; y < side - 1; ++y) stencil_row(side, call.array(1) + y * side, call.array(2) + y * side);
}

PK_FOR_EACH_LEVEL void mandelbrot(const HostArguments& call, int first, int end) {
  const int side = call.value(0);
  for (int y = first; y < end; ++y) {
    for (int x = 0; x < side; ++x) call.array<int>(2)[y * side + x] = escape_time(x, y, side, call.value(1));
  }
}

PK_FOR_EACH_LEVEL void ray_march(const HostArguments& call, int first, int end) {
  const int side = call.value(0);
  for (int row = first; row < end; ++row) {
    for (int column = 0; column < side; ++column) call.array(1)[row * side + column] = ray_depth(column, row, side);
  }
}

PK_FOR_EACH_LEVEL void monte_carlo(const HostArguments& call, int first, int end) {
  for (int path = first; path < end; ++path) call.array(2)[path] = final_price(path, call.value(1));
}

PK_FOR_EACH_LEVEL void binary_search(const HostArguments& call, int first, int end) {
  const float* sorted = call.array(2);
  for (int index = first; index < end; ++index) {
    const float* found = std::lower_bound(sorted, sorted + call.value(1), call.array(3)[index]);
    call.array<int>(4)[index] = static_cast<int>(found - sorted);
  }
}

PK_FOR_EACH_LEVEL void grid_stride(const HostArguments& call, int first, int end) {
  std::transform(call.array(1) + first, call.array(1) + end, call.array(2) + first, [](float x) { return x * 2 + 1; });
}

PK_FOR_EACH_LEVEL void sparse_product(const HostArguments& call, int first, int end) {
  const int* starts = call.array<int>(1);
  for (int row = first; row < end; ++row) {
    float sum = 0;
    for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
      sum += call.array(3)[entry] * call.array(4)[call.array<int>(2)[entry]];
    call.array(5)[row] = sum;
  }
}

PK_FOR_EACH_LEVEL void float_histogram(const HostArguments& call, int first, int end) {
  std::array<float, histogram_bins> totals{};
  for (int index = first; index < end; ++index) totals[call.array<int>(1)[index]] += call.array(2)[index];
#pragma omp critical
  std::transform(totals.begin(), totals.end(), call.array(3), call.array(3), std::plus{});
}

template <void (*loop)(const HostArguments&, int, int), int span>
void in_spans(const HostArguments& call) {
  share_out(call.value(0), span, [&](int first, int end) { loop(call, first, end); });
}

class Loop final : public Launch {
 public:
  Loop(HostLoops::mapped_type loop, const Call& call) : loop_(loop), arguments_(call.arguments) {}

  void enqueue() override { loop_(arguments_); }

 private:
  HostLoops::mapped_type loop_;
  HostArguments arguments_;
};

class OpenMp final : public Runtime {
 public:
  OpenMp(std::string name, HostLoops loops) : Runtime(std::move(name)), loops_(std::move(loops)) {}

  std::unique_ptr<Launch> bind(const Call& call) override {
    if (!loops_.contains(call.kernel)) not_offered();
    return std::make_unique<Loop>(loops_.at(call.kernel), call);
  }

  void wait() override {}

  Memory allocate(uint64_t size) override {
    constexpr std::align_val_t alignment{256};
    return {operator new(size, alignment), [](void* memory) { operator delete(memory, alignment); }};
  }

  void write(const Memory& memory, const void* source, uint64_t size) override {
    std::memcpy(memory.get(), source, size);
  }

  void read(const Memory& memory, uint64_t offset, void* destination, uint64_t size) override {
    std::memcpy(destination, static_cast<std::byte*>(memory.get()) + offset, size);
  }

  void copy(const Memory& destination, uint64_t offset, const Memory& source, uint64_t size) override {
    std::memcpy(static_cast<std::byte*>(destination.get()) + offset, source.get(), size);
  }

 private:
  HostLoops loops_;
};

}  // namespace

void share_out(int count, int span, const std::function<void(int, int)>& work) {
#pragma omp parallel for schedule(dynamic)
  for (int first = 0; first < count; first += span) work(first, std::min(first + span, count));
}

std::unique_ptr<Runtime> open_host_loops(std::string name, HostLoops loops) {
  return std::make_unique<OpenMp>(std::move(name), std::move(loops));
}

std::unique_ptr<Runtime> open_openmp() {
  return open_host_loops("OpenMP", {{"saxpy", saxpy},
                                    {"stencil", stencil},
                                    {"mandelbrot", in_spans<mandelbrot, 4>},
                                    {"ray_march", in_spans<ray_march, 4>},
                                    {"monte_carlo", in_spans<monte_carlo, 256>},
                                    {"binary_search", in_spans<binary_search, 4096>},
                                    {"grid_stride", in_spans<grid_stride, 1 << 18>},
                                    {"sparse_product", in_spans<sparse_product, 1024>},
                                    {"float_histogram", in_spans<float_histogram, 1 << 16>}});
}

}  // namespace pk::bench
