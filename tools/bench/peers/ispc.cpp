// The kernels of divergent.ispc, on OpenMP's threads.
#include "peers/host_loops.hpp"
#include "peers/peers.hpp"

extern "C" {
void ispc_mandelbrot(int first, int end, int side, int limit, int* counts);
void ispc_ray_march(int first, int end, int side, float* depths);
void ispc_monte_carlo(int first, int end, int steps, float* prices);
void ispc_binary_search(int first, int end, int length, const float* sorted, const float* keys, int* places);
}

namespace pk::bench {
namespace {

void mandelbrot(const HostArguments& call) {
  share_out(call.value(0), 4,
            [&](int first, int end) { ispc_mandelbrot(first, end, call.value(0), call.value(1), call.array<int>(2)); });
}

void ray_march(const HostArguments& call) {
  share_out(call.value(0), 4, [&](int first, int end) { ispc_ray_march(first, end, call.value(0), call.array(1)); });
}

void monte_carlo(const HostArguments& call) {
  share_out(call.value(0), 256,
            [&](int first, int end) { ispc_monte_carlo(first, end, call.value(1), call.array(2)); });
}

void binary_search(const HostArguments& call) {
  share_out(call.value(0), 4096, [&](int first, int end) {
    ispc_binary_search(first, end, call.value(1), call.array(2), call.array(3), call.array<int>(4));
  });
}

}  // namespace

std::unique_ptr<Runtime> open_ispc() {
  if (__builtin_cpu_supports("avx2") == 0) throw std::runtime_error("its kernels need AVX2");
  return open_host_loops("ISPC", {{"mandelbrot", mandelbrot},
                                  {"ray_march", ray_march},
                                  {"monte_carlo", monte_carlo},
                                  {"binary_search", binary_search}});
}

}  // namespace pk::bench
