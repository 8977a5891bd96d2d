/* cuBLAS, over Polykern's array library. Link with -lcublas. Matrices lie by columns. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include "cublas_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each of these has two names for one symbol. */
#define __PK_BLAS_V2(name, ...)                  \
  cublasStatus_t cublas##name##_v2(__VA_ARGS__); \
  cublasStatus_t cublas##name(__VA_ARGS__) __asm__("cublas" #name "_v2");

/* clang-format off */
__PK_BLAS_V2(Create, cublasHandle_t* handle)
__PK_BLAS_V2(Destroy, cublasHandle_t handle)
__PK_BLAS_V2(GetVersion, cublasHandle_t handle, int* version)
__PK_BLAS_V2(SetStream, cublasHandle_t handle, cudaStream_t stream)
__PK_BLAS_V2(GetStream, cublasHandle_t handle, cudaStream_t* stream)
__PK_BLAS_V2(SetPointerMode, cublasHandle_t handle, cublasPointerMode_t mode)
__PK_BLAS_V2(GetPointerMode, cublasHandle_t handle, cublasPointerMode_t* mode)
__PK_BLAS_V2(SetWorkspace, cublasHandle_t handle, void* workspace, size_t size)
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode);
cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value);
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

/* Set copies from the host to the device, and Get back. */
#define __PK_BLAS_COPIES(way) \
  cublasStatus_t cublas##way##Vector(int n, int size, const void* x, int incx, void* y, int incy); \
  cublasStatus_t cublas##way##VectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream); \
  cublasStatus_t cublas##way##Matrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb); \
  cublasStatus_t cublas##way##MatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb, \
                                          cudaStream_t stream);
__PK_BLAS_COPIES(Set)
__PK_BLAS_COPIES(Get)

#define __PK_BLAS_PRODUCT cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k

#define __PK_BLAS_BATCHES(X, T) \
  cublasStatus_t cublas##X##gemmBatched(__PK_BLAS_PRODUCT, const T* alpha, const T* const a[], int lda, const T* const b[], \
                                        int ldb, const T* beta, T* const c[], int ldc, int count); \
  cublasStatus_t cublas##X##gemmStridedBatched(__PK_BLAS_PRODUCT, const T* alpha, const T* a, int lda, long long stride_a, \
                                               const T* b, int ldb, long long stride_b, const T* beta, T* c, int ldc, \
                                               long long stride_c, int count);

