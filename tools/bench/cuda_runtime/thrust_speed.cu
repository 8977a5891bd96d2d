// Times Thrust's algorithms, and checks their results. It builds with nvcc and with polykern-nvcc.
// The argument is the logarithm of the number of elements.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

// Thrust's own allocation of scratch memory would time cudaMalloc as well. No algorithm here holds two pieces.
struct Scratch {
  using value_type = char;
  char* memory;

  char* allocate(std::ptrdiff_t /*size*/) const { return memory; }
  void deallocate(char* /*piece*/, size_t /*size*/) const {}
};

struct Scramble {
  unsigned mask;

  __host__ __device__ unsigned operator()(unsigned index) const {
    index = (index ^ index >> 15) * 0x9e3779b1U;
    index = (index ^ index >> 13) * 0x85ebca6bU;
    return (index ^ index >> 16) & mask;
  }
};

struct Before {
  __host__ __device__ bool operator()(unsigned a, unsigned b) const { return a < b; }
};

struct IsOdd {
  __host__ __device__ bool operator()(unsigned x) const { return x % 2 != 0; }
};

// Prints the median over the rounds, and the first round, which also makes the kernels ready.
template <class Prepare, class Job, class Check>
void measure(const char* name, Prepare prepare, Job job, Check is_right) {
  constexpr int rounds = 9;
  std::vector<double> times;
  for (int round = 0; round <= rounds; ++round) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    job();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin() + 1, times.end());
  std::printf("%-24s %10.3f ms, the first time %8.0f ms\n", name, times[1 + rounds / 2], times[0]);
  std::fflush(stdout);
  if (is_right()) return;
  std::fprintf(stderr, "%s: the result is wrong\n", name);
  std::exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  const int count = 1 << (argc > 1 ? std::atoi(argv[1]) : 26);
  thrust::device_vector<char> memory(size_t{12} * count + (1 << 20));
  thrust::device_vector<unsigned> keys(count), values(count);
  thrust::device_vector<double> reals(count);
  Scratch scratch{thrust::raw_pointer_cast(memory.data())};
  const auto policy = thrust::cuda::par(scratch);

  long odd_count = 0;
  for (int index = 0; index < count; ++index) odd_count += Scramble{1}(index);
  const auto scramble = [&] { thrust::tabulate(keys.begin(), keys.end(), Scramble{~0U}); };
  const auto draw_bits = [&] { thrust::tabulate(keys.begin(), keys.end(), Scramble{1}); };
  const auto is_sorted = [&] { return thrust::is_sorted(keys.begin(), keys.end()); };
  long result = 0;
  const auto has_counted = [&] { return result == odd_count; };

  measure("sort", scramble, [&] { thrust::sort(policy, keys.begin(), keys.end()); }, is_sorted);
  measure(
      "scan", draw_bits, [&] { thrust::inclusive_scan(policy, keys.begin(), keys.end(), values.begin()); },
      [&] { return values.back() == odd_count; });
  measure(
      "scan of doubles", [&] { thrust::tabulate(reals.begin(), reals.end(), Scramble{1}); },
      [&] { thrust::inclusive_scan(policy, reals.begin(), reals.end(), reals.begin()); },
      [&] { return reals.back() == odd_count; });
  measure(
      "sort by key", scramble, [&] { thrust::sort_by_key(policy, keys.begin(), keys.end(), values.begin()); },
      is_sorted);
  measure("merge sort", scramble, [&] { thrust::sort(policy, keys.begin(), keys.end(), Before()); }, is_sorted);
  measure("reduce", draw_bits, [&] { result = thrust::reduce(policy, keys.begin(), keys.end()); }, has_counted);
  measure(
      "copy_if", scramble,
      [&] { result = thrust::copy_if(policy, keys.begin(), keys.end(), values.begin(), IsOdd()) - values.begin(); },
      has_counted);
}
