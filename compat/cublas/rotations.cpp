// cuBLAS's plane rotations. The host computes a rotation's few numbers, and the device applies it.
#include <array>
#include <cmath>
#include <cstring>

#include "compat/cublas/call.hpp"

using namespace pk;
using namespace pk::blas;

namespace {

void rotate(const Call& call, int length, Vector x, Vector y, Pointer cosine, Pointer sine) {
  if (length <= 0) return;
  const Array first = call.vector(x, length), second = call.vector(y, length), kept = first.copy();
  const Scalar c = call.scalar(cosine), s = call.scalar(sine);
  map_into(first, "c * x + s * y", "c, s, x, y", {c.value, s.value, kept, second});
  map_into(second, "c * y - conjugated(s) * x", "c, s, x, y", {c.value, s.value, kept, second});
}

// The parameters are a flag and a matrix by columns. With the flag 0 its diagonal is implied, with 1 the rest, and with
// -2 all of it.
void rotate_modified(const Call& call, int length, Vector x, Vector y, Pointer parameters) {
  if (length <= 0) return;
  const Array first = call.vector(x, length), second = call.vector(y, length), kept = first.copy();
  const auto apply = [&](const Array& target, const char* code, int own, int other) {
    map_into(target, code, "flag, own, other, x, y",
             {call.scalar(parameters).value, call.scalar(parameters.plus(own)).value,
              call.scalar(parameters.plus(other)).value, kept, second});
  };
  apply(first, "flag == -2 ? x : (flag == 0 ? x : own * x) + (flag == 1 ? y : other * y)", 1, 3);
  apply(second, "flag == -2 ? y : (flag == 0 ? y : own * y) + (flag == 1 ? -x : other * x)", 4, 2);
}

void move_number(const Call& call, void* to, const void* from, size_t size) {
  require(to != nullptr && from != nullptr, "the pointer to a number is null");
  call.has_numbers_on_device() ? call.copy(to, from, size) : void(std::memcpy(to, from, size));
}

template <class T, class Stored>
T fetch(const Call& call, const Stored* pointer) {
  static_assert(sizeof(T) == sizeof(Stored));
  T value{};
  move_number(call, &value, pointer, sizeof value);
  return value;
}

template <class T, class Stored>
void send(const Call& call, Stored* pointer, const T& value) {
  move_number(call, pointer, &value, sizeof value);
}

template <class Real>
void make_rotation(const Call& call, Real* a_pointer, Real* b_pointer, Real* cosine, Real* sine) {
  const auto a = fetch<Real>(call, a_pointer), b = fetch<Real>(call, b_pointer);
  const bool leads = std::abs(a) > std::abs(b);
  const Real radius = std::copysign(std::hypot(a, b), leads ? a : b);
  const Real c = radius == 0 ? 1 : a / radius, s = radius == 0 ? 0 : b / radius;
  send(call, a_pointer, radius);
  // One number from which both can be found again.
  send(call, b_pointer, leads || radius == 0 ? s : c != 0 ? 1 / c : Real{1});
  send(call, cosine, c);
  send(call, sine, s);
}

template <class Real, class Stored>
void make_complex_rotation(const Call& call, Stored* a_pointer, const Stored* b_pointer, Real* cosine, Stored* sine) {
  using Complex = std::complex<Real>;
  const auto a = fetch<Complex>(call, a_pointer), b = fetch<Complex>(call, b_pointer);
  const Real size = std::abs(a), radius = std::hypot(size, std::abs(b));
  send(call, a_pointer, size == 0 ? b : a / size * radius);
  send(call, cosine, size == 0 ? Real{0} : size / radius);
  send(call, sine, size == 0 ? Complex(1) : a / size * (std::conj(b) / radius));
}

// Finds the matrix that clears the second element of (sqrt(d1) * x, sqrt(d2) * y), and the new d1, d2 and x.
template <class Real>
std::array<Real, 5> modified_rotation(Real& d1, Real& d2, Real& x, Real y) {
  const Real first = d1 * x * x, second = d2 * y * y;
  if (d1 >= 0 && d2 * y == 0) return {-2, 1, 0, 0, 1};
  const bool keeps_order = std::abs(first) > std::abs(second);
  if (d1 < 0 || (!keeps_order && second < 0)) {
    d1 = d2 = x = 0;
    return {-1, 0, 0, 0, 0};
  }
  std::array<Real, 5> rotation = keeps_order ? std::array<Real, 5>{0, 1, -y / x, d2 * y / (d1 * x), 1}
                                             : std::array<Real, 5>{1, d1 * x / (d2 * y), -1, 1, x / y};
  auto& [flag, h11, h21, h12, h22] = rotation;
  const Real determinant = h11 * h22 - h12 * h21;
  if (!keeps_order) std::swap(d1, d2), x = y;
  d1 /= determinant, d2 /= determinant, x *= determinant;

  // The weights are kept within 4096 squared of 1, and the matrix's rows make up for it.
  const auto rescale = [&](Real& weight, std::initializer_list<Real*> row) {
    constexpr Real step = 4096;
    while (weight != 0 && std::isfinite(weight) &&
           (std::abs(weight) <= 1 / (step * step) || std::abs(weight) >= step * step)) {
      const Real factor = std::abs(weight) < 1 ? 1 / step : step;
      rotation[0] = -1;
      weight /= factor * factor;
      for (Real* number : row) *number *= factor;
    }
  };
  rescale(d1, {&h11, &h12, &x});
  rescale(d2, {&h21, &h22});
  return rotation;
}

template <class Real>
void make_modified_rotation(const Call& call, Real* d1_pointer, Real* d2_pointer, Real* x_pointer,
                            const Real* y_pointer, Real* parameters) {
  auto d1 = fetch<Real>(call, d1_pointer), d2 = fetch<Real>(call, d2_pointer), x = fetch<Real>(call, x_pointer);
  send(call, parameters, modified_rotation(d1, d2, x, fetch<Real>(call, y_pointer)));
  send(call, d1_pointer, d1);
  send(call, d2_pointer, d2);
  send(call, x_pointer, x);
}

}  // namespace

