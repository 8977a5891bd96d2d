// The types of elements.
#pragma once

#include <array>

#include "array/model/constant_table.hpp"
#include "support/caller.hpp"
#include "support/owned.hpp"

namespace pk::array {

using namespace support;

struct ElementType {
  pk_dtype key;
  const char* name;
  const char* spelling;  // in kernels
  uint32_t kind;         // PK_VALUE_*
  uint32_t size;
  pk_dtype real;
  int digits = 0;  // of a float's significand
  int max_exponent = 0;
};

inline constexpr ConstantTable element_types = std::to_array<ElementType>({
    {PK_DTYPE_BOOL, "bool", "Bool", PK_VALUE_BOOL, 1, PK_DTYPE_BOOL},
    {PK_DTYPE_INT8, "int8", "int8_t", PK_VALUE_INT, 1, PK_DTYPE_INT8},
    {PK_DTYPE_INT16, "int16", "int16_t", PK_VALUE_INT, 2, PK_DTYPE_INT16},
    {PK_DTYPE_INT32, "int32", "int32_t", PK_VALUE_INT, 4, PK_DTYPE_INT32},
    {PK_DTYPE_INT64, "int64", "int64_t", PK_VALUE_INT, 8, PK_DTYPE_INT64},
    {PK_DTYPE_UINT8, "uint8", "uint8_t", PK_VALUE_UINT, 1, PK_DTYPE_UINT8},
    {PK_DTYPE_UINT16, "uint16", "uint16_t", PK_VALUE_UINT, 2, PK_DTYPE_UINT16},
    {PK_DTYPE_UINT32, "uint32", "uint32_t", PK_VALUE_UINT, 4, PK_DTYPE_UINT32},
    {PK_DTYPE_UINT64, "uint64", "uint64_t", PK_VALUE_UINT, 8, PK_DTYPE_UINT64},
    {PK_DTYPE_FLOAT16, "float16", "__half", PK_VALUE_FLOAT, 2, PK_DTYPE_FLOAT16, 11, 16},
    {PK_DTYPE_BFLOAT16, "bfloat16", "__nv_bfloat16", PK_VALUE_FLOAT, 2, PK_DTYPE_BFLOAT16, 8, 128},
    {PK_DTYPE_FLOAT32, "float32", "float", PK_VALUE_FLOAT, 4, PK_DTYPE_FLOAT32, 24, 128},
    {PK_DTYPE_FLOAT64, "float64", "double", PK_VALUE_FLOAT, 8, PK_DTYPE_FLOAT64, 53, 1024},
    {PK_DTYPE_COMPLEX64, "complex64", "complex<float>", PK_VALUE_COMPLEX, 8, PK_DTYPE_FLOAT32, 24, 128},
    {PK_DTYPE_COMPLEX128, "complex128", "complex<double>", PK_VALUE_COMPLEX, 16, PK_DTYPE_FLOAT64, 53, 1024},
});

[[noreturn, gnu::cold]] void fail_type(pk_dtype dtype);

// Fails for PK_DTYPE_AUTO and for numbers that name no type.
inline const ElementType& type_of(pk_dtype dtype) {
  if (!element_types.contains(dtype)) fail_type(dtype);
  return element_types[dtype];
}

inline uint32_t size_of(pk_dtype dtype) { return type_of(dtype).size; }
inline uint32_t kind_of(pk_dtype dtype) { return type_of(dtype).kind; }
inline const char* name_of(pk_dtype dtype) { return type_of(dtype).name; }
inline bool is_exact(pk_dtype dtype) { return type_of(dtype).digits == 0; }
inline bool is_integer(pk_dtype dtype) { return is_exact(dtype) && dtype != PK_DTYPE_BOOL; }
inline bool is_complex(pk_dtype dtype) { return kind_of(dtype) == PK_VALUE_COMPLEX; }
inline bool needs_doubles(pk_dtype dtype) { return type_of(dtype).real == PK_DTYPE_FLOAT64; }

// A kind can stand for those that are less general, though perhaps not for all their values.
enum class Generality : uint8_t { none, boolean, unsigned_integer, signed_integer, real, complex };

constexpr Generality generality_of(uint32_t kind) {
  switch (kind) {
    case PK_VALUE_BOOL:
      return Generality::boolean;
    case PK_VALUE_UINT:
      return Generality::unsigned_integer;
    case PK_VALUE_INT:
    case PK_VALUE_BIG_INT:
      return Generality::signed_integer;
    case PK_VALUE_FLOAT:
      return Generality::real;
    case PK_VALUE_COMPLEX:
      return Generality::complex;
    default:
      return Generality::none;
  }
}

// NumPy's rule for an output, which it calls "same kind".
inline bool takes_kind_of(pk_dtype target, pk_dtype source) {
  return generality_of(kind_of(target)) >= generality_of(kind_of(source));
}

// Of bool and the integers.
uint64_t integer_max(const ElementType& type);
int64_t integer_min(const ElementType& type);

// What a kernel computes in: float32 for the 16-bit floats.
inline pk_dtype widened(pk_dtype dtype) {
  return dtype == PK_DTYPE_FLOAT16 || dtype == PK_DTYPE_BFLOAT16 ? pk_dtype{PK_DTYPE_FLOAT32} : dtype;
}

// A type of the same size that moves bits unchanged, and that types of one size share kernels through.
pk_dtype raw_type(pk_dtype dtype);

inline pk_dtype complex_of(pk_dtype real) { return needs_doubles(real) ? PK_DTYPE_COMPLEX128 : PK_DTYPE_COMPLEX64; }

// The type itself, or its single form on a device without doubles.
inline pk_dtype available(pk_dtype dtype, bool doubles) {
  if (doubles || !needs_doubles(dtype)) return dtype;
  return is_complex(dtype) ? PK_DTYPE_COMPLEX64 : PK_DTYPE_FLOAT32;
}

inline pk_dtype default_float(bool doubles) { return doubles ? PK_DTYPE_FLOAT64 : PK_DTYPE_FLOAT32; }

}  // namespace pk::array
