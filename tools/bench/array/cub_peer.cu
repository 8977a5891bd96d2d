// Times CUB and cuBLAS for polykern-bench, in the manner of peers.py. Scratch memory and outputs exist beforehand.
#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <chrono>
#include <cub/cub.cuh>
#include <iostream>
#include <string>
#include <vector>

namespace {

// Floats in [0, 1), or fair bools, from a hash of the position.
template <class T>
struct Draw {
  __device__ T operator()(uint64_t position) const {
    uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return sizeof(T) == 1 ? T(bits >> 63) : T(float(bits >> 40) * 0x1p-24f);
  }
};

template <class T>
struct Memory {
  explicit Memory(size_t count) : values(count), data(thrust::raw_pointer_cast(values.data())) {
    thrust::tabulate(values.begin(), values.end(), Draw<T>());
  }
  thrust::device_vector<T> values;
  T* data;
};

// `job` gives 0 where it succeeds.
template <class Job>
std::string timed(const Job& job) {
  std::vector<double> samples;
  for (double total = 0; samples.size() < 8 || total < 20000; total += samples.back()) {
    const auto start = std::chrono::steady_clock::now();
    if (job() != 0 || cudaStreamSynchronize(nullptr) != cudaSuccess) return "!the job failed";
    samples.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(samples.begin(), samples.end());
  return std::to_string(samples[samples.size() / 2]);
}

template <class Job>
std::string with_scratch(const Job& job) {
  size_t size = 0;
  job(nullptr, size);
  const Memory<bool> scratch(size);
  return "CUB\t" + timed([&] { return job(scratch.data, size); });
}

std::string answer(const std::string& request) {
  const auto is = [&](const char* start) { return request.rfind(start, 0) == 0; };
  const std::string shape = request.substr(request.find('/', request.find('/') + 1) + 1);
  const int n = std::stoi(shape);
  if (is("matmul/float32/")) {
    // The default mode does not use TF32.
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return "cuBLAS\t!it did not start";
    const Memory<float> x(size_t(n) * n), result(size_t(n) * n);
    const float one = 1, zero = 0;
    return "cuBLAS\t" + timed([&] {
             return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, x.data, n, x.data, n, &zero,
                                result.data, n);
           });
  }
  if (shape != std::to_string(n) + "/axis=0") return "";
  if (is("find_all/bool/")) {
    const Memory<bool> flags(n);
    const Memory<int64_t> positions(n), count(1);
    return with_scratch([&](void* scratch, size_t& size) {
      return cub::DeviceSelect::Flagged(scratch, size, thrust::counting_iterator<int64_t>(0), flags.data,
                                        positions.data, count.data, n);
    });
  }
  if (!is("sum/float32/") && !is("scan/float32/") && !is("sort/float32/")) return "";
  const Memory<float> x(n), result(n);
  if (is("sum/"))
    return with_scratch(
        [&](void* scratch, size_t& size) { return cub::DeviceReduce::Sum(scratch, size, x.data, result.data, n); });
  if (is("scan/"))
    return with_scratch([&](void* scratch, size_t& size) {
      return cub::DeviceScan::InclusiveSum(scratch, size, x.data, result.data, n);
    });
  return with_scratch([&](void* scratch, size_t& size) {
    return cub::DeviceRadixSort::SortKeys(scratch, size, x.data, result.data, n);
  });
}

}  // namespace

int main() {
  for (std::string request; std::getline(std::cin, request);) std::cout << answer(request) << std::endl;
}
