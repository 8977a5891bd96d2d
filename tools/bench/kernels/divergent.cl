// The twins of divergent.cu, except the one with warp operations.
__kernel void mandelbrot(int side, int limit, __global int* counts) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= side || y >= side) return;
  const float2 point = (float2)(3.0f * x / side - 2, 3.0f * y / side - 1.5f);
  float a = 0, b = 0;
  int count = 0;
  for (; count < limit && a * a + b * b <= 4; ++count) {
    const float next = a * a - b * b + point.x;
    b = 2 * a * b + point.y;
    a = next;
  }
  counts[y * side + x] = count;
}

__kernel void ray_march(int side, __global float* depths) {
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= side || row >= side) return;
  const float u = 2.0f * column / side - 1, v = 2.0f * row / side - 1;
  const float scale = 1 / sqrt(u * u + v * v + 1);
  float depth = 0;
  for (int step = 0; step < 128 && depth < 20; ++step) {
    const float x = depth * scale * u, y = depth * scale * v, z = depth * scale - 4;
    const float around = sqrt(x * x + z * z) - 2;
    const float gap = min(min(sqrt(x * x + y * y + z * z) - 1, sqrt(around * around + y * y) - 0.25f), y + 1.5f);
    if (gap < 1e-4f) break;
    depth += gap;
  }
  depths[row * side + column] = min(depth, 20.0f);
}

__kernel void monte_carlo(int count, int steps, __global float* prices) {
  const int path = get_global_id(0);
  if (path >= count) return;
  uint state = path * 2654435761u + 1;
  float price = 1;
  for (int step = 0; step < steps && price < 1.5f; ++step) {
    state = state * 1664525 + 1013904223;
    const float radius = sqrt(-2 * log(((int)(state >> 8) + 1) * 0x1p-24f));
    state = state * 1664525 + 1013904223;
    price *= exp(0.02f * radius * cos((int)(state >> 8) * (6.2831853f * 0x1p-24f)));
  }
  prices[path] = min(price, 1.5f);
}

__kernel void binary_search(int count, int length, __global const float* sorted, __global const float* keys,
                            __global int* places) {
  const int index = get_global_id(0);
  if (index >= count) return;
  int low = 0, high = length;
  while (low < high) {
    const int middle = (low + high) >> 1;
    const bool is_above = sorted[middle] < keys[index];
    low = is_above ? middle + 1 : low;
    high = is_above ? high : middle;
  }
  places[index] = low;
}

__kernel void grid_stride(int count, __global const float* x, __global float* y) {
  for (int index = get_global_id(0); index < count; index += get_global_size(0)) y[index] = x[index] * 2 + 1;
}

// OpenCL has no atomic addition of floats.
__kernel void float_histogram(int count, __global const int* bins, __global const float* weights,
                              volatile __global int* totals) {
  const int index = get_global_id(0);
  if (index >= count) return;
  volatile __global int* total = totals + bins[index];
  int seen;
  do {
    seen = *total;
  } while (atomic_cmpxchg(total, seen, as_int(as_float(seen) + weights[index])) != seen);
}
