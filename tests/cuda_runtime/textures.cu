// Texture fetches against a model of the documented rules, and against an H100's results where those say nothing.
#include <string.h>

#include <random>
#include <string>

#include "check.h"
#include "texture_model.h"

enum Function { row, image, volume, rows, images, cubemap, cubemaps, detailed, sloped, gathered, integers };

struct Probe {
  float x, y, z;
  int layer;  // or the channel to gather
  float detail;
};

template <Function function>
__global__ void fetch(cudaTextureObject_t texture, const Probe* probes, float4* results) {
  const auto [x, y, z, layer, detail] = probes[threadIdx.x];
  float4& result = results[threadIdx.x];
  if (function == row) result = tex1D<float4>(texture, x);
  if (function == image) result = tex2D<float4>(texture, x, y);
  if (function == volume) result = tex3D<float4>(texture, x, y, z);
  if (function == rows) result = tex1DLayered<float4>(texture, x, layer);
  if (function == images) tex2DLayered(&result, texture, x, y, layer);
  if (function == cubemap) result = texCubemap<float4>(texture, x, y, z);
  if (function == cubemaps) result = texCubemapLayeredLod<float4>(texture, x, y, z, layer, detail);
  if (function == detailed) result = tex2DLod<float4>(texture, x, y, detail);
  if (function == sloped) result = tex2DGrad<float4>(texture, x, y, {0, 0}, {exp2f(detail) / 16, 0});
  if (function == gathered) {
    result = layer == 0 ? tex2Dgather<float4>(texture, x, y) : tex2Dgather<float4>(texture, x, y, 3);
  }
  if (function == integers) *reinterpret_cast<int4*>(&result) = tex2D<int4>(texture, x, y);
}

const std::array kernels{fetch<row>,    fetch<image>,    fetch<volume>,   fetch<rows>,
                         fetch<images>, fetch<cubemap>,  fetch<cubemaps>, fetch<detailed>,
                         fetch<sloped>, fetch<gathered>, fetch<integers>};

struct Pair {
  cudaTextureObject_t bytes, shorts;
};

__global__ void fetch_narrow(Pair textures, int first, int* results) {
  const int index = first + static_cast<int>(threadIdx.x);
  const short2 shorts = tex1Dfetch<short2>(textures.shorts, index);
  results[threadIdx.x] = tex1Dfetch<signed char>(textures.bytes, index) + 100 * (shorts.x - shorts.y);
}

constexpr size_t probe_count = 64;
std::mt19937 generator(1);

std::vector<float4> run(Function function, const cudaResourceDesc& resource, const cudaTextureDesc& sampler,
                        const std::vector<Probe>& probes, const cudaResourceViewDesc* view = nullptr) {
  static Probe* const given = device_array<Probe>(probe_count);
  static float4* const fetched = device_array<float4>(probe_count);
  std::vector<float4> results(probes.size());
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampler, view);
  cudaMemcpy(given, probes.data(), probes.size() * sizeof(Probe), cudaMemcpyHostToDevice);
  kernels[function]<<<1, probes.size()>>>(texture, given, fetched);
  cudaMemcpy(results.data(), fetched, results.size() * sizeof(float4), cudaMemcpyDeviceToHost);
  cudaDestroyTextureObject(texture);
  if (cudaPeekAtLastError() != cudaSuccess) OK(cudaGetLastError());
  return results;
}

void upload(cudaArray_t array, const void* texels, size_t texel_size, std::array<int, 3> size) {
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(const_cast<void*>(texels), size[0] * texel_size, size[0], size[1]);
  copy.dstArray = array;
  copy.extent = make_cudaExtent(size[0], size[1], size[2]);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
}

std::array<int, 3> size_of(cudaExtent extent) {
  return {static_cast<int>(extent.width), std::max<int>(extent.height, 1), std::max<int>(extent.depth, 1)};
}

cudaResourceDesc make_array(cudaChannelFormatDesc format, cudaExtent extent, const void* texels, unsigned flags = 0) {
  cudaResourceDesc resource{};
  OK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
  upload(resource.res.array.array, texels, (format.x + format.y + format.z + format.w) / 8, size_of(extent));
  return resource;
}

