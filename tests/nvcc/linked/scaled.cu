extern __managed__ int calls;

__device__ int scaled(int value) {
  ++calls;
  return FACTOR * value;
}
