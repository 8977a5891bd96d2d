#include "array/task.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "polykern_runtime.hpp"

namespace pk::bench {
namespace {

pk_queue queue_for(const char* selector) {
  static std::map<std::string, pk_queue> queues;
  pk_queue& queue = queues[selector != nullptr ? selector : ""];
  if (queue != nullptr) return queue;
  pk_device device = nullptr;
  check(pk_device_open(selector, &device));
  check(pk_queue_create(device, &queue));
  check(pk_device_release(device));
  return queue;
}

pk_array_info info_of(pk_array array) {
  pk_array_info info{.struct_size = sizeof info};
  check(pk_array_get_info(array, &info));
  return info;
}

pk_dtype_info type_of(pk_dtype dtype) {
  pk_dtype_info info{.struct_size = sizeof info};
  check(pk_dtype_get_info(dtype, &info));
  return info;
}

pk_expression expression(const char* code) { return {.struct_size = sizeof(pk_expression), .code = code}; }

double number_in(const pk_value& value) {
  return value.kind == PK_VALUE_FLOAT ? value.real : static_cast<double>(value.integer);
}

}  // namespace

int64_t Task::size() const { return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()); }

Task Task::shrunk(int64_t limit) const {
  Task smaller = *this;
  while (smaller.size() > limit) {
    for (const int64_t longest = std::ranges::max(smaller.shape); int64_t& length : smaller.shape)
      length /= length == longest ? 2 : 1;
  }
  return smaller;
}

std::string Task::name() const {
  std::string lengths;
  for (const int64_t length : shape) lengths += (lengths.empty() ? "" : "x") + std::to_string(length);
  return operation + "/" + type + "/" + lengths + "/axis=" + std::to_string(axis) +
         (step != 1 ? "/step=" + std::to_string(step) : "") + (column_major ? "/column-major" : "");
}

template <class Function, class... Arguments>
Runner::Array Runner::made(Function function, const Arguments&... arguments) {
  pk_array array = nullptr;
  check(function(arguments..., &array));
  return {array, pk_array_release};
}

Runner::Runner(const char* selector, Task task)
    : task_(std::move(task)), queue_(queue_for(selector)), input_(input_of(task_.type, 1)) {
  if (task_.operation == "mask") mask_ = input_of("bool", 2);
  job_ = prepare();
  check(pk_queue_wait(queue_));
}

// Floats in [0, 1), integers from -10 to 10 as far as the type goes, and fair bools.
Runner::Array Runner::input_of(const std::string& type, uint64_t seed) const {
  pk_dtype dtype = PK_DTYPE_AUTO;
  check(pk_dtype_from_name(type.c_str(), &dtype));
  std::vector<int64_t> shape = task_.shape;
  shape.back() *= task_.step;
  if (task_.column_major) std::ranges::reverse(shape);
  Array array = made(pk_array_create, queue_, dtype, shape.data(), shape.size());
  pk_generator generator{seed, 0};
  const std::array bounds = {pk_value_int(type_of(dtype).kind == PK_VALUE_INT ? -10 : 0), pk_value_int(10)};
  check(type_of(dtype).kind == PK_VALUE_FLOAT
            ? pk_array_random_uniform(queue_, &generator, array.get())
            : pk_array_random_integers(queue_, &generator, bounds.data(), &bounds[1], array.get()));
  if (task_.column_major) array = made(pk_array_transpose, array.get(), nullptr, 0);
  return made(pk_array_slice, array.get(), -1, 0, INT64_MAX, task_.step);
}

std::function<void()> Runner::prepare_reduction() {
  static const pk_expression plus_one = expression("x + 1");
  const std::string& operation = task_.operation;
  const bool to_host = operation.ends_with("_to_host");
  const pk_reduction kind = operation.starts_with("sum") ? PK_REDUCE_SUM : PK_REDUCE_ARGMIN;
  const pk_reduce_options options{.struct_size = sizeof options,
                                  .axes = to_host ? nullptr : &task_.axis,
                                  .axis_count = 1,
                                  .map = operation.starts_with("sum_plus_one") ? &plus_one : nullptr};
  pk_array x = input_.get();
  if (to_host) {
    return [=, this] {
      pk_value value{};
      int64_t position = 0;
      check(pk_array_reduce_to_host(queue_, kind, x, &options, &value, &position));
      host_result_.assign(1, kind == PK_REDUCE_SUM ? number_in(value) : static_cast<double>(position));
    };
  }
  if (operation != "argmin_with_values")
    return [=, this] { result_ = made(pk_array_reduce, queue_, kind, x, &options, nullptr); };
  return [=, this] {
    pk_array values = nullptr;
    result_ = made(pk_array_find_extreme, queue_, kind, x, &options, &values);
    pk_array_release(values);
  };
}

