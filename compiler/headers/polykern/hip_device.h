// Where HIP's kernel language differs from CUDA's. Warps have 32 lanes here too.
#pragma once

#include <polykern/detail/host_too.h>

#define __HIPCC__ 1
#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#endif

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_DYNAMIC_SHARED(Element, name) extern __shared__ Element name[];

__PK_BUILTIN unsigned __lane_id() { return __pk_lane(); }

template <class Number>
__PK_BUILTIN Number unsafeAtomicAdd(Number* address, pk::detail::Exactly<Number> value) {
  return atomicAdd(address, value);
}

template <class Number>
__PK_BUILTIN Number safeAtomicAdd(Number* address, pk::detail::Exactly<Number> value) {
  return atomicAdd(address, value);
}

__PK_HOST_TOO(begin)

namespace pk::detail {

#define __PK_LENGTHS(name) name##1, name##2, name##3, name##4
#define __PK_SIGNS(name) __PK_LENGTHS(name), __PK_LENGTHS(u##name)
template <class Vector>
concept BuiltInVector = OneOf<Vector, __PK_LENGTHS(float), __PK_LENGTHS(double), __PK_SIGNS(char), __PK_SIGNS(short),
                              __PK_SIGNS(int), __PK_SIGNS(long), __PK_SIGNS(longlong)>;
#undef __PK_SIGNS
#undef __PK_LENGTHS

template <class Vector, class Operation>
__PK_BUILTIN Vector each_element(Vector a, Vector b, Operation operation) {
  a.x = operation(a.x, b.x);
  if constexpr (requires { a.y; }) a.y = operation(a.y, b.y);
  if constexpr (requires { a.z; }) a.z = operation(a.z, b.z);
  if constexpr (requires { a.w; }) a.w = operation(a.w, b.w);
  return a;
}

template <class Vector>
__PK_BUILTIN Vector filled(decltype(Vector::x) value) {
  return each_element(Vector{}, Vector{}, [=](auto, auto) { return value; });
}

}  // namespace pk::detail

// HIP's vectors have operators. As templates, these give way to a source's own.
#define __PK_VECTOR_OPERATOR(operation)                                                  \
  template <pk::detail::BuiltInVector Vector>                                            \
  __PK_BUILTIN Vector operator operation(Vector a, Vector b) {                           \
    return pk::detail::each_element(a, b, [](auto x, auto y) { return x operation y; }); \
  }                                                                                      \
  template <pk::detail::BuiltInVector Vector, pk::detail::Number Scalar>                 \
  __PK_BUILTIN Vector operator operation(Vector a, Scalar b) {                           \
    return a operation pk::detail::filled<Vector>(b);                                    \
  }                                                                                      \
  template <pk::detail::Number Scalar, pk::detail::BuiltInVector Vector>                 \
  __PK_BUILTIN Vector operator operation(Scalar a, Vector b) {                           \
    return pk::detail::filled<Vector>(a) operation b;                                    \
  }                                                                                      \
  template <pk::detail::BuiltInVector Vector, class Other>                               \
  __PK_BUILTIN Vector& operator operation## = (Vector & a, Other b) {                    \
    return a = a operation b;                                                            \
  }

__PK_VECTOR_OPERATOR(+)
__PK_VECTOR_OPERATOR(-)
__PK_VECTOR_OPERATOR(*)
__PK_VECTOR_OPERATOR(/)
__PK_VECTOR_OPERATOR(%)
__PK_VECTOR_OPERATOR(&)
__PK_VECTOR_OPERATOR(|)
__PK_VECTOR_OPERATOR(^)
__PK_VECTOR_OPERATOR(<<)
__PK_VECTOR_OPERATOR(>>)
#undef __PK_VECTOR_OPERATOR

template <pk::detail::BuiltInVector Vector>
__PK_BUILTIN Vector operator-(Vector a) {
  return pk::detail::each_element(a, a, [](auto x, auto) { return -x; });
}

template <pk::detail::BuiltInVector Vector>
__PK_BUILTIN Vector operator~(Vector a) {
  return a ^ -1;
}

template <pk::detail::BuiltInVector Vector>
__PK_BUILTIN bool operator==(Vector a, Vector b) {
  bool equal = true;
  pk::detail::each_element(a, b, [&](auto x, auto y) { return equal &= x == y; });
  return equal;
}

__PK_HOST_TOO(end)
