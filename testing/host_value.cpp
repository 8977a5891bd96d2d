#include "testing/host_value.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/float16.hpp"

namespace pk::testing {
namespace {

template <const Float16Format& format>
struct Float16 {
  Float16() = default;
  explicit Float16(double value) : bits(format.encode(value)) {}
  explicit operator double() const { return format.decode(bits); }

  uint16_t bits;
};

// Calls `use` with a zero of the C++ type for a real `dtype`.
template <class Use>
auto with_type(pk_dtype dtype, const Use& use) {
  // clang-format off
  switch (dtype) {
    case PK_DTYPE_INT8: return use(int8_t{});
    case PK_DTYPE_INT16: return use(int16_t{});
    case PK_DTYPE_INT32: return use(int32_t{});
    case PK_DTYPE_INT64: return use(int64_t{});
    case PK_DTYPE_UINT16: return use(uint16_t{});
    case PK_DTYPE_UINT32: return use(uint32_t{});
    case PK_DTYPE_UINT64: return use(uint64_t{});
    case PK_DTYPE_FLOAT16: return use(Float16<float16>{});
    case PK_DTYPE_BFLOAT16: return use(Float16<bfloat16>{});
    case PK_DTYPE_FLOAT32: return use(float{});
    case PK_DTYPE_FLOAT64: return use(double{});
    default: return use(uint8_t{});
  }
  // clang-format on
}

pk_dtype dtype_of(const pk_value& value) {
  const bool is_typed_float =
      has_float_parts(value.kind) && value.dtype != PK_DTYPE_AUTO && Type(value.dtype).kind == value.kind;
  if (is_typed_float) return value.dtype;
  // clang-format off
  switch (value.kind) {
    case PK_VALUE_NONE: case PK_VALUE_BOOL: return PK_DTYPE_BOOL;
    case PK_VALUE_UINT: return PK_DTYPE_UINT64;
    case PK_VALUE_INT: return PK_DTYPE_INT64;
    case PK_VALUE_FLOAT: return PK_DTYPE_FLOAT64;
    case PK_VALUE_COMPLEX: return PK_DTYPE_COMPLEX128;
    case PK_VALUE_ARRAY: return info_from(pk_array_get_info, value.array).dtype;
    default: fail(PK_ERROR_INVALID_ARGUMENT, "{} is no kind of value", value.kind);
  }
  // clang-format on
}

}  // namespace

// Devices keep float16's subnormal numbers, which span much of its range.
double Type::underflow() const { return real == PK_DTYPE_FLOAT16 ? smallest_normal * epsilon : smallest_normal; }

void Type::load(const std::byte* bytes, std::span<double> values) const {
  with_type(real, [&](auto part) {
    for (double& value : values) {
      std::memcpy(&part, bytes, sizeof part);
      bytes += sizeof part;
      value = static_cast<double>(part);
    }
  });
}

double Type::load(const Bytes& bytes, int64_t part) const {
  double value = 0;
  load(&bytes[part * part_size()], {&value, 1});
  return value;
}

void Type::store(Bytes& bytes, int64_t part, double value) const {
  with_type(real, [&](auto zero) {
    const auto converted = static_cast<decltype(zero)>(value);
    std::memcpy(&bytes[part * sizeof converted], &converted, sizeof converted);
  });
}

double Type::rounded(double value) const {
  return with_type(real, [&](auto zero) { return static_cast<double>(static_cast<decltype(zero)>(value)); });
}

Form::Form(const pk_value& value) : kind(value.kind), type(dtype_of(value)) {
  if (is_array()) {
    const pk_array_info info = info_from(pk_array_get_info, value.array);
    shape.assign(info.shape, info.shape + info.rank);
    size = info.size;
  } else {
    stated_dtype = value.dtype;
  }
}

std::string Form::at(int64_t position) const {
  Shape index = shape;
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) index[axis] = position % shape[axis];
  return shape.empty() ? "" : " at " + describe(index);
}

