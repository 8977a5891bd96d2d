#include "goals.hpp"

#include <array>

namespace pk::bench {
namespace {

using enum Goal::Kind;

constexpr const char* ten_kernels =
    "large/(saxpy|transpose|reduction|matmul|nbody|black_scholes|softmax|histogram)|"
    "integration/(byval/slices=3|volumerhs)";
constexpr const char* divergent_loops = "divergent/(mandelbrot|ray_march|monte_carlo|binary_search)";
constexpr const char* all_kernels = "(small|large|integration)/.*";

constexpr std::array row_goals{
    Goal{"cuda", "(small|large)/(saxpy|transpose|reduction|matmul)", "NVRTC", speed, 0.95},
    Goal{"cuda", "math/.*", "NVRTC", speed, 1 / 1.6},
    Goal{"cuda", "compile/cold/.*", "NVRTC", speed, 1 / 0.65},
    Goal{"cuda", "kernel/launch|launch/four_arguments", "CUDA driver", speed, 1 / 1.05},
    Goal{"cuda", "launch/and_(wait|read)|cuda/synchronization/stream/blocking", "CUDA driver", speed, 1},
    Goal{"cuda", "launch/graph_of_1000", "CUDA driver, no graph", speed, 3.5},
    Goal{"cuda", "launch/eight_threads", "CUDA driver", speed, 0.95},
    Goal{"cuda", "pool/1MiB", "CUDA driver", speed, 8},
    Goal{"cuda", "(upload|download)/(64MiB|1GiB)", "CUDA driver", speed, 3},
    Goal{"cuda", "(upload|download)/.*|array/copyto!/(cpu_to_gpu|gpu_to_cpu)", "CUDA driver", speed, 1},
    Goal{"cuda", "latency/ttfp/warm", "CUDA driver", excess, 15'000},
    Goal{"vulkan", all_kernels, "Polykern on CUDA", speed, 0.6},
    Goal{"vulkan", "kernel/launch|launch/four_arguments", "", at_most, 1},
    Goal{"vulkan", "launch/and_wait", "Vulkan driver", speed, 1 / 1.2},
    Goal{"vulkan", "latency/ttfp/warm", "Vulkan driver", excess, 15'000},
    Goal{"cpu", all_kernels, "OpenMP", speed, 0.8},
    Goal{"cpu", all_kernels, "PoCL 7", speed, 1},
    Goal{"cpu", divergent_loops, "OpenMP", speed, 4},
    Goal{"cpu", "divergent/grid_stride", "OpenMP", speed, 0.85},
    Goal{"cpu", "divergent/.*", "OpenMP", speed, 0.5},
    Goal{"cuda", "slice/.*", "unchecked", speed, 1 / 1.05},
    Goal{"vulkan", "slice/.*", "unchecked", speed, 1 / 1.05},
    Goal{"cuda", "peer/small/.*", "fastest of these", speed, 1},
    Goal{"cuda", "peer/large/(sum|scan|find_all)/.*", "CUB", speed, 0.97},
    Goal{"cuda", "peer/large/sort/.*", "CUB", speed, 0.9},
    Goal{"cuda", "(peer/large|bandwidth)/.*", "plain copy", speed, 0.8},
    Goal{"cuda", "matmul/.*", "cuBLAS", speed, 0.6},
    Goal{"", "compile/warm/.*", "", at_most, 1000},
    Goal{"", "pool/growth.*", "", at_most, 1024},
};

constexpr std::array mean_goals{
    Mean{"ten kernels", {"cuda", ten_kernels, "NVRTC", speed, 0.95}},
    Mean{"small arrays", {"cuda", "peer/small/.*", "fastest of these", speed, 2.5}},
    Mean{"first use of arrays", {"cuda", "first_use/.*", "CuPy", speed, 1}},
    Mean{"large arrays", {"vulkan", "peer/large/.*", "Polykern on CUDA", speed, 0.8}},
    Mean{"large arrays", {"cpu", "peer/large/.*", "NumPy", speed, 1}},
    Mean{"divergent loops", {"cpu", divergent_loops, "ISPC", speed, 0.85}},
    Mean{"math loops", {"cuda", "math/.*", "NVRTC", speed, 1 / 1.2}},
    Mean{"ten kernels", {"vulkan", ten_kernels, "NVRTC", speed, 0.85}},
    Mean{"all kernels", {"vulkan", all_kernels, "Polykern on CUDA", speed, 0.85}},
};

}  // namespace

std::span<const Goal> goals() { return row_goals; }
std::span<const Mean> means() { return mean_goals; }

}  // namespace pk::bench
