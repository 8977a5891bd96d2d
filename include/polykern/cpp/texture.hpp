// Textures and surfaces. Include <polykern/polykern.hpp> for it.
#ifndef POLYKERN_CPP_TEXTURE_HPP
#define POLYKERN_CPP_TEXTURE_HPP

#include <polykern/texture.h>
#include <polykern/cpp/buffer.hpp>

#include <cstdint>
#include <type_traits>

namespace pk {

// It starts as nearest texels, with clamped coordinates that count texels.
struct Sampler : pk_sampler {
  explicit Sampler(uint64_t sampler_flags = 0, uint32_t address_mode = PK_ADDRESS_CLAMP)
      : pk_sampler(detail::sized<pk_sampler>()) {
    flags = sampler_flags;
    for (uint32_t& mode : address_modes) mode = address_mode;
  }
};

// In texels, each of `channels` elements.
struct TextureSize {
  uint32_t width = 1, height = 1, depth = 1, channels = 1;
};

// A texture or a surface. A launch takes it for a cudaTextureObject_t or a cudaSurfaceObject_t.
class Texture : public detail::Handle<pk_texture, pk_texture_release> {
 public:
  using Handle::Handle;
  Texture() = default;
  explicit Texture(const pk_texture_layout& layout, const Sampler& sampler = Sampler()) {
    create(pk_texture_create, &layout, &sampler);
  }

  static Texture surface(const pk_texture_layout& layout) {
    return {adopt, detail::result_of<pk_texture>(pk_texture_create_surface, &layout)};
  }

  // These two are for texels that lie without gaps from the buffer's start.
  template <class T>
  Texture(const Buffer<T>& buffer, TextureSize size, const Sampler& sampler = Sampler())
      : Texture(layout_of<T>({buffer.get(), 0, 0, 0}, size), sampler) {}

  template <class T>
  static Texture surface(const Buffer<T>& buffer, TextureSize size) {
    return surface(layout_of<T>({buffer.get(), 0, 0, 0}, size));
  }

  // For a field of a struct argument.
  uint64_t object() const { return detail::result_of<uint64_t>(pk_texture_get_object, get()); }

 private:
  template <class T>
  static pk_texture_layout layout_of(const pk_texture_level& level, TextureSize size) {
    static_assert(std::is_arithmetic_v<T>, "a texture's buffer holds numbers; see Buffer::as");
    return {sizeof(pk_texture_layout),
            0,
            detail::kind_of<T>(),
            sizeof(T),
            size.channels,
            size.width,
            size.height,
            size.depth,
            &level,
            1};
  }
};

}  // namespace pk

#endif
