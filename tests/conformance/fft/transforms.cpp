// pk_array_fft against transforms in long double.
#include <polykern/fft.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "conformance/fft/reference.hpp"
#include "support/harness.hpp"

namespace pk::test {
namespace {

using Number = std::complex<long double>;
using Lengths = std::vector<int64_t>;
using Handle = Owned<pk_array>;

template <class Function, class... Arguments>
Handle array_from(Function function, const Arguments&... arguments) {
  pk_array result = nullptr;
  ok(function(arguments..., &result));
  return {result, pk_array_release};
}

int64_t product(const Lengths& shape, size_t first = 0) {
  return std::reduce(shape.begin() + static_cast<ptrdiff_t>(first), shape.end(), int64_t{1}, std::multiplies());
}

enum class Layout : uint8_t { plain, transposed, spread, in_place };

struct Case {
  pk_fft_transform transform;
  Lengths shape;  // of the whole signal, also where half of its spectrum is the input
  std::vector<int32_t> axes;
  bool is_double = false;
  Layout layout = Layout::plain;

  bool from_real() const { return transform == PK_FFT_FORWARD_FROM_REAL || transform == PK_FFT_INVERSE_FROM_REAL; }
  bool to_real() const { return transform == PK_FFT_INVERSE_TO_REAL || transform == PK_FFT_FORWARD_TO_REAL; }
  bool is_inverse() const {
    return transform == PK_FFT_INVERSE || transform == PK_FFT_INVERSE_TO_REAL || transform == PK_FFT_INVERSE_FROM_REAL;
  }
};

// Row-major numbers.
struct Grid {
  Lengths shape;
  std::vector<Number> values;

  // Replaces each line along `axis` by change(line).
  template <class Change>
  void change_lines(size_t axis, int64_t new_length, const Change& change) {
    const int64_t length = shape[axis];
    const int64_t inner = product(shape, axis + 1);
    const int64_t count = product(shape) / length;
    std::vector<Number> changed(count * new_length);
    for (int64_t number = 0; number < count; ++number) {
      std::vector<Number> line(length);
      for (int64_t index = 0; index < length; ++index)
        line[index] = values[(number / inner * length + index) * inner + number % inner];
      line = change(line);
      for (int64_t index = 0; index < new_length; ++index)
        changed[(number / inner * new_length + index) * inner + number % inner] = line[index];
    }
    values = changed;
    shape[axis] = new_length;
  }
};

Grid expected_of(const Case& tried, Grid grid) {
  for (const int32_t axis : tried.axes) {
    const int64_t length = tried.shape[axis];
    const bool is_last = axis == tried.axes.back();
    grid.change_lines(axis, is_last && tried.from_real() ? length / 2 + 1 : length, [&](std::vector<Number> line) {
      while (std::ssize(line) < length) line.push_back(std::conj(line[length - line.size()]));
      line = reference_transform(line, tried.is_inverse());
      for (Number& value : line) {
        if (is_last && tried.to_real()) value.imag(0);
        if (tried.is_inverse()) value /= static_cast<long double>(length);
      }
      return line;
    });
  }
  return grid;
}

// A queue whose kernels are those of some kind of device.
class Checker {
 public:
  explicit Checker(const char* traits = nullptr) {
    // Queues share their device's kernels while one of them lives.
    array_from(pk_array_create, queue(), pk_dtype{PK_DTYPE_UINT8}, nullptr, 0U);
    if (traits != nullptr) setenv("POLYKERN_ARRAY_TRAITS", traits, 1);
    pk_queue created = nullptr;
    ok(pk_queue_create(device(), &created));
    queue_.reset(created);
    // The traits are read at the queue's first use.
    array_from(pk_array_create, created, pk_dtype{PK_DTYPE_UINT8}, nullptr, 0U);
    if (traits != nullptr) unsetenv("POLYKERN_ARRAY_TRAITS");
  }

