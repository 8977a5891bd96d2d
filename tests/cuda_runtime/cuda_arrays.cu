// CUDA arrays with their copies, surfaces, and what the calls for textures refuse. With an argument, a surface faults.
#include <string.h>

#include <numeric>
#include <vector>

#include "check.h"

constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
const cudaChannelFormatDesc ints = cudaCreateChannelDesc<int>();

cudaArray_t make_array(cudaExtent extent, unsigned flags = 0, cudaChannelFormatDesc format = ints) {
  cudaArray_t array = nullptr;
  OK(cudaMalloc3DArray(&array, &format, extent, flags));
  return array;
}

// 1, 2, 3 and so on.
int* counting() {
  static int* numbers = nullptr;
  if (numbers == nullptr) OK(cudaMallocHost(&numbers, 1000 * sizeof(int)));
  std::iota(numbers, numbers + 1000, 1);
  return numbers;
}

cudaMemcpy3DParms filling(cudaArray_t array, cudaExtent extent) {
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(counting(), extent.width * sizeof(int), extent.width, extent.height);
  copy.dstArray = array;
  copy.extent = extent;
  copy.kind = up;
  return copy;
}

int texel_at(cudaArray_t array, size_t x, size_t y = 0, size_t z = 0) {
  int value = -1;
  cudaMemcpy3DParms copy{array, {x, y, z}};
  copy.dstPtr = make_cudaPitchedPtr(&value, sizeof value, 1, 1);
  copy.extent = {1, 1, 1};
  copy.kind = down;
  OK(cudaMemcpy3D(&copy));
  return value;
}

void check_allocation() {
  cudaArray_t array = nullptr;
  for (const auto& [extent, flags] : std::vector<std::pair<cudaExtent, unsigned>>{{{0, 4, 0}, 0},
                                                                                  {{4, 0, 4}, 0},
                                                                                  {{4, 4, 0}, cudaArrayLayered},
                                                                                  {{4, 5, 6}, cudaArrayCubemap},
                                                                                  {{4, 4, 12}, cudaArrayCubemap},
                                                                                  {{4, 4, 4}, cudaArrayTextureGather},
                                                                                  {{131073, 0, 0}, 0},
                                                                                  {{4, 4, 2049}, cudaArrayLayered}}) {
    FAILS(cudaMalloc3DArray(&array, &ints, extent, flags), cudaErrorInvalidValue);
  }
  FAILS(cudaMalloc3DArray(&array, &ints, {16384, 16384, 16384}), cudaErrorMemoryAllocation);
  for (const cudaChannelFormatDesc format :
       {cudaCreateChannelDesc<float3>(), cudaCreateChannelDesc(8, 16, 0, 0, cudaChannelFormatKindSigned),
        cudaCreateChannelDesc(8, 0, 0, 0, cudaChannelFormatKindFloat),
        cudaCreateChannelDesc(8, 0, 0, 0, cudaChannelFormatKindUnsignedNormalized8X4)}) {
    FAILS(cudaMallocArray(&array, &format, 4, 4), cudaErrorInvalidChannelDescriptor);
  }
  OK(cudaFreeArray(nullptr));

  cudaMipmappedArray_t levels = nullptr;
  cudaChannelFormatDesc format = cudaCreateChannelDescHalf2();
  cudaExtent extent{10, 7, 3};
  unsigned flags = 0;
  OK(cudaMallocMipmappedArray(&levels, &format, extent, 20, cudaArrayLayered));
  FAILS(cudaGetMipmappedArrayLevel(&array, levels, 4), cudaErrorInvalidValue);
  OK(cudaGetMipmappedArrayLevel(&array, levels, 2));
  format = {};
  OK(cudaArrayGetInfo(&format, &extent, &flags, array));
  HOLDS(extent.width == 2 && extent.height == 1 && extent.depth == 3 && flags == cudaArrayLayered);
  HOLDS(format.y == 16 && format.z == 0 && format.f == cudaChannelFormatKindFloat);
  FAILS(cudaGetChannelDesc(&format, nullptr), cudaErrorInvalidResourceHandle);
  OK(cudaFreeMipmappedArray(levels));
#ifdef __POLYKERN__
  // NVIDIA's runtime may crash on these.
  FAILS(cudaGetChannelDesc(&format, array), cudaErrorInvalidResourceHandle);
  FAILS(cudaFreeMipmappedArray(levels), cudaErrorInvalidResourceHandle);
#endif

  int limit = 0;
  OK(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxTexture2DLayeredLayers, 0));
  EQUAL(limit, 2048);
}

