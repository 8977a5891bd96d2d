// Texture and surface references, which CUDA 12 removed, over objects. polykern-nvcc includes this file in a source
// that declares one, and writes these templates in place of `texture` and `surface`.
#ifndef POLYKERN_CUDA_TEXTURE_REFERENCES_H
#define POLYKERN_CUDA_TEXTURE_REFERENCES_H
#pragma clang system_header

#include "../cuda_runtime.h"

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0C
#define cudaTextureType1DLayered 0xF1
#define cudaTextureType2DLayered 0xF2
#define cudaTextureTypeCubemapLayered 0xFC
#define cudaSurfaceType1D cudaTextureType1D
#define cudaSurfaceType2D cudaTextureType2D
#define cudaSurfaceType3D cudaTextureType3D
#define cudaSurfaceTypeCubemap cudaTextureTypeCubemap
#define cudaSurfaceType1DLayered cudaTextureType1DLayered
#define cudaSurfaceType2DLayered cudaTextureType2DLayered
#define cudaSurfaceTypeCubemapLayered cudaTextureTypeCubemapLayered

// The host's copy of a reference holds the settings, and the device's holds the object.
struct textureReference {
  cudaTextureObject_t __object;
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  cudaTextureReadMode __read_mode;
  int sRGB;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization;
};

struct surfaceReference {
  cudaSurfaceObject_t __object;
};

template <class T, int shape = cudaTextureType1D, cudaTextureReadMode read_mode = cudaReadModeElementType>
struct __pk_texture : textureReference {
  using __Fetched = pk::detail::Fetched<T>;
  using __Channel = typename __Fetched::Channel;
  using __Floats = pk::detail::Choose<
      __Fetched::count == 4, float4,
      pk::detail::Choose<__Fetched::count == 2, float2, pk::detail::Choose<__is_class(T), float1, float>>>;
  using __Result = pk::detail::Choose<read_mode == cudaReadModeNormalizedFloat, __Floats, T>;

  static constexpr int __bits(unsigned channel) { return channel < __Fetched::count ? 8 * sizeof(__Channel) : 0; }
  static constexpr cudaChannelFormatKind __kind = __Fetched::is_float      ? cudaChannelFormatKindFloat
                                                  : __is_signed(__Channel) ? cudaChannelFormatKindSigned
                                                                           : cudaChannelFormatKindUnsigned;

  constexpr __pk_texture(int is_normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                         cudaTextureAddressMode address = cudaAddressModeClamp,
                         cudaChannelFormatDesc format = {__bits(0), __bits(1), __bits(2), __bits(3), __kind})
      : textureReference{0, is_normalized, filter, {address, address, address}, format, read_mode} {}
};

template <class T, int shape = cudaSurfaceType1D>
struct __pk_surface : surfaceReference {
  constexpr __pk_surface() : surfaceReference{0} {}
  __device__ operator cudaSurfaceObject_t() const { return __object; }
};

#define __PK_BY_REFERENCE(name)                                                                         \
  template <class T, int shape, cudaTextureReadMode read_mode, class... Position>                       \
  __device__ __forceinline__ typename __pk_texture<T, shape, read_mode>::__Result name(                 \
      const __pk_texture<T, shape, read_mode>& reference, Position... position) {                       \
    return name<typename __pk_texture<T, shape, read_mode>::__Result>(reference.__object, position...); \
  }
#define __PK_ALL_BY_REFERENCE(name) __PK_BY_REFERENCE(name) __PK_BY_REFERENCE(name##Lod) __PK_BY_REFERENCE(name##Grad)

__PK_BY_REFERENCE(tex1Dfetch)
__PK_ALL_BY_REFERENCE(tex1D)
__PK_ALL_BY_REFERENCE(tex2D)
__PK_ALL_BY_REFERENCE(tex3D)
__PK_ALL_BY_REFERENCE(tex1DLayered)
__PK_ALL_BY_REFERENCE(tex2DLayered)
__PK_ALL_BY_REFERENCE(texCubemap)
__PK_ALL_BY_REFERENCE(texCubemapLayered)

