// Which texels a fetch reads, and with which weights. The roundings are those of NVIDIA's hardware.
#pragma once

#include <polykern/detail/texels.h>

namespace pk::detail {

struct TexturePoint {
  float x, y, z;
};

template <class T>
__PK_BUILTIN T at_most(T value, Exactly<T> most) {
  return value < most ? value : most;
}

__PK_BUILTIN int clamped(int value, int least, int most) { return at_most(value < least ? least : value, most); }
__PK_BUILTIN int floor_to_int(float value) { return __builtin_floorf(value); }

// The two neighbours of a coordinate along one axis. Without a filter, only the first counts.
struct TextureAxis {
  int start;               // the first one's index before the address mode
  unsigned first, second;  // always inside the texture
  bool is_first_border, is_second_border;
  unsigned weight;  // of the second, in 256ths
};

// A conversion to unsigned gives 0 for what is negative or no number.
__PK_BUILTIN TextureAxis plain_axis(float coordinate, unsigned last, bool is_linear) {
  if (!is_linear) return {0, at_most<unsigned>(coordinate, last), 0, false, false, 0};
  const unsigned position = at_most<unsigned>(coordinate * 256 - 127.5f, last << 8);
  return {0, position >> 8, (position + 255) >> 8, false, false, position & 255};
}

// It has no branches, so that fetches with a coordinate in common share it.
__PK_BUILTIN TextureAxis any_axis(float coordinate, unsigned last, TextureAddressing mode, int step, bool is_linear) {
  const bool wraps = mode == TextureAddressing::wrap, mirrors = mode == TextureAddressing::mirror;
  const bool repeats = wraps | mirrors;
  const float reduced = coordinate - 2 * __builtin_truncf(coordinate / 2);
  coordinate = repeats ? reduced : coordinate;

  constexpr int one = 1 << 23;
  const bool is_normalized = step != 0;
  const unsigned fraction_bits = is_linear ? 9 : 0;
  const int fixed = floor_to_int(coordinate * (is_normalized ? one : 1 << fraction_bits));
  const int period = wraps ? one : mirrors ? 2 * one : 0;
  const int cut = clamped(fixed, -2 * one, 2 * one) & (period - step);
  const int scaled = int64_t{cut} * static_cast<int>(last + 1) >> (23 - fraction_bits);
  const int position = is_normalized ? scaled : fixed;

  const int centred = ((position < -512 ? -512 : position) - 255) >> 1;
  const int start = is_linear ? centred >> 8 : position;
  const bool is_clamped = (mode == TextureAddressing::clamp) & (static_cast<unsigned>(start) >= last);

  // Where the texture repeats, the neighbours are at most one step outside a period.
  const unsigned reflection = mirrors ? 2 * last + 1 : UINT_MAX, next = start + 1u, inside = start < 0 ? 0 : next;
  const unsigned first = at_most(at_most<unsigned>(start, reflection - start), last);
  const unsigned second = at_most(inside, reflection - inside);
  const unsigned before = wraps ? last : 0, after = repeats ? 0 : last;
  const bool has_border = mode == TextureAddressing::border;
  return {start,
          start < 0 ? before : first,
          second > last ? after : second,
          static_cast<bool>(has_border & (static_cast<unsigned>(start) > last)),
          static_cast<bool>(has_border & (next > last)),
          (is_linear & !is_clamped) ? centred & 255u : 0};
}

struct TextureTap {
  const char* row;
  unsigned x;
  bool is_border;
  float weight;  // in 256ths
};

// The texels of one level. Bit i of a tap's number chooses the neighbour along axis i.
template <unsigned dimensions>
struct Footprint {
  static constexpr unsigned tap_count = 1 << dimensions;

  static __PK_BUILTIN Footprint plain(unsigned long long object, TexturePoint point, unsigned layer, bool is_linear) {
    const TextureLevel level = level_of(object);
    return {level,
            plain_axis(point.x, level.last[0], is_linear),
            plain_axis(point.y, level.last[1], is_linear),
            plain_axis(point.z, level.last[2], is_linear),
            at_most(layer, level.last[2]),
            256};
  }

  static __PK_BUILTIN Footprint any(unsigned long long object, TexturePoint point, unsigned layer, bool is_linear,
                                    unsigned level_index = 0, unsigned share = 256) {
    const TextureDescriptor& descriptor = descriptor_of(object);
    const TextureLevel level = level_of(object, level_index);
    const int step = unchanging(descriptor.normalized_step);
    return {level,
            any_axis(point.x, level.last[0], unchanging(descriptor.addressing[0]), step, is_linear),
            any_axis(point.y, level.last[1], unchanging(descriptor.addressing[1]), step, is_linear),
            any_axis(point.z, level.last[2], unchanging(descriptor.addressing[2]), step, is_linear),
            at_most(layer, level.last[2]),
            share};
  }

