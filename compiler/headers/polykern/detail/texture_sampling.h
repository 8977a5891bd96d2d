// Texture fetches, in software. The commonest kinds are a few inline instructions, and all others share a function.
#pragma once

#include <polykern/detail/math_intrinsics.h>
#include <polykern/detail/texture_footprints.h>

// compiler/passes/texture_ways.cpp knows these by their section, and inlines the short ones.
#define __PK_SHORT_FETCH __device__ inline __attribute__((section("__pk_fetch")))
#define __PK_SHARED_FETCH __PK_SHORT_FETCH __attribute__((noinline, pure))

// The last two are constants: the tag that the short ways need, and which of `plain` and `linear` they tell apart.
extern "C" __PK_PURE pk::detail::TextureWay __pk_texture_way(unsigned long long object, unsigned tag, unsigned choices);

namespace pk::detail {

template <class T>
struct ChannelOf : Identity<T> {};

template <class T>
  requires(__is_class(T))
struct ChannelOf<T> : Identity<decltype(T::x)> {};

// What a fetch returns: a number, or one of CUDA's vectors.
template <class T>
struct Fetched {
  using Channel = typename ChannelOf<T>::type;
  static constexpr unsigned count = sizeof(T) / sizeof(Channel);
  static constexpr bool is_float = __is_same(Channel, float);
  static_assert((is_float || (__is_integral(Channel) && sizeof(Channel) <= 4)) && (count <= 2 || count == 4),
                "a texture fetch gives 1, 2 or 4 floats, or integers of up to 32 bits");

  using Texels = KnownTexels<sizeof(Channel), count>;
  static constexpr unsigned tag = Texels::layout | texture_tag::stored;

  static __PK_BUILTIN T from(Channels<count> channels) {
    struct {
      UnsignedOfSize<sizeof(Channel)> parts[count];
    } narrowed;
#pragma unroll
    for (unsigned i = 0; i < count; ++i) narrowed.parts[i] = channels.words[i];
    return __builtin_bit_cast(T, narrowed);
  }
};

// A texel without weight is left out, since it may be infinite.
template <unsigned count>
struct Blend {
  __PK_BUILTIN Blend() {
#pragma unroll
    for (unsigned& word : sum.words) word = word_of(-0.f);
  }

  __PK_BUILTIN void add(Channels<count> texel, float weight) {
#pragma unroll
    for (unsigned i = 0; i < count; ++i) {
      const unsigned added = word_of(float_of(sum.words[i]) + weight / 256 * float_of(texel.words[i]));
      sum.words[i] = weight != 0 ? added : sum.words[i];
    }
  }

  __PK_BUILTIN void add(Channels<count> texel, TextureTap tap) {
    add(texel, tap.is_border ? 0 : tap.weight);
    border_weight += tap.is_border ? tap.weight : 0;
  }

  template <class Texels, class Taps>
  __PK_BUILTIN void add_taps(const Texels& texels, const Taps& taps) {
#pragma unroll
    for (unsigned number = 0; number < Taps::tap_count; ++number) {
      const TextureTap tap = taps.tap(number);
      add(texels.read(tap.row, tap.x), tap);
    }
  }

