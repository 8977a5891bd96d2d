// cuBLAS's handles and their settings, its statuses' names, and its copies.
#include <cublasLt.h>

#include "compat/cublas/call.hpp"

using namespace pk::blas;

namespace {

template <class T>
cublasStatus_t set(const char* function, cublasHandle_t handle, T cublasContext::* member, T value,
                   bool is_known = true) {
  return api(statuses, function, [&] {
    cublasContext& context = required(handle, "handle", Problem::not_initialized);
    require(is_known, "there is no such mode");
    context.*member = value;
  });
}

template <class T>
cublasStatus_t get(const char* function, cublasHandle_t handle, T cublasContext::* member, T* value) {
  return api(statuses, function,
             [&] { required(value, "the result") = required(handle, "handle", Problem::not_initialized).*member; });
}

struct StatusText {
  cublasStatus_t status;
  const char *name, *meaning;
};

StatusText text_of(cublasStatus_t status) {
#define PK_STATUS(name, meaning) \
  StatusText { CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, meaning }
  for (const StatusText& text :
       {PK_STATUS(SUCCESS, "success"), PK_STATUS(NOT_INITIALIZED, "there is no handle or no device"),
        PK_STATUS(ALLOC_FAILED, "memory ran out"), PK_STATUS(INVALID_VALUE, "an argument is invalid"),
        PK_STATUS(ARCH_MISMATCH, "the device lacks a feature"), PK_STATUS(MAPPING_ERROR, "a copy failed"),
        PK_STATUS(EXECUTION_FAILED, "the work failed on the device"), PK_STATUS(INTERNAL_ERROR, "an internal error"),
        PK_STATUS(NOT_SUPPORTED, "the operation is not supported"), PK_STATUS(LICENSE_ERROR, "a licence is missing")}) {
    if (text.status == status) return text;
  }
#undef PK_STATUS
  return {status, "an unknown status", "an unknown status"};
}

// A vector is a matrix of one row. Without a stream, the copy waits.
cublasStatus_t copy_matrix(const char* function, int rows, int columns, int size, const void* from, int from_leading,
                           void* to, int to_leading, const cudaStream_t* stream) {
  return api(statuses, function, [&] {
    require(rows >= 0 && columns >= 0 && size > 0, "a size is negative, or an element has no bytes");
    require(std::min(from_leading, to_leading) >= std::max(rows, 1),
            "an increment is not positive, or a leading dimension is less than the rows");
    const auto bytes = [&](int count) { return static_cast<size_t>(count) * size; };
    const bool is_whole = from_leading == rows && to_leading == rows;
    const size_t width = bytes(rows) * (is_whole ? columns : 1), height = is_whole ? 1 : columns;
    const size_t to_pitch = is_whole ? width : bytes(to_leading), from_pitch = is_whole ? width : bytes(from_leading);
    if (width == 0 || height == 0) return;
    check_runtime(stream != nullptr
                      ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault, *stream)
                      : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault));
  });
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return api(statuses, __func__, [&] {
    required(handle, "handle") = nullptr;
    require_device();
    *handle = new cublasContext;
  });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return api(statuses, __func__, [&] { delete &required(handle, "handle", Problem::not_initialized); });
}

// As in NVIDIA's library, a handle of cuBLAS also serves cuBLASLt.
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return cublasCreate_v2(reinterpret_cast<cublasHandle_t*>(handle));
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return cublasDestroy_v2(reinterpret_cast<cublasHandle_t>(handle));
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
  return api(statuses, __func__, [&] { required(version, "version") = CUBLAS_VERSION; });
}

size_t cublasLtGetVersion() { return CUBLAS_VERSION; }

cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value) {
  return api(statuses, __func__, [&] {
    constexpr int parts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
    require(static_cast<unsigned>(property) <= PATCH_LEVEL, "there is no such property");
    required(value, "value") = parts[property];
  });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return set(__func__, handle, &cublasContext::stream, stream);
}

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  return get(__func__, handle, &cublasContext::stream, stream);
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  return set(__func__, handle, &cublasContext::pointer_mode, mode,
             static_cast<unsigned>(mode) <= CUBLAS_POINTER_MODE_DEVICE);
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return get(__func__, handle, &cublasContext::pointer_mode, mode);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  const unsigned kind = mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  return set(__func__, handle, &cublasContext::math_mode, mode, kind <= CUBLAS_TF32_TENSOR_OP_MATH);
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return get(__func__, handle, &cublasContext::math_mode, mode);
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return set(__func__, handle, &cublasContext::atomics_mode, mode,
             static_cast<unsigned>(mode) <= CUBLAS_ATOMICS_ALLOWED);
}

cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return get(__func__, handle, &cublasContext::atomics_mode, mode);
}

// Scratch memory comes from the device's pool.
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* /*workspace*/, size_t /*size*/) {
  return api(statuses, __func__, [&] { required(handle, "handle", Problem::not_initialized); });
}

const char* cublasGetStatusName(cublasStatus_t status) { return text_of(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return text_of(status).meaning; }
const char* cublasLtGetStatusName(cublasStatus_t status) { return text_of(status).name; }
const char* cublasLtGetStatusString(cublasStatus_t status) { return text_of(status).meaning; }

#define PK_COPIES(way, ending, stream_pointer, ...)                                                            \
  cublasStatus_t cublas##way##Vector##ending(int n, int size, const void* x, int incx, void* y,                \
                                             int incy __VA_OPT__(, ) __VA_ARGS__) {                            \
    return copy_matrix(__func__, 1, n, size, x, incx, y, incy, stream_pointer);                                \
  }                                                                                                            \
  cublasStatus_t cublas##way##Matrix##ending(int rows, int columns, int size, const void* a, int lda, void* b, \
                                             int ldb __VA_OPT__(, ) __VA_ARGS__) {                             \
    return copy_matrix(__func__, rows, columns, size, a, lda, b, ldb, stream_pointer);                         \
  }
PK_COPIES(Set, , nullptr)
PK_COPIES(Get, , nullptr)
PK_COPIES(Set, Async, &stream, cudaStream_t stream)
PK_COPIES(Get, Async, &stream, cudaStream_t stream)
