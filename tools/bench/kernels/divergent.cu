// Kernels whose threads go different ways, and others that a CPU finds hard.

extern "C" __global__ void mandelbrot(int side, int limit, int* counts) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side) return;
  const float real = 3.0f * x / side - 2, imaginary = 3.0f * y / side - 1.5f;
  float a = 0, b = 0;
  int count = 0;
  for (; count < limit && a * a + b * b <= 4; ++count) {
    const float next = a * a - b * b + real;
    b = 2 * a * b + imaginary;
    a = next;
  }
  counts[y * side + x] = count;
}

// How far each ray goes until it meets a ball, a ring or the floor.
extern "C" __global__ void ray_march(int side, float* depths) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= side || row >= side) return;
  const float u = 2.0f * column / side - 1, v = 2.0f * row / side - 1;
  const float scale = 1 / sqrtf(u * u + v * v + 1);
  float depth = 0;
  for (int step = 0; step < 128 && depth < 20; ++step) {
    const float x = depth * scale * u, y = depth * scale * v, z = depth * scale - 4;
    const float ball = sqrtf(x * x + y * y + z * z) - 1;
    const float around = sqrtf(x * x + z * z) - 2;
    const float gap = fminf(fminf(ball, sqrtf(around * around + y * y) - 0.25f), y + 1.5f);
    if (gap < 1e-4f) break;
    depth += gap;
  }
  depths[row * side + column] = fminf(depth, 20);
}

// A random walk of a price, which ends early at a barrier.
extern "C" __global__ void monte_carlo(int count, int steps, float* prices) {
  const int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path >= count) return;
  unsigned state = path * 2654435761u + 1;
  float price = 1;
  for (int step = 0; step < steps && price < 1.5f; ++step) {
    state = state * 1664525 + 1013904223;
    const float radius = sqrtf(-2 * logf((int(state >> 8) + 1) * 0x1p-24f));
    state = state * 1664525 + 1013904223;
    price *= expf(0.02f * radius * cosf(int(state >> 8) * (6.2831853f * 0x1p-24f)));
  }
  prices[path] = fminf(price, 1.5f);
}

extern "C" __global__ void binary_search(int count, int length, const float* sorted, const float* keys, int* places) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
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

extern "C" __global__ void grid_stride(int count, const float* x, float* y) {
  for (int index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x)
    y[index] = x[index] * 2 + 1;
}

// A sparse matrix in compressed rows times a vector, with a warp for each row.
extern "C" __global__ void sparse_product(int rows, const int* starts, const int* columns, const float* values,
                                          const float* x, float* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int entry = starts[row] + lane; entry < starts[row + 1]; entry += 32) sum += values[entry] * x[columns[entry]];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (lane == 0) y[row] = sum;
}

extern "C" __global__ void float_histogram(int count, const int* bins, const float* weights, float* totals) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) atomicAdd(&totals[bins[index]], weights[index]);
}
