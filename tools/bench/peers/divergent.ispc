// The first four kernels of kernels/divergent.cu. Each call does one range of rows or elements.

export void ispc_mandelbrot(uniform int first, uniform int end, uniform int side, uniform int limit,
                            uniform int counts[]) {
  for (uniform int y = first; y < end; ++y) {
    foreach (x = 0 ... side) {
      const float real = 3.0f * x / side - 2, imaginary = 3.0f * y / side - 1.5f;
      float a = 0, b = 0;
      int count = 0;
      for (; count < limit; ++count) {
        if (a * a + b * b > 4) break;
        // The lanes that have left need not keep these.
        unmasked {
          const float next = a * a - b * b + real;
          b = 2 * a * b + imaginary;
          a = next;
        }
      }
      counts[y * side + x] = count;
    }
  }
}

export void ispc_ray_march(uniform int first, uniform int end, uniform int side, uniform float depths[]) {
  for (uniform int row = first; row < end; ++row) {
    foreach (column = 0 ... side) {
      const float u = 2.0f * column / side - 1, v = 2.0f * row / side - 1;
      const float scale = 1 / sqrt(u * u + v * v + 1);
      float depth = 0;
      for (uniform int step = 0; step < 128 && depth < 20; ++step) {
        const float x = depth * scale * u, y = depth * scale * v, z = depth * scale - 4;
        const float ball = sqrt(x * x + y * y + z * z) - 1;
        const float around = sqrt(x * x + z * z) - 2;
        const float gap = min(min(ball, sqrt(around * around + y * y) - 0.25f), y + 1.5f);
        if (gap < 1e-4f) break;
        depth += gap;
      }
      depths[row * side + column] = min(depth, 20.0f);
    }
  }
}

export void ispc_monte_carlo(uniform int first, uniform int end, uniform int steps, uniform float prices[]) {
  foreach (path = first ... end) {
    unsigned int state = path * 2654435761u + 1;
    float price = 1;
    for (uniform int step = 0; step < steps && price < 1.5f; ++step) {
      state = state * 1664525 + 1013904223;
      const float radius = sqrt(-2 * log(((int)(state >> 8) + 1) * 0x1p-24f));
      state = state * 1664525 + 1013904223;
      price *= exp(0.02f * radius * cos((int)(state >> 8) * (6.2831853f * 0x1p-24f)));
    }
    prices[path] = min(price, 1.5f);
  }
}

export void ispc_binary_search(uniform int first, uniform int end, uniform int length, const uniform float sorted[],
                               const uniform float keys[], uniform int places[]) {
  foreach (index = first ... end) {
    const float key = keys[index];
    int low = 0, high = length;
    while (low < high) {
      const int middle = (low + high) >> 1;
      if (sorted[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    places[index] = low;
  }
}
