// Reductions and scans.
#include <algorithm>
#include <numeric>

#include "arrays.hpp"

using namespace pk::test;

namespace {

constexpr long double nan_value = NAN;

// Products of 2 x 2 matrices of bytes, packed into 32 bits. They don't commute, and wrap.
constexpr const char* matrix_product = R"(
  unsigned entry(unsigned a, unsigned b, int row, int column) {
    return ((a >> 16 * row) * (b >> 8 * column) + (a >> (16 * row + 8)) * (b >> (16 + 8 * column))) % 256 << (16 * row + 8 * column);
  })";

uint32_t multiply_matrices(uint32_t a, uint32_t b) {
  std::array<uint8_t, 4> left{}, right{}, product{};
  std::memcpy(left.data(), &a, 4);
  std::memcpy(right.data(), &b, 4);
  for (size_t cell = 0; cell < 4; ++cell)
    product.at(cell) = left.at(cell & 2) * right.at(cell & 1) + left.at(cell | 1) * right.at(cell | 2);
  std::memcpy(&a, product.data(), 4);
  return a;
}

// One operator, with data on which its results are exact in any order.
struct Case {
  pk_reduction kind;
  Host input;
  pk_dtype result;
  Number start;
  pk_reduce_options options{.struct_size = sizeof options};

  Case(Trial& trial, pk_reduction chosen, const Lengths& shape)
      : kind(chosen), input(data(trial, chosen, shape)), result(input.dtype) {
    const bool is_unsigned = result >= PK_DTYPE_UINT8 && result <= PK_DTYPE_UINT64;
    if (kind <= PK_REDUCE_PRODUCT && is_exact(result)) result = is_unsigned ? PK_DTYPE_UINT64 : PK_DTYPE_INT64;
    if (kind == PK_REDUCE_ANY || kind == PK_REDUCE_ALL) result = PK_DTYPE_BOOL;
    if (kind == PK_REDUCE_COUNT) result = PK_DTYPE_INT64;
    start = kind == PK_REDUCE_PRODUCT || kind == PK_REDUCE_ALL ? 1 : 0;
    const bool needs_initial = kind == PK_REDUCE_MIN || kind == PK_REDUCE_MAX || kind == PK_REDUCE_AND;
    if (kind == PK_REDUCE_CUSTOM) {
      options.combine = "entry(a, b, 0, 0) | entry(a, b, 0, 1) | entry(a, b, 1, 0) | entry(a, b, 1, 1)";
      options.preamble = matrix_product;
      options.identity = pk_value_int(0x01000001);
      options.initial = pk_value_int(0x01020305);
    } else if (needs_initial || trial.below(3) == 0) {
      options.initial = pk_value_int(kind == PK_REDUCE_MAX ? 0 : 7);
    }
    if (options.initial.kind != PK_VALUE_NONE) start = rounded(options.initial.integer, result);
  }

  static Host data(Trial& trial, pk_reduction kind, const Lengths& shape) {
    // With an odd determinant, a long product does not decay to zero.
    if (kind == PK_REDUCE_CUSTOM)
      return {PK_DTYPE_UINT32, shape, [&](const Lengths&) { return (trial.below(1LL << 32) | 0x01000001) & ~0x100; }};
    pk_dtype dtype = trial.any_type();
    while (kind >= PK_REDUCE_AND && kind <= PK_REDUCE_XOR && !is_exact(dtype)) dtype = trial.any_type();
    if (kind != PK_REDUCE_PRODUCT) return trial.numbers(dtype, shape);
    const long double other = dtype == PK_DTYPE_BOOL || (dtype >= PK_DTYPE_UINT8 && dtype <= PK_DTYPE_UINT64) ? 1 : -1;
    return {dtype, shape, [&](const Lengths&) { return trial.below(2) == 0 ? 1 : other; }};
  }