// Small whole numbers, whose blends are exact.
std::vector<float> add_level(Model& model, cudaExtent extent) {
  Level& level = model.levels.emplace_back(Level{size_of(extent)});
  level.texels.resize(level.size[0] * level.size[1] * level.size[2]);
  std::vector<float> values;
  for (Texel& texel : level.texels) {
    for (double& channel : texel) channel = values.emplace_back(generator() % 64);
  }
  return values;
}

cudaTextureDesc make_sampler(int address_mode, int is_linear, int is_normalized, int dimensions = 3) {
  cudaTextureDesc sampler{{},           cudaTextureFilterMode(is_linear), cudaReadModeElementType, 0, {9, 8, 7, 6},
                          is_normalized};
  for (int axis = 0; axis < dimensions; ++axis) sampler.addressMode[axis] = cudaTextureAddressMode(address_mode);
  return sampler;
}

// A little past whole steps of a texel, so that no rounding decides between two texels or weights.
std::vector<Probe> make_probes(const Model& model, int steps, int layers) {
  std::vector<Probe> probes(probe_count);
  for (Probe& probe : probes) {
    float* const coordinates[] = {&probe.x, &probe.y, &probe.z};
    for (int axis = 0; axis < 3; ++axis) {
      const int size = model.levels[0].size[axis], periods = generator() % 2 == 0 ? 1 : 5;
      const double texels =
          1.0 * (generator() % (periods * size * steps + 1)) / steps - periods / 2 * size + 1.0 / 4096;
      *coordinates[axis] = model.sampler.normalizedCoords ? texels / size : texels;
    }
    probe.layer = generator() % layers;
  }
  return probes;
}

void compare(const std::string& name, Function function, const cudaResourceDesc& resource, const Model& model,
             const std::vector<Probe>& probes, double tolerance) {
  const std::vector<float4> results = run(function, resource, model.sampler, probes);
  int wrong = 0;
  for (size_t i = 0; i < probes.size(); ++i) {
    const auto [x, y, z, layer, detail] = probes[i];
    const Texel wanted = function == gathered                          ? model.gather(x, y, 3 * layer)
                         : function == cubemap || function == cubemaps ? model.fetch_cubemap(x, y, z, layer, detail)
                                                                       : model.fetch({x, y, z}, layer, detail);
    for (int channel = 0; channel < 4; ++channel) {
      const float* got = &results[i].x + channel;
      int whole = 0;
      memcpy(&whole, got, sizeof whole);
      const double value = function == integers ? static_cast<double>(whole) : *got;
      if (!(std::abs(value - wanted[channel]) <= tolerance) && wrong++ == 0) {
        printf("at (%g, %g, %g), channel %d is %.9g, not %.9g\n", x, y, z, channel, value, wanted[channel]);
      }
    }
  }
  const cudaTextureDesc& sampler = model.sampler;
  const std::string text = "the errors of " + name + " in mode " + std::to_string(sampler.addressMode[0]) +
                           (sampler.filterMode ? ", linear" : "") + (sampler.normalizedCoords ? ", normalised" : "");
  report(__FILE_NAME__, __LINE__, text.c_str(), wrong, 0);
}

// Products of quarters are whole 256ths, so the roundings of the weights show only with finer steps.
void check_samplers(const char* name, Function function, const cudaResourceDesc& resource, Model model, int layers) {
  for (int settings = 0; settings < 16; ++settings) {
    model.sampler = make_sampler(settings % 4, settings / 4 % 2, settings / 8, model.dimensions);
    model.border = {9, 8, 7, 6};
    compare(name, function, resource, model, make_probes(model, 4, layers), 0);
    compare(name, function, resource, model, make_probes(model, 256, layers), (model.dimensions - 1) * 0.375);
  }
}