  void check(const Case& tried) {
    if (tried.is_double && !has_feature(PK_FEATURE_FLOAT64)) return;
    std::string text;
    for (const int64_t length : tried.shape) text += std::to_string(length) + " ";
    INFO("transform ", tried.transform, " of ", text, "along ", tried.axes.size(), " axes up to ", tried.axes.back(),
         ", double ", tried.is_double, ", layout ", static_cast<int>(tried.layout));
    tried.is_double ? check_in<double>(tried) : check_in<float>(tried);
  }

 private:
  // An array in the layout, and with undefined contents.
  Handle arrange(pk_dtype dtype, Lengths shape, Layout layout) const {
    const auto rank = static_cast<uint32_t>(shape.size());
    if (layout == Layout::transposed) std::ranges::reverse(shape);
    if (layout == Layout::spread) shape.back() *= 3;
    Handle array = array_from(pk_array_create, queue_.get(), dtype, shape.data(), rank);
    if (layout == Layout::transposed) return array_from(pk_array_transpose, array.get(), nullptr, 0U);
    if (layout == Layout::spread) return array_from(pk_array_slice, array.get(), -1, -2, INT64_MIN, -3);
    return array;
  }

  template <class Part>
  void check_in(const Case& tried) {
    const pk_dtype real = tried.is_double ? PK_DTYPE_FLOAT64 : PK_DTYPE_FLOAT32;
    const pk_dtype complex = tried.is_double ? PK_DTYPE_COMPLEX128 : PK_DTYPE_COMPLEX64;
    Grid grid{tried.shape};
    if (tried.to_real()) grid.shape[tried.axes.back()] = tried.shape[tried.axes.back()] / 2 + 1;
    std::vector<Part> parts;
    const auto draw = [&] { return parts.emplace_back(std::normal_distribution<Part>()(random_)); };
    while (std::ssize(grid.values) < product(grid.shape))
      grid.values.push_back({draw(), tried.from_real() ? 0 : draw()});
    const Grid expected = expected_of(tried, grid);

    const Handle input = arrange(tried.from_real() ? real : complex, grid.shape, tried.layout);
    ok(pk_array_write(queue_.get(), input.get(), parts.data(), nullptr));
    const Handle other = arrange(tried.to_real() ? real : complex, expected.shape,
                                 tried.layout == Layout::spread ? Layout::spread : Layout::plain);
    pk_array output = tried.layout == Layout::in_place ? input.get() : other.get();
    Lengths lengths;
    for (const int32_t axis : tried.axes) lengths.push_back(tried.shape[axis]);
    const pk_fft_options options{.struct_size = sizeof options,
                                 .axes = tried.axes.data(),
                                 .lengths = lengths.data(),
                                 .axis_count = static_cast<uint32_t>(lengths.size())};
    ok(pk_array_fft(queue_.get(), tried.transform, input.get(), &options, output, nullptr));

    const size_t step = tried.to_real() ? 1 : 2;
    parts.resize(expected.values.size() * step);
    ok(pk_array_read(queue_.get(), output, parts.data(), nullptr));
    long double error = 0;
    long double energy = 0;
    for (size_t index = 0; index < expected.values.size(); ++index) {
      error += std::norm(Number(parts[index * step], step == 2 ? parts[2 * index + 1] : 0) - expected.values[index]);
      energy += std::norm(expected.values[index]);
    }
    // The root mean square of random rounding errors grows as the root of the number of steps.
    const double steps = 2 + std::log2(static_cast<double>(product(lengths)));
    CHECK(std::sqrt(error / energy) <= 0.75 * std::sqrt(steps) * std::numeric_limits<Part>::epsilon());
  }