  Number combine(Number a, Number b) const {
    const auto x = static_cast<int64_t>(a.real());
    const auto y = static_cast<int64_t>(b.real());
    const bool holds = b != Number();
    switch (kind) {
      case PK_REDUCE_SUM:
        return a + b;
      case PK_REDUCE_PRODUCT:
        return a * b;
      case PK_REDUCE_MIN:
        return sorts_before(b, a) ? b : a;
      case PK_REDUCE_MAX:
        return sorts_before(a, b) ? b : a;
      case PK_REDUCE_AND:
        return x & y;
      case PK_REDUCE_OR:
        return x | y;
      case PK_REDUCE_XOR:
        return x ^ y;
      case PK_REDUCE_ANY:
        return x != 0 || holds;
      case PK_REDUCE_ALL:
        return x != 0 && holds;
      case PK_REDUCE_COUNT:
        return x + (holds ? 1 : 0);
      default:
        return multiply_matrices(x, y);
    }
  }
};

pk_reduction any_operator(Trial& trial) {
  return trial.one_of<pk_reduction>(
      {PK_REDUCE_SUM, PK_REDUCE_CUSTOM, static_cast<pk_reduction>(trial.below(PK_REDUCE_CUSTOM))});
}

Axes any_axes(Trial& trial, size_t rank) {
  Axes axes;
  for (int32_t axis = 0; axis < static_cast<int32_t>(rank); ++axis) {
    if (trial.below(2) == 0 || (axes.empty() && axis + 1U == rank)) axes.push_back(axis);
  }
  return axes;
}

// What `summary` makes of the elements that each result covers, in row-major order. The axes are kept.
Host summarise(const Host& input, const Axes& axes, pk_dtype dtype,
               const std::function<Number(const std::vector<Number>&)>& summary) {
  Lengths kept = input.shape;
  for (const int32_t axis : axes) kept[axis] = 1;
  std::vector<std::vector<Number>> lines(count_of(kept));
  size_t next = 0;
  const Host visited(PK_DTYPE_BOOL, input.shape, [&](const Lengths& index) {
    int64_t line = 0;
    for (size_t axis = 0; axis < kept.size(); ++axis) line = line * kept[axis] + index[axis] % kept[axis];
    return lines[line].emplace_back(input.values[next++]);
  });
  next = 0;
  return {dtype, kept, [&](const Lengths&) { return summary(lines[next++]); }};
}

pk_reduce_options over(const Axes& axes, pk_reduce_options options = {.struct_size = sizeof(pk_reduce_options)}) {
  options.flags = PK_REDUCE_KEEP_AXES;
  options.axes = axes.data();
  options.axis_count = axes.size();
  return options;
}

void check_reduction(Trial& trial, const Case& each, const Axes& axes) {
  CAPTURE(each.kind);
  CAPTURE(describe(each.input.shape));
  const pk_reduce_options options = over(axes, each.options);
  trial.expect(made(pk_array_reduce, trial.queue(), each.kind, trial.upload_anyhow(each.input), &options, nullptr),
               summarise(each.input, axes, each.result, [&](const std::vector<Number>& line) {
                 Number state = each.start;
                 for (const Number value : line) state = each.combine(state, value);
                 return state;
               }));
}

void check_scan(Trial& trial, Case each, int32_t axis) {
  CAPTURE(each.kind);
  CAPTURE(axis);
  const Host& input = each.input;
  each.options.flags = trial.one_of<uint64_t>({0, 0, PK_SCAN_EXCLUSIVE, PK_SCAN_BOTH_ENDS});
  Lengths shape = input.shape;
  if (each.options.flags == PK_SCAN_BOTH_ENDS) ++shape[axis];
  const int64_t inner = count_of({shape.begin() + axis + 1, shape.end()});
  std::vector<Number> states(inner);
  int64_t position = 0;
  const Host expected(each.result, shape, [&](const Lengths& index) {
    Number& state = states[position++ % inner];
    const Number before = index[axis] == 0 ? each.start : state;
    state = each.combine(before, input.at(index));
    return each.options.flags != 0 ? before : state;
  });
  const Array array = trial.upload_anyhow(input);
  if (input.dtype != each.result || shape != input.shape || trial.below(2) == 0) {
    return trial.expect(made(pk_array_scan, trial.queue(), each.kind, array, axis, &each.options, nullptr), expected);
  }
  ok(pk_array_scan(trial.queue(), each.kind, array, axis, &each.options, array, nullptr));
  trial.expect(array, expected);
}

