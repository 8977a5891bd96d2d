#include "array/model/number.hpp"
#include <cmath>
#include <limits>
#include "support/float16.hpp"

namespace pk::array {
namespace {

// The real part in a form that every float type rounds as it would the number itself, which a double is not.
long double unrounded(const pk_value& number) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if (number.kind == PK_VALUE_BIG_INT) return number.real + number.integer * std::abs(number.real) * 0x1p-60L;
  if (!is_in_integer(number)) return number.real;
  if (number.kind == PK_VALUE_UINT) return static_cast<uint64_t>(number.integer);
  return number.integer;
}

const Float16Format& format_of(pk_dtype dtype) { return dtype == PK_DTYPE_FLOAT16 ? float16 : bfloat16; }

[[gnu::noinline]] std::string describe_number(const pk_value& number) {
  if (number.kind == PK_VALUE_UINT) return text("{}", static_cast<uint64_t>(number.integer));
  if (number.kind == PK_VALUE_BIG_INT)
    return std::isinf(number.real) ? "of over 1024 bits" : text("of about {}", number.real);
  if (number.kind == PK_VALUE_COMPLEX) return text("({}{:+}j)", number.real, number.imag);
  return number.kind == PK_VALUE_FLOAT ? text("{}", number.real) : text("{}", number.integer);
}

[[noreturn, gnu::noinline]] void fail_to_fit(const pk_value& number, pk_dtype dtype) {
  fail(PK_ERROR_OUT_OF_RANGE, "the number {} does not fit in {}; use a wider type", describe_number(number),
       name_of(dtype));
}

template <class T>
Bytes bytes_of(const T& value) {
  Bytes bytes{};
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

template <class T>
T load(const void* element, size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(element) + index * sizeof value, sizeof value);
  return value;
}

}  // namespace

pk_value checked_number(const pk_value& value, const char* name) {
  if (value.kind == PK_VALUE_BIG_INT) {
    if (!(value.real <= -0x1p63 || value.real >= 0x1p64) || value.integer < -1 || value.integer > 1) {
      fail(PK_ERROR_INVALID_ARGUMENT, "{} is a big integer near {} on side {}; pass one past 64 bits, and -1, 0 or 1",
           name, value.real, value.integer);
    }
  } else if (generality_of(value.kind) == Generality::none) {
    fail(PK_ERROR_INVALID_ARGUMENT, "{} has the kind {}; pass a number", name, value.kind);
  }
  pk_value number = value;
  if (number.kind == PK_VALUE_BOOL) number.integer = number.integer != 0 ? 1 : 0;
  if (number.kind != PK_VALUE_COMPLEX) number.imag = 0;
  if (value.dtype != PK_DTYPE_AUTO) number = decode(encode(number, value.dtype).data(), widened(value.dtype));
  number.dtype = value.dtype;
  return number;
}

double real_of(const pk_value& number) {
  if (!is_in_integer(number)) return number.real;
  if (number.kind == PK_VALUE_UINT) return static_cast<double>(static_cast<uint64_t>(number.integer));
  return static_cast<double>(number.integer);
}

pk_value comparable(const pk_value& value, pk_dtype other) {
  if (value.kind != PK_VALUE_BIG_INT || value.dtype != PK_DTYPE_AUTO || !is_exact(other)) return value;
  return pk_value_float(std::copysign(0x1p100, checked_number(value, "an operand").real));
}

bool fits(const pk_value& number, pk_dtype dtype) {
  if (number.kind == PK_VALUE_BIG_INT) return !is_integer(dtype) && std::isfinite(number.real);
  if (!is_integer(dtype)) return true;
  const ElementType& type = type_of(dtype);
  if (!is_in_integer(number)) {
    const double whole = std::trunc(number.real);
    return whole >= static_cast<double>(integer_min(type)) && whole < static_cast<double>(integer_max(type)) + 1;
  }
  if (number.kind == PK_VALUE_INT && number.integer < 0) return number.integer >= integer_min(type);
  return static_cast<uint64_t>(number.integer) <= integer_max(type);
}