void check_shapes() {
  const auto check = [](const char* name, Function function, int dimensions, cudaExtent extent, unsigned flags) {
    Model model{dimensions};
    const cudaResourceDesc resource =
        make_array(cudaCreateChannelDesc<float4>(), extent, add_level(model, extent).data(), flags);
    check_samplers(name, function, resource, model,
                   function == gathered        ? 2
                   : flags == cudaArrayLayered ? extent.depth
                                               : 1);
    OK(cudaFreeArray(resource.res.array.array));
  };
  check("a row", row, 1, {7, 0, 0}, 0);
  check("an image", image, 2, {5, 4, 0}, 0);
  check("a single texel", image, 2, {1, 1, 0}, 0);
  check("a volume", volume, 3, {3, 4, 5}, 0);
  check("layers of rows", rows, 1, {6, 0, 3}, cudaArrayLayered);
  check("layers of images", images, 2, {3, 5, 2}, cudaArrayLayered);
  check("gathering", gathered, 2, {5, 3, 0}, cudaArrayTextureGather);

  Model model{2};
  cudaResourceDesc pitched{cudaResourceTypePitch2D};
  pitched.res.pitch2D = {device_array<float4>(24), cudaCreateChannelDesc<float4>(), 5, 3, 128};
  OK(cudaMemcpy2D(pitched.res.pitch2D.devPtr, 128, add_level(model, {5, 3, 0}).data(), 80, 80, 3,
                  cudaMemcpyHostToDevice));
  check_samplers("pitched memory", image, pitched, model, 1);
}

cudaResourceDesc make_levels(Model& model, cudaExtent extent, unsigned count, unsigned flags) {
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, count, flags));
  for (unsigned index = 0; index < count; ++index) {
    cudaArray_t level = nullptr;
    OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, index));
    const cudaExtent halved{extent.width >> index, std::max<size_t>(extent.height >> index, 1), extent.depth};
    upload(level, add_level(model, halved).data(), sizeof(float4), size_of(halved));
  }
  return resource;
}

void check_levels_and_cubemaps() {
  Model flat{2}, cubes{2}, cube{2};
  const cudaResourceDesc pyramid = make_levels(flat, {16, 6, 0}, 5, 0);
  const cudaResourceDesc layers = make_levels(cubes, {8, 8, 12}, 3, cudaArrayCubemap | cudaArrayLayered);
  const cudaResourceDesc single =
      make_array(cudaCreateChannelDesc<float4>(), {4, 4, 6}, add_level(cube, {4, 4, 6}).data(), cudaArrayCubemap);
  for (int settings = 0; settings < 8; ++settings) {
    cudaTextureDesc sampler = make_sampler(settings < 4 ? cudaAddressModeClamp : cudaAddressModeWrap, settings % 2, 1);
    cube.sampler = sampler;
    sampler.mipmapFilterMode = cudaTextureFilterMode(settings / 2 % 2);
    sampler.mipmapLevelBias = settings < 4 ? 0 : -0.25f;
    sampler.minMipmapLevelClamp = settings < 4 ? 0 : 0.75f;
    sampler.maxMipmapLevelClamp = settings < 4 ? 9 : 1.75f;
    flat.sampler = cubes.sampler = sampler;
    std::vector<Probe> probes = make_probes(flat, 256, 1);
    for (Probe& probe : probes) probe.detail = generator() % 56 / 8.f - 1.0625f;
    compare("levels", detailed, pyramid, flat, probes, 1);
    compare("gradients", sloped, pyramid, flat, probes, 1.5);
    std::uniform_real_distribution<float> direction(-2, 2);
    for (Probe& probe : probes)
      probe = {direction(generator), direction(generator), direction(generator), probe.x < 0.5f, probe.detail};
    compare("layers of cubemaps", cubemaps, layers, cubes, probes, 1);
    for (Probe& probe : probes) probe.layer = probe.detail = 0;
    compare("a cubemap", cubemap, single, cube, probes, 0.75);
  }

  // The middle of the edge between +x and +y, and the corner that they share with +z.
  cudaTextureDesc seamless = make_sampler(cudaAddressModeBorder, 1, 1);
  seamless.seamlessCubemap = 1;
  const auto at = [&](int x, int y, int face) { return cube.levels[0].at(x, y, face)[0]; };
  const std::vector<float4> seams = run(cubemap, single, seamless, {{1, 1, 0}, {1, 1, 1}});
  EQUAL(4 * seams[0].x, at(1, 0, 0) + at(2, 0, 0) + at(3, 1, 2) + at(3, 2, 2));
  HOLDS(std::abs(3 * seams[1].x - (at(0, 0, 0) + at(3, 3, 2) + at(3, 0, 4))) < 0.75);

  cudaResourceViewDesc view{cudaResViewFormatFloat4, 16, 6, 0, 2, 3};
  EQUAL(run(image, pyramid, make_sampler(0, 0, 1), {{0.3f, 0}}, &view)[0].x, flat.levels[2].at(1, 0, 0)[0]);
  OK(cudaFreeMipmappedArray(pyramid.res.mipmap.mipmap));
}