// clang-format off
#define PK_ROTATE(X, T, R, Sine) \
  PK_BLAS_CALL(cublas##X##rot_v2, (cublasHandle_t handle, int n, T* x, int incx, T* y, int incy, const R* c, const Sine* s), \
               rotate(call, n, {x, incx}, {y, incy}, c, s))
#define PK_REAL(X, T) \
  PK_ROTATE(X, T, T, T) \
  PK_BLAS_CALL(cublas##X##rotg_v2, (cublasHandle_t handle, T* a, T* b, T* c, T* s), make_rotation(call, a, b, c, s)) \
  PK_BLAS_CALL(cublas##X##rotm_v2, (cublasHandle_t handle, int n, T* x, int incx, T* y, int incy, const T* parameters), \
               rotate_modified(call, n, {x, incx}, {y, incy}, parameters)) \
  PK_BLAS_CALL(cublas##X##rotmg_v2, (cublasHandle_t handle, T* d1, T* d2, T* x1, const T* y1, T* parameters), \
               make_modified_rotation(call, d1, d2, x1, y1, parameters))
#define PK_COMPLEX(X, Xr, T, R) \
  PK_ROTATE(X, T, R, T) \
  PK_ROTATE(Xr, T, R, R) \
  PK_BLAS_CALL(cublas##X##rotg_v2, (cublasHandle_t handle, T* a, T* b, R* c, T* s), make_complex_rotation(call, a, b, c, s))

PK_REAL(S, float)
PK_REAL(D, double)
PK_COMPLEX(C, Cs, cuComplex, float)
PK_COMPLEX(Z, Zd, cuDoubleComplex, double)
// clang-format on
