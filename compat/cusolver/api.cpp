// cuSOLVER's handles, and its functions for each element type.
#include "compat/cusolver/solver.hpp"

struct cusolverDnContext {
  cudaStream_t stream = nullptr;
};

namespace {

using namespace pk::layer;
using pk::cusolver::Solver;

constexpr Statuses<cusolverStatus_t> statuses = {CUSOLVER_STATUS_SUCCESS,       CUSOLVER_STATUS_NOT_INITIALIZED,
                                                 CUSOLVER_STATUS_INVALID_VALUE, CUSOLVER_STATUS_NOT_SUPPORTED,
                                                 CUSOLVER_STATUS_ALLOC_FAILED,  CUSOLVER_STATUS_EXECUTION_FAILED};

cusolverDnContext& context_of(cusolverDnHandle_t handle) {
  return required(handle, "handle", Problem::not_initialized);
}

// Some programs take an empty allocation for a failure, so they are asked for one element.
cusolverStatus_t give_workspace_size(const char* function, cusolverDnHandle_t handle, int* size) {
  return api(statuses, function, [&] {
    context_of(handle);
    required(size, "lwork") = 1;
  });
}

template <class T, class... Parameters>
cusolverStatus_t run(const char* function, cusolverDnHandle_t handle, int* info,
                     void (Solver::*method)(Parameters...) const, std::type_identity_t<Parameters>... arguments) {
  return api(statuses, function,
             [&] { (Solver(queue_of(context_of(handle).stream), element_type_of<T>, info).*method)(arguments...); });
}

}  // namespace

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  return api(statuses, __func__, [&] {
    required(handle, "handle") = nullptr;
    require_device();
    *handle = new cusolverDnContext;
  });
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  return api(statuses, __func__, [&] { delete &context_of(handle); });
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  return api(statuses, __func__, [&] { context_of(handle).stream = stream; });
}

cusolverStatus_t cusolverDnGetStream(cusolverDnHandle_t handle, cudaStream_t* stream) {
  return api(statuses, __func__, [&] { required(stream, "stream") = context_of(handle).stream; });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PK_SIZE(name, ...)                                                                            \
  cusolverStatus_t cusolverDn##name##_bufferSize(cusolverDnHandle_t handle, __VA_ARGS__, int* size) { \
    return give_workspace_size(__func__, handle, size);                                               \
  }

#define PK_DEFINE(L, T, Real, gqr, mqr, evd)                                                                           \
  PK_SIZE(L##getrf, int, int, T*, int)                                                                                 \
  PK_SIZE(L##potrf, cublasFillMode_t, int, T*, int)                                                                    \
  PK_SIZE(L##geqrf, int, int, T*, int)                                                                                 \
  PK_SIZE(L##gqr, int, int, int, const T*, int, const T*)                                                              \
  PK_SIZE(L##mqr, cublasSideMode_t, cublasOperation_t, int, int, int, const T*, int, const T*, const T*, int)          \
  PK_SIZE(L##evd, cusolverEigMode_t, cublasFillMode_t, int, const T*, int, const Real*)                                \
  PK_SIZE(L##gesvd, int, int)                                                                                          \
  cusolverStatus_t cusolverDn##L##getrf(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T*, int* pivots,       \
                                        int* info) {                                                                   \
    return run<T>(__func__, handle, info, &Solver::factor_lu, m, n, {a, lda}, pivots);                                 \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##L##getrs(cusolverDnHandle_t handle, cublasOperation_t operation, int n, int nrhs,       \
                                        const T* a, int lda, const int* pivots, T* b, int ldb, int* info) {            \
    return run<T>(__func__, handle, info, &Solver::solve_lu, operation, n, nrhs, {a, lda}, pivots, {b, ldb});          \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##L##potrf(cusolverDnHandle_t handle, cublasFillMode_t fill, int n, T* a, int lda, T*,    \
                                        int, int* info) {                                                              \
    return run<T>(__func__, handle, info, &Solver::factor_cholesky, fill, n, {a, lda});                                \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##L##potrs(cusolverDnHandle_t handle, cublasFillMode_t fill, int n, int nrhs, const T* a, \
                                        int lda, T* b, int ldb, int* info) {                                           \
    return run<T>(__func__, handle, info, &Solver::solve_cholesky, fill, n, nrhs, {a, lda}, {b, ldb});                 \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##L##geqrf(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* tau, T*, int,       \
                                        int* info) {                                                                   \
    return run<T>(__func__, handle, info, &Solver::factor_qr, m, n, {a, lda}, tau);                                    \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##L##gqr(cusolverDnHandle_t handle, int m, int n, int k, T* a, int lda, const T* tau, T*, \
                                      int, int* info) {                                                                \
    return run<T>(__func__, handle, info, &Solver::form_q, m, n, k, {a, lda}, tau);                                    \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##L##mqr(cusolverDnHandle_t handle, cublasSideMode_t side, cublasOperation_t operation,   \
                                      int m, int n, int k, const T* a, int lda, const T* tau, T* c, int ldc, T*, int,  \
                                      int* info) {                                                                     \
    return run<T>(__func__, handle, info, &Solver::multiply_by_q, side, operation, m, n, k, {a, lda}, tau, {c, ldc});  \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##L##evd(cusolverDnHandle_t handle, cusolverEigMode_t mode, cublasFillMode_t fill, int n, \
                                      T* a, int lda, Real* w, T*, int, int* info) {                                    \
    return run<T>(__func__, handle, info, &Solver::decompose_hermitian, mode, fill, n, {a, lda}, w);                   \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##L##gesvd(cusolverDnHandle_t handle, signed char jobu, signed char jobvt, int m, int n,  \
                                        T* a, int lda, Real* s, T* u, int ldu, T* vt, int ldvt, T*, int, Real*,        \
                                        int* info) {                                                                   \
    return run<T>(__func__, handle, info, &Solver::decompose, jobu, jobvt, m, n, {a, lda}, s, {u, ldu}, {vt, ldvt});   \
  }
// NOLINTEND(bugprone-macro-parentheses)

POLYKERN_CUSOLVER_TYPES(PK_DEFINE)
