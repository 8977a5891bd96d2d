// Thrust's algorithms that rest on a scan.
#include <thrust/copy.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include "cases.h"

void exclusive_sum() {
  auto values = random_values<int>(-1000, 1000);
  auto copy = on_device(values);
  thrust::exclusive_scan(copy.begin(), copy.end(), copy.begin(), 3);
  std::exclusive_scan(values.begin(), values.end(), values.begin(), 3);
  SAME(copy, values);
}

// x -> scale * x + shift. Their composition does not commute.
struct Line {
  unsigned scale, shift;

  bool operator==(const Line& other) const { return scale == other.scale && shift == other.shift; }
};

void scan_of_structs() {
  std::vector<Line> lines;
  for (const unsigned value : random_values<unsigned>(0, UINT32_MAX)) lines.push_back({value | 1, value / 7});
  const auto then = [] __host__
                    __device__(Line a, Line b) { return Line{a.scale * b.scale, a.shift * b.scale + b.shift}; };
  auto copy = on_device(lines);
  thrust::inclusive_scan(copy.begin(), copy.end(), copy.begin(), then);
  std::partial_sum(lines.begin(), lines.end(), lines.begin(), then);
  SAME(copy, lines);
}

// Short runs, and one over several tiles.
std::vector<int> runs() {
  auto keys = random_values<int>(0, 1);
  std::fill(keys.begin() + count / 4, keys.begin() + count / 2, 0);
  std::partial_sum(keys.begin(), keys.end(), keys.begin());
  return keys;
}

void scan_by_key() {
  const auto keys = runs();
  auto values = random_values<float>(-9, 9);
  const auto device_keys = on_device(keys);
  auto sums = on_device(values);
  thrust::inclusive_scan_by_key(device_keys.begin(), device_keys.end(), sums.begin(), sums.begin());
  for (int index = 1; index < count; ++index) values[index] += keys[index] == keys[index - 1] ? values[index - 1] : 0;
  SAME(sums, values);
}

void reduce_by_key() {
  const auto keys = runs();
  const auto values = random_values<double>(-1000, 1000);
  const auto device_keys = on_device(keys);
  const auto device_values = on_device(values);
  thrust::device_vector<int> distinct(count);
  thrust::device_vector<double> sums(count);
  const auto ends = thrust::reduce_by_key(device_keys.begin(), device_keys.end(), device_values.begin(),
                                          distinct.begin(), sums.begin());
  std::vector<double> wanted(keys.back() - keys.front() + 1);
  for (int index = 0; index < count; ++index) wanted[keys[index] - keys.front()] += values[index];
  SAME_UP_TO(ends.second, sums, wanted);
}

void unique() {
  auto keys = runs();
  auto copy = on_device(keys);
  const auto end = thrust::unique(copy.begin(), copy.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  SAME_UP_TO(end, copy, keys);
}

void unique_by_key() {
  const auto keys = runs();
  auto firsts = indices();
  auto device_keys = on_device(keys);
  auto device_firsts = on_device(firsts);
  const auto ends = thrust::unique_by_key(device_keys.begin(), device_keys.end(), device_firsts.begin());
  firsts.erase(std::unique(firsts.begin(), firsts.end(), [&](int a, int b) { return keys[a] == keys[b]; }),
               firsts.end());
  SAME_UP_TO(ends.second, device_firsts, firsts);
}

void copy_if() {
  const auto values = random_values<short>(-1000, 1000);
  const auto copy = on_device(values);
  thrust::device_vector<short> kept(count);
  const short least = 300;
  const auto end =
      thrust::copy_if(copy.begin(), copy.end(), kept.begin(), [=] __device__(short x) { return x >= least; });
  std::vector<short> wanted;
  std::copy_if(values.begin(), values.end(), std::back_inserter(wanted), [=](short x) { return x >= least; });
  SAME_UP_TO(end, kept, wanted);
}

void partition() {
  auto values = random_values<int>(0, 1 << 20);
  auto copy = on_device(values);
  const auto is_chosen = [] __host__ __device__(int x) { return x % 3 == 0; };
  EQUAL(thrust::stable_partition(copy.begin(), copy.end(), is_chosen) - copy.begin(),
        std::stable_partition(values.begin(), values.end(), is_chosen) - values.begin());
  SAME(copy, values);
}

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {CASE(exclusive_sum), CASE(scan_of_structs), CASE(scan_by_key), CASE(reduce_by_key), CASE(unique),
                    CASE(unique_by_key), CASE(copy_if), CASE(partition)});
}
