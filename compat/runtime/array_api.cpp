// The calls that allocate, free and describe CUDA arrays.
#include <algorithm>
#include <bit>

#include "compat/runtime/array.hpp"
#include "compat/runtime/capture.hpp"

using namespace pk::cudart;

namespace {

constexpr unsigned flat_layers = cudaArrayLayered | cudaArrayCubemap;

bool is_within(const cudaExtent& extent, size_t width, size_t height, size_t depth) {
  return extent.width <= width && extent.height <= height && extent.depth <= depth;
}

bool is_within_limits(const cudaExtent& extent, unsigned flags, bool has_levels) {
  const cudaDeviceProp& limits = texture_limits();
  const auto within_2 = [&](const int (&most)[2]) { return is_within(extent, most[0], most[1], 0); };
  const auto within_3 = [&](const int (&most)[3]) { return is_within(extent, most[0], most[1], most[2]); };
  if ((flags & cudaArrayCubemap) != 0) {
    return is_within(extent, limits.maxTextureCubemap, limits.maxTextureCubemap, limits.maxTextureCubemapLayered[1]);
  }
  if ((flags & cudaArrayLayered) != 0) return within_3(limits.maxTexture2DLayered);
  const bool is_surface = (flags & cudaArraySurfaceLoadStore) != 0;
  if (extent.depth != 0) return within_3(limits.maxTexture3D) || (!is_surface && within_3(limits.maxTexture3DAlt));
  if ((flags & cudaArrayTextureGather) != 0) return within_2(limits.maxTexture2DGather);
  if (extent.height != 0) return within_2(has_levels ? limits.maxTexture2DMipmap : limits.maxTexture2D);
  return is_within(extent,
                   has_levels   ? limits.maxTexture1DMipmap
                   : is_surface ? limits.maxSurface1D
                                : limits.maxTexture1D,
                   0, 0);
}

void check_shape(const cudaExtent& extent, unsigned flags, bool has_levels) {
  const auto [width, height, depth] = extent;
  const bool is_layered = (flags & cudaArrayLayered) != 0;
  require(flags < 2 * cudaArrayTextureGather, "there is no such flag");
  require(width != 0, "an array's width is 0");
  require(is_layered ? depth != 0 : depth == 0 || height != 0, "a layered array lacks a depth, or a 3-D one a height");
  require((flags & cudaArrayCubemap) == 0 || (width == height && (is_layered ? depth % 6 == 0 : depth == 6)),
          "a cubemap has 6 square faces in each layer");
  require((flags & cudaArrayTextureGather) == 0 || (height != 0 && depth == 0), "gathering needs a 2-D array");
  require(is_within_limits(extent, flags, has_levels), "the array's size is past the device's limit");
}

std::shared_ptr<Array> make_array(const cudaChannelFormatDesc& format, const cudaExtent& extent, unsigned flags,
                                  bool is_level) {
  auto array = std::make_shared<Array>(Array{format, extent, flags, is_level});
  const size_t size = array->row_pitch() * array->rows() * array->layers();
  Device& device = current_device();
  forbid_strict_captures();
  array->memory = allocate(device, cudaMemoryTypeDevice, size);
  return array;
}

cudaArray_t add(std::shared_ptr<Array> array) {
  cudaArray_t handle = new_handle<cudaArray_t>();
  the<Arrays>().add(std::move(array), handle);
  return handle;
}

// As cudaFree does, since any kernel may use the memory.
void wait_before_freeing(Device& device) {
  forbid_strict_captures();
  synchronize(device);
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return api([&] {
    required(array) = nullptr;
    check_shape(extent, flags, false);
    *array = add(make_array(required(format), extent, flags, false));
  });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned level_count, unsigned flags) {
  return api([&] {
    required(array) = nullptr;
    check_shape(extent, flags, true);
    const bool has_layers = (flags & flat_layers) != 0;
    const size_t most = std::bit_width(std::max({extent.width, extent.height, has_layers ? 0 : extent.depth}));
    const auto halved = [](size_t size) { return size > 1 ? size / 2 : size; };
    std::vector<std::shared_ptr<Array>> levels(std::clamp<size_t>(level_count, 1, most));
    for (std::shared_ptr<Array>& level : levels) {
      level = make_array(required(format), extent, flags, true);
      extent = {halved(extent.width), halved(extent.height), has_layers ? extent.depth : halved(extent.depth)};
    }
    const auto made = std::make_shared<MipmappedArray>(MipmappedArray{current_device()});
    std::ranges::transform(levels, std::back_inserter(made->levels), add);
    *array = new_handle<cudaMipmappedArray_t>();
    the<MipmappedArrays>().add(made, *array);
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* level, cudaMipmappedArray_const_t array, unsigned index) {
  return api([&] {
    required(level) = nullptr;
    const std::shared_ptr<MipmappedArray> found = the<MipmappedArrays>().get(array);
    require(index < found->levels.size(), "the array has no such level");
    *level = found->levels[index];
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return api([&] {
    const std::shared_ptr<Array> found = find_array(array);
    set_if_wanted(format, found->format);
    set_if_wanted(extent, found->extent);
    set_if_wanted(flags, found->flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return api([&] { required(format) = find_array(array)->format; });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return api([&] {
    current_device();
    if (array == nullptr) return;
    const std::shared_ptr<Array> found = find_array(array);
    // CUDA accepts a level too, which lives as long as its mipmapped array.
    if (found->is_level) return;
    wait_before_freeing(found->memory->device);
    the<Arrays>().remove(array);
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return api([&] {
    current_device();
    if (array == nullptr) return;
    wait_before_freeing(find_levels(array).front()->memory->device);
    const std::shared_ptr<MipmappedArray> removed = the<MipmappedArrays>().remove(array);
    for (cudaArray_t level : removed->levels) the<Arrays>().remove(level);
  });
}
