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

// Known from the start to be global, an address takes constant offsets for free.
__PK_BUILTIN char* global_pointer(unsigned long long address) {
  return (char*)(__attribute__((address_space(1))) char*)address;
}

__PK_BUILTIN const TextureDescriptor& descriptor_of(unsigned long long object) {
  return *reinterpret_cast<const TextureDescriptor*>(global_pointer(object & ~uint64_t{texture_tag::all}));
}

__PK_BUILTIN TextureLevel level_of(unsigned long long object, unsigned index = 0) {
  const TextureLevel& level = descriptor_of(object).levels[index];
  // As words, it is loaded together with what follows it.
  const auto* address = reinterpret_cast<const unsigned*>(&level.address);
  return {unchanging(address[0]) | uint64_t{unchanging(address[1])} << 32,
          {unchanging(level.last[0]), unchanging(level.last[1]), unchanging(level.last[2])},
          unchanging(level.row_pitch),
          unchanging(level.layer_pitch)};
}

__PK_BUILTIN char* row_of(const TextureLevel& level, unsigned y, unsigned z) {
  return global_pointer(level.address) + z * level.layer_pitch + uint64_t{y} * level.row_pitch;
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

// Texels of any format. Channels that the texture lacks are 0. Every branch is the same for all channels, since SPIR-V
// has a copy of this for each fetch.
template <unsigned count>
class AnyTexels {
 public:
  __PK_BUILTIN explicit AnyTexels(unsigned long long object)
      : descriptor_(descriptor_of(object)),
        encoding_(unchanging(descriptor_.encoding)),
        size_log2_(object & texture_tag::channel_size),
        count_log2_((object & texture_tag::channel_count) >> 2) {}

  __PK_BUILTIN bool are_normalized_bytes() const {
    return encoding_ == TexelEncoding::unsigned_normalized && size_log2_ == 0;
  }

  __PK_BUILTIN Channels<count> read(const char* row, unsigned x) const {
    const Channels<count> packed = load(row + (uint64_t{x} << (size_log2_ + count_log2_)));
    if (size_log2_ == 2) return packed;
    const bool is_signed = encoding_ == TexelEncoding::signed_integer || encoding_ == TexelEncoding::signed_normalized;
    const unsigned mask = size_log2_ == 0 ? 0xff : 0xffff, sign = is_signed ? mask / 2 + 1 : 0;
    const Channels<count> whole = each(packed, [&](unsigned, unsigned i) {
      const unsigned bits = size_log2_ == 0 ? packed.words[0] >> 8 * i : packed.words[i / 2] >> 16 * (i % 2);
      return ((bits & mask) ^ sign) - sign;
    });
    if (encoding_ == TexelEncoding::half) {
      return each(whole, [](uint16_t bits, unsigned) { return word_of(__builtin_bit_cast(_Float16, bits)); });
    }
    if (encoding_ != TexelEncoding::srgb) {
      return is_normalized() ? each(whole, [](int value, unsigned) { return word_of(value); }) : whole;
    }
    return each(whole, [&](unsigned byte, unsigned i) {
      const float colour = unchanging(descriptor_.from_srgb[byte]);
      return word_of(is_colour(i) ? colour : byte);
    });
  }

  // Normalises what was read or blended. Hardware blends to 16 bits, and divides by 2^bits - 1.
  __PK_BUILTIN Channels<count> finish(Channels<count> texel, bool is_blended) const {
    if (!is_normalized()) return texel;
    const bool is_signed = encoding_ == TexelEncoding::signed_normalized, is_byte = size_log2_ == 0;
    const int widening = is_byte && !is_signed ? 257 : 1;
    const bool widens_signed = is_byte && is_signed && is_blended, has_7_bits = is_byte && is_signed && !is_blended;
    const int top = has_7_bits ? 127 : is_signed ? 32767 : 65535;
    const float step = has_7_bits ? 0x1p-7f : is_signed ? 0x1p-15f : 0x1p-16f;
    const float inverse = has_7_bits ? 1.f / 127 : is_signed ? 1.f / 32767 : 1.f / 65535;
    return each(texel, [&](unsigned word, unsigned i) {
      const int fixed = float_of(word) * 256;
      const int whole = widens_signed ? fixed + (((fixed >> 4) * 257 + 1024) >> 11) : (fixed * widening + 128) >> 8;
      // For each such integer, this sum rounds as the quotient does.
      const float most = (whole < -top ? -top : whole) * step;
      const unsigned quotient = word_of(most + most * inverse);
      return is_colour(i) ? word : quotient;
    });
  }

 private:
  template <class Change>
  static __PK_BUILTIN Channels<count> each(Channels<count> texel, Change change) {
#pragma unroll
    for (unsigned i = 0; i < count; ++i) texel.words[i] = change(texel.words[i], i);
    return texel;
  }

  template <unsigned size, unsigned word_count>
  static __PK_BUILTIN Channels<count> load_words(const char* address) {
    constexpr unsigned wanted = word_count < count ? word_count : count;
    const Channels<wanted> loaded = KnownTexels<size, wanted>().read(address, 0);
    return each({}, [&](unsigned, unsigned i) { return i < wanted ? loaded.words[i] : 0; });
  }

  __PK_BUILTIN Channels<count> load(const char* texel) const {
    const unsigned size_log2 = size_log2_ + count_log2_;
    if (size_log2 < 2) return size_log2 == 0 ? load_words<1, 1>(texel) : load_words<2, 1>(texel);
    if (count == 1 || size_log2 == 2) return load_words<4, 1>(texel);
    return count == 2 || size_log2 == 3 ? load_words<4, 2>(texel) : load_words<4, 4>(texel);
  }

  __PK_BUILTIN bool is_normalized() const {
    return encoding_ == TexelEncoding::unsigned_normalized || encoding_ == TexelEncoding::signed_normalized ||
           encoding_ == TexelEncoding::srgb;
  }

  __PK_BUILTIN bool is_colour(unsigned channel) const { return is_srgb(encoding_, channel, 1 << count_log2_); }

  const TextureDescriptor& descriptor_;
  const TexelEncoding encoding_;
  const unsigned size_log2_, count_log2_;
};

}  // namespace pk::detail
