#include <polykern/kernel.h>

#include "levels.cuh"

template <class Pixel>
__global__ void brighten(pk::slice<Pixel> pixels) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pixels.size()) pixels[i] = min(pixels[i] * GAIN, white);
}
