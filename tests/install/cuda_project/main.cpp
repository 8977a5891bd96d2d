#include <cuda_runtime.h>
#include <curand.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

void scale(int* values, int count);

int main() {
  int version = 0;
  if (curandGetVersion(&version) != CURAND_STATUS_SUCCESS || version != CURAND_VERSION) return 1;
  int* values = nullptr;
  if (cudaMallocManaged(&values, 3 * sizeof *values) != cudaSuccess) return 1;
  for (int index = 0; index < 3; ++index) values[index] = 10;
  nvtxRangePushA("scale");
  scale(values, 3);
  nvtxRangePop();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  std::printf("%d %d %d\n", values[0], values[1], values[2]);
}