void check_copies() {
  const cudaArray_t image = make_array({5, 4, 0}), other = make_array({3, 7, 0}), volume = make_array({5, 4, 3});
  int back[20] = {};
  OK(cudaMemcpy2DToArray(image, 0, 0, counting(), 40, 20, 4, up));
  EQUAL(texel_at(image, 4, 3), 35);
  OK(cudaMemcpy2DFromArray(back, 12, image, 8, 1, 8, 2, down));
  HOLDS(back[0] == 13 && back[1] == 14 && back[2] == 0 && back[4] == 24);
  OK(cudaMemcpy2DArrayToArray(other, 4, 5, image, 12, 2, 8, 2));
  EQUAL(texel_at(other, 2, 6), 35);

  // These run on from the end of one row to the start of the next.
  OK(cudaMemcpyToArray(image, 8, 0, counting() + 100, 15 * sizeof(int), up));
  OK(cudaMemcpyFromArray(back, image, 4, 0, 17 * sizeof(int), down));
  HOLDS(back[0] == 2 && back[1] == 101 && back[9] == 109 && back[15] == 115 && back[16] == 33);
  OK(cudaMemcpyArrayToArray(other, 4, 0, image, 8, 0, 15 * sizeof(int)));
  HOLDS(texel_at(other, 1, 0) == 101 && texel_at(other, 2, 2) == 108 && texel_at(other, 0, 5) == 115);
  FAILS(cudaMemcpyToArray(image, 4, 0, counting(), 80, up), cudaErrorInvalidValue);
#ifdef __POLYKERN__
  // NVIDIA's runtime has copied the first row by then.
  EQUAL(texel_at(image, 1, 0), 2);
#endif

  cudaMemcpy3DParms copy = filling(volume, {4, 2, 2});
  copy.dstPos = {1, 2, 1};
  OK(cudaMemcpy3D(&copy));
  EQUAL(texel_at(volume, 3, 3, 2), 15);
  copy.dstPos.z = 2;
  FAILS(cudaMemcpy3D(&copy), cudaErrorInvalidValue);
  copy = filling(volume, {1, 1, 1});
  copy.srcArray = image;
  FAILS(cudaMemcpy3D(&copy), cudaErrorInvalidValue);
  copy = {
      make_array({32, 4, 0}, 0, cudaCreateChannelDesc<char>()), {}, {}, image, {}, {}, {1, 1, 1}, cudaMemcpyDefault};
  FAILS(cudaMemcpy3D(&copy), cudaErrorInvalidValue);

  FAILS(cudaMemcpy2DToArray(image, 4, 0, back, 20, 20, 1, up), cudaErrorInvalidValue);
  FAILS(cudaMemcpy2DToArray(image, 0, 0, back, 16, 20, 2, up), cudaErrorInvalidPitchValue);
  FAILS(cudaMemcpy2DToArray(image, 0, 0, back, 20, 20, 1, down), cudaErrorInvalidMemcpyDirection);
  FAILS(cudaMemcpy2DToArray(nullptr, 0, 0, back, 20, 20, 1, up), cudaErrorInvalidResourceHandle);
  OK(cudaFreeArray(other));
}

__global__ void double_texels(cudaTextureObject_t from, cudaSurfaceObject_t to) {
  surf2Dwrite(2 * tex2D<int>(from, threadIdx.x, threadIdx.y), to, threadIdx.x * sizeof(int), threadIdx.y);
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.res.array.array = array;
  return resource;
}

cudaSurfaceObject_t make_surface(cudaArray_t array) {
  const cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface = 0;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  return surface;
}

void check_streams_and_graphs() {
  const cudaArray_t source = make_array({5, 4, 0}), target = make_array({5, 4, 0}, cudaArraySurfaceLoadStore);
  const cudaResourceDesc resource = resource_of(source);
  const cudaTextureDesc sampler{};
  int* const numbers = counting();
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  const cudaSurfaceObject_t surface = make_surface(target);
  const auto enqueue = [&] {
    OK(cudaMemcpy2DToArrayAsync(source, 0, 0, numbers, 20, 20, 4, up, stream));
    double_texels<<<1, dim3(5, 4), 0, stream>>>(texture, surface);
    OK(cudaMemcpyFromArrayAsync(numbers + 2, target, 8, 0, 18 * sizeof(int), down, stream));
  };
  delay(stream);
  enqueue();
  OK(cudaStreamSynchronize(stream));
  HOLDS(numbers[1] == 2 && numbers[2] == 6 && numbers[19] == 40);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue();
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&executable, graph));
  for (int round = 0; round < 2; ++round) OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  HOLDS(numbers[1] == 2 && numbers[2] == 24 && numbers[19] == 160);

  cudaResourceDesc described{};
  OK(cudaGetTextureObjectResourceDesc(&described, texture));
  HOLDS(described.res.array.array == source);
  OK(cudaDestroyTextureObject(texture));
  FAILS(cudaGetTextureObjectResourceDesc(&described, texture), cudaErrorInvalidValue);
  OK(cudaDestroyTextureObject(texture));
  OK(cudaDestroySurfaceObject(surface));
}

