// Streams, events and host functions. It is built for each kind of default stream.
#include <thread>

#include "check.h"

int* number;

int take_number() {
  OK(cudaDeviceSynchronize());
  const int value = value_at(number);
  OK(cudaMemset(number, 0, sizeof(int)));
  OK(cudaDeviceSynchronize());
  return value;
}

void append(cudaStream_t stream, int digit, int* to = number) { append_digit<<<1, 1, 0, stream>>>(to, digit); }

cudaStream_t make_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

void expect_order(cudaStream_t earlier, cudaStream_t later) {
  delay(earlier);
  append(earlier, 1);
  append(later, 2);
  EQUAL(take_number(), 12);
}

void expect_independence(cudaStream_t held, cudaStream_t free) {
  Gate gate(held);
  append(held, 2);
  append(free, 1);
  OK(cudaStreamSynchronize(free));
  EQUAL(cudaStreamQuery(held), cudaErrorNotReady);
  EQUAL(cudaGetLastError(), cudaSuccess);
  gate.open();
  EQUAL(take_number(), 12);
}

void test_default_stream(cudaStream_t blocking, cudaStream_t other, cudaStream_t apart) {
  expect_order(blocking, cudaStreamLegacy);
  expect_order(cudaStreamLegacy, blocking);
  expect_order(cudaStreamPerThread, cudaStreamLegacy);
  expect_independence(blocking, other);
  expect_independence(blocking, cudaStreamPerThread);
  expect_independence(apart, cudaStreamLegacy);
  expect_independence(cudaStreamLegacy, apart);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  expect_order(cudaStreamPerThread, nullptr);
  expect_independence(blocking, nullptr);
  Gate gate(nullptr);
  std::thread([] { EQUAL(value_at(number), 0); }).join();
  gate.open();
#else
  expect_order(blocking, nullptr);
  delay(blocking);
  append(blocking, 3);
  EQUAL(value_at(number), 3);
#endif
  take_number();

  delay(blocking);
  append(blocking, 1);
  append(cudaStreamLegacy, 2);
  append(other, 3);
  EQUAL(take_number(), 123);

  delay(blocking);
  OK(cudaStreamSynchronize(cudaStreamLegacy));
  OK(cudaStreamQuery(blocking));

  const cudaStream_t brief = make_stream(cudaStreamDefault);
  delay(brief);
  append(brief, 1);
  OK(cudaStreamDestroy(brief));
  append(cudaStreamLegacy, 2);
  EQUAL(take_number(), 12);
}

void test_events(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t start = nullptr, end = nullptr, untimed = nullptr;
  float milliseconds = 0;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  OK(cudaEventQuery(start));
  OK(cudaEventSynchronize(start));
  OK(cudaStreamWaitEvent(second, start));
  FAILS(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);

  OK(cudaEventRecord(start, first));
  OK(cudaEventSynchronize(start));
  Gate gate(first);
  append(first, 1);
  OK(cudaEventRecord(end, first));
  OK(cudaEventRecord(untimed, first));
  OK(cudaStreamWaitEvent(second, untimed));
  append(second, 2);
  EQUAL(cudaEventQuery(end), cudaErrorNotReady);
  EQUAL(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorNotReady);
  usleep(20000);
  gate.open();
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  HOLDS(milliseconds > 0);
  EQUAL(take_number(), 12);
  FAILS(cudaEventElapsedTime(&milliseconds, start, untimed), cudaErrorInvalidResourceHandle);

  // A wait takes the event as it is at the call.
  delay(first);
  append(first, 1);
  OK(cudaEventRecord(end, first));
  OK(cudaStreamWaitEvent(second, end));
  OK(cudaEventDestroy(end));
  append(second, 2);
  EQUAL(take_number(), 12);
  FAILS(cudaEventRecord(nullptr, first), cudaErrorInvalidResourceHandle);
  FAILS(cudaEventCreateWithFlags(&end, 0x100), cudaErrorInvalidValue);
}

