#include "arrays.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

namespace pk::test {

const pk_dtype_info& type_of(pk_dtype dtype) {
  static const auto types = [] {
    std::array<pk_dtype_info, PK_DTYPE_COMPLEX128 + 1> all{};
    for (pk_dtype each = PK_DTYPE_BOOL; each <= PK_DTYPE_COMPLEX128; ++each) {
      all.at(each).struct_size = sizeof(pk_dtype_info);
      ok(pk_dtype_get_info(each, &all.at(each)));
    }
    return all;
  }();
  return types.at(dtype);
}

namespace {

template <class T>
long double load(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void store(char* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

Number decode(const char* place, pk_dtype dtype) {
  static constexpr std::array loads = {load<bool>,     load<int8_t>,   load<int16_t>,  load<int32_t>,  load<int64_t>,
                                       load<uint8_t>,  load<uint16_t>, load<uint32_t>, load<uint64_t>, load<_Float16>,
                                       load<uint16_t>, load<float>,    load<double>};
  const pk_dtype_info& type = type_of(dtype);
  const auto part = loads.at(type.real - 1);
  if (dtype == PK_DTYPE_BFLOAT16) return std::bit_cast<float>(static_cast<uint32_t>(part(place)) << 16);
  return {part(place), type.real != dtype ? part(place + type.size / 2) : 0};
}

void encode(char* place, Number value, pk_dtype dtype) {
  const pk_dtype_info& type = type_of(dtype);
  const long double real = value.real();
  if (type.real != dtype) {
    encode(place, real, type.real);
    encode(place + type.size / 2, value.imag(), type.real);
  } else if (dtype == PK_DTYPE_BOOL) {
    store(place, value != Number());
  } else if (is_exact(dtype)) {
    const auto whole = real < 0 ? static_cast<uint64_t>(static_cast<int64_t>(real)) : static_cast<uint64_t>(real);
    std::memcpy(place, &whole, type.size);
  } else if (dtype == PK_DTYPE_BFLOAT16) {
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(real));
    store<uint16_t>(place, (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  } else if (dtype == PK_DTYPE_FLOAT16) {
    store(place, static_cast<_Float16>(static_cast<double>(real)));
  } else if (dtype == PK_DTYPE_FLOAT32) {
    store<float>(place, real);
  } else {
    store<double>(place, real);
  }
}

// Moves to the next index in row-major order.
void advance(Lengths& index, const Lengths& shape) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (++index[axis] < shape[axis]) return;
    index[axis] = 0;
  }
}

bool agree(long double actual, long double expected, long double allowed) {
  return actual == expected || (std::isnan(actual) && std::isnan(expected)) || std::abs(actual - expected) <= allowed;
}

}  // namespace

Host::Host(pk_dtype dtype, Lengths lengths, const std::function<Number(const Lengths&)>& value_at)
    : dtype(dtype), shape(std::move(lengths)), values(count_of(shape)) {
  Lengths index(shape.size());
  for (Number& value : values) {
    value = rounded(value_at(index), dtype);
    advance(index, shape);
  }
}

Host::Host(pk_dtype dtype, std::vector<Number> list)
    : Host(dtype, {std::ssize(list)}, [&](const Lengths& index) { return list[index[0]]; }) {}

Number Host::at(const Lengths& index) const {
  const int64_t* own = index.data() + index.size() - shape.size();
  int64_t position = 0;
  for (const int64_t length : shape) position = position * length + *own++ % length;
  return values[position];
}

int64_t count_of(const Lengths& shape) {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Lengths index_of(int64_t position, const Lengths& shape) {
  Lengths index = shape;
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) index[axis] = position % shape[axis];
  return index;
}

bool is_exact(pk_dtype dtype) { return dtype < PK_DTYPE_FLOAT16; }

Number rounded(Number value, pk_dtype dtype) {
  std::array<char, 16> bytes{};
  encode(bytes.data(), value, dtype);
  return decode(bytes.data(), dtype);
}

bool sorts_before(Number a, Number b) {
  const auto key = [](Number z) {
    const bool real_nan = std::isnan(z.real());
    const bool imag_nan = std::isnan(z.imag());
    return std::tuple(real_nan, imag_nan, real_nan ? 0 : z.real(), imag_nan ? 0 : z.imag());
  };
  return a.imag() == b.imag() && !std::isnan(a.real() + b.real()) ? a.real() < b.real() : key(a) < key(b);
}

std::string describe(const Lengths& shape) {
  std::string text;
  for (const int64_t length : shape) text += std::to_string(length) + " ";
  return "[ " + text + "]";
}

pk_array_info Array::info() const {
  pk_array_info info{.struct_size = sizeof info};
  ok(pk_array_get_info(*this, &info));
  return info;
}

Array slice(const Array& array, int64_t start, int64_t stop, int64_t step) {
  return made(pk_array_slice, array, 0, start, stop, step);
}

Code::Code(const char* code, std::vector<pk_value> values, pk_dtype dtype)
    : operands(std::move(values)),
      expression{.struct_size = sizeof expression,
                 .code = code,
                 .operands = operands.data(),
                 .operand_count = static_cast<uint32_t>(operands.size()),
                 .dtype = dtype} {}

Trial::Trial(const char* traits, unsigned seed, bool thorough) : thorough_(thorough), random_(seed) {
  // Queues share their device's kernels while one of them lives.
  made(pk_array_create, test::queue(), PK_DTYPE_BOOL, nullptr, 0);
  pk_queue created = nullptr;
  ok(pk_queue_create(device(), &created));
  queue_.reset(created);
  // A GPU's full-sized kernels take a CPU seconds to compile.
  const bool emulates = backend_is("cpu") ? std::string_view(traits).starts_with("gpu") : is_rig();
  setenv("POLYKERN_ARRAY_TRAITS", (std::string(traits) + (emulates ? ",small" : "")).c_str(), 1);
  has_doubles_ = made(pk_array_create, created, PK_DTYPE_AUTO, nullptr, 0).info().dtype == PK_DTYPE_FLOAT64;
  unsetenv("POLYKERN_ARRAY_TRAITS");
}

pk_dtype Trial::any_type() {
  const auto dtype = static_cast<pk_dtype>(1 + below(PK_DTYPE_COMPLEX128));
  return type_of(dtype).real == PK_DTYPE_FLOAT64 && !has_doubles_ ? dtype - 1 : dtype;
}

pk_dtype Trial::real_type() { return type_of(any_type()).real; }

int64_t Trial::length_up_to(int64_t limit) {
  const int64_t bits = std::bit_width(static_cast<uint64_t>(limit));
  const int64_t power = int64_t{1} << std::max(below(bits), below(bits));
  return std::clamp<int64_t>(below(4) == 0 ? 1 + below(limit) : power * (1 + below(3)) + below(3) - 1, 1, limit);
}

Lengths Trial::shape_up_to(int64_t size, int least_rank) {
  const int64_t rank = below(10) == 0 ? 8 : least_rank + below(3);
  Lengths shape;
  for (int64_t axis = 0; axis < rank; ++axis) {
    shape.push_back(length_up_to(rank == 8 ? 3 : std::max<int64_t>(size / count_of(shape), 1)));
  }
  std::shuffle(shape.begin(), shape.end(), random_);
  return shape;
}

Host Trial::numbers(pk_dtype dtype, const Lengths& shape, int64_t range) {
  const auto draw = [&] {
    return static_cast<long double>(dtype == PK_DTYPE_BOOL ? below(2) : below(2 * range + 1) - range);
  };
  const bool is_unsigned = type_of(dtype).kind == PK_VALUE_UINT;
  return {dtype, shape, [&](const Lengths&) {
            return Number{is_unsigned ? std::abs(draw()) : draw(), dtype >= PK_DTYPE_COMPLEX64 ? draw() : 0};
          }};
}

Array Trial::upload(const Host& host) const {
  const size_t size = type_of(host.dtype).size;
  std::vector<char> bytes(host.values.size() * size);
  for (size_t position = 0; position < host.values.size(); ++position)
    encode(&bytes[position * size], host.values[position], host.dtype);
  return made(pk_array_from_host, queue(), host.dtype, host.shape.data(), host.shape.size(), bytes.data(), nullptr);
}

Array Trial::upload_anyhow(const Host& host) {
  if (below(2) == 0) return upload(host);
  std::vector<size_t> order(host.shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (below(2) == 0) std::shuffle(order.begin(), order.end(), random_);
  Lengths strides = host.shape;
  int64_t size = type_of(host.dtype).size;
  const int64_t start = below(3) == 0 ? size : 0;
  int64_t offset = start;
  for (const size_t axis : order) {
    strides[axis] = size * (below(6) == 0 ? 2 : 1);
    size = strides[axis] * std::max<int64_t>(host.shape[axis], 1);
    if (below(4) != 0) continue;
    offset += size - strides[axis];
    strides[axis] = -strides[axis];
  }
  std::vector<char> bytes(start + size, 0x55);
  Lengths index(host.shape.size());
  for (const Number& value : host.values) {
    encode(&bytes[std::inner_product(index.begin(), index.end(), strides.begin(), offset)], value, host.dtype);
    advance(index, host.shape);
  }
  return made(pk_array_wrap, Buffer<char>(bytes).get(), offset, host.dtype, host.shape.data(), strides.data(),
              strides.size());
}

Host Trial::download(const Array& array) const {
  const pk_array_info info = array.info();
  const Lengths shape(info.shape, info.shape + info.rank);
  // The host follows the strides, since the library would compile a kernel for each layout.
  int64_t begin = 0, end = info.size != 0 ? type_of(info.dtype).size : 0;
  for (size_t axis = 0; axis < shape.size() && info.size != 0; ++axis)
    (info.strides[axis] < 0 ? begin : end) += (shape[axis] - 1) * info.strides[axis];
  std::vector<char> bytes(end - begin);
  if (info.contiguous != 0) {
    ok(pk_array_read(queue(), array, bytes.data(), nullptr));
  } else {
    pk_buffer buffer = nullptr;
    uint64_t offset = 0;
    ok(pk_array_get_buffer(array, &buffer, &offset));
    const Owned<pk_buffer> owned(buffer, pk_buffer_release);
    ok(pk_buffer_read(queue(), buffer, offset + begin, bytes.data(), bytes.size()));
  }
  return {info.dtype, shape, [&](const Lengths& index) {
            return decode(&bytes[std::inner_product(index.begin(), index.end(), info.strides, -begin)], info.dtype);
          }};
}

void Trial::expect(const Array& array, const Host& expected, double tolerance) const {
  const Host actual = download(array);
  REQUIRE(std::string(type_of(actual.dtype).name) == type_of(expected.dtype).name);
  REQUIRE(describe(actual.shape) == describe(expected.shape));
  const long double unit = tolerance * type_of(actual.dtype).epsilon;
  const auto [wrong, wanted] = std::ranges::mismatch(actual.values, expected.values, [&](Number a, Number b) {
    const long double allowed = unit != 0 && std::isfinite(std::abs(b)) ? unit * std::max(1.0L, std::abs(b)) : 0;
    return agree(a.real(), b.real(), allowed) && agree(a.imag(), b.imag(), allowed);
  });
  const auto text = [](Number z) { return std::to_string(z.real()) + " + " + std::to_string(z.imag()) + "i"; };
  if (wrong == actual.values.end()) return;
  FAIL_CHECK(std::string(type_of(actual.dtype).name), " ", describe(actual.shape), " holds ", text(*wrong), " at ",
             describe(index_of(wrong - actual.values.begin(), actual.shape)), ", not ", text(*wanted));
}

void run_property(void (*body)(Trial&), unsigned cases, bool thorough) {
  const bool is_cpu = backend_is("cpu");
  const std::vector<const char*> all_traits =
      is_cpu ? std::vector{"", "gpu", "", "gpu,two-pass,wide", "two-pass,no-doubles"}
             : std::vector{"", "", "", "two-pass,wide,odd-lanes,no-doubles"};
  for (unsigned seed = 1; seed <= (thorough ? 12 * cases : is_cpu ? cases : (cases + 3) / 4); ++seed) {
    const std::string traits = all_traits[(seed - 1) % all_traits.size()];
    CAPTURE(seed);
    CAPTURE(traits);
    Trial trial(traits.c_str(), seed * cases, thorough);
    body(trial);
  }
}

bool is_rig() {
  const std::string_view name = device_info().name;
  return device_info().kind == PK_DEVICE_SOFTWARE || name.starts_with("Stand-in") || name.starts_with("Test GPU");
}

bool skips_examples() {
  const char* backend = std::getenv("POLYKERN_BACKEND");
  return backend != nullptr && !std::string_view(backend).starts_with("cpu");
}

void run_example(void (*body)(Trial&), bool thorough) {
  Trial trial(thorough && backend_is("cpu") ? "gpu" : "", 1, thorough);
  body(trial);
}

}  // namespace pk::test
