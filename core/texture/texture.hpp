// Textures and surfaces, and the way back to one from the value that kernels see.
#pragma once

#include <polykern/texture.h>

#include <memory>
#include <vector>

#include "core/memory/buffer.hpp"

namespace pk::core {

struct Texture {
  using Handle = pk_texture;
  static constexpr Kind handle_kind = Kind::texture;

  Texture(std::shared_ptr<Buffer> descriptor, unsigned tag, std::vector<std::shared_ptr<Buffer>> levels);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  // Launches need not look for textures while there are none.
  static bool any_exists() { return live_count.load(std::memory_order_relaxed) != 0; }

  // Null unless `object` is that of a live texture of the device.
  static std::shared_ptr<Texture> find(const PooledDevice& device, uint64_t object);

  const std::shared_ptr<Buffer> descriptor;
  const std::vector<std::shared_ptr<Buffer>> levels;
  const uint64_t object;
  const bool is_surface;

 private:
  static inline constinit std::atomic<uint64_t> live_count{0};
};

}  // namespace pk::core
