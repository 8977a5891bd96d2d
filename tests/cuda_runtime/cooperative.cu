// Cooperative launches, and function pointers that pass through the host.
#include <cooperative_groups.h>

#include "check.h"

// Each round adds the number of blocks to `total`, if every block saw that all had counted themselves.
__global__ void count_blocks(int* arrived, int* total, int rounds) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int round = 1; round <= rounds; ++round) {
    if (threadIdx.x == 1) atomicAdd(arrived, 1);
    grid.sync();
    if (threadIdx.x == 2 && *arrived == round * gridDim.x) atomicAdd(total, 1);
    grid.sync();
  }
  if (grid.thread_rank() == 0) *arrived = 0;
}

using Operation = int (*)(int);
__device__ int negate(int x) { return -x; }
__device__ int square(int x) { return x * x; }
__device__ Operation operations[2] = {negate, square};
__global__ void apply(Operation operation, int* value) { *value = operation(*value + 7); }

static void check_function_pointers() {
  Operation found[2];
  OK(cudaMemcpyFromSymbol(found, operations, sizeof found));
  int* value = device_array<int>(1);
  apply<<<1, 1>>>(found[1], value);
  apply<<<1, 1>>>(found[0], value);
  EQUAL(value_at(value), -56);
}

int main() {
  check_function_pointers();
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  EQUAL(device.cooperativeLaunch, 1);
  int occupancy = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&occupancy, count_blocks, 128, 0));
  const int blocks = occupancy * device.multiProcessorCount;
  int* arrived = device_array<int>(1);
  int* total = device_array<int>(1);
  int rounds = 3;
  void* arguments[] = {&arrived, &total, &rounds};
  OK(cudaLaunchCooperativeKernel(count_blocks, blocks, 128, arguments));
  EQUAL(value_at(total), 3 * blocks);
  FAILS(cudaLaunchCooperativeKernel(count_blocks, blocks + 1, 128, arguments), cudaErrorCooperativeLaunchTooLarge);

  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  const cudaLaunchConfig_t config{dim3(blocks), dim3(128), 0, stream, &attribute, 1};
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaLaunchKernelEx(&config, count_blocks, arrived, total, 2));
  OK(cudaStreamEndCapture(stream, &graph));

  const cudaKernelNodeParams launch{(void*)count_blocks, dim3(blocks), dim3(128), 0, arguments};
  cudaGraphNode_t captured, added;
  size_t count = 1;
  OK(cudaGraphGetNodes(graph, &captured, &count));
  cudaLaunchAttributeValue value{};
  OK(cudaGraphKernelNodeGetAttribute(captured, cudaLaunchAttributeCooperative, &value));
  EQUAL(value.cooperative, 1);
  OK(cudaGraphAddKernelNode(&added, graph, &captured, 1, &launch));
  OK(cudaGraphKernelNodeSetAttribute(added, cudaLaunchAttributeCooperative, &value));
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphLaunch(executable, stream));
  rounds = 1;
  OK(cudaGraphExecKernelNodeSetParams(executable, added, &launch));
  OK(cudaGraphLaunch(executable, stream));
  EQUAL(value_at(total), (3 + 2 + 3 + 2 + 1) * blocks);

#ifdef __POLYKERN__  // CUDA leaves it undefined
  count_blocks<<<blocks, 128>>>(arrived, total, 1);
  EQUAL(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
#endif
  return finish();
}