void test_host_functions(cudaStream_t stream) {
  int* pinned = nullptr;
  OK(cudaMallocHost(&pinned, sizeof(int)));
  append(stream, 1);
  OK(cudaMemcpyAsync(pinned, number, sizeof(int), cudaMemcpyDeviceToHost, stream));
  const auto function = [](void* data) {
    usleep(20000);
    *static_cast<int*>(data) = 10 * *static_cast<int*>(data) + 2;
  };
  const auto callback = [](cudaStream_t, cudaError_t status, void* data) {
    *static_cast<int*>(data) = 10 * *static_cast<int*>(data) + 3 + status;
  };
  OK(cudaLaunchHostFunc(stream, function, pinned));
  OK(cudaStreamAddCallback(stream, callback, pinned, 0));
  OK(cudaMemcpyAsync(number, pinned, sizeof(int), cudaMemcpyHostToDevice, stream));
  append(stream, 4);
  EQUAL(take_number(), 1234);
  FAILS(cudaLaunchHostFunc(stream, nullptr, nullptr), cudaErrorInvalidValue);
  OK(cudaFreeHost(pinned));
}

void test_handles(cudaStream_t apart) {
  unsigned flags = 0;
  int least = 0, greatest = 0, priority = 0;
  OK(cudaStreamGetFlags(apart, &flags));
  EQUAL(flags, cudaStreamNonBlocking);
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamDefault, -100));
  OK(cudaStreamGetPriority(stream, &priority));
  EQUAL(priority, greatest);
  cudaStreamAttrValue hint{};
  hint.accessPolicyWindow = {number, sizeof(int), 0.5F, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  OK(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &hint));
  hint.accessPolicyWindow.hitRatio = 2;
  FAILS(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &hint), cudaErrorInvalidValue);
  OK(cudaStreamDestroy(stream));
  FAILS(cudaStreamCreateWithFlags(&stream, 2), cudaErrorInvalidValue);
  FAILS(cudaStreamDestroy(nullptr), cudaErrorInvalidResourceHandle);
#ifdef POLYKERN_CUDA_RUNTIME_H
  // NVIDIA's runtime may crash on these.
  FAILS(cudaStreamSynchronize(stream), cudaErrorInvalidResourceHandle);
  FAILS(cudaStreamDestroy(stream), cudaErrorInvalidResourceHandle);
#endif
}

void test_threads() {
  EQUAL(cudaSetDevice(-1), cudaErrorInvalidDevice);
  std::atomic<int> right{0};
  const auto work = [&right] {
    for (int round = 0; round < 20; ++round) {
      int* own = nullptr;
      int value = round;
      cudaMalloc(&own, sizeof value);
      cudaMemcpyAsync(own, &value, sizeof value, cudaMemcpyHostToDevice, cudaStreamPerThread);
      append(cudaStreamPerThread, 7, own);
      cudaMemcpy(&value, own, sizeof value, cudaMemcpyDeviceToHost);
      cudaFree(own);
      right += value == 10 * round + 7 && cudaGetLastError() == cudaSuccess;
    }
  };
  std::thread threads[] = {std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  EQUAL(right.load(), 60);
  EQUAL(cudaGetLastError(), cudaErrorInvalidDevice);
}

int main() {
  number = device_array<int>(1);
  // Loading a kernel may wait for the device, so it comes before any gate.
  append(nullptr, 1);
  EQUAL(take_number(), 1);
  const cudaStream_t blocking = make_stream(cudaStreamDefault);
  const cudaStream_t other = make_stream(cudaStreamDefault);
  const cudaStream_t apart = make_stream(cudaStreamNonBlocking);
  OK(cudaStreamSynchronize(cudaStreamPerThread));
  test_default_stream(blocking, other, apart);
  test_events(apart, other);
  test_host_functions(apart);
  test_threads();
  test_handles(apart);
  return finish();
}
