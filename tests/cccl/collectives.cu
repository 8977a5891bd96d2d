// CUB's algorithms for a block and for a warp, and libcu++'s atomics, barriers and pipelines.
#include <cooperative_groups.h>

#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "cases.h"

constexpr int threads = 96, items = 3, tile = threads * items;

template <cub::BlockScanAlgorithm scanning, cub::BlockReduceAlgorithm reducing>
__global__ void scan_tile(int64_t* values, int64_t* greatest) {
  using Load = cub::BlockLoad<int64_t, threads, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<int64_t, threads, items, cub::BLOCK_STORE_TRANSPOSE>;
  using Scan = cub::BlockScan<int64_t, threads, scanning>;
  using Reduce = cub::BlockReduce<int64_t, threads, reducing>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
    typename Scan::TempStorage scan;
    typename Reduce::TempStorage reduce;
  } storage;
  int64_t mine[items];
  Load(storage.load).Load(values, mine);
  __syncthreads();
  const int64_t most = Reduce(storage.reduce).Reduce(mine, cuda::maximum<>());
  if (threadIdx.x == 0) *greatest = most;
  __syncthreads();
  Scan(storage.scan).InclusiveSum(mine, mine);
  __syncthreads();
  Store(storage.store).Store(values, mine);
}

void block_scans() {
  for (const auto kernel : {scan_tile<cub::BLOCK_SCAN_RAKING, cub::BLOCK_REDUCE_RAKING>,
                            scan_tile<cub::BLOCK_SCAN_WARP_SCANS, cub::BLOCK_REDUCE_WARP_REDUCTIONS>}) {
    auto values = random_values<int64_t>(-(int64_t{1} << 50), int64_t{1} << 50, tile);
    auto copy = on_device(values);
    thrust::device_vector<int64_t> greatest(1);
    kernel<<<1, threads>>>(raw(copy), raw(greatest));
    EQUAL(greatest[0], *std::max_element(values.begin(), values.end()));
    std::partial_sum(values.begin(), values.end(), values.begin());
    SAME(copy, values);
  }
}

__global__ void sort_tiles(float* by_radix, float* by_merging) {
  using Radix = cub::BlockRadixSort<float, 128, items>;
  using Merge = cub::BlockMergeSort<float, 128, items>;
  __shared__ Radix::TempStorage radix;
  __shared__ Merge::TempStorage merge;
  float mine[items];
  cub::LoadDirectBlocked(threadIdx.x, by_radix, mine);
  Radix(radix).Sort(mine);
  cub::StoreDirectBlocked(threadIdx.x, by_radix, mine);
  cub::LoadDirectBlocked(threadIdx.x, by_merging, mine);
  Merge(merge).Sort(mine, cuda::std::less<>());
  cub::StoreDirectBlocked(threadIdx.x, by_merging, mine);
}

void block_sorts() {
  auto values = random_values<float>(-999, 999, 128 * items);
  auto by_radix = on_device(values), by_merging = by_radix;
  sort_tiles<<<1, 128>>>(raw(by_radix), raw(by_merging));
  std::sort(values.begin(), values.end());
  SAME(by_radix, values);
  SAME(by_merging, values);
}

// Groups of 8 lanes use shuffles, and one of 7 lanes uses shared memory.
__global__ void combine_lanes(const int* values, int* sums, int* totals) {
  __shared__ cub::WarpScan<int, 8>::TempStorage scans[threads / 8];
  __shared__ cub::WarpReduce<int, 7>::TempStorage few;
  __shared__ cub::WarpReduce<int>::TempStorage whole;
  const int mine = values[threadIdx.x];
  cub::WarpScan<int, 8>(scans[threadIdx.x / 8]).InclusiveSum(mine, sums[threadIdx.x]);
  int total = 0;
  if (threadIdx.x < 7) total = cub::WarpReduce<int, 7>(few).Sum(mine);
  if (threadIdx.x / 32 == 1) total = cub::WarpReduce<int>(whole).Sum(mine);
  if (threadIdx.x == 0 || threadIdx.x == 32) totals[threadIdx.x / 32] = total;
}

void warps() {
  auto values = random_values<int>(-999, 999, threads);
  auto copy = on_device(values);
  thrust::device_vector<int> sums(threads), totals(2);
  combine_lanes<<<1, threads>>>(raw(copy), raw(sums), raw(totals));
  EQUAL(totals[0], std::accumulate(&values[0], &values[7], 0));
  EQUAL(totals[1], std::accumulate(&values[32], &values[64], 0));
  for (auto group = values.begin(); group != values.end(); group += 8) std::partial_sum(group, group + 8, group);
  SAME(sums, values);
}

struct Tally {
  cuda::atomic<int64_t, cuda::thread_scope_device> sum;
  cuda::std::atomic<short> arrivals;
  float least;
  int greatest;
};