  __PK_BUILTIN TextureTap tap(unsigned number) const {
    TextureTap result{nullptr, number & 1 ? x.second : x.first, is_border(x, number & 1), weight(number)};
    if (dimensions > 1) result.is_border |= is_border(y, number & 2);
    if (dimensions > 2) result.is_border |= is_border(z, number & 4);
    result.row = row_of(level, dimensions < 2 ? 0 : (number & 2 ? y.second : y.first),
                        dimensions < 3 ? layer : (number & 4 ? z.second : z.first));
    return result;
  }

  static __PK_BUILTIN bool is_border(const TextureAxis& axis, bool is_second) {
    return is_second ? axis.is_second_border : axis.is_first_border;
  }

  // The share is split along z, x and y in turn, each time into whole 256ths.
  __PK_BUILTIN float weight(unsigned number) const {
    unsigned part = share;
    if (dimensions > 2) part = split(part, z.weight, number & 4, 128);
    part = split(part, x.weight, number & 1, 128);
    if (dimensions > 1) part = split(part, y.weight, number & 2, number & 1 ? 128 : 127);
    return part;
  }

  static __PK_BUILTIN unsigned split(unsigned whole, unsigned weight, bool is_second, unsigned rounding) {
    const unsigned second = (whole * weight + rounding) >> 8;
    return is_second ? second : whole - second;
  }

  TextureLevel level;
  TextureAxis x, y, z;
  unsigned layer;
  unsigned share;  // of this level in the result, in 256ths
};

// The faces are +x, -x, +y, -y, +z and -z. Of equal components, the later one decides.
__PK_BUILTIN unsigned face_of(TexturePoint direction) {
  const float x = __builtin_fabsf(direction.x), y = __builtin_fabsf(direction.y), z = __builtin_fabsf(direction.z);
  if (z >= x && z >= y) return direction.z < 0 ? 5 : 4;
  if (!(y < x)) return direction.y < 0 ? 3 : 2;
  return direction.x < 0 ? 1 : 0;
}

// Turns a vector so that x and y run along a face's rows and columns, and z points at the face.
__PK_BUILTIN TexturePoint turn_to_face(TexturePoint vector, unsigned face) {
  const float sign = face & 1 ? -1 : 1;
  if (face < 2) return {-sign * vector.z, -vector.y, sign * vector.x};
  if (face < 4) return {vector.x, sign * vector.z, sign * vector.y};
  return {sign * vector.x, -vector.y, sign * vector.z};
}

__PK_BUILTIN TexturePoint turn_from_face(TexturePoint vector, unsigned face) {
  const float sign = face & 1 ? -1 : 1;
  if (face < 2) return {sign * vector.z, -vector.y, -sign * vector.x};
  if (face < 4) return {vector.x, sign * vector.z, sign * vector.y};
  return {sign * vector.x, -vector.y, sign * vector.z};
}

// In normalised coordinates. A direction that has none gives the face's centre.
__PK_BUILTIN TexturePoint point_on_face(TexturePoint direction, unsigned face) {
  const TexturePoint turned = turn_to_face(direction, face);
  const float x = turned.x / turned.z, y = turned.y / turned.z;
  return {x == x ? x / 2 + 0.5f : 0.5f, y == y ? y / 2 + 0.5f : 0.5f, 0};
}

// A seamless cubemap's descriptor asks for a border, and the neighbouring faces take its place.
struct CubemapFootprint {
  static constexpr unsigned tap_count = 4;

  static __PK_BUILTIN CubemapFootprint any(unsigned long long object, TexturePoint direction, unsigned layer,
                                           bool is_linear, unsigned level_index, unsigned share) {
    const unsigned face = face_of(direction);
    const unsigned first_face = 6 * at_most(layer, level_of(object).last[2] / 6);
    return {Footprint<2>::any(object, point_on_face(direction, face), first_face + face, is_linear, level_index, share),
            face, first_face, unchanging(descriptor_of(object).is_seamless) != 0};
  }

  __PK_BUILTIN TextureTap tap(unsigned number) const {
    TextureTap result = flat.tap(number);
    if (!is_seamless) return result;
    // Only three faces meet at a corner, so the other taps share the weight of the fourth.
    const unsigned corner = (flat.x.is_first_border ? 0 : 1) | (flat.y.is_first_border ? 0 : 2);
    if (flat.is_border(flat.x, corner & 1) && flat.is_border(flat.y, corner & 2)) {
      result.weight = number == corner ? 0 : result.weight + flat.weight(corner) / 3;
    }
    if (!result.is_border) return result;
    const float size = flat.level.last[0] + 1;
    const float x = flat.x.start + static_cast<int>(number & 1), y = flat.y.start + static_cast<int>(number >> 1);
    const TexturePoint direction = turn_from_face({2 * x + 1 - size, 2 * y + 1 - size, size}, face);
    const unsigned neighbour = face_of(direction);
    const TexturePoint point = point_on_face(direction, neighbour);
    return {row_of(flat.level, at_most<unsigned>(point.y * size, flat.level.last[1]), first_face + neighbour),
            at_most<unsigned>(point.x * size, flat.level.last[0]), false, result.weight};
  }

  Footprint<2> flat;
  unsigned face, first_face;
  bool is_seamless;
};

}  // namespace pk::detail
