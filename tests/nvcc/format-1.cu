// The source of format-1.pke, which holds embedded code of format 1. Never make that file again: it stands for the
// executables that users have built. It is the section .polykern_code of `polykern-nvcc -c format-1.cu`.
__constant__ float scale = 2;

extern "C" __global__ void stored(float* values) {
  __shared__ float tile[32];
  tile[threadIdx.x] = exp2f(float(threadIdx.x % 4));
  __syncthreads();
  assert(values != nullptr);
  values[threadIdx.x] = scale * __shfl_xor_sync(0xffffffff, tile[31 - threadIdx.x], 1);
}
