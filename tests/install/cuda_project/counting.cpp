#include <thrust/host_vector.h>

#include <cstdio>

void count_up(int* values, int count);

int main() {
  thrust::host_vector<int> values(3);
  count_up(values.data(), 3);
  std::printf("%d %d %d\n", values[0], values[1], values[2]);
}
