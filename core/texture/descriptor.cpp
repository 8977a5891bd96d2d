#include "core/texture/descriptor.hpp"

#include <bit>
#include <cmath>

#include "support/caller.hpp"

namespace pk::core {
namespace {

using detail::TexelEncoding;
using detail::TextureAddressing;
using detail::TextureDescriptor;
namespace texture_tag = detail::texture_tag;

constexpr uint64_t flat_layers = PK_TEXTURE_LAYERED | PK_TEXTURE_CUBEMAP;

void require(bool holds, const char* problem, pk_code code = PK_ERROR_INVALID_ARGUMENT) {
  if (!holds) fail<CallError>(code, "{}", problem);
}

uint32_t longest_side(const pk_texture_layout& layout) {
  return std::max({layout.width, layout.height, (layout.flags & flat_layers) != 0 ? 1 : layout.depth});
}

void check_layout(const pk_texture_layout& layout) {
  check_flags(layout.flags, flat_layers | PK_TEXTURE_RAW);
  const auto is_1_2_or_4 = [](uint32_t number) { return number <= 4 && std::has_single_bit(number); };
  const bool is_integer = layout.channel_kind == PK_TYPE_INT || layout.channel_kind == PK_TYPE_UINT;
  require(is_1_2_or_4(layout.channel_size) &&
              (is_integer || (layout.channel_kind == PK_TYPE_FLOAT && layout.channel_size > 1)),
          "a texture's channels are integers of 1, 2 or 4 bytes, or floats of 2 or 4", PK_ERROR_INVALID_TYPE);
  if (!is_1_2_or_4(layout.channel_count)) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "a texel can't have {} channels; give it 1, 2 or 4",
                    layout.channel_count);
  }
  const uint32_t widest = layout.height == 1 && layout.depth == 1 ? INT32_MAX : detail::largest_filtered_size;
  if (layout.width > widest || std::max(layout.height, layout.depth) > detail::largest_filtered_size) {
    fail<CallError>(PK_ERROR_OUT_OF_RANGE, "{} x {} x {} texels are past the limit of {} a side, or {} in a single row",
                    layout.width, layout.height, layout.depth, detail::largest_filtered_size, INT32_MAX);
  }
  require((layout.flags & PK_TEXTURE_CUBEMAP) == 0 || (layout.width == layout.height && layout.depth % 6 == 0),
          "a cubemap has square faces, and a multiple of 6 of them");
  const uint64_t most = std::bit_width(std::clamp(longest_side(layout), 1U, detail::largest_filtered_size));
  if (layout.level_count == 0 || layout.level_count > most) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "a texture of {} x {} x {} can't have {} levels; give it 1 to {}",
                    layout.width, layout.height, layout.depth, layout.level_count, most);
  }
}

detail::TextureLevel describe_level(const pk_texture_layout& layout, uint64_t index, const Buffer& buffer) {
  const pk_texture_level& level = layout.levels[index];
  const auto last_of = [](uint32_t size, uint64_t halvings) { return std::max(size >> halvings, 1U) - 1; };
  const uint32_t last_x = last_of(layout.width, index), last_y = last_of(layout.height, index);
  const uint32_t last_z = last_of(layout.depth, (layout.flags & flat_layers) != 0 ? 0 : index);
  const uint64_t texel_size = uint64_t{layout.channel_size} * layout.channel_count;
  const auto pitch_of = [&](uint64_t given, uint32_t last, uint64_t least, uint64_t packed, uint64_t most) {
    const uint64_t pitch = last == 0 ? 0 : given != 0 ? given : packed;
    if (last != 0 && (pitch < least || pitch > most || pitch % texel_size != 0)) {
      fail<CallError>(PK_ERROR_INVALID_ARGUMENT,
                      "level {} can't have a pitch of {}; pass a multiple of {} from {} to {}", index, pitch,
                      texel_size, least, most);
    }
    return pitch;
  };
  const uint64_t row_size = (last_x + uint64_t{1}) * texel_size;
  const uint64_t row_pitch = pitch_of(level.row_pitch, last_y, row_size, row_size, UINT32_MAX);
  const uint64_t layer_size = last_y * row_pitch + row_size;
  const uint64_t packed_layer_pitch = (last_y + 1) * std::max(last_y == 0 ? level.row_pitch : row_pitch, row_size);
  const uint64_t layer_pitch = pitch_of(level.layer_pitch, last_z, layer_size, packed_layer_pitch,
                                        UINT64_MAX / 2 / detail::largest_filtered_size);
  const uint64_t address = Range::of(buffer, level.offset, last_z * layer_pitch + layer_size).memory.address;
  if (address % texel_size != 0) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT,
                    "level {} is misaligned; make its offset in the whole buffer a multiple of {}", index, texel_size);
  }
  return {address, {last_x, last_y, last_z}, static_cast<uint32_t>(row_pitch), layer_pitch};
}

