/* cuSOLVER's dense LU, Cholesky, QR, eigenvalues and singular values, on Polykern's linear algebra. Matrices are
 * column-major, and `info` is in the device's memory. No function uses its workspace. */
#ifndef POLYKERN_CUDA_CUSOLVER_DN_H
#define POLYKERN_CUDA_CUSOLVER_DN_H

#include "cublas_v2.h"
#include "cusolver_common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cusolverDnContext* cusolverDnHandle_t;

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle);
cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle);
cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream);
cusolverStatus_t cusolverDnGetStream(cusolverDnHandle_t handle, cudaStream_t* stream);

/* X(letter, the element type, its real type, and the three names that differ for complex numbers) */
#define POLYKERN_CUSOLVER_TYPES(X)            \
  X(S, float, float, orgqr, ormqr, syevd)     \
  X(D, double, double, orgqr, ormqr, syevd)   \
  X(C, cuComplex, float, ungqr, unmqr, heevd) \
  X(Z, cuDoubleComplex, double, ungqr, unmqr, heevd)

#define POLYKERN_CUSOLVER_DECLARE(L, T, Real, gqr, mqr, evd)                                                         \
  cusolverStatus_t cusolverDn##L##getrf_bufferSize(cusolverDnHandle_t, int m, int n, T* a, int lda, int* lwork);     \
  cusolverStatus_t cusolverDn##L##getrf(cusolverDnHandle_t, int m, int n, T* a, int lda, T* work, int* pivots,       \
                                        int* info);                                                                  \
  cusolverStatus_t cusolverDn##L##getrs(cusolverDnHandle_t, cublasOperation_t, int n, int nrhs, const T* a, int lda, \
                                        const int* pivots, T* b, int ldb, int* info);                                \
  cusolverStatus_t cusolverDn##L##potrf_bufferSize(cusolverDnHandle_t, cublasFillMode_t, int n, T* a, int lda,       \
                                                   int* lwork);                                                      \
  cusolverStatus_t cusolverDn##L##potrf(cusolverDnHandle_t, cublasFillMode_t, int n, T* a, int lda, T* work,         \
                                        int lwork, int* info);                                                       \
  cusolverStatus_t cusolverDn##L##potrs(cusolverDnHandle_t, cublasFillMode_t, int n, int nrhs, const T* a, int lda,  \
                                        T* b, int ldb, int* info);                                                   \
  cusolverStatus_t cusolverDn##L##geqrf_bufferSize(cusolverDnHandle_t, int m, int n, T* a, int lda, int* lwork);     \
  cusolverStatus_t cusolverDn##L##geqrf(cusolverDnHandle_t, int m, int n, T* a, int lda, T* tau, T* work, int lwork, \
                                        int* info);                                                                  \
  cusolverStatus_t cusolverDn##L##gqr##_bufferSize(cusolverDnHandle_t, int m, int n, int k, const T* a, int lda,     \
                                                   const T* tau, int* lwork);                                        \
  cusolverStatus_t cusolverDn##L##gqr(cusolverDnHandle_t, int m, int n, int k, T* a, int lda, const T* tau, T* work, \
                                      int lwork, int* info);                                                         \
  cusolverStatus_t cusolverDn##L##mqr##_bufferSize(cusolverDnHandle_t, cublasSideMode_t, cublasOperation_t, int m,   \
                                                   int n, int k, const T* a, int lda, const T* tau, const T* c,      \
                                                   int ldc, int* lwork);                                             \
  cusolverStatus_t cusolverDn##L##mqr(cusolverDnHandle_t, cublasSideMode_t, cublasOperation_t, int m, int n, int k,  \
                                      const T* a, int lda, const T* tau, T* c, int ldc, T* work, int lwork,          \
                                      int* info);                                                                    \
  cusolverStatus_t cusolverDn##L##evd##_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, cublasFillMode_t, int n,   \
                                                   const T* a, int lda, const Real* w, int* lwork);                  \
  cusolverStatus_t cusolverDn##L##evd(cusolverDnHandle_t, cusolverEigMode_t, cublasFillMode_t, int n, T* a, int lda, \
                                      Real* w, T* work, int lwork, int* info);                                       \
  cusolverStatus_t cusolverDn##L##gesvd_bufferSize(cusolverDnHandle_t, int m, int n, int* lwork);                    \
  cusolverStatus_t cusolverDn##L##gesvd(cusolverDnHandle_t, signed char jobu, signed char jobvt, int m, int n, T* a, \
                                        int lda, Real* s, T* u, int ldu, T* vt, int ldvt, T* work, int lwork,        \
                                        Real* rwork, int* info);
POLYKERN_CUSOLVER_TYPES(POLYKERN_CUSOLVER_DECLARE)
#undef POLYKERN_CUSOLVER_DECLARE

#ifdef __cplusplus
}
#endif

#endif