pk_value to_host(const Trial& trial, pk_reduction kind, const Array& array, int64_t* position = nullptr) {
  pk_value value{};
  ok(pk_array_reduce_to_host(trial.queue(), kind, array, nullptr, &value, position));
  return value;
}

}  // namespace

ARRAY_PROPERTY("a reduction over any axes is the serial one", 10) {
  const Lengths shape = trial.shape_up_to(trial.thorough() ? 300000 : 60000);
  const pk_reduction kind = any_operator(trial);
  const Case each(trial, kind, shape);
  check_reduction(trial, each, any_axes(trial, shape.size()));
}

ARRAY_PROPERTY("extremes are found at their first position", 4) {
  Host input = trial.numbers(trial.any_type(), trial.shape_up_to(100000), 100);
  if (!is_exact(input.dtype)) input.values[trial.below(input.values.size())] = nan_value;
  const Axes axes = any_axes(trial, input.shape.size());
  const bool highest = trial.below(2) == 0;
  const auto find = [&](const std::vector<Number>& line) {
    return std::ranges::min_element(line, [&](Number a, Number b) {
      return !std::isnan(b.real()) && (std::isnan(a.real()) || (highest ? sorts_before(b, a) : sorts_before(a, b)));
    });
  };
  const pk_reduce_options options = over(axes);
  pk_array values = nullptr;
  const Array positions = made(pk_array_find_extreme, trial.queue(), highest ? PK_REDUCE_ARGMAX : PK_REDUCE_ARGMIN,
                               trial.upload_anyhow(input), &options, &values);
  trial.expect(Array(values), summarise(input, axes, input.dtype, [&](const auto& line) { return *find(line); }));
  trial.expect(positions,
               summarise(input, axes, PK_DTYPE_INT64, [&](const auto& line) { return find(line) - line.begin(); }));
}

ARRAY_PROPERTY("means and variances are accurate beside a large mean", 2) {
  const Host input(PK_DTYPE_FLOAT32, trial.shape_up_to(100000),
                   [&](const Lengths&) { return 1000 + trial.below(1000) / 100.0L; });
  const Axes axes = any_axes(trial, input.shape.size());
  const auto mean = [](const std::vector<Number>& line) {
    return std::reduce(line.begin(), line.end()) / Number(line.size());
  };
  const Array array = trial.upload_anyhow(input);
  pk_reduce_options options = over(axes);
  trial.expect(made(pk_array_reduce, trial.queue(), PK_REDUCE_MEAN, array, &options, nullptr),
               summarise(input, axes, PK_DTYPE_FLOAT32, mean), 4);
  options.correction = 0.5;
  trial.expect(made(pk_array_reduce, trial.queue(), PK_REDUCE_DEVIATION, array, &options, nullptr),
               summarise(input, axes, PK_DTYPE_FLOAT32,
                         [&](const std::vector<Number>& line) {
                           const Number centre = mean(line);
                           long double squares = 0;
                           for (const Number value : line) squares += norm(value - centre);
                           return std::sqrt(squares / (line.size() - 0.5L));
                         }),
               1000);
}

ARRAY_PROPERTY("a scan along any axis is the serial one", 10) {
  // Lines of many tiles take the longest to compile, and have the next test.
  const Lengths shape = trial.shape_up_to(trial.thorough() ? 300000 : 500);
  const pk_reduction kind = any_operator(trial);
  const Case each(trial, kind, shape);
  check_scan(trial, each,
             trial.below(2) == 0 ? std::ranges::max_element(shape) - shape.begin() : trial.below(shape.size()));
}

