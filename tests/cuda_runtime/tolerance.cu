// What programs get away with under NVIDIA's toolkit, and what it promises of atomics that the host takes part in.
#include "check.h"

namespace {

constexpr int width = 2048;

// Under NVIDIA's toolkit these two depend on luck: where the driver puts an array, and what g++ folds.
#ifdef __POLYKERN__

// It loads the rows above the first and below the last, and discards them.
__global__ void add_neighbours(const volatile int* grid, int* sums) {
  const int row = blockIdx.x == 0 ? 0 : width - 1;
  const int above = grid[(row - 1) * width + int(threadIdx.x)], below = grid[(row + 1) * width + int(threadIdx.x)];
  sums[blockIdx.x * blockDim.x + threadIdx.x] = row == 0 ? below : above;
}

void rows_beyond_the_edge() {
  int* grid = device_array<int>(width * width);
  int* sums = device_array<int>(64);
  OK(cudaMemset(grid, 1, width * width * sizeof(int)));
  add_neighbours<<<2, 32>>>(grid, sums);
  EQUAL(value_at(sums), 0x01010101);
  EQUAL(value_at(sums + 63), 0x01010101);
}

void overflow_on_the_host() {
  volatile int hidden = 1234567;
  const int seed = hidden;
  const int product = seed * 1103515245;
  EQUAL(product / seed, int(1234567U * 1103515245U) / 1234567);
}

#endif

struct Table {
  int values[8000];
};

__global__ void look_up(Table table, int index, int* result) { *result = table.values[index]; }

void long_parameters() {
  static Table table;
  table.values[7999] = 5;
  int* result = device_array<int>(1);
  look_up<<<1, 1>>>(table, 7999, result);
  EQUAL(value_at(result), 5);
}

__global__ void count(unsigned* counters) {
  atomicAdd_system(counters, 1);
  atomicInc_system(counters + 1, 17);
}

void atomics_beside_the_host() {
  constexpr unsigned on_device = 16 * 256, on_host = 1 << 20;
  unsigned* counters = nullptr;
  OK(cudaMallocManaged(&counters, 2 * sizeof(unsigned)));
  counters[0] = counters[1] = 0;
  count<<<on_device / 256, 256>>>(counters);
  for (unsigned round = 0; round < on_host; ++round) __atomic_fetch_add(counters, 1, __ATOMIC_RELAXED);
  OK(cudaDeviceSynchronize());
  EQUAL(counters[0], on_device + on_host);
  EQUAL(counters[1], on_device % 18);
}

}  // namespace

int main() {
#ifdef __POLYKERN__
  rows_beyond_the_edge();
  overflow_on_the_host();
#endif
  const char* backend = getenv("POLYKERN_BACKEND");
  if (backend == nullptr || strncmp(backend, "hip", 3) != 0) long_parameters();
  int is_concurrent = 0;
  OK(cudaDeviceGetAttribute(&is_concurrent, cudaDevAttrConcurrentManagedAccess, 0));
  const bool takes_turns =
      backend != nullptr && (strncmp(backend, "vulkan", 6) == 0 || strncmp(backend, "level_zero", 10) == 0);
#ifdef __POLYKERN__
  if (takes_turns) EQUAL(is_concurrent, 0);
#endif
  int has_managed_memory = 0;
  OK(cudaDeviceGetAttribute(&has_managed_memory, cudaDevAttrManagedMemory, 0));
  if (is_concurrent != 0 || (takes_turns && has_managed_memory != 0)) atomics_beside_the_host();
  return finish();
}