double value_of(unsigned bits, int size, cudaChannelFormatKind kind, bool is_normalized, bool is_srgb) {
  if (kind == cudaChannelFormatKindFloat)
    return (bits & 0x8000 ? -1 : 1) * std::ldexp(1024 + (bits & 1023), (bits >> 10 & 31) - 25);
  const bool is_signed = kind == cudaChannelFormatKindSigned || size == 32;
  const double count = std::ldexp(1, size), whole = is_signed && bits >= count / 2 ? bits - count : bits;
  if (!is_normalized) return whole;
  const double fraction = std::max(whole / ((is_signed ? count / 2 : count) - 1), -1.0);
  return !is_srgb ? fraction : fraction <= 0.04045 ? fraction / 12.92 : std::pow((fraction + 0.055) / 1.055, 2.4);
}

void check_format(int size, int channels, cudaChannelFormatKind kind, bool is_normalized, bool is_srgb = false) {
  const bool is_half = kind == cudaChannelFormatKindFloat;
  Model model{2, {{{5, 3, 1}, std::vector<Texel>(15)}}};
  std::string bytes;
  for (Texel& texel : model.levels[0].texels) {
    for (int channel = 0; channel < channels; ++channel) {
      // Halves from 1/8 to 2.
      const unsigned bits = is_half ? (generator() & 0x8fff) | 0x3000 : generator() >> (32 - size);
      bytes.append(reinterpret_cast<const char*>(&bits), size / 8);
      texel[channel] = value_of(bits, size, kind, is_normalized, is_srgb && channel < std::max(channels - 1, 1));
    }
  }
  const int more = channels > 2 ? size : 0;
  const cudaResourceDesc resource =
      make_array({size, channels > 1 ? size : 0, more, more, kind}, {5, 3, 0}, bytes.data());
  const bool gives_floats = is_half || is_normalized;
  for (int is_linear = 0; is_linear <= gives_floats; ++is_linear) {
    model.sampler = make_sampler(cudaAddressModeBorder, is_linear, 0);
    model.sampler.readMode = cudaTextureReadMode(is_normalized);
    model.sampler.sRGB = is_srgb;
    const int whole_border = 5;
    for (int channel = 0; channel < channels; ++channel) {
      model.border[channel] = gives_floats ? model.sampler.borderColor[channel] = 1 : whole_border;
      if (!gives_floats) memcpy(&model.sampler.borderColor[channel], &whole_border, sizeof whole_border);
    }
    // Hardware's table for sRGB has 8 significant bits, and a blend of bytes counts -128 as less than -1.
    const double tolerance = is_srgb                                            ? 0.006
                             : !is_linear                                       ? 6e-8
                             : is_half                                          ? 0.002
                             : size == 8 && kind == cudaChannelFormatKindSigned ? 0.008
                                                                                : 3e-5;
    const std::string name =
        std::to_string(channels) + " x " + std::to_string(size) + " bits of kind " + std::to_string(kind);
    compare(name, gives_floats ? image : integers, resource, model, make_probes(model, 4, 1), tolerance);
  }
}

void check_formats() {
  for (const int channels : {1, 2, 4}) {
    for (const cudaChannelFormatKind kind : {cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned}) {
      for (const int size : {8, 16, 32}) check_format(size, channels, kind, false);
      for (const int size : {8, 16}) check_format(size, channels, kind, true);
    }
    check_format(16, channels, cudaChannelFormatKindFloat, false);
    check_format(8, channels, cudaChannelFormatKindUnsigned, true, true);
  }
}

