// Arrays. Include <polykern/polykern.hpp> for it.
#ifndef POLYKERN_CPP_ARRAY_HPP
#define POLYKERN_CPP_ARRAY_HPP

#include <polykern/cpp/queue.hpp>

#include <complex>
#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace pk {

template <class T>
constexpr pk_dtype dtype_of() {
  constexpr uint32_t kind = detail::kind_of<T>();
  constexpr size_t size = sizeof(T);
  if constexpr (kind == PK_TYPE_INT) {
    return size == 1 ? PK_DTYPE_INT8 : size == 2 ? PK_DTYPE_INT16 : size == 4 ? PK_DTYPE_INT32 : PK_DTYPE_INT64;
  } else if constexpr (kind == PK_TYPE_UINT) {
    return size == 1 ? PK_DTYPE_UINT8 : size == 2 ? PK_DTYPE_UINT16 : size == 4 ? PK_DTYPE_UINT32 : PK_DTYPE_UINT64;
  } else if constexpr (kind == PK_TYPE_BOOL) {
    return PK_DTYPE_BOOL;
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return size == 4 ? PK_DTYPE_FLOAT32 : PK_DTYPE_FLOAT64;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "no array has elements of this type");
    return size == 8 ? PK_DTYPE_COMPLEX64 : PK_DTYPE_COMPLEX128;
  }
}

// An operand: an array, which it borrows, or a number, which takes the other operands' type where its kind allows.
struct Value : pk_value {
  Value(const Array& operand);
  Value(std::complex<double> number) : pk_value(pk_value_complex(number.real(), number.imag())) {}
  Value(std::complex<float> number) : Value(std::complex<double>(number)) {}

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Value(T number)
      : pk_value(std::is_same_v<T, bool>       ? pk_value_bool(static_cast<uint32_t>(number))
                 : std::is_floating_point_v<T> ? pk_value_float(static_cast<double>(number))
                 : std::is_signed_v<T>         ? pk_value_int(static_cast<int64_t>(number))
                                               : pk_value_uint(static_cast<uint64_t>(number))) {}
};

using Shape = std::vector<int64_t>;

// An array, and the queue that works on it. Results get that queue too.
class Array : public detail::Handle<pk_array, pk_array_release> {
 public:
  Array() = default;
  Array(Adopt, Queue queue, pk_array handle) : Handle(adopt, handle), queue_(std::move(queue)) {}

  // Calls a function of array.h that takes a queue, `arguments`, and a place for its result.
  template <class Function, class... Arguments>
  static Array make(const Queue& queue, Function function, Arguments... arguments) {
    return {adopt, queue, detail::result_of<pk_array>(function, queue.get(), arguments...)};
  }

  // From a vector, an array or a span.
  template <class Values>
  static Array from_host(const Queue& queue, const Values& values) {
    const auto length = static_cast<int64_t>(std::size(values));
    return make(queue, pk_array_from_host, dtype_of<std::decay_t<decltype(*std::data(values))>>(), &length, 1U,
                std::data(values), nullptr);
  }

  template <class T>
  static Array wrap(const Queue& queue, const Buffer<T>& buffer) {
    const auto length = static_cast<int64_t>(buffer.size());
    return {adopt, queue,
            detail::result_of<pk_array>(pk_array_wrap, buffer.get(), 0U, dtype_of<T>(), &length, nullptr, 1U)};
  }

  template <class T>
  static Array full(const Queue& queue, const Shape& shape, T value) {
    const Value filling(value);
    return make(queue, pk_array_full, dtype_of<T>(), shape.data(), count_of(shape), &filling);
  }

  template <class T>
  static Array arange(const Queue& queue, T start, T stop, T step = 1) {
    const Value values[] = {start, stop, step};
    return make(queue, pk_array_arange, dtype_of<T>(), &values[0], &values[1], &values[2]);
  }

  static Array apply(const Queue& queue, pk_function function, std::initializer_list<Value> operands) {
    return make(queue, pk_array_apply, function, operands.begin(), count_of(operands), nullptr);
  }

