// Matrices for the programs that test cuBLAS and cuBLASLt, with a copy on the host that serves as the reference.
#pragma once

#include <cublas_v2.h>

#include <complex>
#include <vector>

#include "check.h"

#define DONE(...) EQUAL((__VA_ARGS__), CUBLAS_STATUS_SUCCESS)

using Number = std::complex<double>;

template <class T>
constexpr bool is_complex = std::is_same<T, cuComplex>::value || std::is_same<T, cuDoubleComplex>::value;

template <class T>
T stored(Number value) {
  if constexpr (is_complex<T>) {
    return {decltype(T::x)(value.real()), decltype(T::x)(value.imag())};
  } else {
    return T(value.real());
  }
}

template <class T>
Number number(T value) {
  if constexpr (is_complex<T>) {
    return {value.x, value.y};
  } else {
    return double(std::conditional_t<sizeof(T) == 2, float, T>(value));
  }
}

// Small whole numbers times `unit`, so that sums of products are exact. Columns have a gap between them, which must
// stay as it is.
template <class T>
struct Matrix {
  int rows, columns, leading;
  long long stride;
  std::vector<Number> values;
  T* device = nullptr;

  Matrix(int row_count, int column_count, int count = 1, double unit = 1)
      : rows(row_count), columns(column_count), leading((rows / 16 + 1) * 16), stride(leading * columns) {
    static unsigned state = 1;
    const auto draw = [&] { return unit * (int((state = state * 1664525 + 1013904223) >> 24) % 7 - 3); };
    for (long long index = 0; index < stride * count; ++index) values.push_back(number(stored<T>({draw(), draw()})));
    cudaMalloc(&device, values.size() * sizeof(T));
    upload();
  }
  Matrix(const Matrix&) = delete;
  ~Matrix() { cudaFree(device); }

  void upload() {
    std::vector<T> elements;
    for (const Number value : values) elements.push_back(stored<T>(value));
    cublasSetVector(elements.size(), sizeof(T), elements.data(), 1, device, 1);
  }

  Number& operator()(int row, int column = 0, int matrix = 0) {
    return values[matrix * stride + column * leading + row];
  }

  Number after(cublasOperation_t operation, int row, int column, int matrix = 0) {
    if (operation == CUBLAS_OP_N) return (*this)(row, column, matrix);
    return operation == CUBLAS_OP_C ? conj((*this)(column, row, matrix)) : (*this)(column, row, matrix);
  }

  // Sets each of the reference's elements to value(row, column, matrix).
  template <class Value>
  void expect(Value value) {
    for (int matrix = 0; matrix * stride < (long long)values.size(); ++matrix) {
      for (int index = 0; index < rows * columns; ++index)
        (*this)(index % rows, index / rows, matrix) = value(index % rows, index / rows, matrix);
    }
  }

  // How many elements differ from the reference, by more than `tolerance` times its size or 1.
  int differences(double tolerance = 0) {
    std::vector<T> elements(values.size());
    if (cudaDeviceSynchronize() != cudaSuccess) return -1;
    cublasGetVector(elements.size(), sizeof(T), device, 1, elements.data(), 1);
    int count = 0;
    for (size_t index = 0; index < values.size(); ++index) {
      const Number wanted = number(stored<T>(values[index]));
      count += !(abs(number(elements[index]) - wanted) <= tolerance * std::max(1.0, abs(wanted)));
      values[index] = number(elements[index]);
    }
    return count;
  }
};

// One element of a product.
template <class T>
Number product(Matrix<T>& a, cublasOperation_t on_a, Matrix<T>& b, cublasOperation_t on_b, int row, int column,
               int matrix) {
  Number sum = 0;
  for (int inner = 0; inner < (on_a == CUBLAS_OP_N ? a.columns : a.rows); ++inner)
    sum += a.after(on_a, row, inner, matrix) * b.after(on_b, inner, column, matrix);
  return sum;
}
