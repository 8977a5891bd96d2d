// One element of each of the first kernels in kernels/divergent.cu, for their right answers and their plain loops.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace pk::bench {

inline constexpr int histogram_bins = 256;

inline float coordinate(int index, int side, float extent, float least) {
  return extent * static_cast<float>(index) / static_cast<float>(side) + least;
}

inline int escape_time(int x, int y, int side, int limit) {
  const float real = coordinate(x, side, 3, -2);
  const float imaginary = coordinate(y, side, 3, -1.5F);
  int count = 0;
  for (float a = 0, b = 0; count < limit && a * a + b * b <= 4; ++count) {
    const float twice_product = 2 * a * b;
    a = a * a - b * b + real;
    b = twice_product + imaginary;
  }
  return count;
}

inline float distance_to_scene(float x, float y, float z) {
  const float ball = std::sqrt(x * x + y * y + z * z) - 1;
  const float around = std::sqrt(x * x + z * z) - 2;
  return std::min({ball, std::sqrt(around * around + y * y) - 0.25F, y + 1.5F});
}

inline float ray_depth(int column, int row, int side) {
  const float u = coordinate(column, side, 2, -1);
  const float v = coordinate(row, side, 2, -1);
  const float scale = 1 / std::sqrt(u * u + v * v + 1);
  float depth = 0;
  for (int step = 0; step < 128 && depth < 20; ++step) {
    const float gap = distance_to_scene(depth * scale * u, depth * scale * v, depth * scale - 4);
    if (gap < 1e-4F) break;
    depth += gap;
  }
  return std::min(depth, 20.0F);
}

inline float final_price(uint32_t path, int steps) {
  uint32_t state = path * 2654435761U + 1;
  const auto draw = [&] {
    state = state * 1664525 + 1013904223;
    return static_cast<float>(state >> 8);
  };
  float price = 1;
  for (int step = 0; step < steps && price < 1.5F; ++step) {
    const float radius = std::sqrt(-2 * std::log((draw() + 1) * 0x1p-24F));
    price *= std::exp(0.02F * radius * std::cos(draw() * (6.2831853F * 0x1p-24F)));
  }
  return std::min(price, 1.5F);
}

}  // namespace pk::bench
