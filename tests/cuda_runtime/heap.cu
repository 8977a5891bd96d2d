// malloc and new in a program's kernels, and the limit that sizes their heap.
#include <new>

#include "check.h"

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int corners() const = 0;
};

struct Polygon : Shape {
  __device__ explicit Polygon(int count) : points(new float2[count]), count(count) {}
  __device__ ~Polygon() override { delete[] points; }
  __device__ int corners() const override { return count; }
  float2* points;
  int count;
};

__global__ void make(Shape** shapes) { shapes[threadIdx.x] = new Polygon(3 + threadIdx.x); }

__global__ void count_and_delete(Shape** shapes, int* total) {
  atomicAdd(total, shapes[threadIdx.x]->corners());
  delete shapes[threadIdx.x];
}

__global__ void try_size(size_t size, int* fits) {
  char* volatile block = new char[size];
  *fits = block != nullptr;
  delete[] block;
}

bool fits(size_t size) {
  int* answer = device_array<int>(1);
  try_size<<<1, 1>>>(size, answer);
  return value_at(answer) != 0;
}

int main() {
  size_t size = 0;
  OK(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize));
  EQUAL(size, 8 << 20);
  HOLDS(fits(1 << 20));
  HOLDS(!fits(20 << 20));
  FAILS(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20), cudaErrorInvalidValue);
  OK(cudaDeviceReset());
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  OK(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize));
  EQUAL(size, 64 << 20);
  HOLDS(fits(20 << 20));

  Shape** shapes = device_array<Shape*>(40);
  int* total = device_array<int>(1);
  make<<<1, 40>>>(shapes);
  count_and_delete<<<1, 40>>>(shapes, total);
  EQUAL(value_at(total), 3 * 40 + 39 * 20);
  return finish();
}
