/* Devices, errors and the layout of types, from C. */
#include <stddef.h>
#include <string.h>

#include "check.h"

static void test_layouts(void) {
  EQUAL(sizeof(struct cudaDeviceProp), 1008);
  EQUAL(offsetof(struct cudaDeviceProp, multiProcessorCount), 384);
  EQUAL(offsetof(struct cudaDeviceProp, sharedMemPerBlockOptin), 672);
  EQUAL(offsetof(struct cudaDeviceProp, hostNumaMultinodeIpcSupported), 780);
  EQUAL(sizeof(struct cudaFuncAttributes), 144);
  EQUAL(sizeof(struct cudaPointerAttributes), 88);
  EQUAL(sizeof(struct cudaMemcpy3DParms), 160);
  EQUAL(sizeof(struct cudaMemcpy3DPeerParms), 168);
  EQUAL(sizeof(struct cudaKernelNodeParams), 56);
  EQUAL(sizeof(struct cudaMemsetParams), 40);
  EQUAL(sizeof(struct cudaMemPoolProps), 88);
  EQUAL(sizeof(struct cudaMemAllocNodeParams), 120);
  EQUAL(sizeof(struct cudaGraphNodeParams), 256);
  EQUAL(sizeof(cudaLaunchAttribute), 72);
  EQUAL(sizeof(cudaLaunchConfig_t), 56);
  EQUAL(sizeof(float3), 12);
  EQUAL(__alignof__(float4), 16);
  EQUAL(__alignof__(short2), 4);
  EQUAL(make_int3(1, 2, 3).z, 3);
}

static void test_errors(void) {
  int count = 0;
  EQUAL(cudaGetLastError(), cudaSuccess);
  EQUAL(cudaSetDevice(-1), cudaErrorInvalidDevice);
  OK(cudaGetDeviceCount(&count));
  EQUAL(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EQUAL(cudaGetDeviceCount(NULL), cudaErrorInvalidValue);
  EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
  EQUAL(cudaGetLastError(), cudaSuccess);
  HOLDS(strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady") == 0);
  HOLDS(strcmp(cudaGetErrorString(cudaSuccess), "no error") == 0);
  HOLDS(strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
  HOLDS(strcmp(cudaGetErrorString((cudaError_t)777), "unrecognized error code") == 0);
}

static void test_properties(void) {
  int count = 0;
  int value = -1;
  struct cudaDeviceProp properties;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDevice(&value));
  EQUAL(value, 0);
  FAILS(cudaSetDevice(count), cudaErrorInvalidDevice);
  FAILS(cudaGetDeviceProperties(&properties, count), cudaErrorInvalidDevice);
  FAILS(cudaGetDeviceProperties(NULL, 0), cudaErrorInvalidValue);
  FAILS(cudaDeviceGetAttribute(&value, (enum cudaDeviceAttr)5000, 0), cudaErrorInvalidValue);

  OK(cudaGetDeviceProperties(&properties, 0));
  printf("%s: capability %d.%d, %d multiprocessors of %d threads and %zu shared bytes, %zu bytes\n", properties.name,
         properties.major, properties.minor, properties.multiProcessorCount, properties.maxThreadsPerMultiProcessor,
         properties.sharedMemPerMultiprocessor, properties.totalGlobalMem);
  EQUAL(properties.warpSize, 32);
  EQUAL(properties.totalConstMem, 65536);
  HOLDS(properties.major >= 5 && properties.multiProcessorCount > 0 && properties.unifiedAddressing);
  HOLDS(properties.sharedMemPerBlock <= 49152 && properties.sharedMemPerBlock <= properties.sharedMemPerBlockOptin);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
  EQUAL(value, properties.multiProcessorCount);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxGridDimY, 0));
  EQUAL(value, properties.maxGridSize[1]);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrClockRate, 0));
  HOLDS(value > 0);
  OK(cudaChooseDevice(&value, &properties));
  HOLDS(value >= 0 && value < count);
  OK(cudaDeviceCanAccessPeer(&value, 0, 0));
  EQUAL(value, 0);
  OK(cudaRuntimeGetVersion(&value));
  EQUAL(value, CUDART_VERSION);
}

static void test_settings(void) {
  unsigned flags = 0;
  size_t unused = 0;
  size_t total = 0;
  OK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  OK(cudaGetDeviceFlags(&flags));
  EQUAL(flags & cudaDeviceScheduleMask, cudaDeviceScheduleBlockingSync);
  FAILS(cudaSetDeviceFlags(0x4000), cudaErrorInvalidValue);
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  OK(cudaDeviceGetLimit(&total, cudaLimitPrintfFifoSize));
  HOLDS(total >= 1 << 20);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
  OK(cudaDeviceGetLimit(&total, cudaLimitStackSize));
  HOLDS(total >= 1024);
  OK(cudaMemGetInfo(&unused, &total));
  HOLDS(unused > 0 && unused <= total);
}

/* With one device, the peer is that device itself. */
static void test_peer_copies(void) {
  int count = 0;
  int values[4] = {1, 2, 3, 4};
  int copied[4] = {0};
  void* first = NULL;
  void* last = NULL;
  struct cudaPointerAttributes attributes;
  OK(cudaGetDeviceCount(&count));
  printf("%d devices\n", count);
  OK(cudaMalloc(&first, sizeof values));
  OK(cudaSetDevice(count - 1));
  OK(cudaMalloc(&last, sizeof values));
  OK(cudaPointerGetAttributes(&attributes, last));
  EQUAL(attributes.device, count - 1);
  OK(cudaMemcpy(first, values, sizeof values, cudaMemcpyHostToDevice));
  OK(cudaMemcpyPeer(last, count - 1, first, 0, sizeof values));
  FAILS(cudaMemcpyPeer(last, count, first, 0, sizeof values), cudaErrorInvalidDevice);
  OK(cudaSetDevice(0));
  OK(cudaMemset(last, 0, sizeof(int)));
  OK(cudaMemcpy2D(first, 8, last, 8, 4, 2, cudaMemcpyDefault));
  OK(cudaMemcpy(copied, first, sizeof copied, cudaMemcpyDeviceToHost));
  EQUAL(1000 * copied[0] + 100 * copied[1] + 10 * copied[2] + copied[3], 234);
  OK(cudaFree(last));
  OK(cudaFree(first));
}

int main(void) {
  test_layouts();
  test_errors();
  test_properties();
  test_settings();
  test_peer_copies();
  return finish();
}