__global__ void touch_edges(cudaSurfaceObject_t volume, cudaSurfaceObject_t layers, int* out) {
  out[0] = surf3Dread<int>(volume, 4, 1, 1);
  out[1] = surf3Dread<int>(volume, 20, 0, 0, cudaBoundaryModeZero);
  out[2] = surf3Dread<int>(volume, 400, -1, -1, cudaBoundaryModeClamp);
  out[3] = surf3Dread<int2>(volume, 16, 1, 0, cudaBoundaryModeClamp).y;
  out[4] = surf3Dread<int4>(volume, 0, 1, 0).w;
  out[5] = surf3Dread<unsigned char>(volume, 8, 2, 1);
  surf1DLayeredread(&out[6], layers, 4, -1, cudaBoundaryModeClamp);
  surf1DLayeredwrite(-1, layers, 0, 3, cudaBoundaryModeZero);
  surf1DLayeredwrite(-2, layers, -8, 1, cudaBoundaryModeClamp);
}

void check_surfaces() {
  const cudaArray_t volume = make_array({5, 3, 2}, cudaArraySurfaceLoadStore);
  const cudaArray_t layers = make_array({2, 0, 3}, cudaArraySurfaceLoadStore | cudaArrayLayered);
  for (const cudaMemcpy3DParms copy : {filling(volume, {5, 3, 2}), filling(layers, {2, 1, 3})}) OK(cudaMemcpy3D(&copy));
  int* const out = device_array<int>(7);
  touch_edges<<<1, 1>>>(make_surface(volume), make_surface(layers), out);
  const int wanted[] = {22, 0, 5, 9, 9, 28, 6};
  for (int i = 0; i < 7; ++i) EQUAL(value_at(out + i), wanted[i]);
  HOLDS(texel_at(layers, 0, 0, 1) == -2 && texel_at(layers, 0, 0, 2) == 5);
}

void check_refused_textures() {
  cudaResourceDesc resource = resource_of(make_array({4, 4, 0}));
  cudaTextureDesc sampler{};
  cudaTextureObject_t texture = 0;
  const auto create = [&] { return cudaCreateTextureObject(&texture, &resource, &sampler, nullptr); };
  sampler.filterMode = cudaFilterModeLinear;
  FAILS(create(), cudaErrorInvalidFilterSetting);
  sampler = {{}, cudaFilterModePoint, cudaReadModeNormalizedFloat};
  FAILS(create(), cudaErrorInvalidNormSetting);
  sampler = {};
  const cudaResourceViewDesc view{cudaResViewFormatUnsignedChar2, 4, 4};
  FAILS(cudaCreateTextureObject(&texture, &resource, &sampler, &view), cudaErrorInvalidValue);
  resource = resource_of(make_array({4, 4, 0}, 0, cudaCreateChannelDesc<cudaChannelFormatKindUnsignedNormalized8X4>()));
  FAILS(create(), cudaErrorInvalidNormSetting);
  resource = resource_of(nullptr);
  FAILS(create(), cudaErrorInvalidResourceHandle);

  int* const memory = device_array<int>(1024);
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {memory + 1, ints, 16};
  FAILS(create(), cudaErrorInvalidValue);
  resource.res.linear = {memory, cudaCreateChannelDesc<int3>(), 24};
  FAILS(create(), cudaErrorInvalidChannelDescriptor);
  for (const size_t size : {0, 1 << 20}) {
    resource.res.linear = {memory, ints, size};
    OK(create());
  }
  FAILS(cudaCreateSurfaceObject(&texture, &resource), cudaErrorInvalidValue);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {memory, ints, 8, 4, 48};
  FAILS(create(), cudaErrorInvalidValue);
}

int main(int count, char** /*words*/) {
  if (count > 1) {
    double_texels<<<1, 3>>>(0, make_surface(make_array({2, 2, 0}, cudaArraySurfaceLoadStore)));
    EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    return finish();
  }
  check_allocation();
  check_copies();
  check_streams_and_graphs();
  check_surfaces();
  check_refused_textures();
  return finish();
}
