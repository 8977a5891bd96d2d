extern "C" __global__ void copy_elements(const float* source, float* destination) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  destination[index] = source[index];
}

// A block for each row.
extern "C" __global__ void add_to_rows(int columns, const float* x, const float* v, float* y) {
  const int row = blockIdx.x;
  for (int column = threadIdx.x; column < columns; column += blockDim.x) {
    y[row * columns + column] = x[row * columns + column] + v[row];
  }
}
