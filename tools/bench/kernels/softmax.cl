// The twin of softmax.cu. OpenCL has no warps of 32, so its reductions go through local memory.
float combine_group(float value, bool is_maximum, __local float* partial) {
  const int thread = get_local_id(0);
  partial[thread] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = 128; stride > 0; stride /= 2) {
    if (thread < stride) {
      const float other = partial[thread + stride];
      partial[thread] = is_maximum ? fmax(partial[thread], other) : partial[thread] + other;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return partial[0];
}

__kernel void softmax(int columns, __global const float* in, __global float* out) {
  __local float maxima[256];
  __local float sums[256];
  in += get_group_id(0) * columns;
  out += get_group_id(0) * columns;
  float largest = -3e38f;
  for (int at = get_local_id(0); at < columns; at += 256) largest = fmax(largest, in[at]);
  largest = combine_group(largest, true, maxima);
  float sum = 0;
  for (int at = get_local_id(0); at < columns; at += 256) sum += exp(in[at] - largest);
  sum = combine_group(sum, false, sums);
  for (int at = get_local_id(0); at < columns; at += 256) out[at] = exp(in[at] - largest) / sum;
}
