// Choosing among structs that were passed by value must not spill them to private memory.
struct Matrix {
  float* data;
  long long capacity;
  long long shape[2];
  long long length;
};

__device__ void add(long long count, Matrix y, Matrix a, Matrix b) {
  const long long index = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < count) y.data[index] = a.data[index] + b.data[index];
}

extern "C" __global__ void byval_reference(long long count, Matrix y, Matrix a, Matrix b) { add(count, y, a, b); }

extern "C" __global__ void byval_1(long long count, Matrix y0, Matrix a0, Matrix b0) {
  if (blockIdx.y == 0) add(count, y0, a0, b0);
}

extern "C" __global__ void byval_2(long long count, Matrix y0, Matrix a0, Matrix b0, Matrix y1, Matrix a1, Matrix b1) {
  const bool first = blockIdx.y == 0;
  add(count, first ? y0 : y1, first ? a0 : a1, first ? b0 : b1);
}

extern "C" __global__ void byval_3(long long count, Matrix y0, Matrix a0, Matrix b0, Matrix y1, Matrix a1, Matrix b1,
                                   Matrix y2, Matrix a2, Matrix b2) {
  const bool first = blockIdx.y == 0, second = blockIdx.y == 1;
  add(count, first ? y0 : second ? y1 : y2, first ? a0 : second ? a1 : a2, first ? b0 : second ? b1 : b2);
}
