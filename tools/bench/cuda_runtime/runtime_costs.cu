// Times what the CUDA runtime itself costs. It builds with nvcc and with polykern-nvcc.
// With the argument `first`, it only computes one result, so that the whole process can be timed.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void add_one(int* values, int count) {
  if (threadIdx.x < count) values[threadIdx.x] += 1;
}

void launch(int* values, cudaStream_t stream = nullptr) { add_one<<<1, 32, 0, stream>>>(values, 32); }

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

// Prints the median over the rounds. Each starts on an idle device.
template <class Job>
void measure(const char* name, int rounds, int repeats, Job job) {
  std::vector<double> times;
  for (int round = 0; round <= rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < repeats; ++repeat) job();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    if (round != 0) times.push_back(time.count() / repeats);
    check(cudaDeviceSynchronize());
    check(cudaGetLastError());
  }
  std::sort(times.begin(), times.end());
  std::printf("%-58s %10.2f us\n", name, times[times.size() / 2]);
}

void allocate_and_free() {
  void* memory = nullptr;
  check(cudaMalloc(&memory, 1 << 20));
  check(cudaFree(memory));
}

int main(int count, char** /*words*/) {
  if (count == 1) measure("cudaMalloc and cudaFree of 1 MiB", 21, 50, allocate_and_free);

  int* values = nullptr;
  int result = 0;
  check(cudaMalloc(&values, 32 * sizeof(int)));
  check(cudaMemset(values, 0, 32 * sizeof(int)));
  launch(values);
  check(cudaMemcpy(&result, values, sizeof result, cudaMemcpyDeviceToHost));
  if (count > 1 || result != 1) return result == 1 ? EXIT_SUCCESS : EXIT_FAILURE;

  measure("cudaMalloc and cudaFree of 1 MiB, beside a small allocation", 21, 50, allocate_and_free);
  measure("A launch, on the host", 101, 200, [&] { launch(values); });
  measure("A launch and cudaDeviceSynchronize", 21, 50, [&] {
    launch(values);
    check(cudaDeviceSynchronize());
  });
  measure("cudaMemcpy of 4 bytes, to the device", 21, 50,
          [&] { check(cudaMemcpy(values, &result, sizeof result, cudaMemcpyHostToDevice)); });
  measure("cudaMemcpy of 4 bytes, to the host", 21, 50,
          [&] { check(cudaMemcpy(&result, values, sizeof result, cudaMemcpyDeviceToHost)); });

  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  measure("A launch on a stream, on the host", 101, 200, [&] { launch(values, stream); });

  std::vector<char> host(256 << 20, 1);
  void* device = nullptr;
  check(cudaMalloc(&device, host.size()));
  measure("cudaMemcpy of 256 MiB of pageable memory, to the device", 9, 1,
          [&] { check(cudaMemcpy(device, host.data(), host.size(), cudaMemcpyHostToDevice)); });
  measure("cudaMemcpy of 256 MiB of pageable memory, to the host", 9, 1,
          [&] { check(cudaMemcpy(host.data(), device, host.size(), cudaMemcpyDeviceToHost)); });
}