  // Evaluates C++ code in one pass. It calls the operands x, y, z and w, or by `names`, such as "a, x, y". The result
  // has the type of the code's value, as pk_expression describes it, unless `dtype` names another.
  static Array map(const Queue& queue, const std::string& code, std::initializer_list<Value> operands,
                   const char* names = nullptr, pk_dtype dtype = PK_DTYPE_DEDUCED) {
    auto expression = detail::sized<pk_expression>();
    expression.dtype = dtype;
    expression.code = code.c_str();
    expression.names = names;
    expression.operands = operands.begin();
    expression.operand_count = count_of(operands);
    return make(queue, pk_array_map, &expression, nullptr);
  }

  const Queue& queue() const { return queue_; }
  pk_array_info info() const { return detail::info_of<pk_array_info>(pk_array_get_info, get()); }
  pk_dtype dtype() const { return info().dtype; }
  int64_t size() const { return info().size; }
  Shape shape() const {
    const pk_array_info known = info();
    return Shape(known.shape, known.shape + known.rank);
  }

  // Waits, and gives the elements in row-major order, converted to T.
  template <class T>
  std::vector<T> read() const {
    const Array source = dtype() == dtype_of<T>() ? *this : copy(dtype_of<T>());
    return detail::read_vector<T>(static_cast<uint64_t>(size()), [&](T* values, uint64_t) {
      check(pk_array_read(queue_.get(), source.get(), values, nullptr));
    });
  }

  // The same, for an array of one element.
  template <class T>
  T item() const {
    return reshape({}).read<T>()[0];
  }

  Array slice(int32_t axis, int64_t start, int64_t stop, int64_t step = 1) const {
    return {adopt, queue_, detail::result_of<pk_array>(pk_array_slice, get(), axis, start, stop, step)};
  }
  Array transpose() const {
    return {adopt, queue_, detail::result_of<pk_array>(pk_array_transpose, get(), nullptr, 0U)};
  }
  Array reshape(const Shape& shape) const {
    return make(queue_, pk_array_reshape, get(), shape.data(), count_of(shape), uint32_t{PK_COPY_IF_NEEDED});
  }
  Array copy(pk_dtype dtype = PK_DTYPE_AUTO) const { return make(queue_, pk_array_copy, get(), dtype); }
  void assign(const Value& value) const { check(pk_array_assign(queue_.get(), get(), &value)); }

  // Over all axes, or over one.
  Array reduce(pk_reduction reduction) const {
    return make(queue_, pk_array_reduce, reduction, get(), nullptr, nullptr);
  }
  Array reduce(pk_reduction reduction, int32_t axis) const {
    auto options = detail::sized<pk_reduce_options>();
    options.axes = &axis;
    options.axis_count = 1;
    return make(queue_, pk_array_reduce, reduction, get(), &options, nullptr);
  }
  Array scan(pk_reduction reduction, int32_t axis = -1) const {
    return make(queue_, pk_array_scan, reduction, get(), axis, nullptr, nullptr);
  }
  Array sort(int32_t axis = -1) const { return make(queue_, pk_array_sort, get(), axis, nullptr, nullptr); }
  Array matmul(const Array& right) const { return make(queue_, pk_array_matmul, get(), right.get(), nullptr); }

  Array operator-() const { return apply(queue_, PK_FUNCTION_NEGATIVE, {*this}); }

 private:
  template <class Items>
  static uint32_t count_of(const Items& items) {
    return static_cast<uint32_t>(items.size());
  }

  Queue queue_;
};

static_assert(sizeof(Value) == sizeof(pk_value), "a list of them is passed to C as it is");

inline Value::Value(const Array& operand) : pk_value(pk_value_array(operand.get())) {}

// These work on the queue of the first array.
#define PK_ARRAY_OPERATOR(symbol, function)                                                                   \
  inline Array operator symbol(const Array& left, const Value& right) {                                       \
    return Array::apply(left.queue(), function, {left, right});                                               \
  }                                                                                                           \
  template <class Number,                                                                                     \
            class = std::enable_if_t<std::is_convertible_v<Number, Value> && !std::is_same_v<Number, Array>>> \
  Array operator symbol(const Number& left, const Array& right) {                                             \
    return Array::apply(right.queue(), function, {left, right});                                              \
  }
PK_ARRAY_OPERATOR(+, PK_FUNCTION_ADD)
PK_ARRAY_OPERATOR(-, PK_FUNCTION_SUBTRACT)
PK_ARRAY_OPERATOR(*, PK_FUNCTION_MULTIPLY)
PK_ARRAY_OPERATOR(/, PK_FUNCTION_DIVIDE)
#undef PK_ARRAY_OPERATOR

}  // namespace pk

#endif
