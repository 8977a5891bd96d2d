// Inline PTX, and the device functions that rest on it, in a whole program.
#include <cuda_pipeline.h>

#include "check.h"

__constant__ unsigned table[4];

__device__ __noinline__ unsigned kind_of(const void* pointer) {
  return __isGlobal(pointer) + 2 * __isShared(pointer) + 4 * __isConstant(pointer) + 8 * __isLocal(pointer);
}

__global__ void classify(unsigned* out) {
  __shared__ unsigned tile[4];
  unsigned local[4] = {};
  const void* pointers[] = {out, tile, table, local};
  __nv_atomic_add(out, kind_of(pointers[threadIdx.x]) << 4 * threadIdx.x, __NV_ATOMIC_RELAXED,
                  __NV_THREAD_SCOPE_DEVICE);
}

__global__ void sum_of_copies(const unsigned* in, unsigned* out) {
  __shared__ unsigned tile[32];
  __pipeline_memcpy_async(tile + threadIdx.x, in + threadIdx.x, sizeof(unsigned));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  unsigned sum;
  const unsigned address = __cvta_generic_to_shared(tile + 31 - threadIdx.x);
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(sum) : "r"(address) : "memory");
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    asm volatile(
        "{ .reg .u32 below; .reg .pred exists; shfl.sync.up.b32 below|exists, %0, %1, 0, 0xffffffff;"
        "  @exists add.u32 %0, %0, below; }"
        : "+r"(sum)
        : "r"(distance));
  }
  out[threadIdx.x] = __vimax3_u32(sum, 40, __nv_bswap32(0x01000000));
}

int main() {
  unsigned* out = device_array<unsigned>(32);
  classify<<<1, 4>>>(out);
  EQUAL(value_at(out), 0x8421);

  unsigned numbers[32];
  for (unsigned index = 0; index < 32; ++index) numbers[index] = index;
  unsigned* in = device_array<unsigned>(32);
  OK(cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice));
  sum_of_copies<<<1, 32>>>(in, out);
  EQUAL(value_at(out), 40);
  EQUAL(value_at(out + 2), 31 + 30 + 29);
  EQUAL(value_at(out + 31), 31 * 32 / 2);

  EQUAL(__viaddmax_s16x2_relu(0xfff00005, 0x00010002, 0xfffe0003), 7);
  return finish();
}
