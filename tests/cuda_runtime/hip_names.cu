// A HIP program. NVIDIA's toolkit has no headers for it.
#include <hip/hip_runtime.h>

#include "check.h"

__constant__ int offset;

template <class T, int factor>
__global__ void scale(T* values) {
  values[hipThreadIdx_x] = factor * values[hipThreadIdx_x] + offset;
}

int main() {
  hipDeviceProp_t properties;
  int units = 0;
  OK(hipGetDeviceProperties(&properties, 0));
  OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  EQUAL(units, properties.multiProcessorCount);

  int *host = nullptr, *device = nullptr;
  hipStream_t stream = nullptr;
  OK(hipHostMalloc(&host, 2 * sizeof(int), hipHostMallocDefault));
  OK(hipMalloc(&device, 2 * sizeof(int)));
  OK(hipStreamCreate(&stream));
  host[0] = 3;
  host[1] = 4;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(offset), host, sizeof(int)));
  OK(hipMemcpyAsync(device, host, 2 * sizeof(int), hipMemcpyHostToDevice, stream));
  hipLaunchKernelGGL(HIP_KERNEL_NAME(scale<int, 10>), 1, 2, 0, stream, device);
  hipLaunchKernelGGL((scale<int, 2>), dim3(1), dim3(2), 0, stream, device);
  OK(hipMemcpyWithStream(host, device, 2 * sizeof(int), hipMemcpyDeviceToHost, stream));
  EQUAL(host[1], 89);

  hipResourceDesc resource{hipResourceTypeArray};
  const hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  const hipTextureDesc sampler{{hipAddressModeClamp}, hipFilterModePoint, hipReadModeElementType};
  hipTextureObject_t texture = 0;
  OK(hipMallocArray(&resource.res.array.array, &format, 2, 1, hipArrayDefault));
  OK(hipMemcpy2DToArray(resource.res.array.array, 0, 0, host, 8, 8, 1, hipMemcpyHostToDevice));
  OK(hipCreateTextureObject(&texture, &resource, &sampler, nullptr));
  OK(hipDestroyTextureObject(texture));
  OK(hipFreeArray(resource.res.array.array));
  OK(hipHostFree(host));
  OK(hipFree(device));
  const hipError_t error = hipFree(device);
  EQUAL(error, hipErrorInvalidValue);
  return finish();
}
