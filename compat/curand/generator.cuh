// What all kinds of generator share. Failures are thrown as a curandStatus_t.
#pragma once

#include <algorithm>
#include <memory>

#include "shapes.cuh"

namespace pk::rand {

inline void require(bool holds, curandStatus_t otherwise) {
  if (!holds) throw otherwise;
}

// On the host or on the current device.
template <class T>
class Memory {
 public:
  Memory(size_t count, bool is_on_host) : is_on_host_(is_on_host) {
    if (is_on_host) data_ = new T[count];
    require(is_on_host || cudaMalloc(&data_, count * sizeof(T)) == cudaSuccess, CURAND_STATUS_ALLOCATION_FAILED);
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() {
    if (is_on_host_) delete[] data_;
    if (!is_on_host_) cudaFree(data_);
  }

  T* get() const { return data_; }

 private:
  T* data_ = nullptr;
  const bool is_on_host_;
};

template <class Step>
__global__ void take_steps(Step step, uint64_t count) {
  const uint64_t index = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) step(index);
}

}  // namespace pk::rand

struct curandGenerator_st {
  virtual ~curandGenerator_st() = default;

  virtual bool takes_ordering(curandOrdering_t wanted) const {
    return wanted == CURAND_ORDERING_PSEUDO_BEST || wanted == CURAND_ORDERING_PSEUDO_DEFAULT ||
           wanted == CURAND_ORDERING_PSEUDO_LEGACY || (wanted == CURAND_ORDERING_PSEUDO_DYNAMIC && !is_on_host);
  }

  // Makes the states for the settings and the position.
  virtual void start() {}

  // Moves the position on.
  virtual void generate(const pk::rand::AnyRequest& request, size_t count) = 0;

  // Calls `step` with each index below `count`, in any order.
  template <class Step>
  void for_each(uint64_t count, Step step) const {
    if (is_on_host) {
      for (uint64_t index = 0; index < count; ++index) step(index);
      return;
    }
    // Small blocks spread a few thousand threads over the whole device.
    const unsigned threads = count <= 8192 ? 32 : 256;
    pk::rand::require(count / threads < INT_MAX, CURAND_STATUS_OUT_OF_RANGE);
    void* arguments[] = {&step, &count};
    const cudaError_t error = cudaLaunchKernel(pk::rand::take_steps<Step>, dim3((count + threads - 1) / threads),
                                               dim3(threads), arguments, 0, stream);
    pk::rand::require(error == cudaSuccess, CURAND_STATUS_LAUNCH_FAILURE);
  }

  bool is_on_host = false;
  bool is_started = false;
  cudaStream_t stream = nullptr;
  unsigned dimensions = 0;  // of a quasi-random one
  unsigned long long seed = 0;
  unsigned long long position = 0;
  curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
};

namespace pk::rand {

std::unique_ptr<curandGenerator_st> make_xorwow();
std::unique_ptr<curandGenerator_st> make_mrg32k3a();
std::unique_ptr<curandGenerator_st> make_philox();
std::unique_ptr<curandGenerator_st> make_sobol32();
std::unique_ptr<curandGenerator_st> make_sobol64();

}  // namespace pk::rand
