// Thrust's sorts, and what works on sorted values.
#include <thrust/binary_search.h>
#include <thrust/merge.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>

#include "cases.h"

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

template <class Key, class Less>
void sort_pairs(const std::vector<Key>& keys, Less less) {
  auto order = indices(keys.size());
  auto device_keys = on_device(keys);
  auto device_order = on_device(order);
  thrust::stable_sort_by_key(device_keys.begin(), device_keys.end(), device_order.begin(), less);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return less(keys[a], keys[b]); });
  SAME(device_order, order);
}

// A few keys are sorted by one block.
void radix_pairs() {
  for (const int size : {1, 777, count}) sort_pairs(random_values<float>(-5000, 5000, size), thrust::greater<float>());
}

void radix_wide_keys() {
  const auto values = random_values<int64_t>(INT64_MIN, INT64_MAX);
  auto copy = on_device(values);
  thrust::sort(copy.begin(), copy.end());
  SAME(copy, sorted(values));
}

void radix_bytes() { sort_pairs(random_values<unsigned char>(0, 255), thrust::less<unsigned char>()); }

struct Record {
  short rank;
  double weight;

  __host__ __device__ bool operator<(const Record& other) const {
    return rank != other.rank ? rank < other.rank : weight < other.weight;
  }
  bool operator==(const Record& other) const { return rank == other.rank && weight == other.weight; }
};

void merge_sort_keys() {
  std::vector<Record> records;
  for (const int value : random_values<int>(0, 1 << 20)) records.push_back({short(value % 100), value / 8.0});
  auto copy = on_device(records);
  thrust::sort(copy.begin(), copy.end());
  SAME(copy, sorted(records));
}

void merge_sort_pairs() {
  sort_pairs(random_values<int>(0, 1 << 20), [] __host__ __device__(int a, int b) { return a % 1000 < b % 1000; });
}

#define COMBINES(algorithm)                                                                                   \
  void algorithm##s() {                                                                                       \
    const auto a = sorted(random_values<int>(0, count)), b = sorted(random_values<int>(0, count, count / 3)); \
    const auto left = on_device(a), right = on_device(b);                                                     \
    thrust::device_vector<int> result(a.size() + b.size());                                                   \
    const auto end = thrust::algorithm(left.begin(), left.end(), right.begin(), right.end(), result.begin()); \
    std::vector<int> wanted;                                                                                  \
    std::algorithm(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(wanted));                       \
    SAME_UP_TO(end, result, wanted);                                                                          \
  }
COMBINES(merge)
COMBINES(set_union)
COMBINES(set_intersection)
COMBINES(set_difference)

void searches() {
  const auto values = sorted(random_values<int>(0, count));
  auto sought = random_values<int>(-5, count + 5, 1000);
  const auto device_values = on_device(values);
  auto places = on_device(sought);
  thrust::lower_bound(device_values.begin(), device_values.end(), places.begin(), places.end(), places.begin());
  for (int& one : sought) one = std::lower_bound(values.begin(), values.end(), one) - values.begin();
  SAME(places, sought);
  HOLDS(thrust::binary_search(device_values.begin(), device_values.end(), values[count / 2]));
}

int main(int argc, char** argv) {
  return run_cases(
      argc, argv,
      {CASE(radix_pairs), CASE(radix_wide_keys), CASE(radix_bytes), CASE(merge_sort_keys), CASE(merge_sort_pairs),
       CASE(merges), CASE(set_unions), CASE(set_intersections), CASE(set_differences), CASE(searches)});
}