  Channels<count> sum;
  float border_weight = 0;
};

template <unsigned count>
__PK_BUILTIN Channels<count> border_of(unsigned long long object) {
  Channels<count> border;
#pragma unroll
  for (unsigned i = 0; i < count; ++i) border.words[i] = unchanging(descriptor_of(object).border[i]);
  return border;
}

// Any fetch but those by index. `level` is in 256ths. As on NVIDIA's hardware, the null object gives zeros.
template <class Taps, class T>
__PK_SHARED_FETCH T fetch_anyhow(unsigned long long object, float x, float y, float z, unsigned layer, int level) {
  using Result = Fetched<T>;
  constexpr unsigned count = Result::count;
  if (object == 0) return Result::from({});
  const TextureDescriptor& descriptor = descriptor_of(object);
  const AnyTexels<count> any(object);
  const bool is_linear = Result::is_float && (object & texture_tag::linear) != 0;
  const unsigned layout = object & (texture_tag::channel_size | texture_tag::channel_count);
  const KnownTexels<1, count, true> bytes;
  const bool has_own_taps = is_linear && !__is_same(Taps, CubemapFootprint);

  const int lowest = unchanging(descriptor.lowest_level), highest = unchanging(descriptor.highest_level);
  const bool blends_levels = Result::is_float && unchanging(descriptor.blends_levels) != 0 && highest != 0;
  level = clamped(level, lowest, highest);
  if (!blends_levels) level = (level + 128) & ~255;
  const bool is_blended = is_linear || (level & 255) != 0;
  Blend<count> blend;
  Channels<count> nearest{};
  // All threads take the same number of rounds.
#pragma unroll 1
  for (int part = 0; part < (blends_levels ? 2 : 1); ++part) {
    const int share = part == 0 ? 256 - (level & 255) : level & 255;
    const Taps taps = Taps::any(object, {x, y, z}, layer, is_linear, (level + 255 * part) >> 8, share);
    if (has_own_taps && layout == Result::Texels::layout) {
      blend.add_taps(typename Result::Texels(), taps);
    } else if (has_own_taps && layout == bytes.layout && any.are_normalized_bytes()) {
      blend.add_taps(bytes, taps);
    } else {
#pragma unroll 1
      for (unsigned number = 0; number < (is_linear ? Taps::tap_count : 1); ++number) {
        const TextureTap tap = taps.tap(number);
        blend.add(nearest = any.read(tap.row, tap.x), tap);
      }
    }
  }
  const Channels<count> border = border_of<count>(object);
  blend.add(border, blend.border_weight);
  return Result::from(any.finish(is_blended ? blend.sum : blend.border_weight != 0 ? border : nearest, is_blended));
}

template <class Taps, class T, bool is_plain, bool is_linear>
__PK_SHORT_FETCH T fetch_stored(unsigned long long object, float x, float y, float z, unsigned layer) {
  using Result = Fetched<T>;
  const typename Result::Texels texels;
  const Taps taps =
      is_plain ? Taps::plain(object, {x, y, z}, layer, is_linear) : Taps::any(object, {x, y, z}, layer, is_linear);
  const auto border = border_of<Result::count>(object);
  if constexpr (is_linear) {
    Blend<Result::count> blend;
    blend.add_taps(texels, taps);
    if (!is_plain) blend.add(border, blend.border_weight);
    return Result::from(blend.sum);
  }
  const TextureTap tap = taps.tap(0);
  const auto texel = texels.read(tap.row, tap.x);
  return Result::from(tap.is_border ? border : texel);
}

template <class Taps, class T>
__PK_BUILTIN T fetch(unsigned long long object, TexturePoint point, unsigned layer) {
  const auto [x, y, z] = point;
  if constexpr (!__is_same(Taps, CubemapFootprint)) {
    constexpr bool is_float = Fetched<T>::is_float;
    const TextureWay way =
        __pk_texture_way(object, Fetched<T>::tag, texture_tag::plain | (is_float ? texture_tag::linear : 0));
    if (way == TextureWay::plain_nearest) return fetch_stored<Taps, T, true, false>(object, x, y, z, layer);
    if (way == TextureWay::nearest) return fetch_stored<Taps, T, false, false>(object, x, y, z, layer);
    if constexpr (is_float) {
      if (way == TextureWay::plain_linear) return fetch_stored<Taps, T, true, true>(object, x, y, z, layer);
      if (way == TextureWay::linear) return fetch_stored<Taps, T, false, true>(object, x, y, z, layer);
    }
  }
  return fetch_anyhow<Taps, T>(object, x, y, z, layer, 0);
}

template <class T, class Texels>
__PK_BUILTIN Channels<Fetched<T>::count> read_by_index(unsigned long long object, const Texels& texels,
                                                       unsigned index) {
  const TextureLevel level = level_of(object);
  auto texel = texels.read(row_of(level, 0, 0), at_most(index, level.last[0]));
#pragma unroll
  for (unsigned& word : texel.words) word = index <= level.last[0] ? word : 0;
  return texel;
}

template <class T>
__PK_SHARED_FETCH T fetch_by_index_anyhow(unsigned long long object, unsigned index) {
  if (object == 0) return Fetched<T>::from({});
  const AnyTexels<Fetched<T>::count> texels(object);
  return Fetched<T>::from(texels.finish(read_by_index<T>(object, texels, index), false));
}

template <class T>
__PK_BUILTIN T fetch_by_index(unsigned long long object, unsigned index) {
  using Result = Fetched<T>;
  if (__pk_texture_way(object, Result::tag, 0) == TextureWay::general) return fetch_by_index_anyhow<T>(object, index);
  return Result::from(read_by_index<T>(object, typename Result::Texels(), index));
}

template <class Taps, class T>
__PK_BUILTIN T fetch_at_level(unsigned long long object, TexturePoint point, unsigned layer, float level) {
  const int bias = object != 0 ? unchanging(descriptor_of(object).level_bias) : 0;
  const int biased = clamped(level * 256, -(1 << 20), 1 << 20) + bias;
  return fetch_anyhow<Taps, T>(object, point.x, point.y, point.z, layer, biased);
}

// Hardware's estimate of a step's length in texels.
__PK_BUILTIN float length_in(const TextureLevel& level, TexturePoint step) {
  const float x = __builtin_fabsf(step.x) * (level.last[0] + 1), y = __builtin_fabsf(step.y) * (level.last[1] + 1),
              z = __builtin_fabsf(step.z) * (level.last[2] + 1);
  const float larger = __builtin_fmaxf(x, y), smaller = __builtin_fminf(x, y);
  return __builtin_fmaxf(larger, z) + 0.34375f * __builtin_fmaxf(smaller, __builtin_fminf(larger, z)) +
         0.25f * __builtin_fminf(smaller, z);
}

__PK_BUILTIN TexturePoint stepped(TexturePoint from, float count, TexturePoint step) {
  return {from.x + count * step.x, from.y + count * step.y, from.z + count * step.z};
}

// How far the point on a cubemap's face moves for a step of the direction.
__PK_BUILTIN TexturePoint step_on_face(TexturePoint direction, TexturePoint step) {
  const unsigned face = face_of(direction);
  const TexturePoint from = turn_to_face(direction, face), by = turn_to_face(step, face);
  const float scale = 0.5f / (from.z * from.z);
  return {(by.x * from.z - from.x * by.z) * scale, (by.y * from.z - from.y * by.z) * scale, 0};
}

// An anisotropic fetch is the mean of several along the longer step, from a finer level.
template <class Taps, class T>
__PK_SHARED_FETCH T fetch_by_gradients(unsigned long long object, TexturePoint point, unsigned layer,
                                       TexturePoint along_x, TexturePoint along_y) {
  using Result = Fetched<T>;
  if (object == 0) return Result::from({});
  constexpr bool is_cubemap = __is_same(Taps, CubemapFootprint);
  const TextureLevel level = level_of(object);
  const TexturePoint dx = is_cubemap ? step_on_face(point, along_x) : along_x;
  const TexturePoint dy = is_cubemap ? step_on_face(point, along_y) : along_y;
  const float x = length_in(level, dx), y = length_in(level, dy);
  const float rising = 0.6875f * length_in(level, stepped(dx, 1, dy));
  const float falling = 0.6875f * length_in(level, stepped(dx, -1, dy));
  const float longest = __builtin_fmaxf(__builtin_fmaxf(x, y), __builtin_fmaxf(rising, falling));
  const float shortest = __builtin_fminf(__builtin_fminf(x, y), __builtin_fminf(rising, falling) * (16.f / 11));
  const unsigned most = Result::is_float ? unchanging(descriptor_of(object).max_anisotropy) : 1;
  const float ratio = __builtin_fminf(__builtin_fmaxf(longest / __builtin_fmaxf(shortest, 1), 1), most);
  const int count = __builtin_ceilf(ratio);
  const float detail = __log2f(longest / ratio) + 1.f / 1024;
  Blend<Result::count> blend;
#pragma unroll 1
  for (int i = 0;; ++i) {
    const TexturePoint at = count > 1 ? stepped(point, (i + 0.5f) / count - 0.5f, x > y ? along_x : along_y) : point;
    const T texel = fetch_at_level<Taps, T>(object, at, layer, detail);
    if (count == 1) return texel;
    if constexpr (Result::is_float) blend.add(__builtin_bit_cast(Channels<Result::count>, texel), 256.f / count);
    if (i + 1 == count) return Result::from(blend.sum);
  }
}

// One channel of each of the four texels that a filter would blend, anticlockwise from the lower left.
template <class T>
__PK_SHARED_FETCH T gather(unsigned long long object, float x, float y, unsigned channel) {
  static_assert(Fetched<T>::count == 4, "tex2Dgather gives a vector of 4");
  Channels<4> result{};
  if (object == 0) return Fetched<T>::from(result);
  const AnyTexels<4> texels(object);
  const auto taps = Footprint<2>::any(object, {x, y, 0}, 0, true);
#pragma unroll 1
  for (unsigned order = 0x10132; order != 1; order >>= 4) {
    const TextureTap tap = taps.tap(order & 3);
    const auto [words] = texels.finish(tap.is_border ? border_of<4>(object) : texels.read(tap.row, tap.x), false);
    const unsigned word = channel & 2 ? (channel & 1 ? words[3] : words[2]) : (channel & 1 ? words[1] : words[0]);
    result = {{result.words[1], result.words[2], result.words[3], word}};
  }
  return Fetched<T>::from(result);
}

}  // namespace pk::detail

#undef __PK_SHORT_FETCH
#undef __PK_SHARED_FETCH
