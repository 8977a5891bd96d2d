// Texture and surface references. NVIDIA's compiler has lacked them since CUDA 12.
#include "check.h"

#define DECLARE_ROW(name) static texture<float> name

DECLARE_ROW(row);
surface<void, cudaSurfaceType2D> canvas;

namespace picture {

texture<uchar2, cudaTextureType2D, cudaReadModeNormalizedFloat> shades(true);

__device__ float green(const texture<uchar2, 2, cudaReadModeNormalizedFloat> from, float x) {
  return tex2D(from, x, 0).y;
}

__global__ void look(float* out, int texture) {
  out[0] = texture < 3 ? tex1Dfetch(row, texture) : -1;
  out[1] = 255 * green(shades, 1.2f);
}

}  // namespace picture

__global__ void paint() { surf2Dwrite(make_uchar2(0, 100 * (threadIdx.x + 1)), canvas, 2 * threadIdx.x, 0); }

int main() {
  const float numbers[] = {1, 2, 3, 4};
  float *memory = device_array<float>(4), *out = device_array<float>(2);
  OK(cudaMemcpy(memory, numbers, sizeof numbers, cudaMemcpyHostToDevice));
  cudaArray_t array = nullptr;
  OK(cudaMallocArray(&array, &picture::shades.channelDesc, 2, 1, cudaArraySurfaceLoadStore));
  OK(cudaBindSurfaceToArray(canvas, array));
  paint<<<1, 2>>>();

  const auto check = [&](float number, int shade) {
    picture::look<<<1, 1>>>(out, 1);
    EQUAL(value_at(out), number);
    EQUAL(value_at(out + 1) + 0.5f, shade);
  };
  check(0, 0);
  OK(cudaBindTexture(0, row, memory));
  OK(cudaBindTextureToArray(picture::shades, array));
  check(2, 200);
  size_t offset = 1;
  OK(cudaBindTexture(&offset, &row, memory + 2, &row.channelDesc, 8));
  EQUAL(offset, 0);
  picture::shades.addressMode[0] = cudaAddressModeWrap;
  check(4, 200);
  OK(cudaBindTextureToArray(&picture::shades, array, &picture::shades.channelDesc));
  FAILS(cudaBindTexture(0, row, nullptr), cudaErrorInvalidValue);
  check(4, 100);
  OK(cudaUnbindTexture(row));
  check(0, 100);
  return finish();
}
