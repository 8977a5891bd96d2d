// The twin of transpose.cu.
__kernel void transpose(int side, __global const float* in, __global float* out) {
  __local float tile[32][33];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int left = get_group_id(0) * 32;
  const int top = get_group_id(1) * 32;
  for (int row = 0; row < 32; row += 8) tile[y + row][x] = in[(top + y + row) * side + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = 0; row < 32; row += 8) out[(left + y + row) * side + top + x] = tile[x][y + row];
}
