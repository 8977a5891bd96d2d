// The three algorithms that most programs use, in the forms whose blocks wait for each other.
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "cases.h"

void reduce() {
  const auto values = random_values<int>(-1000, 1000);
  const auto copy = on_device(values);
  EQUAL(thrust::reduce(copy.begin(), copy.end(), 7), std::accumulate(values.begin(), values.end(), 7));
}

// A block publishes its sum and its status in one access of 16 bytes.
void scan() {
  auto values = random_values<double>(-(int64_t{1} << 36), int64_t{1} << 36);
  auto copy = on_device(values);
  thrust::inclusive_scan(copy.begin(), copy.end(), copy.begin());
  std::inclusive_scan(values.begin(), values.end(), values.begin());
  SAME(copy, values);
}

void sort() {
  auto values = random_values<int>(INT32_MIN, INT32_MAX);
  auto copy = on_device(values);
  thrust::sort(copy.begin(), copy.end());
  std::sort(values.begin(), values.end());
  SAME(copy, values);
}

int main(int argc, char** argv) { return run_cases(argc, argv, {CASE(reduce), CASE(scan), CASE(sort)}); }
