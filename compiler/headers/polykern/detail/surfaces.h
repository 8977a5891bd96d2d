// CUDA's surface functions. Their x counts bytes.
#pragma once

#include <polykern/detail/texture_footprints.h>
#include <surface_types.h>

namespace pk::detail {

template <class T>
struct __align__(sizeof(T)) SurfaceValue {
  static_assert(sizeof(T) <= 16, "a surface is read and written 1, 2, 4, 8 or 16 bytes at a time");
  T value;
};

template <class T>
struct SurfacePlace {
  SurfaceValue<T>* address;
  bool is_inside;
};

// A layer is unsigned, so clamping takes a negative one to the last.
template <class T, class Z>
__PK_BUILTIN SurfacePlace<T> locate_on_surface(unsigned long long object, int x, int y, Z z,
                                               cudaSurfaceBoundaryMode mode) {
  if ((object & texture_tag::surface) == 0) __pk_fault(FaultKind::trap, "a surface function got no surface", 0, 0, 0);
  const TextureLevel level = level_of(object);
  const unsigned width = (level.last[0] + 1) / sizeof(T) * sizeof(T);
  if (mode == cudaBoundaryModeClamp) {
    x = clamped(x, 0, width - sizeof(T));
    y = clamped(y, 0, level.last[1]);
    z = at_most<Z>(z > 0 ? z : 0, level.last[2]);
  }
  const unsigned column = x, row = y, layer = z;
  const bool is_inside = (column < width) & (row <= level.last[1]) & (layer <= level.last[2]);
  if (mode == cudaBoundaryModeTrap && !is_inside) {
    __pk_fault(FaultKind::surface, "access outside a surface", x, y, static_cast<int>(z));
  }
  if ((column | static_cast<unsigned>(level.address | level.layer_pitch) | level.row_pitch) % sizeof(T) != 0) {
    __pk_fault(FaultKind::surface, "misaligned access to a surface", x, y, static_cast<int>(z));
  }
  return {reinterpret_cast<SurfaceValue<T>*>(row_of(level, row, layer) + column), is_inside};
}

}  // namespace pk::detail

// `y` and `z` are expressions of the parameters that follow.
#define __PK_SURFACE_FUNCTIONS(name, y, z, ...)                                        \
  template <class T>                                                                   \
  __PK_BUILTIN void name##read(T* result, unsigned long long surface, __VA_ARGS__,     \
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {  \
    const auto place = pk::detail::locate_on_surface<T>(surface, x, y, z, mode);       \
    *result = place.is_inside ? place.address->value : T{};                            \
  }                                                                                    \
  template <class T>                                                                   \
  __PK_BUILTIN T name##read(unsigned long long surface, __VA_ARGS__,                   \
                            cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {     \
    const auto place = pk::detail::locate_on_surface<T>(surface, x, y, z, mode);       \
    return place.is_inside ? place.address->value : T{};                               \
  }                                                                                    \
  template <class T>                                                                   \
  __PK_BUILTIN void name##write(T value, unsigned long long surface, __VA_ARGS__,      \
                                cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    const auto place = pk::detail::locate_on_surface<T>(surface, x, y, z, mode);       \
    if (place.is_inside) *place.address = {value};                                     \
  }

__PK_SURFACE_FUNCTIONS(surf1D, 0, 0, int x)
__PK_SURFACE_FUNCTIONS(surf2D, y, 0, int x, int y)
__PK_SURFACE_FUNCTIONS(surf3D, y, z, int x, int y, int z)
__PK_SURFACE_FUNCTIONS(surf1DLayered, 0, static_cast<unsigned>(layer), int x, int layer)
__PK_SURFACE_FUNCTIONS(surf2DLayered, y, static_cast<unsigned>(layer), int x, int y, int layer)
__PK_SURFACE_FUNCTIONS(surfCubemap, y, static_cast<unsigned>(face), int x, int y, int face)
__PK_SURFACE_FUNCTIONS(surfCubemapLayered, y, static_cast<unsigned>(layer_face), int x, int y, int layer_face)

#undef __PK_SURFACE_FUNCTIONS
