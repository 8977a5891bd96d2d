// The twin of matmul.cu.
__kernel void matmul(int side, __global const float* a, __global const float* b, __global float* product) {
  __local float a_tile[16][16];
  __local float b_tile[16][16];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int column = get_group_id(0) * 16 + x;
  const int row = get_group_id(1) * 16 + y;
  float sum = 0;
  for (int start = 0; start < side; start += 16) {
    a_tile[y][x] = a[row * side + start + x];
    b_tile[y][x] = b[(start + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  product[row * side + column] = sum;
}
