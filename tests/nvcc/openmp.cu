// OpenMP's directives in the host code of a .cu file.
#include <omp.h>

#include <vector>

#include "check.h"

__global__ void store(int* place, int value) { *place = value; }

// Every round runs once, and the last one sets `last`.
#define CHECK_LOOP(Index, count, directive)                                 \
  {                                                                         \
    std::vector<int> runs(count);                                           \
    long sum = 0;                                                           \
    Index last = 0;                                                         \
    _Pragma(directive) for (Index i = 0; i < count; ++i) {                  \
      ++runs[i];                                                            \
      sum += i;                                                             \
      last = i;                                                             \
    }                                                                       \
    CHECK(runs == std::vector<int>(count, 1));                              \
    CHECK(sum == long(count) * (long(count) - 1) / 2 && last == count - 1); \
  }

template <class Index>
void check_loops(Index count) {
  CHECK_LOOP(Index, count, "omp parallel for reduction(+ : sum) lastprivate(last)")
  CHECK_LOOP(Index, count, "omp parallel for reduction(+ : sum) lastprivate(last) schedule(static, 3)")
  CHECK_LOOP(Index, count, "omp parallel for reduction(+ : sum) lastprivate(last) schedule(dynamic, 2)")
  CHECK_LOOP(Index, count, "omp parallel for reduction(+ : sum) lastprivate(last) schedule(guided)")
  CHECK_LOOP(Index, count, "omp parallel for reduction(+ : sum) lastprivate(last) schedule(runtime)")
  CHECK_LOOP(Index, count, "omp parallel for reduction(+ : sum) lastprivate(last) if (count > 5)")
}

int main() {
  omp_set_dynamic(0);
  omp_set_num_threads(4);
  for (const int count : {1, 3, 4, 13, 100}) {
    check_loops<int>(count);
    check_loops<size_t>(count);
  }

  std::vector<int> order;
#pragma omp parallel for ordered schedule(dynamic)
  for (int i = 0; i < 6; ++i) {
#pragma omp ordered
    order.push_back(i);
  }
  CHECK(order == std::vector<int>({0, 1, 2, 3, 4, 5}));

  int* places = nullptr;
  CHECK(cudaMalloc(&places, 3 * sizeof(int)) == cudaSuccess);
  int unnamed = 0, named = 0, once = 0, sections = 0;
#pragma omp parallel num_threads(3)
  {
    store<<<1, 1>>>(places + omp_get_thread_num(), omp_get_num_threads() + omp_get_thread_num());
#pragma omp critical
    {
#pragma omp critical(inner)
      ++named;
      ++unnamed;
    }
#pragma omp single
    ++once;
#pragma omp master
    once += 10;
#pragma omp sections reduction(+ : sections)
    {
#pragma omp section
      sections += 1;
#pragma omp section
      sections += 2;
    }
    CHECK(sections == 3);
  }
  int stored[3];
  CHECK(cudaMemcpy(stored, places, sizeof stored, cudaMemcpyDeviceToHost) == cudaSuccess);
  CHECK(stored[0] == 3 && stored[1] == 4 && stored[2] == 5 && unnamed == 3 && named == 3 && once == 11);
}
