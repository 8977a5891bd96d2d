// Textures and surfaces over arrays.
#pragma once

#include <polykern/texture.h>

#include "values.hpp"

namespace pk::python {

// What a Texture and a Surface share.
struct TextureObject {
  // Null if the object is neither.
  static const TextureObject* from(nb::handle object);

  Owned<pk_texture, pk_texture_release> handle;
  Device& device;
};

void bind_textures(nb::module_& module);

}  // namespace pk::python
