// The twin of nbody.cu.
__kernel void nbody(int count, __global const float4* bodies, __global float* accelerations) {
  __local float4 tile[256];
  const int index = get_group_id(0) * 256 + get_local_id(0);
  const float4 self = bodies[index];
  float x = 0, y = 0, z = 0;
  for (int start = 0; start < count; start += 256) {
    tile[get_local_id(0)] = bodies[start + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 256; ++k) {
      const float4 other = tile[k];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = other.w * inverse * inverse * inverse;
      x += dx * pull;
      y += dy * pull;
      z += dz * pull;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[3 * index] = x / count;
  accelerations[3 * index + 1] = y / count;
  accelerations[3 * index + 2] = z / count;
}