Bytes encode(const pk_value& number, pk_dtype dtype) {
  const double real = real_of(number);
  if (dtype == PK_DTYPE_BOOL) return bytes_of(real != 0 || number.imag != 0);
  if (number.kind == PK_VALUE_COMPLEX && !is_complex(dtype)) {
    fail(PK_ERROR_INVALID_TYPE, "the complex number {} can't become {}; pass its real part", describe_number(number),
         name_of(dtype));
  }
  if (!fits(number, dtype)) fail_to_fit(number, dtype);
  if (is_integer(dtype)) {
    if (number.kind != PK_VALUE_FLOAT) return bytes_of(number.integer);
    return real < 0 ? bytes_of(static_cast<int64_t>(real)) : bytes_of(static_cast<uint64_t>(real));
  }
  if (needs_doubles(dtype)) return bytes_of(std::array{real, number.imag});
  if (widened(dtype) != dtype) {
    const Float16Format& format = format_of(dtype);
    return bytes_of(static_cast<float>(format.decode(format.encode(unrounded(number)))));
  }
  return bytes_of(std::array{static_cast<float>(unrounded(number)), static_cast<float>(number.imag)});
}

[[gnu::hot, gnu::flatten]] Bytes encode_argument(const pk_value& number, pk_dtype dtype) {
  if (is_exact(dtype) && number.kind == PK_VALUE_BIG_INT) fail_to_fit(number, dtype);
  if (is_exact(dtype) && !is_in_integer(number))
    fail(PK_ERROR_INVALID_TYPE, "got the float {}; pass an integer", describe_number(number));
  const Bytes bytes = encode(number, dtype);
  const bool is_single = !is_exact(dtype) && !needs_doubles(dtype);
  const auto overflows = [&](double part, size_t index) {
    return std::isinf(load<float>(bytes.data(), index)) && std::isfinite(part);
  };
  if ((dtype == PK_DTYPE_BOOL && static_cast<uint64_t>(number.integer) > 1) ||
      (is_single && (overflows(real_of(number), 0) || overflows(number.imag, 1)))) {
    fail_to_fit(number, dtype);
  }
  return widened(dtype) != dtype ? bytes_of(format_of(dtype).encode(double{load<float>(bytes.data())})) : bytes;
}

pk_value decode(const void* element, pk_dtype dtype) {
  const ElementType& type = type_of(dtype);
  pk_value value{.kind = type.kind, .dtype = dtype};
  if (is_exact(dtype)) {
    std::memcpy(&value.integer, element, type.size);
    const unsigned unused = 64 - 8 * type.size;
    if (type.kind == PK_VALUE_INT) value.integer = value.integer << unused >> unused;
    if (type.kind == PK_VALUE_BOOL) value.integer = value.integer != 0 ? 1 : 0;
  } else if (type.size == 2) {
    value.real = format_of(dtype).decode(load<uint16_t>(element));
  } else {
    const auto part = [&](size_t index) {
      return needs_doubles(dtype) ? load<double>(element, index) : load<float>(element, index);
    };
    value.real = part(0);
    if (type.kind == PK_VALUE_COMPLEX) value.imag = part(1);
  }
  return value;
}

}  // namespace pk::array

pk_value pk_value_array(pk_array array) { return {.kind = PK_VALUE_ARRAY, .array = array}; }
pk_value pk_value_bool(uint32_t value) { return {.kind = PK_VALUE_BOOL, .integer = value != 0 ? 1 : 0}; }
pk_value pk_value_int(int64_t value) { return {.kind = PK_VALUE_INT, .integer = value}; }
pk_value pk_value_uint(uint64_t value) { return {.kind = PK_VALUE_UINT, .integer = static_cast<int64_t>(value)}; }
pk_value pk_value_big_int(double nearest, int32_t side) {
  return {.kind = PK_VALUE_BIG_INT, .integer = side, .real = nearest};
}
pk_value pk_value_float(double value) { return {.kind = PK_VALUE_FLOAT, .real = value}; }
pk_value pk_value_complex(double real, double imag) { return {.kind = PK_VALUE_COMPLEX, .real = real, .imag = imag}; }