void check_linear_memory() {
  const signed char bytes[] = {-1, 2, -3};
  const short2 shorts[] = {{-4, 5}, {6, -7}};
  const auto make = [](const void* values, size_t size, cudaChannelFormatDesc format) {
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {device_array<char>(512), format, size};
    OK(cudaMemset(resource.res.linear.devPtr, 1, 512));
    OK(cudaMemcpy(resource.res.linear.devPtr, values, size, cudaMemcpyHostToDevice));
    const cudaTextureDesc sampler = make_sampler(cudaAddressModeClamp, 0, 1);
    cudaTextureObject_t texture = 0;
    OK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    return texture;
  };
  Pair textures{make(bytes, 3, cudaCreateChannelDesc<signed char>()), make(shorts, 8, cudaCreateChannelDesc<short2>())};
  int* const results = device_array<int>(5);
  const auto check = [&](std::array<int, 5> wanted) {
    fetch_narrow<<<1, 5>>>(textures, -1, results);
    for (int i = 0; i < 5; ++i) EQUAL(value_at(results + i), wanted[i]);
  };
  check({0, -901, 1302, -3, 0});
  textures.shorts = make(shorts, 4, cudaCreateChannelDesc<short>());
  check({0, -401, 502, -3, 0});
  textures.shorts = 0;
  check({0, -1, 2, -3, 0});
}

void check_roundings() {
  // With one channel set in each texel of a slice, a fetch gives the weights.
  float corners[32] = {};
  for (int i = 0; i < 4; ++i) corners[5 * i] = 256;
  const cudaResourceDesc cube = make_array(cudaCreateChannelDesc<float4>(), {2, 2, 2}, corners);
  const cudaTextureDesc linear = make_sampler(cudaAddressModeClamp, 1, 0);
  const auto at = [](int x, int y, int z) { return Probe{0.5f + x / 256.f, 0.5f + y / 256.f, 0.5f + z / 256.f}; };
  const auto digits = [](float4 weights) {
    return ((weights.x * 1e3 + weights.y) * 1e3 + weights.z) * 1e3 + weights.w;
  };
  const std::vector<float4> weights = run(volume, cube, linear, {at(59, 164, 5), at(228, 162, 45), at(140, 142, 110)});
  EQUAL(digits(weights[0]), 69'021'124'037);
  EQUAL(digits(weights[1]), 8'069'015'119);
  EQUAL(digits(weights[2]), 29'036'037'044);

  const float values[] = {1, INFINITY, 3, NAN, 5};
  const cudaResourceDesc odd = make_array(cudaCreateChannelDesc<float>(), {5, 0, 0}, values);
  const auto fetches = [&](const cudaTextureDesc& sampler, float x) { return run(row, odd, sampler, {{x}})[0].x; };
  EQUAL(fetches(linear, 2.5f), 3);
  EQUAL(fetches(linear, NAN), 1);
  EQUAL(fetches(linear, 3e38f), 5);
  EQUAL(fetches(linear, -INFINITY), 1);
  const cudaTextureDesc wrapped = make_sampler(cudaAddressModeWrap, 0, 1);
  EQUAL(fetches(wrapped, INFINITY), 1);
  EQUAL(fetches(wrapped, -1e-30f), 5);
  EQUAL(fetches(wrapped, 1000.5f), 3);
  // The float is a little over a fifth, and its first 21 bits are a little under.
  EQUAL(fetches(wrapped, 0.2f), 1);

  const cudaResourceDesc layers = make_array(cudaCreateChannelDesc<float>(), {1, 0, 5}, values, cudaArrayLayered);
  for (const int layer : {-1, 5}) EQUAL(run(rows, layers, linear, {{0, 0, 0, layer}})[0].x, 5);
}

int main() {
  check_shapes();
  check_levels_and_cubemaps();
  check_formats();
  check_linear_memory();
  check_roundings();
  return finish();
}
