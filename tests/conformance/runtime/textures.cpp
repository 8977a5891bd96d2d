// Textures and surfaces through the C interface. tests/cuda_runtime/textures.cu checks the arithmetic of fetches.
#include <polykern/texture.h>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

TEST_SUITE_BEGIN("runtime");

struct Canvas {
  uint32_t value;
  uint64_t surface;
};

const Module& texture_kernels() {
  static const Module module(R"(
    struct Canvas { unsigned value; cudaSurfaceObject_t surface; };
    __global__ void paint(Canvas canvas, unsigned rounds) {
      unsigned noise = rounds;
      for (unsigned round = 0; round < rounds; ++round) noise = noise * noise + round;
      surf1Dwrite(canvas.value + (noise == 12345), canvas.surface, 4);
    }
    __global__ void put(cudaSurfaceObject_t surface, int x, int y) { surf2Dwrite(7, surface, x, y); }
    __global__ void pick(cudaTextureObject_t texture, int index, unsigned* out) {
      *out = tex1Dfetch<unsigned>(texture, index);
    }
    __global__ void reverse(cudaTextureObject_t texture, float x, float* out) {
      __shared__ float column[4];
      column[threadIdx.x] = tex2D<float>(texture, x, threadIdx.x + 0.5f);
      __syncthreads();
      out[threadIdx.x] = column[3 - threadIdx.x];
    })");
  return module;
}

pk_texture_layout layout_of(const pk_texture_level& level, uint32_t width, uint32_t height = 1,
                            uint32_t kind = PK_TYPE_UINT) {
  return {sizeof(pk_texture_layout), 0, kind, 4, 1, width, height, 1, &level, 1};
}

Owned<pk_texture> make_texture(const pk_texture_layout& layout, pk_sampler sampler = {}) {
  sampler.struct_size = sizeof sampler;
  pk_texture texture = nullptr;
  ok(pk_texture_create(&layout, &sampler, &texture));
  return {texture, pk_texture_release};
}

Owned<pk_texture> make_surface(const pk_texture_layout& layout) {
  pk_texture surface = nullptr;
  ok(pk_texture_create_surface(&layout, &surface));
  return {surface, pk_texture_release};
}

uint64_t object_of(const Owned<pk_texture>& texture) {
  uint64_t object = 0;
  ok(pk_texture_get_object(texture.get(), &object));
  return object;
}

TEST_CASE("one kernel fetches with each kind of sampler") {
  const Buffer<float> texels({-1, 10, 20, -1, 30, 50, -1, 60, 90, -1, 100, 140});
  const Buffer<float> out(4);
  const auto fetches = [&](pk_sampler sampler, float x, uint32_t width = 2) {
    const auto texture = make_texture(layout_of({texels.get(), 4, 12}, width, 4, PK_TYPE_FLOAT), sampler);
    texture_kernels().run("reverse", {1, 4}, pk_arg_texture(texture.get()), x, out);
    return out.read();
  };
  using Floats = std::vector<float>;
  CHECK(fetches({}, 7) == Floats{140, 90, 50, 20});
  CHECK(fetches({.flags = PK_SAMPLER_LINEAR}, 0.75) == Floats{110, 67.5, 35, 12.5});
  CHECK(fetches({.flags = PK_SAMPLER_LINEAR, .address_modes = {PK_ADDRESS_BORDER}, .border = {2}}, 0) ==
        Floats{51, 31, 16, 6});
  CHECK(fetches({.flags = PK_SAMPLER_LINEAR}, 1, 0) == Floats(4));
}

TEST_CASE("textures and surfaces count as their buffers on other queues") {
  const auto writer = make_queue();
  const auto reader = make_queue();
  const auto buffer = make_buffer(16), out = make_buffer(4);
  fill_words(writer.get(), buffer.get(), 1);
  const auto surface = make_surface(layout_of({buffer.get()}, 4));
  const auto texture = make_texture(layout_of({buffer.get()}, 4));
  const auto paint = texture_kernels().kernel("paint"), pick = texture_kernels().kernel("pick");
  enqueue(writer.get(), paint.get(), {1, 1}, Canvas{7, object_of(surface)}, slow);
  SUBCASE("by the handle") { enqueue(reader.get(), pick.get(), {1, 1}, pk_arg_texture(texture.get()), 1, out.get()); }
  SUBCASE("by the object") { enqueue(reader.get(), pick.get(), {1, 1}, object_of(texture), 1, out.get()); }
  CHECK(read_word(reader.get(), out.get()) == 7);
}

