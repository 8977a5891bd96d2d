// Checks a texture's layout and sampler, and puts them into the form that kernels read.
#pragma once

#include <polykern/detail/texture_descriptor.h>
#include <polykern/texture.h>

#include <memory>
#include <vector>

#include "core/memory/buffer.hpp"

namespace pk::core {

struct TextureDescription {
  // A surface has no sampler.
  TextureDescription(const pk_texture_layout& layout, const pk_sampler* sampler);

  // Of the part of `descriptor` that kernels may read.
  uint64_t size() const;

  detail::TextureDescriptor descriptor{};
  unsigned tag = 0;
  bool is_empty = false;  // its one level then lacks an address
  std::vector<std::shared_ptr<Buffer>> levels;
};

}  // namespace pk::core
