// Texture fetches by the formulas of CUDA's programming guide, in doubles.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

using Texel = std::array<double, 4>;

inline Texel mix(const Texel& first, const Texel& second, double weight) {
  Texel result;
  for (int i = 0; i < 4; ++i) result[i] = (1 - weight) * first[i] + weight * second[i];
  return result;
}

// Its texels are what a fetch of each would give.
struct Level {
  const Texel& at(int x, int y, int z) const { return texels.at((z * size[1] + y) * size[0] + x); }

  std::array<int, 3> size;
  std::vector<Texel> texels;
};

struct Model {
  // Layers lie along the third axis.
  Texel fetch(std::array<double, 3> point, int layer, double detail) const {
    detail =
        std::clamp<double>(detail + sampler.mipmapLevelBias, sampler.minMipmapLevelClamp, sampler.maxMipmapLevelClamp);
    detail = std::min<double>(detail, levels.size() - 1);
    const auto from = [&](double level) { return filter(levels.at(level), point, {0, 0, layer}, 0); };
    if (sampler.mipmapFilterMode == cudaFilterModePoint) return from(std::round(detail));
    return mix(from(std::floor(detail)), from(std::ceil(detail)), detail - std::floor(detail));
  }

  Texel fetch_cubemap(double x, double y, double z, int layer, double detail) const {
    const double major = std::max({std::abs(x), std::abs(y), std::abs(z)});
    const int face = major == std::abs(x) ? x < 0 : major == std::abs(y) ? 2 + (y < 0) : 4 + (z < 0);
    const double s[] = {-z, z, x, x, x, -x}, t[] = {-y, -y, z, -z, -y, -y};
    return fetch({(s[face] / major + 1) / 2, (t[face] / major + 1) / 2}, 6 * layer + face, detail);
  }

  Texel gather(double x, double y, int channel) const {
    const int i = std::floor(in_texels(levels[0], 0, x) - 0.5), j = std::floor(in_texels(levels[0], 1, y) - 0.5);
    const auto at = [&](int right, int down) { return read(levels[0], {i + right, j + down, 0})[channel]; };
    return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
  }

  int dimensions;
  std::vector<Level> levels;
  cudaTextureDesc sampler;
  Texel border;

 private:
  double in_texels(const Level& level, int axis, double coordinate) const {
    return sampler.normalizedCoords ? coordinate * level.size[axis] : coordinate;
  }

  Texel read(const Level& level, std::array<int, 3> index) const {
    for (int axis = 0; axis < dimensions; ++axis) {
      const int size = level.size[axis], periods = std::floor(static_cast<double>(index[axis]) / size);
      const int rest = index[axis] - periods * size;
      const cudaTextureAddressMode mode = sampler.addressMode[axis];
      if (mode == cudaAddressModeBorder && periods != 0) return border;
      if (mode == cudaAddressModeClamp || !sampler.normalizedCoords) {
        index[axis] = std::clamp(index[axis], 0, size - 1);
      } else {
        index[axis] = mode == cudaAddressModeMirror && periods % 2 != 0 ? size - 1 - rest : rest;
      }
    }
    return level.at(index[0], index[1], index[2]);
  }

  Texel filter(const Level& level, const std::array<double, 3>& point, std::array<int, 3> index, int axis) const {
    if (axis == dimensions) return read(level, index);
    double position = in_texels(level, axis, point[axis]);
    position =
        sampler.filterMode == cudaFilterModeLinear ? std::round((position - 0.5) * 256) / 256 : std::floor(position);
    index[axis] = std::floor(position);
    const Texel first = filter(level, point, index, axis + 1);
    ++index[axis];
    return mix(first, filter(level, point, index, axis + 1), position - std::floor(position));
  }
};