TexelEncoding choose_encoding(const pk_texture_layout& layout, const pk_sampler& sampler) {
  const bool is_float = layout.channel_kind == PK_TYPE_FLOAT, is_signed = layout.channel_kind == PK_TYPE_INT;
  const bool normalizes = (sampler.flags & PK_SAMPLER_NORMALIZED_VALUES) != 0;
  const bool blends =
      (sampler.flags & (PK_SAMPLER_LINEAR | PK_SAMPLER_LINEAR_LEVELS)) != 0 || sampler.max_anisotropy > 1;
  require(!blends || is_float || normalizes, "integers can't be filtered; use floats, or normalised values",
          PK_ERROR_INVALID_TYPE);
  require(!normalizes || (!is_float && layout.channel_size < 4), "only integers of 1 or 2 bytes have normalised values",
          PK_ERROR_INVALID_TYPE);
  if ((sampler.flags & PK_SAMPLER_SRGB) != 0) {
    require(normalizes && !is_signed && layout.channel_size == 1, "sRGB needs unsigned bytes with normalised values",
            PK_ERROR_INVALID_TYPE);
    return TexelEncoding::srgb;
  }
  if (normalizes) return is_signed ? TexelEncoding::signed_normalized : TexelEncoding::unsigned_normalized;
  if (is_float && layout.channel_size == 2) return TexelEncoding::half;
  return is_signed ? TexelEncoding::signed_integer : TexelEncoding::unsigned_or_float;
}

unsigned border_word(const pk_texture_layout& layout, TexelEncoding encoding, unsigned channel, double value) {
  const auto word_of = [](double number) { return std::bit_cast<unsigned>(static_cast<float>(number)); };
  // Hardware rounds a half towards zero.
  if (layout.channel_kind == PK_TYPE_FLOAT) return word_of(value) & (layout.channel_size == 2 ? ~0x1fffU : ~0U);
  const bool is_signed = layout.channel_kind == PK_TYPE_INT;
  const double top = std::ldexp(1, static_cast<int>(8 * layout.channel_size) - (is_signed ? 1 : 0)) - 1;
  if (std::isnan(value)) value = 0;
  if (encoding == TexelEncoding::unsigned_or_float || encoding == TexelEncoding::signed_integer) {
    return static_cast<unsigned>(std::llround(std::clamp(value, is_signed ? -top - 1 : 0, top)));
  }
  value = std::clamp(value, is_signed ? -1.0 : 0.0, 1.0);
  return word_of(detail::is_srgb(encoding, channel, layout.channel_count)
                     ? value
                     : std::nearbyint(static_cast<float>(value * top)));
}

void describe_addressing(TextureDescriptor& descriptor, const pk_texture_layout& layout, const pk_sampler& sampler) {
  const auto has = [&](uint64_t flag) { return (sampler.flags & flag) != 0; };
  const bool is_cubemap = (layout.flags & PK_TEXTURE_CUBEMAP) != 0;
  const bool is_normalized = has(PK_SAMPLER_NORMALIZED_COORDINATES) || is_cubemap;
  require(is_normalized || layout.level_count == 1, "a texture with several levels needs normalised coordinates");
  require(is_cubemap || !has(PK_SAMPLER_SEAMLESS), "only a cubemap can be seamless");
  if ((is_normalized || has(PK_SAMPLER_LINEAR)) && layout.width > detail::largest_filtered_size) {
    fail<CallError>(PK_ERROR_OUT_OF_RANGE, "{} texels are past the limit of {} for a filter or normalised coordinates",
                    layout.width, detail::largest_filtered_size);
  }
  // Hardware keeps 21 bits of a coordinate's fraction, and more for a large texture.
  const uint32_t side = longest_side(layout);
  descriptor.normalized_step = !is_normalized ? 0 : side <= 8192 ? 4 : side <= 65536 ? 2 : 1;
  descriptor.is_seamless = has(PK_SAMPLER_SEAMLESS) && has(PK_SAMPLER_LINEAR) ? 1 : 0;
  constexpr auto modes =
      std::to_array<std::pair<uint32_t, TextureAddressing>>({{PK_ADDRESS_CLAMP, TextureAddressing::clamp},
                                                             {PK_ADDRESS_WRAP, TextureAddressing::wrap},
                                                             {PK_ADDRESS_MIRROR, TextureAddressing::mirror},
                                                             {PK_ADDRESS_BORDER, TextureAddressing::border}});
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t mode = sampler.address_modes[axis];
    const auto* found = std::ranges::find(modes, mode, [](const auto& entry) { return entry.first; });
    if (found == modes.end()) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the address mode {} is unknown", mode);
    require(is_normalized || mode == PK_ADDRESS_CLAMP || mode == PK_ADDRESS_BORDER,
            "wrapping and mirroring need normalised coordinates");
    descriptor.addressing[axis] = descriptor.is_seamless != 0 ? TextureAddressing::border
                                  : has(PK_SAMPLER_SEAMLESS)  ? TextureAddressing::clamp
                                                              : found->second;
  }
}

