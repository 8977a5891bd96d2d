// The twin of reduction.cu.
__kernel void reduction(__global const float* in, __global float* sums) {
  __local float partial[256];
  const int thread = get_local_id(0);
  const int at = get_group_id(0) * 1024 + thread;
  partial[thread] = in[at] + in[at + 256] + in[at + 512] + in[at + 768];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = 128; stride > 0; stride /= 2) {
    if (thread < stride) partial[thread] += partial[thread + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (thread == 0) sums[get_group_id(0)] = partial[0];
}