std::string Form::at_part(int64_t part) const {
  if (type.parts() == 1) return at(part);
  return at(part / 2) + (part % 2 == 0 ? " (real part)" : " (imaginary part)");
}

HostValue::HostValue(pk_queue queue, const pk_value& value) : Form(value) {
  int64_t byte_count = 0;
  if (__builtin_mul_overflow(size, type.size, &byte_count)) throw std::bad_alloc();
  bytes.resize(byte_count);
  if (is_array()) {
    check(pk_array_read(queue, value.array, bytes.data(), nullptr));
  } else if (type.is_float()) {
    type.store(bytes, 0, value.real);
    if (type.parts() == 2) type.store(bytes, 1, value.imag);
  } else {
    const int64_t integer = kind == PK_VALUE_BOOL ? int64_t{value.integer != 0} : value.integer;
    std::memcpy(bytes.data(), &integer, bytes.size());
  }
}

Reals HostValue::parts() const {
  Reals values(part_count());
  type.load(bytes.data(), values);
  return values;
}

pk_value element_of(const Type& type, const Bytes& bytes, int64_t position) {
  pk_value value{.kind = type.kind, .dtype = type.code};
  if (type.is_float()) {
    value.real = type.load(bytes, position * type.parts());
    if (type.parts() == 2) value.imag = type.load(bytes, position * 2 + 1);
  } else if (type.size == sizeof value.integer) {
    std::memcpy(&value.integer, &bytes[position * type.size], type.size);
  } else {
    value.integer = static_cast<int64_t>(type.load(bytes, position));
    if (type.kind == PK_VALUE_BOOL) value.integer = value.integer != 0 ? 1 : 0;
  }
  return value;
}

std::pair<Owned<pk_buffer>, uint64_t> buffer_of(pk_array array) {
  pk_buffer buffer = nullptr;
  uint64_t offset = 0;
  check(pk_array_get_buffer(array, &buffer, &offset));
  return {Owned<pk_buffer>(buffer), offset};
}

View::View(pk_array array) {
  const pk_array_info info = info_from(pk_array_get_info, array);
  dtype = info.dtype;
  shape.assign(info.shape, info.shape + info.rank);
  strides.assign(info.strides, info.strides + info.rank);
  const auto [buffer, offset] = buffer_of(array);
  uint64_t start = 0;
  check(pk_buffer_get_address(buffer.get(), &start));
  begin = end = address = static_cast<int64_t>(start + offset);
  if (info.size == 0) return;
  end += Type(dtype).size;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
    (strides[axis] < 0 ? begin : end) += (shape[axis] - 1) * strides[axis];
  }
}

std::string describe(const Shape& shape) {
  std::string lengths = "[";
  for (const int64_t length : shape) lengths += text("{}{}", lengths.size() > 1 ? ", " : "", length);
  return lengths + "]";
}

double median_magnitude(Reals values) {
  std::erase_if(values, [](double value) { return value == 0 || !std::isfinite(value); });
  if (values.empty()) return 0;
  for (double& value : values) value = std::abs(value);
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

pk_tolerance checked(const pk_tolerance& tolerance) {
  if (tolerance.given > (PK_TOLERANCE_RELATIVE | PK_TOLERANCE_ABSOLUTE)) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the tolerance's `given` is {}; use PK_TOLERANCE_*", tolerance.given);
  }
  const auto check_member = [&](uint64_t flag, const char* name, double value) {
    if (!(value >= 0) || std::isinf(value)) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the {} tolerance is {}; it must be finite, and 0 or more", name, value);
    }
    if (value != 0 && (tolerance.given & flag) == 0) {
      fail(PK_ERROR_INVALID_ARGUMENT, "the {} tolerance is set, but `given` does not name it", name);
    }
  };
  check_member(PK_TOLERANCE_RELATIVE, "relative", tolerance.relative);
  check_member(PK_TOLERANCE_ABSOLUTE, "absolute", tolerance.absolute);
  return tolerance;
}

}  // namespace pk::testing
