// CUB's algorithms for a whole device, where Thrust does not reach them.
#include <cub/cub.cuh>

#include "cases.h"

// Asks for the size of the scratch memory, and then runs.
#define RUN(algorithm, ...)                              \
  do {                                                   \
    size_t size = 0;                                     \
    OK(cub::algorithm(nullptr, size, __VA_ARGS__));      \
    thrust::device_vector<char> scratch(size + 1);       \
    OK(cub::algorithm(raw(scratch), size, __VA_ARGS__)); \
  } while (0)

void histogram() {
  const auto values = random_values<unsigned char>(0, 255);
  auto copy = on_device(values);
  thrust::device_vector<int> bins(64);
  RUN(DeviceHistogram::HistogramEven, raw(copy), raw(bins), 65, 0, 256, count);
  std::vector<int> wanted(64);
  for (const unsigned char value : values) ++wanted[value / 4];
  SAME(bins, wanted);
}

// Empty ones, short ones and a long one.
std::vector<int> segment_starts() {
  auto starts = random_values<int>(0, count / 8, 600);
  starts.insert(starts.end(), {0, 0, count});
  std::sort(starts.begin(), starts.end());
  return starts;
}

void segmented_sum() {
  const auto values = random_values<float>(-99, 99);
  const auto starts = segment_starts();
  auto copy = on_device(values);
  auto bounds = on_device(starts);
  std::vector<float> wanted;
  for (size_t index = 1; index < starts.size(); ++index)
    wanted.push_back(std::accumulate(values.data() + starts[index - 1], values.data() + starts[index], 0.0f));
  thrust::device_vector<float> sums(wanted.size());
  RUN(DeviceSegmentedReduce::Sum, raw(copy), raw(sums), wanted.size(), raw(bounds), raw(bounds) + 1);
  SAME(sums, wanted);
}

#define SORTS_SEGMENTS(name, algorithm)                                                                       \
  void name() {                                                                                               \
    auto values = random_values<short>(INT16_MIN, INT16_MAX);                                                 \
    const auto starts = segment_starts();                                                                     \
    auto copy = on_device(values), result = copy;                                                             \
    auto bounds = on_device(starts);                                                                          \
    RUN(algorithm::SortKeys, raw(copy), raw(result), count, starts.size() - 1, raw(bounds), raw(bounds) + 1); \
    for (size_t index = 1; index < starts.size(); ++index)                                                    \
      std::sort(values.begin() + starts[index - 1], values.begin() + starts[index]);                          \
    SAME(result, values);                                                                                     \
  }
SORTS_SEGMENTS(segmented_sort, DeviceSegmentedSort)
SORTS_SEGMENTS(segmented_radix_sort, DeviceSegmentedRadixSort)

void run_lengths() {
  const auto values = random_values<int>(0, 1);
  auto copy = on_device(values);
  thrust::device_vector<int> distinct(count), lengths(count), runs(1);
  RUN(DeviceRunLengthEncode::Encode, raw(copy), raw(distinct), raw(lengths), raw(runs), count);
  std::vector<int> wanted;
  for (int index = 0; index < count; ++index) {
    if (index == 0 || values[index] != values[index - 1]) wanted.push_back(0);
    ++wanted.back();
  }
  SAME_UP_TO(lengths.begin() + runs[0], lengths, wanted);
}

void place_of_least() {
  const auto values = random_values<int>(-100000, 100000);
  auto copy = on_device(values);
  thrust::device_vector<int> least(1);
  thrust::device_vector<int64_t> place(1);
  RUN(DeviceReduce::ArgMin, raw(copy), raw(least), raw(place), count);
  EQUAL(place[0], std::min_element(values.begin(), values.end()) - values.begin());
}

void halves() {
  auto values = random_values<float>(-2048, 2048);
  auto copy = on_device(std::vector<__half>(values.begin(), values.end())), result = copy;
  RUN(DeviceRadixSort::SortKeysDescending, raw(copy), raw(result), count);
  std::sort(values.begin(), values.end(), std::greater());
  const thrust::host_vector<__half> got = result;
  HOLDS(std::vector<float>(got.begin(), got.end()) == values);
}

// CUB shapes a launch by the pass that the runtime reports, and the kernel by the macro.
__global__ void tell_architecture(int* number) {
#ifdef __CUDA_ARCH__
  *number = __CUDA_ARCH__;
#endif
}

void architecture() {
  thrust::device_vector<int> number(1);
  tell_architecture<<<1, 1>>>(raw(number));
  int version = 0;
  OK(cub::PtxVersion(version));
  EQUAL(version, number[0]);
}

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {CASE(histogram), CASE(segmented_sum), CASE(segmented_sort), CASE(segmented_radix_sort),
                    CASE(run_lengths), CASE(place_of_least), CASE(halves), CASE(architecture)});
}
