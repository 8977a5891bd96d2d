#include "compat/runtime/array.hpp"

#include <algorithm>

namespace pk::cudart {

TexelFormat::TexelFormat(const cudaChannelFormatDesc& description)
    : channel_size(description.x / 8),
      channel_count(description.y == 0   ? 1
                    : description.z == 0 ? 2
                                         : 4) {
  const auto [x, y, z, w, given_kind] = description;
  cudaChannelFormatKind kind = given_kind;
#define TAKE_NORMALIZED(name, plain, bits, count) \
  if (given_kind == (name) && x == (bits) && channel_count == (count)) kind = plain;
  __PK_NORMALIZED_KINDS(TAKE_NORMALIZED)
#undef TAKE_NORMALIZED
  is_normalized = kind != given_kind;
  if (kind == cudaChannelFormatKindSigned) channel_kind = PK_TYPE_INT;
  if (kind == cudaChannelFormatKindUnsigned) channel_kind = PK_TYPE_UINT;
  if (kind == cudaChannelFormatKindFloat && x != 8) channel_kind = PK_TYPE_FLOAT;
  const bool are_alike = (y == 0 || y == x) && z == w && (z == 0 || z == y);
  require(channel_kind != PK_TYPE_OPAQUE && (x == 8 || x == 16 || x == 32) && are_alike,
          "a texel has 1, 2 or 4 equal channels: integers of 8, 16 or 32 bits, or floats of 16 or 32",
          cudaErrorInvalidChannelDescriptor);
}

std::shared_ptr<Array> find_array(cudaArray_const_t handle) { return the<Arrays>().get(handle); }

std::vector<std::shared_ptr<Array>> find_levels(cudaMipmappedArray_const_t handle) {
  const std::shared_ptr<MipmappedArray> array = the<MipmappedArrays>().get(handle);
  std::vector<std::shared_ptr<Array>> levels;
  std::ranges::transform(array->levels, std::back_inserter(levels), find_array);
  return levels;
}

void destroy_arrays(const Device& device) {
  the<MipmappedArrays>().remove_if([&](const MipmappedArray& array) { return &array.device == &device; });
  the<Arrays>().remove_if([&](const Array& array) { return &array.memory->device == &device; });
}

void set_texture_limits(cudaDeviceProp& properties) {
  const auto set = [](std::initializer_list<int> sizes, auto&... limits) { (std::ranges::copy(sizes, limits), ...); };
  properties.maxTexture1D = 131072;
  properties.maxTexture1DLinear = 1 << 30;
  properties.maxTexture1DMipmap = properties.maxSurface1D = 32768;
  properties.maxTextureCubemap = properties.maxSurfaceCubemap = 32768;
  set({131072, 65536}, properties.maxTexture2D, properties.maxSurface2D);
  set({32768, 32768}, properties.maxTexture2DMipmap, properties.maxTexture2DGather);
  set({131072, 65000, 2097120}, properties.maxTexture2DLinear);
  set({16384, 16384, 16384}, properties.maxTexture3D, properties.maxSurface3D);
  set({8192, 8192, 32768}, properties.maxTexture3DAlt);
  set({32768, 2048}, properties.maxTexture1DLayered, properties.maxSurface1DLayered);
  set({32768, 32768, 2048}, properties.maxTexture2DLayered, properties.maxSurface2DLayered);
  set({32768, 2046}, properties.maxTextureCubemapLayered, properties.maxSurfaceCubemapLayered);
}

const cudaDeviceProp& texture_limits() {
  static const cudaDeviceProp limits = [] {
    cudaDeviceProp properties{};
    set_texture_limits(properties);
    return properties;
  }();
  return limits;
}

}  // namespace pk::cudart
