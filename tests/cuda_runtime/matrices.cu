// wmma and the 8-bit floats in a whole program, where the host converts them too.
#include <cuda_fp8.h>
#include <limits.h>
#include <math.h>
#include <mma.h>

#include "check.h"

using namespace nvcuda;

__global__ void square(const __nv_fp8_e4m3* in, float* out) {
  __shared__ __align__(32) half tile[256];
  for (int index = threadIdx.x; index < 256; index += 32) tile[index] = half(in[index]);
  __syncwarp();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::load_matrix_sync(a, tile, 16);
  wmma::load_matrix_sync(b, tile, 16);
  wmma::fill_fragment(sums, 1.0F);
  wmma::mma_sync(sums, a, b, sums);
  wmma::store_matrix_sync(out, sums, 16, wmma::mem_row_major);
}

void test_product() {
  const auto number = [](int index) { return index % 13 - 6; };
  __nv_fp8_e4m3 matrix[256];
  for (int index = 0; index < 256; ++index) matrix[index] = __nv_fp8_e4m3(number(index));
  __nv_fp8_e4m3* in = device_array<__nv_fp8_e4m3>(256);
  float* out = device_array<float>(256);
  OK(cudaMemcpy(in, matrix, sizeof matrix, cudaMemcpyHostToDevice));
  square<<<1, 32>>>(in, out);
  float sums[256];
  OK(cudaMemcpy(sums, out, sizeof sums, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int index = 0; index < 256; ++index) {
    int expected = 1;
    for (int depth = 0; depth < 16; ++depth)
      expected += number(index / 16 * 16 + depth) * number(depth * 16 + index % 16);
    wrong += sums[index] != expected;
  }
  EQUAL(wrong, 0);
}

void test_host_conversions() {
  EQUAL(__nv_cvt_float_to_fp8(464, __NV_NOSAT, __NV_E4M3), 0x7e);
  EQUAL(__nv_cvt_float_to_fp8(-465, __NV_NOSAT, __NV_E4M3), 0xff);
  EQUAL(__nv_cvt_double_to_fp8(61440, __NV_NOSAT, __NV_E5M2), 0x7c);
  EQUAL(__nv_fp8x2_e5m2(make_float2(-INFINITY, 1)).__x, 0x3cfb);
  EQUAL(__nv_cvt_fp8_to_halfraw(0xff, __NV_E4M3).x, 0x7fff);
  __nv_fp8_e5m2 x;
  x.__x = 0x7c;
  EQUAL(static_cast<int>(x), INT_MAX);
  EQUAL(static_cast<signed char>(x), SCHAR_MAX);
  x.__x = 0x7f;
  EQUAL(static_cast<int>(x), 0);
  EQUAL(static_cast<long long>(x), LLONG_MIN);
  EQUAL(static_cast<unsigned>(__nv_fp8_e5m2(-6)), 0);
  EQUAL(__half2int_rz(half(INFINITY)), INT_MAX);
}

int main() {
  test_host_conversions();
  test_product();
  return finish();
}
