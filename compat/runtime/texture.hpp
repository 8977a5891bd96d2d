// Texture and surface objects.
#pragma once

#include "compat/runtime/device.hpp"

namespace pk::cudart {

// Both are of the current device.
cudaTextureObject_t create_texture(const cudaResourceDesc& resource, const cudaTextureDesc& sampler,
                                   const cudaResourceViewDesc* view = nullptr);
void destroy_texture(cudaTextureObject_t object);

// Surfaces too.
void destroy_textures(const Device& device);

}  // namespace pk::cudart
