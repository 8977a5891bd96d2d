#include <thrust/device_vector.h>
#include <thrust/sequence.h>

void count_up(int* values, int count) {
  thrust::device_vector<int> numbers(count);
  thrust::sequence(numbers.begin(), numbers.end(), 5);
  thrust::copy(numbers.begin(), numbers.end(), values);
}
