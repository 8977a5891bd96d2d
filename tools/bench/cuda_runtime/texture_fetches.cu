// Times kernels that do little but fetch from textures. It builds with nvcc and with polykern-nvcc.
// An argument divides the sizes, for a slow device.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define EACH_PIXEL                                                                                \
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; \
  const int size = gridDim.x * blockDim.x;                                                        \
  float& result = out[y * size + x]

__global__ void copy(cudaTextureObject_t texture, float, float* out) {
  EACH_PIXEL;
  result = tex1Dfetch<float>(texture, y * size + x);
}

__global__ void stencil(cudaTextureObject_t texture, float, float* out) {
  EACH_PIXEL;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 9; ++i) sum += (i + 1) * tex2D<float>(texture, x + i % 3 - 0.5f, y + i / 3 - 0.5f);
  result = sum;
}

__global__ void rotate(cudaTextureObject_t texture, float scale, float* out) {
  EACH_PIXEL;
  result = tex2D<float>(texture, (0.98f * x + 0.2f * y) * scale, (0.98f * y - 0.2f * x) * scale);
}

__global__ void rotate_colours(cudaTextureObject_t texture, float scale, float* out) {
  EACH_PIXEL;
  const float4 colour = tex2D<float4>(texture, (0.98f * x + 0.2f * y) * scale, (0.98f * y - 0.2f * x) * scale);
  result = colour.x + colour.y + colour.z + colour.w;
}

__global__ void shrink(cudaTextureObject_t texture, float scale, float* out) {
  EACH_PIXEL;
  result = tex2DLod<float>(texture, x * scale, y * scale, 0.3f);
}

__global__ void march(cudaTextureObject_t texture, float scale, float* out) {
  EACH_PIXEL;
  float sum = 0;
  for (int step = 0; step < 16; ++step)
    sum += tex3D<float>(texture, x * scale + 0.3f * step, y * scale - 0.2f * step, 1.7f * step);
  result = sum;
}

__global__ void increment(cudaSurfaceObject_t surface, float, float*) {
  const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x), y = blockIdx.y * blockDim.y + threadIdx.y;
  surf2Dwrite(surf2Dread<float>(surface, x, y) + 1, surface, x, y);
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

cudaResourceDesc make_array(cudaChannelFormatDesc format, cudaExtent extent) {
  cudaResourceDesc resource{};
  check(cudaMalloc3DArray(&resource.res.array.array, &format, extent, cudaArraySurfaceLoadStore));
  return resource;
}

cudaTextureObject_t make_texture(const cudaResourceDesc& resource, cudaTextureFilterMode filter, bool wraps = false,
                                 cudaTextureReadMode read_mode = cudaReadModeElementType) {
  cudaTextureDesc sampler{{}, filter, read_mode};
  sampler.normalizedCoords = wraps;
  sampler.mipmapFilterMode = filter;
  sampler.maxMipmapLevelClamp = 1;
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  return texture;
}

int main(int count, char** words) {
  const size_t size = 4096 / (count > 1 ? std::max(std::atoi(words[1]), 1) : 1);
  float* out = nullptr;
  cudaEvent_t start = nullptr, end = nullptr;
  check(cudaMalloc(&out, size * size * sizeof(float)));
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  const auto measure = [&](const char* name, void (*kernel)(unsigned long long, float, float*),
                           unsigned long long object, float scale) {
    constexpr int repeats = 10;
    std::vector<float> times(7);
    for (float& time : times) {
      check(cudaEventRecord(start));
      for (int i = 0; i < repeats; ++i) kernel<<<dim3(size / 32, size / 8), dim3(32, 8)>>>(object, scale, out);
      check(cudaEventRecord(end));
      check(cudaEventSynchronize(end));
      check(cudaEventElapsedTime(&time, start, end));
    }
    std::sort(times.begin(), times.end());
    std::printf("%-50s %10.1f us\n", name, 1000 * times[times.size() / 2] / repeats);
  };

  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  const cudaResourceDesc image = make_array(floats, {size, size, 0});
  cudaResourceDesc linear{cudaResourceTypeLinear}, levels{cudaResourceTypeMipmappedArray};
  linear.res.linear = {nullptr, floats, size * size * sizeof(float)};
  check(cudaMalloc(&linear.res.linear.devPtr, linear.res.linear.sizeInBytes));
  check(cudaMallocMipmappedArray(&levels.res.mipmap.mipmap, &floats, {size, size, 0}, 2));
  cudaSurfaceObject_t surface = 0;
  check(cudaCreateSurfaceObject(&surface, &image));

  measure("tex1Dfetch, a copy", copy, make_texture(linear, cudaFilterModePoint), 1);
  measure("tex2D, a 3 x 3 stencil", stencil, make_texture(image, cudaFilterModePoint), 1);
  measure("tex2D, a rotation, linear", rotate, make_texture(image, cudaFilterModeLinear), 1);
  measure("The same, wrapped", rotate, make_texture(image, cudaFilterModeLinear, true), 1.f / size);
  measure("The same, of normalised uchar4", rotate_colours,
          make_texture(make_array(cudaCreateChannelDesc<uchar4>(), {size, size, 0}), cudaFilterModeLinear, true,
                       cudaReadModeNormalizedFloat),
          1.f / size);
  measure("tex2DLod, between two levels", shrink, make_texture(levels, cudaFilterModeLinear, true), 1.f / size);
  measure("tex3D, 16 linear fetches along a ray", march,
          make_texture(make_array(floats, {size / 8, size / 8, 32}), cudaFilterModeLinear), 0.125f);
  measure("surf2Dread and surf2Dwrite", increment, surface, 1);
}