/* X and x are the letter of the type T. Rx starts the names of the functions that give its real type R. */
#define __PK_BLAS_ANY(X, x_, Rx, T, R) \
  __PK_BLAS_V2(I##x_##amax, cublasHandle_t handle, int n, const T* x, int incx, int* result) \
  __PK_BLAS_V2(I##x_##amin, cublasHandle_t handle, int n, const T* x, int incx, int* result) \
  __PK_BLAS_V2(Rx##asum, cublasHandle_t handle, int n, const T* x, int incx, R* result) \
  __PK_BLAS_V2(Rx##nrm2, cublasHandle_t handle, int n, const T* x, int incx, R* result) \
  __PK_BLAS_V2(X##axpy, cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y, int incy) \
  __PK_BLAS_V2(X##copy, cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy) \
  __PK_BLAS_V2(X##scal, cublasHandle_t handle, int n, const T* alpha, T* x, int incx) \
  __PK_BLAS_V2(X##swap, cublasHandle_t handle, int n, T* x, int incx, T* y, int incy) \
  __PK_BLAS_V2(X##rot, cublasHandle_t handle, int n, T* x, int incx, T* y, int incy, const R* c, const T* s) \
  __PK_BLAS_V2(X##rotg, cublasHandle_t handle, T* a, T* b, R* c, T* s) \
  __PK_BLAS_V2(X##gemv, cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha, const T* a, int lda, \
               const T* x, int incx, const T* beta, T* y, int incy) \
  __PK_BLAS_V2(X##gemm, __PK_BLAS_PRODUCT, const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c, \
               int ldc) \
  __PK_BLAS_V2(X##syrk, cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, \
               const T* alpha, const T* a, int lda, const T* beta, T* c, int ldc) \
  __PK_BLAS_V2(X##trsm, cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, \
               cublasDiagType_t diag, int m, int n, const T* alpha, const T* a, int lda, T* b, int ldb) \
  cublasStatus_t cublas##X##geam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, \
                                 const T* alpha, const T* a, int lda, const T* beta, const T* b, int ldb, T* c, int ldc); \
  __PK_BLAS_BATCHES(X, T)

/* The ending is empty for real numbers. With c, one vector is conjugated, and with u it is not. */
#define __PK_BLAS_VECTOR_PRODUCTS(X, T, ending) \
  __PK_BLAS_V2(X##dot##ending, cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy, T* result) \
  __PK_BLAS_V2(X##ger##ending, cublasHandle_t handle, int m, int n, const T* alpha, const T* x, int incx, const T* y, \
               int incy, T* a, int lda)

#define __PK_BLAS_REAL(X, x_, T) \
  __PK_BLAS_ANY(X, x_, X, T, T) \
  __PK_BLAS_VECTOR_PRODUCTS(X, T, ) \
  __PK_BLAS_V2(X##rotm, cublasHandle_t handle, int n, T* x, int incx, T* y, int incy, const T* parameters) \
  __PK_BLAS_V2(X##rotmg, cublasHandle_t handle, T* d1, T* d2, T* x1, const T* y1, T* parameters)

/* Xr starts the names of the functions that take real numbers. */
#define __PK_BLAS_COMPLEX(X, x_, Rx, Xr, T, R) \
  __PK_BLAS_ANY(X, x_, Rx, T, R) \
  __PK_BLAS_VECTOR_PRODUCTS(X, T, u) \
  __PK_BLAS_VECTOR_PRODUCTS(X, T, c) \
  __PK_BLAS_V2(Xr##scal, cublasHandle_t handle, int n, const R* alpha, T* x, int incx) \
  __PK_BLAS_V2(Xr##rot, cublasHandle_t handle, int n, T* x, int incx, T* y, int incy, const R* c, const R* s)

__PK_BLAS_REAL(S, s, float)
__PK_BLAS_REAL(D, d, double)
__PK_BLAS_COMPLEX(C, c, Sc, Cs, cuComplex, float)
__PK_BLAS_COMPLEX(Z, z, Dz, Zd, cuDoubleComplex, double)

#ifdef __cplusplus
cublasStatus_t cublasHgemm(__PK_BLAS_PRODUCT, const __half* alpha, const __half* a, int lda, const __half* b, int ldb,
                           const __half* beta, __half* c, int ldc);
__PK_BLAS_BATCHES(H, __half)
#endif

cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void* alpha, cudaDataType alpha_type, const void* x,
                            cudaDataType x_type, int incx, void* y, cudaDataType y_type, int incy, cudaDataType compute);
cublasStatus_t cublasScalEx(cublasHandle_t handle, int n, const void* alpha, cudaDataType alpha_type, void* x,
                            cudaDataType x_type, int incx, cudaDataType compute);
cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void* x, cudaDataType x_type, int incx, const void* y,
                           cudaDataType y_type, int incy, void* result, cudaDataType result_type, cudaDataType compute);
cublasStatus_t cublasNrm2Ex(cublasHandle_t handle, int n, const void* x, cudaDataType x_type, int incx, void* result,
                            cudaDataType result_type, cudaDataType compute);
cublasStatus_t cublasSgemmEx(__PK_BLAS_PRODUCT, const float* alpha, const void* a, cudaDataType a_type, int lda,
                             const void* b, cudaDataType b_type, int ldb, const float* beta, void* c, cudaDataType c_type,
                             int ldc);

#define __PK_BLAS_GEMM_EX(Compute) \
  cublasGemmEx(__PK_BLAS_PRODUCT, const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b, \
               cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc, Compute compute, \
               cublasGemmAlgo_t algorithm)
#define __PK_BLAS_GEMM_BATCHED_EX(Compute) \
  cublasGemmBatchedEx(__PK_BLAS_PRODUCT, const void* alpha, const void* const a[], cudaDataType a_type, int lda, \
                      const void* const b[], cudaDataType b_type, int ldb, const void* beta, void* const c[], \
                      cudaDataType c_type, int ldc, int count, Compute compute, cublasGemmAlgo_t algorithm)
#define __PK_BLAS_GEMM_STRIDED_EX(Compute) \
  cublasGemmStridedBatchedEx(__PK_BLAS_PRODUCT, const void* alpha, const void* a, cudaDataType a_type, int lda, \
                             long long stride_a, const void* b, cudaDataType b_type, int ldb, long long stride_b, \
                             const void* beta, void* c, cudaDataType c_type, int ldc, long long stride_c, int count, \
                             Compute compute, cublasGemmAlgo_t algorithm)
cublasStatus_t __PK_BLAS_GEMM_EX(cublasComputeType_t);
cublasStatus_t __PK_BLAS_GEMM_BATCHED_EX(cublasComputeType_t);
cublasStatus_t __PK_BLAS_GEMM_STRIDED_EX(cublasComputeType_t);
/* clang-format on */

#ifdef __cplusplus
}

/* Before cuBLAS 11, a cudaDataType named the type to compute in. */
static inline cublasComputeType_t __pk_compute_type(cudaDataType type) {
  return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
         : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
         : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                                                    : CUBLAS_COMPUTE_32F;
}
static inline cublasStatus_t __PK_BLAS_GEMM_EX(cudaDataType) {
  return cublasGemmEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                      __pk_compute_type(compute), algorithm);
}
static inline cublasStatus_t __PK_BLAS_GEMM_BATCHED_EX(cudaDataType) {
  return cublasGemmBatchedEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type,
                             ldc, count, __pk_compute_type(compute), algorithm);
}
static inline cublasStatus_t __PK_BLAS_GEMM_STRIDED_EX(cudaDataType) {
  return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, stride_a, b, b_type, ldb,
                                    stride_b, beta, c, c_type, ldc, stride_c, count, __pk_compute_type(compute),
                                    algorithm);
}
#endif

#endif