ARRAY_PROPERTY("a scan over many tiles keeps its operands' order", 4) {
  const int64_t columns = trial.one_of<int64_t>({1, 1, 3, 40});
  check_scan(trial,
             Case(trial, PK_REDUCE_CUSTOM, {(trial.thorough() ? 400000 : 140000) / columns + trial.below(9), columns}),
             0);
}

TEST_CASE("array, at length: long rows that start between vectors are reduced" * doctest::test_suite("large")) {
  Trial trial("gpu", 1, true);
  for (const pk_reduction kind : {PK_REDUCE_SUM, PK_REDUCE_SUM, PK_REDUCE_SUM, PK_REDUCE_COUNT, PK_REDUCE_CUSTOM})
    check_reduction(trial, Case(trial, kind, {9, 2001 + 2 * trial.below(9000)}), {1});
  // Each row's least element is one of its first, or its last.
  const Host host(PK_DTYPE_INT8, {20, 2001}, [](const Lengths& index) { return (index[1] + 1) % 2001 != index[0]; });
  const Axes last = {1};
  const pk_reduce_options options = over(last);
  trial.expect(made(pk_array_reduce, trial.queue(), PK_REDUCE_ARGMIN, trial.upload(host), &options, nullptr),
               {PK_DTYPE_INT64, {20, 1}, [](const Lengths& index) { return (index[0] + 2000) % 2001; }});
  trial.expect(made(pk_array_reduce, trial.queue(), PK_REDUCE_SUM, trial.upload(host), &options, nullptr),
               {PK_DTYPE_INT64, {20, 1}, [](const Lengths&) { return 2000; }});
}

TEST_CASE("array, at length: one- and two-byte types are reduced without harm to their neighbours" *
          doctest::test_suite("large")) {
  Trial trial("gpu", 1, true);
  for (const pk_dtype dtype : {PK_DTYPE_BOOL, PK_DTYPE_INT8, PK_DTYPE_INT16}) {
    for (const pk_reduction kind : {PK_REDUCE_XOR, PK_REDUCE_MAX}) {
      for (const auto& [shape, axes] :
           {std::pair<Lengths, Axes>{{1000, 64}, {0}}, {{1000, 64}, {1}}, {{65, 33, 17}, {0, 2}}}) {
        Case each(trial, kind, {});
        each.input = {dtype, shape, [&](const Lengths&) { return trial.below(2); }};
        each.result = dtype;
        each.start = rounded(each.options.initial.integer, dtype);
        check_reduction(trial, each, axes);
      }
    }
  }
}

ARRAY_EXAMPLE("a job that is like an earlier one takes its own operands and options") {
  constexpr int64_t n = 40000;
  const Host host = trial.numbers(PK_DTYPE_INT64, {n + 8});
  const Array x = trial.upload(host);
  for (const int64_t first : {0, 2, 4, 1, 6, 0}) {
    CAPTURE(first);
    const Array part = slice(x, first, first + n);
    const Number sum = std::reduce(&host.values[first], &host.values[first + n]);
    pk_reduce_options options{.struct_size = sizeof options};
    if (first == 6) options.initial = pk_value_int(6);
    pk_value total{};
    ok(pk_array_reduce_to_host(trial.queue(), PK_REDUCE_SUM, part, &options, &total, nullptr));
    CHECK(total.integer == sum.real() + options.initial.integer);
    const Array sums = made(pk_array_scan, trial.queue(), PK_REDUCE_SUM, part, 0, &options, nullptr);
    ok(pk_array_map(trial.queue(), Code("x + y", {pk_value_array(sums), pk_value_int(first)}), sums, nullptr));
    trial.expect(slice(sums, -1, n), {PK_DTYPE_INT64, {sum + Number(options.initial.integer + first)}});
  }
}