std::function<void()> Runner::prepare() {
  const std::string& operation = task_.operation;
  if (operation.starts_with("sum") || operation.starts_with("argmin")) return prepare_reduction();
  pk_array x = input_.get();
  const int32_t axis = task_.axis;
  const pk_dtype dtype = info_of(x).dtype;
  const auto making = [this](const auto& make) { return std::function<void()>([=, this] { result_ = make(); }); };
  const auto in_place = [this](const auto& change) {
    return std::function<void()>([=, this] {
      check(change());
      result_ = input_;
    });
  };
  const auto reversed = [=] { return made(pk_array_flip, x, &axis, 1); };
  const auto copy = [this](const Array& view) { return made(pk_array_copy, queue_, view.get(), PK_DTYPE_AUTO); };
  const auto draw = [=, this](pk_array target) {
    if (type_of(dtype).kind != PK_VALUE_FLOAT)
      return pk_array_random_integers(queue_, &generator_, nullptr, nullptr, target);
    return (task_.operation.starts_with("randn") ? pk_array_random_normal : pk_array_random_uniform)(
        queue_, &generator_, target);
  };
  static const pk_expression odd = expression("x % 2 != 0");
  static const pk_expression above_half = expression("x > 0.5f");
  static const pk_expression sine = expression("sinf(x)");
  static const pk_sort_options by_sine{.struct_size = sizeof by_sine, .key = &sine};
  const pk_expression* predicate = dtype == PK_DTYPE_BOOL ? nullptr : &odd;
  const pk_index mask{.kind = PK_INDEX_ARRAY, .array = mask_.get()};
  const std::vector<int32_t> order = permutation(task_.shape.size());

  const std::map<std::string, std::function<void()>> jobs = {
      {"copy", making([=, this] { return copy(input_); })},
      {"reverse", making([=] { return copy(reversed()); })},
      {"transpose", making([=] { return copy(made(pk_array_transpose, x, order.data(), order.size())); })},
      {"scan", making([=, this] { return made(pk_array_scan, queue_, PK_REDUCE_SUM, x, axis, nullptr, nullptr); })},
      {"sort", making([=, this] { return made(pk_array_sort, queue_, x, axis, nullptr, nullptr); })},
      {"sort_by_sine", making([=, this] { return made(pk_array_sort, queue_, x, axis, &by_sine, nullptr); })},
      {"find_all", making([=, this] { return made(pk_array_find_all, queue_, x, predicate); })},
      {"select", making([=, this] { return made(pk_array_select, queue_, x, &above_half); })},
      {"mask", making([=, this] { return made(pk_array_get, queue_, x, &mask, 1); })},
      {"matmul", making([=, this] { return made(pk_array_matmul, queue_, x, x, nullptr); })},
      {"map", making([=, this] {
         const pk_value operand = pk_value_array(x);
         const pk_expression twice{.struct_size = sizeof twice,
                                   .code = "x * 2 + 1",
                                   .operands = &operand,
                                   .operand_count = 1,
                                   .dtype = dtype};
         return made(pk_array_map, queue_, &twice, nullptr);
       })},
      {"fill", in_place([=, this] {
         const pk_value zero = pk_value_int(0);
         return pk_array_assign(queue_, x, &zero);
       })},
      {"reverse_in_place", in_place([=, this] {
         const Array view = reversed();
         const pk_value value = pk_value_array(view.get());
         return pk_array_assign(queue_, x, &value);
       })},
      {"find_first",
       [=, this] {
         int64_t position = 0;
         check(pk_array_find_first(queue_, x, predicate, &position));
         host_result_.assign(1, static_cast<double>(position));
       }},
      {"read_ten", [=, this] {
         host_result_.clear();
         for (int64_t position = 0; position < 10; ++position) {
           pk_value value{};
           check(pk_array_read_element(queue_, x, position, &value));
           host_result_.push_back(number_in(value));
         }
       }}};
  if (!operation.starts_with("rand")) return jobs.at(operation);
  if (operation.ends_with("_in_place")) return in_place([=] { return draw(x); });
  return making([=, this] {
    const Array fresh = made(pk_array_create, queue_, dtype, task_.shape.data(), task_.shape.size());
    check(draw(fresh.get()));
    return fresh;
  });
}

void Runner::run() {
  result_.reset();
  job_();
  check(pk_queue_wait(queue_));
}

std::vector<double> Runner::download(const Array& array) const {
  if (array == nullptr) return {};
  std::vector<float> values(info_of(array.get()).size);
  check(
      pk_array_read(queue_, made(pk_array_copy, queue_, array.get(), PK_DTYPE_FLOAT32).get(), values.data(), nullptr));
  return {values.begin(), values.end()};
}

void Runner::verify() {
  const std::vector<double> input = download(input_);
  run();
  const std::vector<double> actual = result_ != nullptr ? download(result_) : host_result_;
  const pk_dtype_info type = type_of(info_of(input_.get()).dtype);
  if (task_.operation.starts_with("rand")) {
    const double square =
        std::inner_product(actual.begin(), actual.end(), actual.begin(), 0.0) / static_cast<double>(actual.size());
    const double expected = task_.operation.starts_with("randn") ? 1
                            : type.kind == PK_VALUE_FLOAT        ? 1.0 / 3
                                                                 : 0x1p126 / 3;
    if (!(std::abs(square / expected - 1) < 0.1))
      throw std::runtime_error("the random numbers have the wrong mean square");
    return;
  }
  const double tolerance = std::max(type.epsilon, 1e-5);
  const auto is_close = [&](double a, double b) { return std::abs(a - b) <= tolerance * std::max(std::abs(b), 1.0); };
  if (!std::ranges::equal(actual, reference(task_, input, download(mask_)), is_close))
    throw std::runtime_error("the result is wrong");
}

std::function<void()> Runner::plain_copy() {
  run();
  const auto bytes_of = [](const Array& array) {
    const pk_array_info info = info_of(array.get());
    return info.size * type_of(info.dtype).size;
  };
  // Whole sectors are read, however few of their elements count.
  const int64_t size = (bytes_of(input_) * (task_.column_major ? 1 : task_.step) + bytes_of(result_)) / 2 / 16 * 16;
  pk_device device = nullptr;
  check(pk_queue_get_device(queue_, &device));
  pk_buffer created = nullptr;
  const pk_status status = pk_buffer_create(device, PK_MEMORY_DEVICE, 2 * size, &created);
  pk_device_release(device);
  check(status);
  return [this, size, buffer = std::shared_ptr<pk_buffer_t>(created, pk_buffer_release)] {
    check(pk_buffer_copy(queue_, buffer.get(), size, buffer.get(), 0, size));
    check(pk_queue_wait(queue_));
  };
}

}  // namespace pk::bench
