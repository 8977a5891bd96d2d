// What the layers for cuBLAS, cuFFT and cuSOLVER share: statuses, and the way from streams and pointers to queues and
// arrays.
#pragma once

#include <cuComplex.h>
#include <library_types.h>
#include <polykern_cuda.h>
#include <polykern/polykern.hpp>

#include <algorithm>
#include <cstdio>
#include <new>
#include <string>

namespace pk::layer {

enum class Problem : uint8_t { not_initialized, invalid_value, not_supported, out_of_memory, execution_failed };

struct Failure {
  Problem problem;
  std::string message;
};

inline void require(bool holds, const char* message, Problem problem = Problem::invalid_value) {
  if (!holds) throw Failure{problem, message};
}

template <class T>
T& required(T* pointer, const char* name, Problem problem = Problem::invalid_value) {
  if (pointer == nullptr) throw Failure{problem, std::string("`") + name + "` is null"};
  return *pointer;
}

inline void check_runtime(cudaError_t error, Problem problem = Problem::execution_failed) {
  if (error != cudaSuccess) throw Failure{problem, pk_cuda_get_error_message()};
}

inline Problem problem_of(pk_code code) {
  switch (code) {
    case PK_ERROR_INVALID_ARGUMENT:
    case PK_ERROR_OUT_OF_RANGE:
      return Problem::invalid_value;
    case PK_ERROR_INVALID_TYPE:
    case PK_ERROR_UNSUPPORTED:
      return Problem::not_supported;
    case PK_ERROR_OUT_OF_MEMORY:
      return Problem::out_of_memory;
    default:
      return Problem::execution_failed;
  }
}

// A library's own codes.
template <class Status>
struct Statuses {
  Status success, not_initialized, invalid_value, not_supported, out_of_memory, execution_failed;

  Status of(Problem problem) const {
    switch (problem) {
      case Problem::not_initialized:
        return not_initialized;
      case Problem::invalid_value:
        return invalid_value;
      case Problem::not_supported:
        return not_supported;
      case Problem::out_of_memory:
        return out_of_memory;
      default:
        return execution_failed;
    }
  }
};

// The edge of every call. These libraries have no way to ask for a failure's cause, so it is printed.
template <class Status, class Body>
Status api(const Statuses<Status>& statuses, const char* function, Body body) noexcept {
  const auto report = [&](Problem problem, const char* message) {
    std::fprintf(stderr, "polykern: %s: %s\n", function, message);
    return statuses.of(problem);
  };
  try {
    body();
    return statuses.success;
  } catch (const Failure& failure) {
    return report(failure.problem, failure.message.c_str());
  } catch (const Error& error) {
    return report(problem_of(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return report(Problem::out_of_memory, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(Problem::execution_failed, error.what());
  }
}

inline void require_device() { check_runtime(cudaFree(nullptr), Problem::not_initialized); }

// Ask in each call, since this is what puts the call's work after that of the default stream.
inline Queue queue_of(cudaStream_t stream) {
  pk_queue queue = nullptr;
  const cudaError_t error = pk_cuda_get_queue(stream, &queue);
  require(error != cudaErrorStreamCaptureUnsupported,
          "a stream capture can't record this library's work; call it outside the capture", Problem::not_supported);
  check_runtime(error);
  return {borrow, queue};
}

inline int64_t size_of(pk_dtype dtype) { return detail::info_of<pk_dtype_info>(pk_dtype_get_info, dtype).size; }

// `pointer` is the element at index 0 on every axis. The strides count elements, and may be negative. It fails unless
// all elements lie in one allocation.
inline Array array_at(const Queue& queue, const void* pointer, pk_dtype dtype, const Shape& shape, Shape strides) {
  const auto rank = static_cast<uint32_t>(shape.size());
  if (std::ranges::count(shape, 0) != 0) return Array::make(queue, pk_array_create, dtype, shape.data(), rank);
  const int64_t size = size_of(dtype);
  uint64_t before = 0;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    require(!__builtin_mul_overflow(strides[axis], size, &strides[axis]), "a stride is larger than any memory");
    if (strides[axis] < 0) before -= static_cast<uint64_t>(strides[axis]) * (shape[axis] - 1);
  }
  pk_buffer buffer = nullptr;
  check_runtime(pk_cuda_get_buffer(static_cast<const char*>(pointer) - before, PK_WHOLE_SIZE, &buffer),
                Problem::invalid_value);
  const detail::Handle<pk_buffer, pk_buffer_release> owner(adopt, buffer);
  return {adopt, queue,
          detail::result_of<pk_array>(pk_array_wrap, buffer, before, dtype, shape.data(), strides.data(), rank)};
}

// A matrix whose columns lie `leading` elements apart.
inline Array matrix_at(const Queue& queue, const void* pointer, pk_dtype dtype, int64_t rows, int64_t columns,
                       int64_t leading) {
  require(rows >= 0 && columns >= 0, "a matrix has a negative size");
  require(leading >= std::max<int64_t>(rows, 1), "a leading dimension is less than its matrix's rows");
  return array_at(queue, pointer, dtype, {rows, columns}, {1, leading});
}

// Exchanges the last two axes.
inline Array transposed(const Array& array) {
  const int32_t from = -1;
  const int32_t to = -2;
  return {adopt, array.queue(), detail::result_of<pk_array>(pk_array_move_axes, array.get(), &from, &to, 1U)};
}

inline pk_dtype element_type(cudaDataType type) {
  constexpr std::pair<cudaDataType, pk_dtype> types[] = {
      {CUDA_R_16F, PK_DTYPE_FLOAT16}, {CUDA_R_16BF, PK_DTYPE_BFLOAT16}, {CUDA_R_32F, PK_DTYPE_FLOAT32},
      {CUDA_R_64F, PK_DTYPE_FLOAT64}, {CUDA_C_32F, PK_DTYPE_COMPLEX64}, {CUDA_C_64F, PK_DTYPE_COMPLEX128},
      {CUDA_R_8I, PK_DTYPE_INT8},     {CUDA_R_8U, PK_DTYPE_UINT8},      {CUDA_R_32I, PK_DTYPE_INT32}};
  for (const auto& [known, dtype] : types) {
    if (known == type) return dtype;
  }
  throw Failure{Problem::not_supported, "the cudaDataType " + std::to_string(type) + " is not supported"};
}

template <class T>
inline constexpr pk_dtype element_type_of = dtype_of<T>();
template <>
inline constexpr pk_dtype element_type_of<cuComplex> = PK_DTYPE_COMPLEX64;
template <>
inline constexpr pk_dtype element_type_of<cuDoubleComplex> = PK_DTYPE_COMPLEX128;

}  // namespace pk::layer