ARRAY_EXAMPLE("transposed and broadcast views are reduced as their copies are") {
  const Host host = trial.numbers(PK_DTYPE_INT64, {70, 130});
  const Host turned(host.dtype, {130, 70}, [&](const Lengths& index) { return host.at({index[1], index[0]}); });
  const Host spread(host.dtype, {3, 130, 70}, [&](const Lengths& index) { return turned.at(index); });
  const Array view = made(pk_array_transpose, trial.upload(host), nullptr, 0);
  const auto check = [&](const Array& array, const Host& expected, const Axes& axes) {
    const pk_reduce_options options = over(axes);
    trial.expect(
        made(pk_array_reduce, trial.queue(), PK_REDUCE_SUM, array, &options, nullptr),
        summarise(expected, axes, host.dtype, [](const auto& line) { return std::reduce(line.begin(), line.end()); }));
  };
  check(view, turned, {1});
  check(made(pk_array_broadcast, view, spread.shape.data(), 3), spread, {0, 1});
}

ARRAY_EXAMPLE("float sums and scans have no long chain") {
  constexpr int64_t n = 5000000;
  const pk_value tenth = pk_value_float(0.1);
  const Array x = made(pk_array_full, trial.queue(), PK_DTYPE_FLOAT32, &n, 1, &tenth);
  CHECK(to_host(trial, PK_REDUCE_SUM, x).real == doctest::Approx(n * double{0.1F}).epsilon(1e-6));
  pk_value last{};
  ok(pk_array_read_element(trial.queue(), made(pk_array_scan, trial.queue(), PK_REDUCE_SUM, x, 0, nullptr, nullptr), -1,
                           &last));
  CHECK(last.real == doctest::Approx(n * double{0.1F}).epsilon(5e-6));
}

ARRAY_EXAMPLE("reductions handle no elements, NaN, infinity and fused maps") {
  const Array x = trial.upload({PK_DTYPE_FLOAT32, {3, INFINITY, nan_value, -1, nan_value}});
  CHECK(to_host(trial, PK_REDUCE_SUM, slice(x, 0, 0)).real == 0);
  CHECK(to_host(trial, PK_REDUCE_SUM, slice(x, 0, 2)).real == INFINITY);
  CHECK(std::isnan(to_host(trial, PK_REDUCE_MIN, x).real));
  int64_t position = 0;
  CHECK(std::isnan(to_host(trial, PK_REDUCE_ARGMIN, x, &position).real));
  CHECK(position == 2);
  const Array endless = trial.upload({PK_DTYPE_FLOAT32, {300}, [](const Lengths&) { return INFINITY; }});
  CHECK(to_host(trial, PK_REDUCE_ARGMIN, endless, &position).real == INFINITY);
  CHECK(position == 0);

  const Array bytes = trial.upload({PK_DTYPE_UINT8, {200, 100, 250}});
  const Array column = trial.upload({PK_DTYPE_INT32, {2, 1}, [](const Lengths& index) { return index[0]; }});
  const Code product("x * y + z", {pk_value_array(column), pk_value_int(1)});
  const Axes last = {-1};
  const pk_reduce_options options{.struct_size = sizeof options, .axes = last.data(), .axis_count = 1, .map = product};
  trial.expect(made(pk_array_reduce, trial.queue(), PK_REDUCE_SUM, bytes, &options, nullptr),
               {PK_DTYPE_INT64, {3, 553}});

  const Code asserting("assert(x > 0), x");
  const pk_reduce_options faulty{.struct_size = sizeof faulty, .map = asserting};
  pk_array result = nullptr;
  fails(pk_array_scan(trial.queue(), PK_REDUCE_SUM, bytes, 0, &faulty, nullptr, &result), PK_ERROR_COMPILE,
        {"may assert"});
}