#undef __PK_ALL_BY_REFERENCE
#undef __PK_BY_REFERENCE

// Waits for the device, and replaces the object at the start of the variable. It makes a surface without a sampler, and
// nothing without a resource.
extern "C" __PK_CALL(__cudaBindReference, const void* variable, const cudaResourceDesc* resource,
                     const cudaTextureDesc* sampler);

// Takes a reference, or its address.
template <class T>
struct __pk_either {
  __pk_either(const T& value) : pointer(&value) {}
  __pk_either(const T* value) : pointer(value) {}
  const T* pointer;
};

using __pk_reference = __pk_either<textureReference>;
using __pk_format = __pk_either<cudaChannelFormatDesc>;

// A null pointer gives a format that is refused.
static inline cudaChannelFormatDesc __pk_format_of(__pk_format format) {
  return format.pointer != nullptr ? *format.pointer : cudaChannelFormatDesc{};
}

static inline __pk_format __pk_own_format(__pk_reference reference) {
  return reference.pointer != nullptr ? &reference.pointer->channelDesc : nullptr;
}

static inline cudaError_t __pk_bind(__pk_reference reference, const cudaResourceDesc& resource) {
  const textureReference from = reference.pointer != nullptr ? *reference.pointer : textureReference{};
  const cudaTextureDesc sampler{{from.addressMode[0], from.addressMode[1], from.addressMode[2]},
                                from.filterMode,
                                from.__read_mode,
                                from.sRGB,
                                {},
                                from.normalized,
                                from.maxAnisotropy,
                                from.mipmapFilterMode,
                                from.mipmapLevelBias,
                                from.minMipmapLevelClamp,
                                from.maxMipmapLevelClamp};
  return __cudaBindReference(reference.pointer, &resource, &sampler);
}

// Any texel's address will do, so the offset is always 0.
static inline cudaError_t cudaBindTexture(size_t* offset, __pk_reference reference, const void* pointer,
                                          __pk_format format, size_t size = UINT_MAX) {
  if (offset != nullptr) *offset = 0;
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {const_cast<void*>(pointer), __pk_format_of(format), size};
  return __pk_bind(reference, resource);
}

static inline cudaError_t cudaBindTexture(size_t* offset, __pk_reference reference, const void* pointer,
                                          size_t size = UINT_MAX) {
  return cudaBindTexture(offset, reference, pointer, __pk_own_format(reference), size);
}

static inline cudaError_t cudaBindTexture2D(size_t* offset, __pk_reference reference, const void* pointer,
                                            __pk_format format, size_t width, size_t height, size_t pitch) {
  if (offset != nullptr) *offset = 0;
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {const_cast<void*>(pointer), __pk_format_of(format), width, height, pitch};
  return __pk_bind(reference, resource);
}

static inline cudaError_t cudaBindTexture2D(size_t* offset, __pk_reference reference, const void* pointer, size_t width,
                                            size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, reference, pointer, __pk_own_format(reference), width, height, pitch);
}

// An array has a format of its own.
static inline cudaError_t cudaBindTextureToArray(__pk_reference reference, cudaArray_const_t array,
                                                 __pk_format = nullptr) {
  return __pk_bind(reference, {cudaResourceTypeArray, {{const_cast<cudaArray_t>(array)}}});
}

static inline cudaError_t cudaBindTextureToMipmappedArray(__pk_reference reference, cudaMipmappedArray_const_t array,
                                                          __pk_format = nullptr) {
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  resource.res.mipmap = {const_cast<cudaMipmappedArray_t>(array)};
  return __pk_bind(reference, resource);
}

static inline cudaError_t cudaUnbindTexture(__pk_reference reference) {
  return __cudaBindReference(reference.pointer, nullptr, nullptr);
}

static inline cudaError_t cudaBindSurfaceToArray(__pk_either<surfaceReference> reference, cudaArray_const_t array,
                                                 __pk_format = nullptr) {
  const cudaResourceDesc resource{cudaResourceTypeArray, {{const_cast<cudaArray_t>(array)}}};
  return __cudaBindReference(reference.pointer, &resource, nullptr);
}

#endif
