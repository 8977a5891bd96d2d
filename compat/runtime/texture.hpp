// Texture and surface objects.
#pragma once

#include "compat/runtime/device.hpp"

namespace pk::cudart {

// Surfaces too.
void destroy_textures(const Device& device);

}  // namespace pk::cudart
