// The twin of histogram.cu.
__kernel void histogram(int count, __global const unsigned char* values, __global unsigned* bins) {
  __local unsigned counts[256];
  const int thread = get_local_id(0);
  counts[thread] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int end = min(count, (int)(get_group_id(0) + 1) * 8192);
  for (int at = get_group_id(0) * 8192 + thread; at < end; at += 256) atomic_add(&counts[values[at]], 1u);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[thread], counts[thread]);
}