__global__ void tally_up(const int* values, Tally* tally) {
  __shared__ int of_block;
  const cuda::atomic_ref<int, cuda::thread_scope_block> greatest(of_block);
  const int mine = values[blockIdx.x * threads + threadIdx.x];
  if (threadIdx.x == 0) greatest.store(mine);
  __syncthreads();
  greatest.fetch_max(mine, cuda::memory_order_relaxed);
  tally->sum += mine;
  tally->arrivals.fetch_add(1, cuda::std::memory_order_acq_rel);
  const cuda::atomic_ref<float, cuda::thread_scope_device> least(tally->least);
  for (float seen = least.load(); mine < seen && !least.compare_exchange_weak(seen, mine);) {
  }
  __syncthreads();
  if (threadIdx.x == 0) cuda::atomic_ref<int>(tally->greatest).fetch_max(greatest);
}

void atomics() {
  const auto values = random_values<int>(INT32_MIN, INT32_MAX, 5 * threads);
  auto copy = on_device(values);
  Tally* tally = nullptr;
  OK(cudaMallocManaged(&tally, sizeof *tally));
  new (tally) Tally{};
  tally_up<<<5, threads>>>(raw(copy), tally);
  OK(cudaDeviceSynchronize());
  EQUAL(tally->sum.load(), std::accumulate(values.begin(), values.end(), int64_t{0}));
  EQUAL(tally->arrivals.load(), 5 * threads);
  EQUAL(tally->least, float(*std::min_element(values.begin(), values.end())));
  EQUAL(tally->greatest, *std::max_element(values.begin(), values.end()));
  OK(cudaFree(tally));
}

// Each of these reverses every row of `threads` values.
constexpr int rows = 7, stages = 2;

__global__ void reverse_with_barrier(const int* from, int* to) {
  const auto block = cooperative_groups::this_thread_block();
  __shared__ int row[threads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, threads);
  block.sync();
  for (int start = 0; start < rows * threads; start += threads) {
    cuda::memcpy_async(block, row, from + start, sizeof row, barrier);
    barrier.arrive_and_wait();
    const int mine = row[threads - 1 - threadIdx.x];
    auto token = barrier.arrive();
    to[start + threadIdx.x] = mine;
    barrier.wait(std::move(token));
  }
}

__global__ void reverse_with_own_pipeline(const int* from, int* to) {
  __shared__ int row[stages][threads];
  auto pipeline = cuda::make_pipeline();
  for (int used = 0, fetched = 0; used < rows; ++used) {
    for (; fetched < rows && fetched < used + stages; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&row[fetched % stages][threadIdx.x], from + fetched * threads + threadIdx.x,
                         cuda::aligned_size_t<4>(sizeof(int)), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    to[used * threads + threads - 1 - threadIdx.x] = row[used % stages][threadIdx.x];
    pipeline.consumer_release();
  }
}

__global__ void reverse_with_shared_pipeline(const int* from, int* to) {
  const auto block = cooperative_groups::this_thread_block();
  __shared__ int row[stages][threads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, stages> state;
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int used = 0, fetched = 0; used < rows; ++used) {
    for (; fetched < rows && fetched < used + stages; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, row[fetched % stages], from + fetched * threads, sizeof row[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    to[used * threads + threadIdx.x] = row[used % stages][threads - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
}

// The last warp produces, and all its threads but one quit at once.
__global__ void reverse_with_roles(const int* from, int* to) {
  __shared__ int row[stages][threads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, stages> state;
  constexpr int consumers = threads - 32;
  const bool produces = threadIdx.x >= consumers;
  auto pipeline = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state,
                                      produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int index = 0; index < rows && threadIdx.x <= consumers; ++index) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(row[index % stages], from + index * threads, sizeof row[0], pipeline);
      pipeline.producer_commit();
      continue;
    }
    pipeline.consumer_wait();
    for (int column = threadIdx.x; column < threads; column += consumers)
      to[index * threads + column] = row[index % stages][threads - 1 - column];
    pipeline.consumer_release();
  }
}

template <void (*kernel)(const int*, int*)>
void reverses() {
  auto values = random_values<int>(1, INT32_MAX, rows * threads);
  auto copy = on_device(values);
  thrust::device_vector<int> result(values.size());
  kernel<<<1, threads>>>(raw(copy), raw(result));
  for (auto row = values.begin(); row != values.end(); row += threads) std::reverse(row, row + threads);
  SAME(result, values);
}

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {CASE(block_scans),
                    CASE(block_sorts),
                    CASE(warps),
                    CASE(atomics),
                    {"barrier", reverses<reverse_with_barrier>},
                    {"own_pipeline", reverses<reverse_with_own_pipeline>},
                    {"shared_pipeline", reverses<reverse_with_shared_pipeline>},
                    {"roles", reverses<reverse_with_roles>}});
}