TEST_CASE("a graph keeps a texture alive, and that its buffer") {
  auto buffer = make_buffer(4096);
  const auto out = make_buffer(4);
  fill_words(queue(), buffer.get(), 9);
  auto texture = make_texture(layout_of({buffer.get()}, 1024));
  auto graph = make_graph();
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  ok(pk_graph_add_launch(graph.get(), texture_kernels().kernel("pick").get(), &config,
                         arguments(pk_arg_texture(texture.get()), 1023, out.get()).data(), 3, nullptr));
  const uint64_t used = pool_info().used_size;
  buffer.reset();
  texture.reset();
  CHECK(pool_info().used_size == used);
  ok(pk_graph_launch(queue(), graph.get()));
  graph.reset();
  CHECK(pool_info().used_size == used - 4096);
  CHECK(read_word(queue(), out.get()) == 9);
}

TEST_CASE("a bad access to a surface is a fault, and writes nothing") {
  const Buffer<uint32_t> texels(4);
  const auto surface = make_surface(layout_of({texels.get()}, 2, 2)),
             texture = make_texture(layout_of({texels.get()}, 4));
  const auto put = [](pk_texture to, int x, int y) {
    return texture_kernels().try_run("put", {1, 1}, pk_arg_texture(to), x, y);
  };
  fails(put(surface.get(), 8, 0), PK_ERROR_KERNEL_FAULT, {"outside a surface", "byte 8 of row 0"});
  fails(put(surface.get(), 0, -1), PK_ERROR_KERNEL_FAULT, {"outside a surface", "row -1"});
  fails(put(surface.get(), 2, 0), PK_ERROR_KERNEL_FAULT, {"misaligned"});
  fails(put(texture.get(), 0, 0), PK_ERROR_KERNEL_FAULT, {"no surface"});
  fails(put(nullptr, 0, 0), PK_ERROR_INVALID_HANDLE, {"argument 0", "texture handle is null"});
  ok(put(surface.get(), 0, 1));
  CHECK(texels.read() == Words{0, 0, 7, 0});
}

TEST_CASE("a layout or a sampler that makes no sense is refused") {
  const auto buffer = make_buffer(64);
  const auto create = [&](const std::function<void(pk_texture_layout&, pk_texture_level&, pk_sampler&)>& change) {
    pk_texture_level level{buffer.get()};
    pk_texture_layout layout = layout_of(level, 4, 4);
    pk_sampler sampler{.struct_size = sizeof sampler};
    change(layout, level, sampler);
    pk_texture texture = nullptr;
    return pk_texture_create(&layout, &sampler, &texture);
  };
#define CHANGED(...)                                                                                       \
  create([]([[maybe_unused]] auto& layout, [[maybe_unused]] auto& level, [[maybe_unused]] auto& sampler) { \
    __VA_ARGS__;                                                                                           \
  })
  fails(CHANGED(layout.height = 5), PK_ERROR_OUT_OF_RANGE, {"80 bytes"});
  fails(CHANGED(level.offset = 4), PK_ERROR_OUT_OF_RANGE, {"offset 4"});
  fails(CHANGED(layout.width = 1 << 21), PK_ERROR_OUT_OF_RANGE, {"limit"});
  fails(CHANGED(level.row_pitch = 12), PK_ERROR_INVALID_ARGUMENT, {"pitch of 12"});
  fails(CHANGED(layout.height = 1, level.offset = 2), PK_ERROR_INVALID_ARGUMENT, {"misaligned"});
  fails(CHANGED(layout.channel_count = 3), PK_ERROR_INVALID_ARGUMENT, {"3 channels"});
  fails(CHANGED(layout.level_count = 4), PK_ERROR_INVALID_ARGUMENT, {"1 to 3"});
  fails(CHANGED(layout.flags = PK_TEXTURE_CUBEMAP), PK_ERROR_INVALID_ARGUMENT, {"multiple of 6"});
  fails(CHANGED(layout.channel_size = 8), PK_ERROR_INVALID_TYPE);
  fails(CHANGED(level.buffer = nullptr), PK_ERROR_INVALID_HANDLE);
  fails(CHANGED(sampler.flags = PK_SAMPLER_LINEAR), PK_ERROR_INVALID_TYPE, {"can't be filtered"});
  fails(CHANGED(sampler.flags = PK_SAMPLER_NORMALIZED_VALUES), PK_ERROR_INVALID_TYPE, {"1 or 2 bytes"});
  fails(CHANGED(sampler.address_modes[1] = PK_ADDRESS_WRAP), PK_ERROR_INVALID_ARGUMENT, {"normalised coordinates"});
  fails(CHANGED(sampler.address_modes[2] = 4), PK_ERROR_INVALID_ARGUMENT, {"mode 4"});
#undef CHANGED
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::runtime
