// The plugin's own shaders. Their arguments are 64-bit words, and their blocks are one row.
#pragma once

#include "module.hpp"

namespace pk::vulkan {

struct OwnShader : plugin::Object {
  static constexpr uint32_t block_threads = 128;

  OwnShader(const Context& context, const std::string& assembly);
  // It points to `arguments`.
  pk_plugin_launch launch(uint32_t blocks, std::span<const uint64_t> arguments);

  spirv::Binary binary;
  Kernel kernel;
};

// As compiled code sets them.
struct FloatControls {
  bool special, denormal, nearest;
};

// (cases): each thread reads a, b and c, and writes fma(a, b, c), a / b and sqrt(a) behind them.
std::string probe_assembly(uint32_t width, FloatControls controls);

// (destination, source, count): each of `count` threads copies 16 bytes to an aligned place.
// `source_alignment` is 16, 4, or 1 for a source that is no multiple of 4.
std::string copy_assembly(uint32_t source_alignment);

// (destination, source, count, units in a row, destination pitch, source pitch): each of `count` threads copies one
// unit of 4 or 16 bytes, to which all is aligned.
std::string rows_assembly(uint32_t unit);

}  // namespace pk::vulkan
