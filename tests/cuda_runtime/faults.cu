// A kernel's fault is a sticky error. The argument chooses the fault and the call that must report it.
#undef NDEBUG
#include <assert.h>

#include <string>

#include "check.h"

__global__ void insist(int value) { assert(value != 0); }
__global__ void stop() { __trap(); }
__global__ void store(int* values, int index) { values[index] = 1; }

int main(int count, char** words) {
  const std::string choice = count > 1 ? words[1] : "device";
  int* memory = device_array<int>(4);
  int value = 0;
  cudaStream_t stream = nullptr, other = nullptr;
  cudaEvent_t event = nullptr;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreate(&other));
  OK(cudaEventCreate(&event));
  insist<<<1, 1, 0, stream>>>(1);
  OK(cudaDeviceSynchronize());

  cudaError_t fault = cudaErrorAssert;
  // So that the calls before the wait can't learn of the fault.
  if (choice != "bounds") delay(stream);
  if (choice == "trap") {
    fault = cudaErrorLaunchFailure;
    stop<<<1, 1, 0, stream>>>();
  } else if (choice == "bounds") {
    // Only POLYKERN_DEBUG on the CPU finds this one.
    fault = cudaErrorIllegalAddress;
    store<<<1, 1, 0, stream>>>(memory, 4);
  } else {
    insist<<<1, 1, 0, stream>>>(0);
    insist<<<1, 1, 0, stream>>>(0);
  }

  if (choice == "copy") {
    EQUAL(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost), fault);
  } else if (choice == "event") {
    OK(cudaEventRecord(event, stream));
    EQUAL(cudaEventSynchronize(event), fault);
  } else if (choice == "stream") {
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(other, event));
    EQUAL(cudaStreamSynchronize(other), fault);
  } else if (choice == "busy_event" || choice == "busy_stream") {
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(other, event));
    for (int round = 0; round < 5; ++round) delay(stream);
    EQUAL(choice == "busy_event" ? cudaEventSynchronize(event) : cudaStreamSynchronize(other), fault);
  } else {
    EQUAL(cudaDeviceSynchronize(), fault);
  }

  EQUAL(cudaGetLastError(), fault);
  EQUAL(cudaGetLastError(), cudaSuccess);
  EQUAL(cudaDeviceSynchronize(), fault);
  EQUAL(cudaMemset(memory, 0, 4), fault);
  EQUAL(cudaMalloc(&memory, 4), fault);
  OK(cudaGetDeviceCount(&value));
  OK(cudaDeviceReset());
#ifdef POLYKERN_CUDA_RUNTIME_H
  // NVIDIA's runtime promises nothing more until the process ends.
  if (choice == "device") {
    memory = device_array<int>(1);
    append_digit<<<1, 1>>>(memory, 4);
    EQUAL(value_at(memory), 4);
  }
#endif
  return finish();
}
