// What the programs share. Each check prints what it got and goes on, so that one run shows every difference from
// NVIDIA's runtime, which is the reference for the expected values.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <unistd.h>

static int differences = 0;

static inline void report(const char* file, int line, const char* text, long long got, long long wanted) {
  if (got == wanted) {
    printf("ok %s:%d: %s is %lld\n", file, line, text, got);
  } else {
    printf("DIFFERS %s:%d: %s is %lld, not %lld\n", file, line, text, got, wanted);
    ++differences;
  }
  fflush(stdout);
}

#define EQUAL(got, wanted) report(__FILE_NAME__, __LINE__, #got, (long long)(got), (long long)(wanted))
#define HOLDS(condition) report(__FILE_NAME__, __LINE__, #condition, !!(condition), 1)
#define OK(...) report(__FILE_NAME__, __LINE__, #__VA_ARGS__, (__VA_ARGS__), cudaSuccess)

// The call returns `code`, and leaves it as the last error.
#define FAILS(call, code)                                                            \
  do {                                                                               \
    cudaGetLastError();                                                              \
    const cudaError_t returned = (call);                                             \
    report(__FILE_NAME__, __LINE__, #call, returned, code);                          \
    report(__FILE_NAME__, __LINE__, "the last error", cudaGetLastError(), returned); \
  } while (0)

static inline int finish(void) {
  printf("%d checks differ\n", differences);
  return differences != 0;
}

#ifdef __cplusplus

#include <atomic>

template <class T>
T* device_array(size_t count) {
  T* pointer = nullptr;
  OK(cudaMalloc(&pointer, count * sizeof(T)));
  OK(cudaMemset(pointer, 0, count * sizeof(T)));
  OK(cudaDeviceSynchronize());
  return pointer;
}

template <class T>
T value_at(const T* pointer) {
  T value{};
  OK(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

// Holds a stream up for long enough that work which fails to wait for it runs first.
inline void delay(cudaStream_t stream) {
  OK(cudaLaunchHostFunc(stream, [](void*) { usleep(40000); }, nullptr));
}

// Holds a stream up until it is opened. It gives up in the end, so that a wrong wait is a difference and not a hang.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) { OK(cudaLaunchHostFunc(stream, hold, this)); }

  void open() {
    HOLDS(!is_passed_);
    is_open_ = true;
    while (!is_passed_) usleep(100);
  }

 private:
  static void hold(void* data) {
    Gate& gate = *static_cast<Gate*>(data);
    for (int round = 0; round < 10000 && !gate.is_open_; ++round) usleep(1000);
    gate.is_passed_ = true;
  }

  std::atomic<bool> is_open_{false};
  std::atomic<bool> is_passed_{false};
};

#endif

#ifdef __CUDACC__
// The digits of the result spell the order in which these ran.
static __global__ void append_digit(int* number, int digit) { *number = 10 * *number + digit; }
#endif
