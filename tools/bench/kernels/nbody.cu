// Each body is a position and a mass. A block stages 256 of them at a time.
extern "C" __global__ void nbody(int count, const float4* bodies, float* accelerations) {
  __shared__ float4 tile[256];
  const int index = blockIdx.x * 256 + threadIdx.x;
  const float4 self = bodies[index];
  float x = 0, y = 0, z = 0;
  for (int start = 0; start < count; start += 256) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 256; ++k) {
      const float4 other = tile[k];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = other.w * inverse * inverse * inverse;
      x += dx * pull;
      y += dy * pull;
      z += dz * pull;
    }
    __syncthreads();
  }
  accelerations[3 * index] = x / count;
  accelerations[3 * index + 1] = y / count;
  accelerations[3 * index + 2] = z / count;
}