void describe_level_choice(TextureDescriptor& descriptor, const pk_texture_layout& layout, const pk_sampler& sampler) {
  const auto last = static_cast<float>(layout.level_count - 1);
  const bool clamps = (sampler.flags & PK_SAMPLER_CLAMP_LEVELS) != 0;
  require(!std::isnan(sampler.level_bias) && (!clamps || sampler.min_level <= sampler.max_level),
          "a sampler's bias and levels are numbers, and its lowest level is not past its highest");
  require(sampler.max_anisotropy <= 16, "the anisotropy is at most 16", PK_ERROR_OUT_OF_RANGE);
  const auto fixed = [](float level, float least, float most) {
    return static_cast<int>(std::clamp(level, least, most) * 256);
  };
  descriptor.lowest_level = fixed(clamps ? sampler.min_level : 0, 0, last);
  descriptor.highest_level = fixed(clamps ? sampler.max_level : last, 0, last);
  descriptor.level_bias = fixed(sampler.level_bias, -1024, 1024);
  descriptor.blends_levels = (sampler.flags & PK_SAMPLER_LINEAR_LEVELS) != 0 ? 1 : 0;
  descriptor.max_anisotropy = std::max(sampler.max_anisotropy, 1U);
}

// Gives the tag's part that the sampler decides.
unsigned describe_sampler(TextureDescriptor& descriptor, const pk_texture_layout& layout, const pk_sampler& sampler) {
  check_flags(sampler.flags, 2 * PK_SAMPLER_SEAMLESS - 1);
  const TexelEncoding encoding = descriptor.encoding = choose_encoding(layout, sampler);
  describe_addressing(descriptor, layout, sampler);
  describe_level_choice(descriptor, layout, sampler);
  for (unsigned channel = 0; channel < layout.channel_count; ++channel) {
    descriptor.border[channel] = border_word(layout, encoding, channel, sampler.border[channel]);
  }
  for (size_t byte = 0; encoding == TexelEncoding::srgb && byte < std::size(descriptor.from_srgb); ++byte) {
    const double value = static_cast<double>(byte) / 255;
    descriptor.from_srgb[byte] =
        static_cast<float>(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
  }
  const bool is_stored = encoding == TexelEncoding::unsigned_or_float || encoding == TexelEncoding::signed_integer;
  const bool is_linear = (sampler.flags & PK_SAMPLER_LINEAR) != 0;
  const bool is_plain =
      descriptor.normalized_step == 0 && std::ranges::count(descriptor.addressing, TextureAddressing::clamp) == 3 &&
      (!is_linear || std::max({layout.width, layout.height, layout.depth}) <= detail::largest_plain_filtered_size);
  return (is_stored && descriptor.lowest_level == 0 ? texture_tag::stored : 0) | (is_plain ? texture_tag::plain : 0) |
         (is_linear ? texture_tag::linear : 0);
}

}  // namespace

TextureDescription::TextureDescription(const pk_texture_layout& layout, const pk_sampler* sampler)
    : is_empty(layout.width == 0 || layout.height == 0 || layout.depth == 0) {
  check_layout(layout);
  tag = texture_tag::of_layout(layout.channel_size, layout.channel_count) |
        (sampler != nullptr ? describe_sampler(descriptor, layout, *sampler) : texture_tag::surface);
  require(layout.level_count == 1 || (sampler != nullptr && !is_empty), "a surface or an empty texture has one level");
  for (const pk_texture_level& level : required_array(layout.levels, layout.level_count, "levels")) {
    const size_t index = levels.size();
    const Buffer& buffer = *levels.emplace_back(Pin<Buffer>(level.buffer).share());
    require(&buffer.device == &levels[0]->device, "a texture's levels are on different devices; copy them to one");
    if (!is_empty) descriptor.levels[index] = describe_level(layout, index, buffer);
  }
  if (is_empty) {
    std::ranges::fill(descriptor.border, 0);
    descriptor.is_seamless = 0;
  }
  if (sampler != nullptr) return;
  const uint64_t row_size = is_empty ? 0 : uint64_t{layout.width} * layout.channel_size * layout.channel_count;
  require(row_size <= INT32_MAX, "a surface's rows are under 2 GiB", PK_ERROR_OUT_OF_RANGE);
  descriptor.levels[0].last[0] = static_cast<unsigned>(row_size - 1);
}

uint64_t TextureDescription::size() const {
  if (descriptor.encoding == TexelEncoding::srgb) return sizeof descriptor;
  return offsetof(TextureDescriptor, levels) + levels.size() * sizeof(detail::TextureLevel);
}

}  // namespace pk::core
