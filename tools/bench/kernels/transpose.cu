// A block of 32 x 8 threads moves a tile of 32 x 32.
extern "C" __global__ void transpose(int side, const float* in, float* out) {
  __shared__ float tile[32][33];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int left = blockIdx.x * 32;
  const int top = blockIdx.y * 32;
  for (int row = 0; row < 32; row += 8) tile[y + row][x] = in[(top + y + row) * side + left + x];
  __syncthreads();
  for (int row = 0; row < 32; row += 8) out[(left + y + row) * side + top + x] = tile[x][y + row];
}
