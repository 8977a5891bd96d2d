__device__ int factor(int index);

__global__ void scale_each(int* values) { values[threadIdx.x] *= factor(threadIdx.x); }

void scale(int* values, int count) { scale_each<<<1, count>>>(values); }
