// NVIDIA's cuBLAS takes the runtime's pointers and streams, under the default stream's rules.
#include <cublas_v2.h>

#include "check.h"

__global__ void add(float* value, float amount) { *value += amount; }

int main() {
  cublasHandle_t blas = nullptr;
  EQUAL(cublasCreate(&blas), CUBLAS_STATUS_SUCCESS);
  float* value = device_array<float>(1);
  const float factor = 10;
  cudaStream_t blocking = nullptr, apart = nullptr;
  OK(cudaStreamCreate(&blocking));
  OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  add<<<1, 1>>>(value, 0);
  EQUAL(cublasSscal(blas, 1, &factor, value, 1), CUBLAS_STATUS_SUCCESS);

  delay(blocking);
  add<<<1, 1, 0, blocking>>>(value, 1);
  EQUAL(cublasSscal(blas, 1, &factor, value, 1), CUBLAS_STATUS_SUCCESS);
  add<<<1, 1, 0, blocking>>>(value, 2);
  EQUAL(value_at(value), 12);

  EQUAL(cublasSetStream(blas, apart), CUBLAS_STATUS_SUCCESS);
  delay(apart);
  add<<<1, 1, 0, apart>>>(value, 1);
  EQUAL(cublasSscal(blas, 1, &factor, value, 1), CUBLAS_STATUS_SUCCESS);
  OK(cudaDeviceSynchronize());
  EQUAL(value_at(value), 130);
  EQUAL(cublasDestroy(blas), CUBLAS_STATUS_SUCCESS);
  return finish();
}
