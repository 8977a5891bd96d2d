// CUDA's texture functions.
#pragma once

#include <polykern/detail/texture_sampling.h>
#include <polykern/detail/vectors.h>

// The form that stores its result, and so needs no template argument.
#define __PK_STORING_FETCH(name)                                                           \
  template <class T, class... Coordinates>                                                 \
  __PK_BUILTIN void name(T* result, unsigned long long texture, Coordinates... position) { \
    *result = name<T>(texture, position...);                                               \
  }

#define __PK_FETCH(name, call, ...)                              \
  template <class T>                                             \
  __PK_BUILTIN T name(unsigned long long texture, __VA_ARGS__) { \
    return pk::detail::call;                                     \
  }                                                              \
  __PK_STORING_FETCH(name)

__PK_FETCH(tex1Dfetch, fetch_by_index<T>(texture, index), int index)
__PK_FETCH(tex2Dgather, gather<T>(texture, x, y, channel), float x, float y, int channel = 0)

// `point` and `layer` are expressions of the parameters that follow, and `Step` is the type of a gradient.
#define __PK_FETCHES(name, Taps, point, layer, Step, ...)                                                          \
  template <class T>                                                                                               \
  __PK_BUILTIN T name(unsigned long long texture, __VA_ARGS__) {                                                   \
    return pk::detail::fetch<pk::detail::Taps, T>(texture, pk::detail::point_of point, layer);                     \
  }                                                                                                                \
  template <class T>                                                                                               \
  __PK_BUILTIN T name##Lod(unsigned long long texture, __VA_ARGS__, float level) {                                 \
    return pk::detail::fetch_at_level<pk::detail::Taps, T>(texture, pk::detail::point_of point, layer, level);     \
  }                                                                                                                \
  template <class T>                                                                                               \
  __PK_BUILTIN T name##Grad(unsigned long long texture, __VA_ARGS__, Step along_x, Step along_y) {                 \
    return pk::detail::fetch_by_gradients<pk::detail::Taps, T>(                                                    \
        texture, pk::detail::point_of point, layer, pk::detail::point_of(along_x), pk::detail::point_of(along_y)); \
  }                                                                                                                \
  __PK_STORING_FETCH(name)                                                                                         \
  __PK_STORING_FETCH(name##Lod)                                                                                    \
  __PK_STORING_FETCH(name##Grad)

namespace pk::detail {

__PK_BUILTIN TexturePoint point_of(float x, float y = 0, float z = 0) { return {x, y, z}; }
__PK_BUILTIN TexturePoint point_of(float2 vector) { return {vector.x, vector.y, 0}; }
__PK_BUILTIN TexturePoint point_of(float4 vector) { return {vector.x, vector.y, vector.z}; }

}  // namespace pk::detail

__PK_FETCHES(tex1D, Footprint<1>, (x), 0, float, float x)
__PK_FETCHES(tex2D, Footprint<2>, (x, y), 0, float2, float x, float y)
__PK_FETCHES(tex3D, Footprint<3>, (x, y, z), 0, float4, float x, float y, float z)
__PK_FETCHES(tex1DLayered, Footprint<1>, (x), layer, float, float x, int layer)
__PK_FETCHES(tex2DLayered, Footprint<2>, (x, y), layer, float2, float x, float y, int layer)
__PK_FETCHES(texCubemap, CubemapFootprint, (x, y, z), 0, float4, float x, float y, float z)
__PK_FETCHES(texCubemapLayered, CubemapFootprint, (x, y, z), layer, float4, float x, float y, float z, int layer)

#undef __PK_FETCHES
#undef __PK_FETCH
#undef __PK_STORING_FETCH
