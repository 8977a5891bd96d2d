__device__ int factor(int index) { return index + 1; }
