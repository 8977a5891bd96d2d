#include <polykern/kernel.h>

__global__ void copy_checked(pk::slice<const float> source, pk::slice<float> destination) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  destination[index] = source[index];
}

__global__ void copy_unchecked(pk::slice<const float> source, pk::slice<float> destination) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  destination.unchecked(index) = source.unchecked(index);
}

__global__ void draw(pk::slice<float> values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] = pk::philox().uniform();
}
