// What a texture or surface object points to. Kernels and the core both include this file, and bundles and programs
// store code that reads it, so it may only grow.
#pragma once

namespace pk::detail {

// An object is its descriptor's address, plus these in the low byte. A kernel chooses its way by them, before any load.
namespace texture_tag {

inline constexpr unsigned channel_size = 0x03;   // log2 of a channel's bytes
inline constexpr unsigned channel_count = 0x0c;  // log2 of their number
inline constexpr unsigned stored = 0x10;         // a fetch gives the first level's channels as they are stored
inline constexpr unsigned plain = 0x20;          // coordinates count texels, and are clamped
inline constexpr unsigned linear = 0x40;
inline constexpr unsigned surface = 0x80;
inline constexpr unsigned all = 0xff;

constexpr unsigned of_layout(unsigned size, unsigned count) { return size / 2 | count / 2 << 2; }

}  // namespace texture_tag

// What __pk_texture_way gives. The first two occur only in copies of a kernel that are made for them.
enum class TextureWay : unsigned { nearest, linear, plain_nearest, plain_linear, general };

// Past these sizes a position, with its fraction, overflows: a float on the plain way, and an int on the other.
inline constexpr unsigned largest_plain_filtered_size = 1 << 15;
inline constexpr unsigned largest_filtered_size = 1 << 20;

enum class TextureAddressing : unsigned { clamp, wrap, mirror, border };

enum class TexelEncoding : unsigned {
  unsigned_or_float,
  signed_integer,
  half,
  unsigned_normalized,
  signed_normalized,
  srgb
};

// The last of several channels is alpha.
constexpr bool is_srgb(TexelEncoding encoding, unsigned channel, unsigned channel_count) {
  return encoding == TexelEncoding::srgb && (channel == 0 || channel + 1 < channel_count);
}

struct TextureLevel {
  unsigned long long address;
  unsigned last[3];  // the highest index of each axis, or of the layers; a surface's first axis counts bytes
  unsigned row_pitch;
  unsigned long long layer_pitch;
};

// Memory ends after the last level, unless the encoding is srgb.
struct TextureDescriptor {
  TextureAddressing addressing[3];
  unsigned normalized_step;  // 0 where coordinates count texels; else they are cut to a multiple of this, over 2^23
  int lowest_level, highest_level;  // in 256ths
  unsigned blends_levels;
  TexelEncoding encoding;
  unsigned border[4];  // as a texel is after its load: an integer, or the bits of a float that is not yet normalised
  int level_bias;      // in 256ths
  unsigned max_anisotropy;
  unsigned is_seamless;
  unsigned reserved;
  unsigned zeros[4];  // the one texel of an empty texture
  unsigned spare[4];
  TextureLevel levels[21];
  float from_srgb[256];
};

}  // namespace pk::detail