  Owned<pk_queue> queue_{nullptr, pk_queue_release};
  std::mt19937_64 random_{1};
};

void check_random_cases(Checker& checker, unsigned seed, int count, int64_t most_elements) {
  std::mt19937_64 random(seed);
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  for (int number = 0; number < count; ++number) {
    Case tried{.transform = static_cast<pk_fft_transform>(below(6)), .is_double = below(2) == 0};
    for (int64_t rank = 1 + below(3); rank > 0; --rank) {
      const int64_t room = std::max<int64_t>(most_elements / product(tried.shape) >> below(4 * rank), 1);
      const int64_t smooth = (1 + below(15)) << below(std::bit_width<uint64_t>(room));
      tried.shape.push_back(below(2) == 0 && smooth <= room ? smooth : 1 + below(room));
      tried.axes.push_back(static_cast<int32_t>(tried.axes.size()));
    }
    std::ranges::shuffle(tried.shape, random);
    std::ranges::shuffle(tried.axes, random);
    tried.axes.resize(below(2) == 0 ? 1 : 1 + below(std::ssize(tried.axes)));
    tried.layout = static_cast<Layout>(below(tried.from_real() || tried.to_real() ? 3 : 4));
    checker.check(tried);
  }
}

// Each takes another path through the kernel of a GPU. All but the first few wait for the long run on most devices.
const std::vector<Case>& block_cases() {
  static const std::vector<Case> cases = {
      {PK_FFT_FORWARD_FROM_REAL, {12, 64}, {0, 1}},
      {PK_FFT_INVERSE_TO_REAL, {5, 74}, {1}, true},
      {PK_FFT_INVERSE, {2304}, {0}, false, Layout::in_place},
      {PK_FFT_FORWARD, {70, 7}, {1}},
      {PK_FFT_INVERSE_FROM_REAL, {45, 3}, {0}, true},
      {PK_FFT_FORWARD_TO_REAL, {3, 51}, {1}, false, Layout::spread},
      {PK_FFT_FORWARD_FROM_REAL, {82, 5}, {0}},
      {PK_FFT_INVERSE_TO_REAL, {9, 20}, {1}, false, Layout::spread},
  };
  return cases;
}

bool is_software() {
  const std::string_view name = device_info().name;
  return device_info().kind == PK_DEVICE_SOFTWARE || name.starts_with("Stand-in") || name.starts_with("Test GPU");
}

}  // namespace

TEST_CASE("fft: every short length, of each kind" * only_if(is_cpu_backend)) {
  Checker checker;
  for (int64_t length = 1; length <= 140; ++length) {
    for (const pk_fft_transform transform : {PK_FFT_FORWARD, PK_FFT_FORWARD_FROM_REAL, PK_FFT_INVERSE_TO_REAL})
      checker.check({transform, {3, length}, {1}, length % 3 == 0});
  }
}

TEST_CASE("fft: random shapes, axes and layouts" * only_if(is_cpu_backend)) {
  Checker checker;
  check_random_cases(checker, 1, 150, 3000);
}

TEST_CASE("fft: lengths that take several passes" * only_if(is_cpu_backend)) {
  Checker checker("small");
  for (const int64_t length : {1031, 2 * 1031, 67 * 64, 3 * 5 * 7 * 11, 1 << 12}) {
    for (const pk_fft_transform transform : {PK_FFT_INVERSE, PK_FFT_INVERSE_FROM_REAL, PK_FFT_FORWARD_TO_REAL})
      checker.check({transform, {length}, {0}, false, transform == PK_FFT_INVERSE ? Layout::in_place : Layout::plain});
  }
}

TEST_CASE("fft: the kernel of a GPU") {
  Checker checker(is_cpu_backend() ? "gpu,small" : nullptr);
  const size_t count = is_software() ? 3 : block_cases().size();
  for (size_t index = 0; index < count; ++index) checker.check(block_cases()[index]);
}

TEST_CASE("fft, at length: the paths of a GPU's kernel" * doctest::test_suite("large")) {
  Checker checker(is_cpu_backend() ? "gpu" : nullptr);
  for (const Case& tried : block_cases()) checker.check(tried);
  for (const bool is_double : {false, true}) {
    for (const int64_t length : {1, 2, 16, 31 * 29, 1000, 1009, 4093, 4096, 6561, 8192, 8209, 67 * 512})
      checker.check({PK_FFT_FORWARD, {3, length}, {1}, is_double});
    checker.check({PK_FFT_INVERSE, {2048, 20}, {0}, is_double, Layout::in_place});
    checker.check({PK_FFT_FORWARD_FROM_REAL, {2, 8192}, {1}, is_double});
    checker.check({PK_FFT_INVERSE_TO_REAL, {2, 40000}, {1}, is_double});
  }
}

TEST_CASE("fft, at length: blocks that fill a multiprocessor" * doctest::test_suite("large")) {
  Checker checker(is_cpu_backend() ? "gpu" : nullptr);
  const int64_t units = device_info().compute_units != 0 ? device_info().compute_units : 32;
  checker.check({PK_FFT_FORWARD, {4096, 4 * units + 1}, {0}});
  checker.check({PK_FFT_INVERSE, {3375, 2 * units}, {0}, true});
  checker.check({PK_FFT_FORWARD_FROM_REAL, {units, 32768}, {1}});
  checker.check({PK_FFT_FORWARD_FROM_REAL, {units, 2 * 15625}, {1}});
  checker.check({PK_FFT_FORWARD, {units, 13 * 7 * 7 * 7 * 3}, {1}});
}

TEST_CASE("fft, at length: random shapes, axes and layouts" * doctest::test_suite("large")) {
  Checker checker;
  check_random_cases(checker, 2, is_cpu_backend() ? 400 : is_software() ? 10 : 80, 40000);
  if (!is_cpu_backend()) return;
  for (const char* traits : {"gpu", "gpu,small,wide"}) {
    Checker other(traits);
    check_random_cases(other, static_cast<unsigned>(std::strlen(traits)), 15, 20000);
  }
}

TEST_CASE("fft: bad requests are refused") {
  const Lengths shape = {4, 1};
  const Handle array = array_from(pk_array_create, queue(), pk_dtype{PK_DTYPE_COMPLEX64}, shape.data(), 2U);
  pk_array result = nullptr;
  const auto transform = [&](pk_fft_transform kind, pk_fft_options options, pk_array into = nullptr) {
    options.struct_size = sizeof options;
    return pk_array_fft(queue(), kind, array.get(), &options, into, &result);
  };
  const std::array<int32_t, 2> twice = {0, -2};
  const Lengths lengths = {0, 8};
  fails(transform(6, {}), PK_ERROR_INVALID_ARGUMENT, {"`transform` is 6"});
  fails(transform(PK_FFT_FORWARD, {.norm = 3}), PK_ERROR_INVALID_ARGUMENT, {"`norm` is 3"});
  fails(transform(PK_FFT_FORWARD, {.axis_count = 3}), PK_ERROR_OUT_OF_RANGE);
  fails(transform(PK_FFT_FORWARD, {.axes = twice.data(), .axis_count = 2}), PK_ERROR_INVALID_ARGUMENT, {"twice"});
  fails(transform(PK_FFT_FORWARD, {.lengths = lengths.data()}), PK_ERROR_INVALID_ARGUMENT, {"axis_count"});
  fails(transform(PK_FFT_FORWARD, {.lengths = lengths.data(), .axis_count = 2}), PK_ERROR_INVALID_ARGUMENT,
        {"length 0"});
  fails(transform(PK_FFT_FORWARD, {.lengths = &lengths[1], .axis_count = 1}, array.get()), PK_ERROR_INVALID_ARGUMENT,
        {"[4, 8]"});
  fails(transform(PK_FFT_INVERSE_TO_REAL, {}), PK_ERROR_INVALID_ARGUMENT, {"length 0"});
  fails(transform(PK_FFT_FORWARD_FROM_REAL, {}), PK_ERROR_INVALID_TYPE, {"complex64"});
  fails(pk_array_fft_frequencies(queue(), PK_DTYPE_INT32, 4, 1, 0, &result), PK_ERROR_INVALID_TYPE, {"int32"});
  fails(pk_array_fft_frequencies(queue(), PK_DTYPE_AUTO, 4, 0, 0, &result), PK_ERROR_INVALID_ARGUMENT, {"spacing"});
  CHECK(result == nullptr);
}

}  // namespace pk::test
