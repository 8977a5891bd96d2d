// Reading a texture's descriptor and its texels, and turning those into what a fetch gives.
#pragma once

#include <polykern/detail/memory.h>
#include <polykern/detail/texture_descriptor.h>

namespace pk::detail {

// No store can change what these load, so the loads are shared between fetches, and leave loops.
template <class T>
__PK_BUILTIN T unchanging(const T& field) {
  return __builtin_bit_cast(T, load_read_only(reinterpret_cast<const UnsignedOfSize<sizeof(T)>*>(&field)));
}

__PK_BUILTIN const TextureDescriptor& descriptor_of(unsigned long long object) {
  return *reinterpret_cast<const TextureDescriptor*>(object & ~static_cast<unsigned long long>(texture_tag::all));
}

__PK_BUILTIN TextureLevel level_of(unsigned long long object, unsigned index = 0) {
  const TextureLevel& level = descriptor_of(object).levels[index];
  return {unchanging(level.address),
          {unchanging(level.last[0]), unchanging(level.last[1]), unchanging(level.last[2])},
          unchanging(level.row_pitch),
          unchanging(level.layer_pitch)};
}

__PK_BUILTIN char* row_of(const TextureLevel& level, unsigned y, unsigned z) {
  return reinterpret_cast<char*>(level.address) + z * level.layer_pitch + uint64_t{y} * level.row_pitch;
}

// Each is an integer, or the bits of a float.
template <unsigned count>
struct Channels {
  unsigned words[count];
};

__PK_BUILTIN unsigned word_of(float value) { return __builtin_bit_cast(unsigned, value); }
__PK_BUILTIN float float_of(unsigned word) { return __builtin_bit_cast(float, word); }

// Texels of a layout that is known when the kernel is compiled.
template <unsigned channel_size, unsigned count, bool is_normalized = false>
struct KnownTexels {
  static constexpr bool is_known = true;
  static constexpr unsigned layout = texture_tag::of_layout(channel_size, count);

  __PK_BUILTIN Channels<count> read(const char* row, unsigned x) const {
    struct __align__(channel_size * count) Texel {
      UnsignedOfSize<channel_size> channels[count];
    };
    const Texel texel = __ldg(reinterpret_cast<const Texel*>(row) + x);
    Channels<count> result;
#pragma unroll
    for (unsigned i = 0; i < count; ++i)
      result.words[i] = is_normalized ? word_of(texel.channels[i]) : texel.channels[i];
    return result;
  }
};

// Texels of any format. Channels that the texture lacks are 0.
template <unsigned count>
struct AnyTexels {
  static constexpr bool is_known = false;

  __PK_BUILTIN explicit AnyTexels(unsigned long long object)
      : descriptor(descriptor_of(object)),
        encoding(unchanging(descriptor.encoding)),
        size_log2(object & texture_tag::channel_size),
        count_log2((object & texture_tag::channel_count) >> 2) {}

  __PK_BUILTIN Channels<count> read(const char* row, unsigned x) const {
    const char* texel = row + (uint64_t{x} << (size_log2 + count_log2));
    Channels<count> result;
#pragma unroll
    for (unsigned i = 0; i < count; ++i) result.words[i] = i >> count_log2 == 0 ? read_channel(texel, i) : 0;
    return result;
  }

  // Normalises or rounds what was read or blended. Hardware blends small formats to 16 bits.
  __PK_BUILTIN Channels<count> finish(Channels<count> texel, bool is_blended) const {
    if (encoding == TexelEncoding::unsigned_or_float || encoding == TexelEncoding::signed_integer) return texel;
#pragma unroll
    for (unsigned i = 0; i < count; ++i) {
      const float value = float_of(texel.words[i]);
      const bool is_float = encoding == TexelEncoding::half || is_srgb(encoding, i, 1 << count_log2);
      texel.words[i] = word_of(!is_float                         ? normalize(value, is_blended)
                               : encoding == TexelEncoding::half ? static_cast<float>(static_cast<_Float16>(value))
                                                                 : value);
    }
    return texel;
  }

  const TextureDescriptor& descriptor;
  const TexelEncoding encoding;
  const unsigned size_log2, count_log2;

 private:
  __PK_BUILTIN unsigned read_channel(const char* texel, unsigned channel) const {
    if (size_log2 == 2) return __ldg(reinterpret_cast<const unsigned*>(texel) + channel);
    unsigned bits = size_log2 == 1 ? __ldg(reinterpret_cast<const uint16_t*>(texel) + channel)
                                   : __ldg(reinterpret_cast<const uint8_t*>(texel) + channel);
    if (encoding == TexelEncoding::half) return word_of(__builtin_bit_cast(_Float16, static_cast<uint16_t>(bits)));
    if (is_srgb(encoding, channel, 1 << count_log2)) return word_of(unchanging(descriptor.from_srgb[bits]));
    const bool is_signed = encoding == TexelEncoding::signed_integer || encoding == TexelEncoding::signed_normalized;
    const unsigned sign = !is_signed ? 0 : size_log2 == 1 ? 0x8000 : 0x80;
    bits = (bits ^ sign) - sign;
    const bool is_integer = encoding == TexelEncoding::unsigned_or_float || encoding == TexelEncoding::signed_integer;
    return is_integer ? bits : word_of(static_cast<int>(bits));
  }

  // max(value / (2^bits - 1), -1). For each such integer, this sum rounds as the quotient does.
  template <unsigned bits>
  static __PK_BUILTIN float fraction(int value) {
    constexpr int top = (1 << bits) - 1;
    const float most = (value < -top ? -top : value) * (1.f / (top + 1));
    return most + most * (1.f / top);
  }

  __PK_BUILTIN float normalize(float value, bool is_blended) const {
    const int fixed = value * 256;
    if (encoding != TexelEncoding::signed_normalized)
      return fraction<16>((fixed * (size_log2 == 0 ? 257 : 1) + 128) >> 8);
    if (size_log2 == 1) return fraction<15>((fixed + 128) >> 8);
    return is_blended ? fraction<15>(fixed + (((fixed >> 4) * 257 + 1024) >> 11)) : fraction<7>(fixed >> 8);
  }
};

}  // namespace pk::detail
