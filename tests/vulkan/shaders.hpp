// Hand-written compute shaders.
#pragma once

#include "spirv/native.hpp"

namespace pk::test {

inline constexpr const char* any_block = "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;";

// `source` may use Words, a pointer to 32-bit words.
inline std::string glsl(const std::string& source, const std::string& block = any_block) {
  return build_with({"glslangValidator", "--target-env", "vulkan1.2", "shader.comp", "-o", "output"}, "shader.comp", R"(
    #version 460
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };)" + block + source);
}

// Its result shows whether launches ran in order: words[thread] = words[thread] * 3 + term.
inline const std::string& step_shader() {
  static const std::string code = glsl(R"(
    layout(push_constant) uniform Arguments { Words words; uint term; };
    void main() { words.at[gl_GlobalInvocationID.x] = words.at[gl_GlobalInvocationID.x] * 3 + term; })");
  return code;
}

}  // namespace pk::test
