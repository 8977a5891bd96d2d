// The laxer rules of nvcc that concern a program's host code, and what that code has of CUDA's functions.
// It is linked with host_types.cpp and host_types.c.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math.h>

#include "check.h"

__host__ __device__ int twice(int);
__device__ int twice(int x) { return 2 * x; }

struct Counter {
  __device__ Counter() = default;
  __device__ int add(int* total);
};
int Counter::add(int* total) { return atomicAdd(total, 1); }

template <class T>
__host__ __device__ int lane(T) {
  return 0;
}
template <>
__device__ int lane(int* total) {
  return *total;
}

int three() { return 3; }
__host__ __device__ int only_on_host() { return three(); }

struct Later;
template <class T>
__device__ int first(const Later* all, T) {
  return all->x;
}
struct Later {
  int x;
  Later() {}
};

__device__ int* table() {
  static __managed__ int values[3] = {5, 6, 7};
  return values;
}

__global__ void run(int* out, int** place) {
  __device__ __shared__ Later later[2];
  later[0].x = 4;
  Counter().add(out);
  out[1] = twice(lane(out)) + first(later, 0);
  *place = table();
  table()[1] += table()[0];
}

__global__ void with_sized_extern(int* out) {
  extern __shared__ int shared[4];
  *out = shared[0] = 1;
}

static void laxer_rules(int count) {
  int* out = nullptr;
  int** place = nullptr;
  CHECK(cudaMallocManaged(&out, 2 * sizeof *out) == cudaSuccess);
  CHECK(cudaMallocManaged(&place, sizeof *place) == cudaSuccess);
  out[0] = 0;
  run<<<1, 1>>>(out, place);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(out[0] == 1 && out[1] == 6 && (*place)[1] == 11 && (*place)[2] == 7);
  with_sized_extern<<<{1, 1}, {1}, 16>>>(out + 1);
  CHECK(cudaDeviceSynchronize() == cudaSuccess && out[1] == 1);

  Counter counter;
  CHECK(twice(only_on_host()) == 6 && lane(out) == 1 && sizeof counter.add(out) == sizeof(int));
  for (int round = 0; round < 2; ++round) {
    int zeros[count] = {0};
    for (int i = 0; i < count; ++i) CHECK(zeros[i]++ == 0);
  }
}

static bool is_near(double value, double expected) { return fabs(value - expected) <= 1e-15 * fabs(expected); }

// The expected values are mpmath's.
static void host_math() {
  CHECK(is_near(erfinv(1e-20), 8.86226925452758e-21));
  CHECK(is_near(erfinv(-0.4), -0.37080715859355795));
  CHECK(is_near(erfinv(0.999999), 3.458910737275499));
  CHECK(is_near(erfcinv(1e-300), 26.209469960516124));
  CHECK(is_near(erfcinv(0.49), 0.4881220505159588));
  CHECK(is_near(erfcinv(1.75), -0.8134198475976185));
  CHECK(is_near(erfcx(-3.0), 16205.988853999586));
  CHECK(is_near(erfcx(10.0), 0.05614099274382259));
  CHECK(is_near(erfcx(25.5), 0.022108108052519827));
  CHECK(is_near(normcdfinv(0.975), 1.9599639845400538));
  CHECK(is_near(sinpi(-1000.1), -0.30901699437501534));
  CHECK(is_near(cospi(0.4999999), 3.14159265368008e-07));
  CHECK(erfinv(-1.0) == -INFINITY && erfcinv(0.0) == INFINITY && isnan(erfinv(2.0)) && erfcx(INFINITY) == 0);
  CHECK(sinpi(1e300) == 0 && cospi(2.5) == 0 && cospi(3.0) == -1 && normcdfinv(0.5) == 0);
  float sine = 0;
  float cosine = 0;
  sincospif(0.5f, &sine, &cosine);
  CHECK(sine == 1 && cosine == 0 && fabsf(erfinvf(0.5f) - 0.47693628f) < 1e-7f);
}

void check_small_floats();
__half2 scaled_by_gxx(__half2 pair, __nv_bfloat16 factor);
extern "C" cuDoubleComplex quotient_in_c(cuComplex a, cuDoubleComplex b, __half_raw* one);

static void types_shared_with_other_compilers() {
  check_small_floats();
  const __half2 pair = scaled_by_gxx(__floats2half2_rn(1.5f, -2), __float2bfloat16(3));
  CHECK(__low2float(pair) == 4.5f && __high2float(pair) == -6);
  __half_raw one;
  const cuDoubleComplex z = quotient_in_c(make_cuComplex(-5, 10), make_cuDoubleComplex(3e200, 4e200), &one);
  CHECK(is_near(z.x, 1e-200) && is_near(z.y, 2e-200) && __half2float(one) == 1);
}

int main(int count, char**) {
  laxer_rules(count + 40);
  host_math();
  types_shared_with_other_compilers();
}
