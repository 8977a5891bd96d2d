#include "compat/runtime/texture.hpp"

#include <polykern/texture.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "compat/runtime/array.hpp"
#include "compat/runtime/capture.hpp"
#include "compat/runtime/properties.hpp"

namespace pk::cudart {
namespace {

struct Texture {
  cudaResourceDesc resource{};
  cudaTextureDesc sampler{};
  cudaResourceViewDesc view{};
  Owned<pk_texture> handle;
};

// An object is an address, which may be the same on several devices.
using Textures = Registry<cudaTextureObject_t, Texture, cudaErrorInvalidValue>;
Textures& textures_of(const Device& device) { return the<std::array<Textures, most_devices>>().at(device.ordinal); }

cudaChannelFormatDesc format_of(cudaResourceViewFormat format) {
#define TAKE_FAMILY(name, kind, bits)                                                               \
  if (format == cudaResViewFormat##name##1) return {bits, 0, 0, 0, cudaChannelFormatKind##kind};    \
  if (format == cudaResViewFormat##name##2) return {bits, bits, 0, 0, cudaChannelFormatKind##kind}; \
  if (format == cudaResViewFormat##name##4) return {bits, bits, bits, bits, cudaChannelFormatKind##kind};
  __PK_VIEW_FORMATS(TAKE_FAMILY)
#undef TAKE_FAMILY
  fail(cudaErrorInvalidValue, "the view has no format, or an unknown one");
}

// The texels that a cudaResourceDesc names.
class Resource {
 public:
  Resource(const cudaResourceDesc& given, const cudaResourceViewDesc* view) : type(given.resType) {
    const auto& linear = given.res.linear;
    const auto& pitched = given.res.pitch2D;
    if (type == cudaResourceTypeArray) {
      take_arrays({find_array(given.res.array.array)}, view);
    } else if (type == cudaResourceTypeMipmappedArray) {
      take_arrays(find_levels(given.res.mipmap.mipmap), view);
    } else if (type == cudaResourceTypeLinear && view == nullptr) {
      take_linear(linear.devPtr, TexelFormat(linear.desc), linear.sizeInBytes);
    } else if (type == cudaResourceTypePitch2D && view == nullptr) {
      take_pitched({pitched.devPtr, pitched.pitchInBytes, pitched.width, pitched.height}, TexelFormat(pitched.desc));
    } else {
      fail(cudaErrorInvalidValue, "there is no such kind of resource, or it is no array and has a view");
    }
    layout.levels = levels_.data();
    layout.level_count = levels_.size();
  }

  const cudaResourceType type;
  pk_texture_layout layout{.struct_size = sizeof layout, .flags = PK_TEXTURE_RAW, .width = 1, .height = 1, .depth = 1};
  bool is_normalized = false;
  bool is_aligned = true;  // to the device's textureAlignment
  size_t dimensions = 1;

 private:
  void take_format(const TexelFormat& format) {
    layout.channel_kind = format.channel_kind;
    layout.channel_size = format.channel_size;
    layout.channel_count = format.channel_count;
    is_normalized = format.is_normalized;
  }

  // Gives the size of the memory from there on.
  size_t take_memory(const void* pointer, size_t pitch) {
    const auto [allocation, offset] = locate(pointer, Side::device, current_device());
    require(allocation != nullptr, "the pointer is not in a live allocation");
    is_aligned = offset % pitch_alignment == 0 || reinterpret_cast<uintptr_t>(pointer) % pitch_alignment == 0;
    memory_.push_back(allocation);
    levels_.push_back({allocation->buffer.get(), offset, pitch});
    return allocation->size - offset;
  }

  // CUDA takes a size that goes past the allocation. Fetches there give zeros.
  void take_linear(const void* pointer, const TexelFormat& format, size_t size) {
    take_format(format);
    const size_t count = std::min(size, take_memory(pointer, 0)) / format.size();
    require(std::cmp_less_equal(count, texture_limits().maxTexture1DLinear),
            "the size is past the device's maxTexture1DLinear");
    layout.width = count;
  }

  void take_pitched(const cudaPitchedPtr& rows, const TexelFormat& format) {
    take_format(format);
    const auto [most_width, most_height, most_pitch] = texture_limits().maxTexture2DLinear;
    require(std::cmp_less_equal(rows.xsize, most_width) && std::cmp_less_equal(rows.ysize, most_height) &&
                std::cmp_less_equal(rows.pitch, most_pitch),
            "a size is past the device's maxTexture2DLinear");
    require(rows.pitch % texture_pitch_alignment == 0 && (rows.pitch != 0 || rows.ysize <= 1),
            "the pitch is 0, or no multiple of the device's texturePitchAlignment");
    take_memory(rows.ptr, rows.pitch);
    layout.width = rows.xsize;
    layout.height = rows.ysize;
    dimensions = 2;
  }

  void take_arrays(std::vector<std::shared_ptr<Array>> arrays, const cudaResourceViewDesc* view) {
    const Array whole = *arrays.front();
    const bool is_cubemap = (whole.flags & cudaArrayCubemap) != 0, is_layered = (whole.flags & cudaArrayLayered) != 0;
    take_format(TexelFormat(whole.format));
    size_t first_layer = 0, layers = whole.layers();
    if (view != nullptr) {
      const TexelFormat viewed(format_of(view->format));
      require(viewed.size() == whole.texel_size() && view->width == whole.extent.width &&
                  view->height == whole.extent.height && view->depth == whole.extent.depth,
              "the view differs from its array in its sizes, or in the size of a texel");
      take_format(viewed);
      require(view->firstMipmapLevel <= view->lastMipmapLevel && view->lastMipmapLevel < arrays.size(),
              "the array lacks the view's levels");
      arrays = {arrays.begin() + view->firstMipmapLevel, arrays.begin() + view->lastMipmapLevel + 1};
      require(view->firstLayer <= view->lastLayer && view->lastLayer < (is_layered ? layers : 1),
              "the array lacks the view's layers");
      first_layer = view->firstLayer;
      if (is_layered) layers = view->lastLayer - first_layer + 1;
    }
    layout.flags |= (is_layered ? PK_TEXTURE_LAYERED : 0) | (is_cubemap ? PK_TEXTURE_CUBEMAP : 0);
    layout.width = arrays.front()->extent.width;
    layout.height = arrays.front()->rows();
    layout.depth = is_layered ? layers : arrays.front()->layers();
    dimensions = whole.extent.height == 0 ? 1 : whole.extent.depth == 0 || is_layered || is_cubemap ? 2 : 3;
    for (const std::shared_ptr<Array>& array : arrays) {
      const size_t layer_pitch = array->row_pitch() * array->rows();
      memory_.push_back(array->memory);
      levels_.push_back({array->memory->buffer.get(), first_layer * layer_pitch, array->row_pitch(), layer_pitch});
    }
  }

  std::vector<AllocationRef> memory_;
  std::vector<pk_texture_level> levels_;
};

uint32_t address_mode_of(cudaTextureAddressMode mode, bool can_repeat) {
  switch (mode) {
    case cudaAddressModeWrap:
      return can_repeat ? PK_ADDRESS_WRAP : PK_ADDRESS_CLAMP;
    case cudaAddressModeMirror:
      return can_repeat ? PK_ADDRESS_MIRROR : PK_ADDRESS_CLAMP;
    case cudaAddressModeClamp:
      return PK_ADDRESS_CLAMP;
    case cudaAddressModeBorder:
      return PK_ADDRESS_BORDER;
  }
  fail(cudaErrorInvalidValue, "there is no such address mode");
}

// For a texture of integers, the float holds an integer's bits.
double border_of(float given, const pk_texture_layout& layout, bool gives_floats) {
  if (gives_floats) return given;
  const unsigned unused_bits = 32 - 8 * layout.channel_size;
  const uint32_t raised = std::bit_cast<uint32_t>(given) << unused_bits;
  if (layout.channel_kind == PK_TYPE_INT) return static_cast<int32_t>(raised) >> unused_bits;
  return raised >> unused_bits;
}

// CUDA ignores the settings that don't apply to a resource, where the C interface refuses them.
pk_sampler sampler_for(const Resource& resource, const cudaTextureDesc& given) {
  const pk_texture_layout& layout = resource.layout;
  const bool is_float = layout.channel_kind == PK_TYPE_FLOAT;
  const bool normalizes = given.readMode == cudaReadModeNormalizedFloat;
  const bool can_normalize = !is_float && layout.channel_size < 4;
  const bool gives_floats = is_float || (normalizes && can_normalize);
  for (const cudaTextureFilterMode mode : {given.filterMode, given.mipmapFilterMode}) {
    require(mode == cudaFilterModePoint || mode == cudaFilterModeLinear, "there is no such filter mode");
  }
  require(normalizes || !resource.is_normalized, "a normalised format needs cudaReadModeNormalizedFloat",
          cudaErrorInvalidNormSetting);
  require(gives_floats || given.filterMode == cudaFilterModePoint, "integers can't be filtered",
          cudaErrorInvalidFilterSetting);
  require(can_normalize || !normalizes, "only integers of 8 or 16 bits can be read as normalised floats",
          cudaErrorInvalidNormSetting);

  pk_sampler sampler{.struct_size = sizeof sampler};
  const auto add_if = [&](bool holds, uint64_t flag) { sampler.flags |= holds ? flag : 0; };
  add_if(normalizes, PK_SAMPLER_NORMALIZED_VALUES);
  add_if(given.sRGB != 0 && normalizes && layout.channel_kind == PK_TYPE_UINT && layout.channel_size == 1,
         PK_SAMPLER_SRGB);
  if (resource.type == cudaResourceTypeLinear) return sampler;

  const bool is_cubemap = (layout.flags & PK_TEXTURE_CUBEMAP) != 0;
  const bool is_normalized =
      given.normalizedCoords != 0 || resource.type == cudaResourceTypeMipmappedArray || is_cubemap;
  add_if(is_normalized, PK_SAMPLER_NORMALIZED_COORDINATES);
  add_if(given.filterMode == cudaFilterModeLinear, PK_SAMPLER_LINEAR);
  add_if(given.seamlessCubemap != 0 && is_cubemap, PK_SAMPLER_SEAMLESS);
  for (size_t axis = 0; axis < resource.dimensions; ++axis) {
    sampler.address_modes[axis] = address_mode_of(given.addressMode[axis], is_normalized);
  }
  for (size_t channel = 0; channel < 4; ++channel) {
    sampler.border[channel] = border_of(given.borderColor[channel], layout, gives_floats);
  }
  const auto number_or_zero = [](float value) { return std::isnan(value) ? 0 : value; };
  add_if(given.mipmapFilterMode == cudaFilterModeLinear && gives_floats, PK_SAMPLER_LINEAR_LEVELS);
  sampler.flags |= PK_SAMPLER_CLAMP_LEVELS;
  sampler.level_bias = number_or_zero(given.mipmapLevelBias);
  sampler.max_level = number_or_zero(given.maxMipmapLevelClamp);
  sampler.min_level = std::min(number_or_zero(given.minMipmapLevelClamp), sampler.max_level);
  sampler.max_anisotropy = gives_floats ? std::min(given.maxAnisotropy, 16U) : 0;
  return sampler;
}

// `create` makes the handle from the arguments.
template <class... Arguments>
cudaTextureObject_t add(Texture texture, auto create, const Arguments*... arguments) {
  Device& device = current_device();
  pk_texture handle = nullptr;
  device.check(create(arguments..., &handle));
  texture.handle.reset(handle);
  uint64_t object = 0;
  device.check(pk_texture_get_object(handle, &object));
  return textures_of(device).add(std::make_shared<Texture>(std::move(texture)), object);
}

std::shared_ptr<Texture> find_texture(cudaTextureObject_t object) { return textures_of(current_device()).get(object); }

cudaTextureObject_t create_texture(const Resource& texels, Texture texture) {
  const pk_sampler sampler = sampler_for(texels, texture.sampler);
  return add(std::move(texture), pk_texture_create, &texels.layout, &sampler);
}

cudaSurfaceObject_t create_surface(const cudaResourceDesc& resource) {
  require(resource.resType == cudaResourceTypeArray, "a surface needs a CUDA array");
  const Resource texels(resource, nullptr);
  return add({resource}, pk_texture_create_surface, &texels.layout);
}

// CUDA lets any value pass, and programs do destroy an object twice.
void destroy(cudaTextureObject_t object) { textures_of(current_device()).remove_if_present(object); }

}  // namespace

void destroy_textures(const Device& device) {
  textures_of(device).remove_if([](const Texture& /*texture*/) { return true; });
}

}  // namespace pk::cudart

using namespace pk::cudart;

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampler, const cudaResourceViewDesc* view) {
  return api([&] {
    required(texture) = 0;
    const Resource texels(required(resource), view);
    require(texels.is_aligned, "the pointer is not aligned to the device's textureAlignment");
    *texture = create_texture(texels, {*resource, required(sampler), view != nullptr ? *view : cudaResourceViewDesc{}});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return api([&] { destroy(texture); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return api([&] { required(resource) = find_texture(texture)->resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampler, cudaTextureObject_t texture) {
  return api([&] { required(sampler) = find_texture(texture)->sampler; });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view, cudaTextureObject_t texture) {
  return api([&] { required(view) = find_texture(texture)->view; });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc* format, int device) {
  return api([&] {
    device_at(device);
    [[maybe_unused]] const TexelFormat checked(required(format));
    required(width) = texture_limits().maxTexture1DLinear;
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return api([&] {
    required(surface) = 0;
    *surface = create_surface(required(resource));
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return cudaDestroyTextureObject(surface); }

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  return cudaGetTextureObjectResourceDesc(resource, surface);
}

// See polykern/cuda_texture_references.h.
extern "C" PK_API cudaError_t pk___cudaBindReference(const void* variable, const cudaResourceDesc* resource,
                                                     const cudaTextureDesc* sampler) {
  return api([&] {
    Device& device = current_device();
    require(variable != nullptr, "the reference is null", cudaErrorInvalidTexture);
    const AllocationRef memory = find_variable(variable, device);
    // Kernels that are under way keep what was bound at their launch.
    forbid_capture(device);
    synchronize(device);
    const cudaTextureObject_t object = resource == nullptr ? 0
                                       : sampler == nullptr
                                           ? create_surface(*resource)
                                           : create_texture({*resource, nullptr}, {*resource, *sampler});
    cudaTextureObject_t earlier = 0;
    legacy_stream(device)->enqueue(
        [&](pk_queue queue) { return pk_buffer_read(queue, memory->buffer.get(), 0, &earlier, sizeof earlier); });
    legacy_stream(device)->enqueue(
        [&](pk_queue queue) { return pk_buffer_write(queue, memory->buffer.get(), 0, &object, sizeof object); });
    legacy_stream(device)->synchronize();
    destroy(earlier);
  });
}
