// The convention for native shaders, as docs/backends/vulkan.md gives it.
#include "quirks.hpp"
#include "shaders.hpp"

namespace pk::test {
namespace {

TEST_CASE("the push constant block's members are a native shader's parameters") {
  struct Padded {
    uint64_t wide;
    uint32_t narrow;
  };
  const NativeKernel kernel(glsl(R"(
    struct Padded { uint64_t wide; uint narrow; };
    layout(push_constant) uniform Arguments { uint first; Words out_; Padded padded; layout(offset = 64) float last; };
    void main() {
      out_.at[0] = first; out_.at[1] = uint(padded.wide >> 32); out_.at[2] = padded.narrow; out_.at[3] = uint(last);
    })"),
                            "main");
  const Buffer<uint32_t> out(4);
  const Padded padded{uint64_t{2} << 32, 3};
  ok(kernel.launch(queue(), {1, 1}, 1U, out, padded, 4.0F));
  CHECK(out.read() == std::vector<uint32_t>{1, 2, 3, 4});
  fails(kernel.launch(queue(), {1, 1}, 1U, out, padded), PK_ERROR_INVALID_ARGUMENT, {"main"});
  fails(kernel.launch(queue(), {1, 1}, 1U, out, padded, 4.0), PK_ERROR_INVALID_ARGUMENT, {"main"});
}

TEST_CASE("constant 3 sizes dynamic shared memory, and near sizes share a pipeline") {
  const NativeKernel kernel(glsl(R"(
    layout(constant_id = 3) const uint shared_size = 4;
    shared uint fixed_part[64];
    shared uint dynamic_part[shared_size / 4];
    layout(push_constant) uniform Arguments { Words out_; uint count; };
    void main() {
      const uint thread = gl_LocalInvocationID.x;
      fixed_part[thread] = thread;
      dynamic_part[count - 1 - thread] = 100 * thread;
      barrier();
      out_.at[thread] = fixed_part[1 - thread] + dynamic_part[count - 2 + thread] + uint(shared_size < 4 * count);
    })"),
                            "main");
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(kernel.get(), &info));
  CHECK(info.static_shared_size == 256);
  const int pipelines_before = quirks().pipelines;
  for (const uint32_t size : {4100U, 4200U, 4608U, info.max_dynamic_shared_size}) {
    const Buffer<uint32_t> out(2);
    ok(kernel.launch(queue(), {1, 2, size}, out, size / 4));
    CHECK(out.read() == std::vector<uint32_t>{101, 0});
  }
  CHECK(quirks().pipelines - pipelines_before == 2);
}

TEST_CASE("a shader with a fixed block takes only that block") {
  const NativeKernel kernel(glsl(R"(
    layout(push_constant) uniform Arguments { Words out_; };
    void main() { out_.at[gl_LocalInvocationIndex] = 7; })",
                                 "layout(local_size_x = 2, local_size_y = 3) in;"),
                            "main");
  const Buffer<uint32_t> out(6);
  fails(kernel.launch(queue(), {1, 2}, out), PK_ERROR_INVALID_ARGUMENT, {"y size at 3, not 1"});
  ok(kernel.launch(queue(), {1, {2, 3}}, out));
  CHECK(out.read() == std::vector<uint32_t>(6, 7));
}

TEST_CASE("a shader that can't run is refused with the reason") {
  fails(NativeKernel(glsl("layout(binding = 0) buffer B { uint x; }; void main() { x = 1; }"), "main").status(),
        PK_ERROR_UNSUPPORTED, {"descriptors"});
  fails(NativeKernel(glsl(R"(layout(push_constant) uniform A { Words p; uint many[80]; };
                             void main() { p.at[0] = many[79]; })"),
                     "main")
            .status(),
        PK_ERROR_OUT_OF_RANGE, {"328 bytes of push constants"});
  fails(NativeKernel(glsl("shared uint s[1 << 20]; void main() { s[gl_LocalInvocationID.x] = 1; }"), "main").status(),
        PK_ERROR_OUT_OF_RANGE, {"4194304 bytes of shared memory"});
  fails(NativeKernel(step_shader(), "absent").status(), PK_ERROR_NOT_FOUND, {"absent"});
}

TEST_CASE("a damaged shader never reaches the driver") { check_damage_is_refused(step_shader()); }

TEST_CASE("a shader that the driver rejects is an error, and may be tried again") {
  const NativeKernel kernel(step_shader(), "main");
  const Buffer<uint32_t> words(1);
  quirks().rejects_pipelines = true;
  fails(kernel.launch(queue(), {1, 1}, words, 5U), PK_ERROR_DRIVER, {"vkCreateComputePipelines", "VK_ERROR_UNKNOWN"});
  quirks().rejects_pipelines = false;
  ok(kernel.launch(queue(), {1, 1}, words, 7U));
  CHECK(words.read()[0] == 7);
}

}  // namespace
}  // namespace pk::test
