// Polykern for C++17 and later: handles that release themselves, exceptions, and typed buffers and launches.
//
// It is a header alone, over polykern.h and array.h, whose rules hold here too. A copy of an object refers to the same
// thing, and the last copy releases it. A failure throws pk::Error. For any other C function, pass get() and wrap the
// call in pk::check.
#ifndef POLYKERN_POLYKERN_HPP
#define POLYKERN_POLYKERN_HPP

#include <polykern/array.h>
#include <polykern/polykern.h>

#include <array>
#include <chrono>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace pk {

class Error : public std::runtime_error {
 public:
  Error(pk_code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  pk_code code() const noexcept { return code_; }

 private:
  pk_code code_;
};

inline void check(pk_status status) {
  if (status != nullptr) throw Error(pk_status_code(status), pk_status_message(status));
}

// Marks a constructor that takes over a C handle.
inline constexpr struct Adopt {
} adopt;

class Array;

namespace detail {

// Calls a C function whose last parameter is its result.
template <class Result, class Function, class... Arguments>
Result result_of(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

template <class Sized>
Sized sized() {
  Sized value{};
  value.struct_size = sizeof value;
  return value;
}

template <class Info, class Function, class Subject>
Info info_of(Function function, Subject subject) {
  auto info = sized<Info>();
  check(function(subject, &info));
  return info;
}

template <class Raw, pk_status (*release)(Raw)>
class Handle {
 public:
  Handle() = default;
  Handle(Adopt, Raw handle) : handle_(handle, release) {}

  Raw get() const noexcept { return handle_.get(); }
  explicit operator bool() const noexcept { return get() != nullptr; }

 protected:
  template <class Function, class... Arguments>
  void create(Function function, Arguments... arguments) {
    handle_.reset(result_of<Raw>(function, arguments...), release);
  }

 private:
  std::shared_ptr<std::remove_pointer_t<Raw>> handle_;
};

template <class T>
uint64_t bytes_of(uint64_t count) {
  if (count >= PK_WHOLE_SIZE / sizeof(T)) {
    throw Error(PK_ERROR_OUT_OF_RANGE, std::to_string(count) + " elements are more than any buffer holds");
  }
  return count * sizeof(T);
}

// The PK_TYPE_* of a number or an enumeration, else PK_TYPE_STRUCT. Bytes have no type.
template <class T>
constexpr uint32_t kind_of() {
  if constexpr (std::is_same_v<T, std::byte>) return PK_TYPE_OPAQUE;
  if constexpr (std::is_enum_v<T> && !std::is_same_v<T, std::byte>) return kind_of<std::underlying_type_t<T>>();
  if (!std::is_arithmetic_v<T> || sizeof(T) > sizeof(uint64_t)) return PK_TYPE_STRUCT;
  if (std::is_same_v<T, bool>) return PK_TYPE_BOOL;
  if (std::is_floating_point_v<T>) return PK_TYPE_FLOAT;
  return std::is_signed_v<T> ? PK_TYPE_INT : PK_TYPE_UINT;
}

// Has `fill` write the elements. A std::vector<bool> has no such storage of its own.
template <class T, class Fill>
std::vector<T> read_vector(uint64_t count, Fill fill) {
  if constexpr (std::is_same_v<T, bool>) {
    const auto values = std::make_unique<bool[]>(count);
    fill(values.get(), count);
    return std::vector<bool>(values.get(), values.get() + count);
  } else {
    std::vector<T> values(count);
    fill(values.data(), count);
    return values;
  }
}

inline std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> result;
  for (const std::string& string : strings) result.push_back(string.c_str());
  return result;
}

}  // namespace detail

// ---- Devices and buffers ----

class Device : public detail::Handle<pk_device, pk_device_release> {
 public:
  // The device that POLYKERN_BACKEND names, or else the best one.
  Device() : Device("") {}
  explicit Device(const std::string& selector) { create(pk_device_open, selector.c_str()); }
  Device(Adopt, pk_device handle) : Handle(adopt, handle) {}

  pk_device_info info() const { return detail::info_of<pk_device_info>(pk_device_get_info, get()); }
  void wait() const { check(pk_device_wait(get())); }
};

// Sizes and offsets count elements.
template <class T>
class Buffer : public detail::Handle<pk_buffer, pk_buffer_release> {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  using value_type = T;
  using Handle::Handle;
  Buffer() = default;

  // The contents are undefined.
  Buffer(const Device& device, uint64_t count, pk_memory_kind kind = PK_MEMORY_DEVICE) {
    create(pk_buffer_create, device.get(), kind, detail::bytes_of<T>(count));
  }

  static Buffer wrap(const Device& device, T* host, uint64_t count) {
    return {adopt, detail::result_of<pk_buffer>(pk_buffer_wrap, device.get(), host, detail::bytes_of<T>(count))};
  }

  Buffer subrange(uint64_t first, uint64_t count) const { return as<T>(first, count); }

  // The same memory, or `count` of these elements from `first`, with another element type.
  template <class Other>
  Buffer<Other> as() const {
    return as<Other>(0, size());
  }
  template <class Other>
  Buffer<Other> as(uint64_t first, uint64_t count) const {
    return {adopt, detail::result_of<pk_buffer>(pk_buffer_subrange, get(), detail::bytes_of<T>(first),
                                                detail::bytes_of<T>(count))};
  }

  uint64_t size() const { return *this ? info().size / sizeof(T) : 0; }
  T* host() const { return static_cast<T*>(info().host); }
  uint64_t address() const { return detail::result_of<uint64_t>(pk_buffer_get_address, get()); }
  pk_buffer_info info() const { return detail::info_of<pk_buffer_info>(pk_buffer_get_info, get()); }
};

// ---- Modules and kernels ----

class Kernel : public detail::Handle<pk_kernel, pk_kernel_release> {
 public:
  Kernel() = default;
  Kernel(Adopt, pk_kernel handle)
      : Handle(adopt, handle), info_(detail::info_of<pk_kernel_info>(pk_kernel_get_info, handle)) {}

  const pk_kernel_info& info() const { return info_; }

 private:
  pk_kernel_info info_{};
};

struct CompileOptions {
  std::vector<std::string> include_dirs;
  std::vector<std::string> defines;         // "NAME" or "NAME=VALUE"
  std::vector<std::string> instantiations;  // such as "tile<float, 16>"
  std::vector<pk_source> headers;
  uint64_t flags = 0;  // PK_COMPILE_*
};

class Module : public detail::Handle<pk_module, pk_module_release> {
 public:
  using Handle::Handle;

  static Module from_source(const Device& device, const std::string& source, const CompileOptions& options = {}) {
    return compile(options, pk_module_from_source, device.get(), source.c_str());
  }
  static Module from_file(const Device& device, const std::string& path, const CompileOptions& options = {}) {
    return compile(options, pk_module_from_file, device.get(), path.c_str());
  }
  static Module link(const Device& device, const std::vector<pk_source>& sources, const CompileOptions& options = {}) {
    return compile(options, pk_module_link, device.get(), sources.data(), sources.size());
  }
  static Module from_bundle(const Device& device, const void* data, uint64_t size) {
    return {adopt, detail::result_of<pk_module>(pk_module_from_bundle, device.get(), data, size)};
  }
  static Module from_bundle_file(const Device& device, const std::string& path) {
    return {adopt, detail::result_of<pk_module>(pk_module_from_bundle_file, device.get(), path.c_str())};
  }
  static Module from_native(const Device& device, const void* data, uint64_t size) {
    return {adopt, detail::result_of<pk_module>(pk_module_from_native, device.get(), data, size)};
  }

  Kernel kernel(const std::string& name) const {
    return {adopt, detail::result_of<pk_kernel>(pk_module_get_kernel, get(), name.c_str())};
  }

  template <class T>
  Buffer<T> variable(const std::string& name) const {
    return {adopt, detail::result_of<pk_buffer>(pk_module_get_variable, get(), name.c_str())};
  }

  pk_module_info info() const { return detail::info_of<pk_module_info>(pk_module_get_info, get()); }

 private:
  template <class Function, class... Arguments>
  static Module compile(const CompileOptions& given, Function function, Arguments... arguments) {
    const auto include_dirs = detail::c_strings(given.include_dirs);
    const auto defines = detail::c_strings(given.defines);
    const auto instantiations = detail::c_strings(given.instantiations);
    auto options = detail::sized<pk_compile_options>();
    options.flags = given.flags;
    options.include_dirs = include_dirs.data();
    options.include_dir_count = include_dirs.size();
    options.defines = defines.data();
    options.define_count = defines.size();
    options.instantiations = instantiations.data();
    options.instantiation_count = instantiations.size();
    options.headers = given.headers.data();
    options.header_count = given.headers.size();
    return {adopt, detail::result_of<pk_module>(function, arguments..., &options)};
  }
};

// ---- Launches ----

// Its lengths may be of any integer type, and are checked.
struct Dim {
  template <class X, class Y = int, class Z = int,
            class = std::enable_if_t<std::is_integral_v<std::common_type_t<X, Y, Z>>>>
  Dim(X x_length, Y y_length = 1, Z z_length = 1) : x(narrow(x_length)), y(narrow(y_length)), z(narrow(z_length)) {}

  uint32_t x, y, z;

 private:
  template <class Length>
  static uint32_t narrow(Length length) {
    if (static_cast<uint64_t>(length) > UINT32_MAX) {
      throw Error(PK_ERROR_OUT_OF_RANGE, "a grid or a block can't have the length " + std::to_string(length));
    }
    return static_cast<uint32_t>(length);
  }
};

struct LaunchConfig : pk_launch_config {
  LaunchConfig(Dim blocks, Dim threads, uint32_t shared_size = 0)
      : pk_launch_config{sizeof(pk_launch_config),
                         {blocks.x, blocks.y, blocks.z},
                         {threads.x, threads.y, threads.z},
                         shared_size,
                         0} {}
};

namespace detail {

// Numbers must agree with numbers, and structs in size with structs. One may stand for the other, as floats do for
// float4. C++17 has no 16-bit floats, so uint16_t stands for those.
template <class T>
bool holds(const pk_type& element) {
  constexpr uint32_t kind = kind_of<T>();
  const bool is_number = element.kind >= PK_TYPE_BOOL && element.kind <= PK_TYPE_BFLOAT;
  if (kind == PK_TYPE_STRUCT) return element.kind != PK_TYPE_STRUCT || element.size == sizeof(T);
  if (kind == PK_TYPE_OPAQUE || !is_number) return true;
  return element.size == sizeof(T) &&
         (element.kind == kind || (std::is_same_v<T, uint16_t> && element.kind >= PK_TYPE_FLOAT));
}

[[noreturn, gnu::cold]] inline void refuse_buffer(const pk_kernel_info& kernel, uint32_t index, uint64_t element_size) {
  const pk_field& parameter = kernel.parameters[index];
  throw Error(PK_ERROR_INVALID_TYPE, std::string(kernel.name) + ": argument " + std::to_string(index) + " (`" +
                                         parameter.name + "`, " + parameter.type->name +
                                         ") got a buffer of another type, of " + std::to_string(element_size) +
                                         " bytes; pass a pk::Buffer<" + parameter.type->element->name + ">");
}

// The C arguments of one call. They point to the originals.
template <class... Given>
class Arguments {
 public:
  static constexpr uint32_t count = sizeof...(Given);

  explicit Arguments([[maybe_unused]] const Kernel& kernel, const Given&... given) {
    [[maybe_unused]] uint32_t index = 0;
    (set(kernel, index++, given), ...);
    if constexpr (has_arrays) check(pk_args_from_values(kernel.get(), values_.data(), count, args_.data()));
  }

  const pk_arg* data() const { return args_.data(); }

 private:
  static constexpr bool has_arrays = (std::is_same_v<Given, Array> || ...);

  template <class T>
  void set(const Kernel& kernel, uint32_t index, const Buffer<T>& buffer) {
    if (kernel && index < kernel.info().parameter_count) {
      const pk_type* element = kernel.info().parameters[index].type->element;
      if (element != nullptr && !holds<T>(*element)) refuse_buffer(kernel.info(), index, sizeof(T));
    }
    args_[index] = {PK_ARG_BUFFER, 0, reinterpret_cast<uintptr_t>(buffer.get()), 0, PK_WHOLE_SIZE};
  }

  template <class T>
  void set(const Kernel&, uint32_t index, const T& value) {
    constexpr uint32_t kind = kind_of<T>();
    if constexpr (std::is_same_v<T, Array>) {
      values_[index] = pk_value_array(value.get());
    } else if constexpr (std::is_same_v<T, pk_arg>) {
      args_[index] = value;
    } else if constexpr (std::is_null_pointer_v<T>) {
      args_[index] = pk_arg_address(0);
    } else if constexpr (kind == PK_TYPE_STRUCT || kind == PK_TYPE_OPAQUE) {
      static_assert(!std::is_pointer_v<std::decay_t<T>>, "pass a pk::Buffer, or pk_arg_address of a device's pointer");
      static_assert(std::is_trivially_copyable_v<T>, "an argument is copied as bytes; put a container in a pk::Buffer");
      args_[index] = pk_arg_bytes(std::addressof(value), sizeof value);
    } else {
      args_[index].kind = kind == PK_TYPE_BOOL    ? PK_ARG_BOOL
                          : kind == PK_TYPE_FLOAT ? PK_ARG_FLOAT
                          : kind == PK_TYPE_INT   ? PK_ARG_INT
                                                  : PK_ARG_UINT;
      args_[index].size = sizeof value;
      std::memcpy(&args_[index].value, &value, sizeof value);
    }
  }

  std::array<pk_arg, count> args_{};
  std::array<pk_value, has_arrays ? count : 0> values_{};
};

}  // namespace detail

class Graph : public detail::Handle<pk_graph, pk_graph_release> {
 public:
  // A launch's place in its graph.
  struct Step {
    uint32_t index = 0;
    Kernel kernel;
  };

  using Handle::Handle;
  Graph() = default;
  explicit Graph(const Device& device) { create(pk_graph_create, device.get()); }

  template <class... Given>
  Step add_launch(const Kernel& kernel, const LaunchConfig& config, const Given&... given) const {
    const detail::Arguments<Given...> args(kernel, given...);
    return {detail::result_of<uint32_t>(pk_graph_add_launch, get(), kernel.get(), &config, args.data(), args.count),
            kernel};
  }

  template <class... Given>
  void set_args(const Step& step, const Given&... given) const {
    const detail::Arguments<Given...> args(step.kernel, given...);
    check(pk_graph_set_args(get(), step.index, args.data(), args.count));
  }

  template <class T>
  void add_copy(const Buffer<T>& destination, const Buffer<T>& source) const {
    check(pk_graph_add_copy(get(), destination.get(), 0, source.get(), 0, source.size() * sizeof(T)));
  }

  template <class T>
  void add_fill(const Buffer<T>& buffer, const typename Buffer<T>::value_type& value) const {
    check(pk_graph_add_fill(get(), buffer.get(), 0, buffer.size() * sizeof(T), &value, sizeof value));
  }
};

// ---- Queues and events ----

class Event : public detail::Handle<pk_event, pk_event_release> {
 public:
  using Handle::Handle;

  void wait() const { check(pk_event_wait(get())); }
  bool query() const { return detail::result_of<uint32_t>(pk_event_query, get()) != 0; }

  std::chrono::duration<double> elapsed_since(const Event& start) const {
    return std::chrono::duration<double>(detail::result_of<double>(pk_event_elapsed, start.get(), get()));
  }
};

class Queue : public detail::Handle<pk_queue, pk_queue_release> {
 public:
  using Handle::Handle;
  Queue() = default;
  explicit Queue(const Device& device) { create(pk_queue_create, device.get()); }
  Queue(const Device& device, const pk_queue_options& options) { create(pk_queue_create_with, device.get(), &options); }

  Device device() const { return {adopt, detail::result_of<pk_device>(pk_queue_get_device, get())}; }

  // Takes a Buffer or an Array for a pointer or a slice, numbers of the parameters' own types, structs, and pk_arg.
  template <class... Given>
  void launch(const Kernel& kernel, const LaunchConfig& config, const Given&... given) const {
    const detail::Arguments<Given...> args(kernel, given...);
    check(pk_launch(get(), kernel.get(), &config, args.data(), args.count));
  }
  void launch(const Graph& graph) const { check(pk_graph_launch(get(), graph.get())); }

  // A new buffer with the elements of a vector, an array or a span.
  template <class Values>
  auto upload(const Values& values) const {
    Buffer<std::decay_t<decltype(*std::data(values))>> buffer(device(), std::size(values));
    write(buffer, values);
    return buffer;
  }

  template <class T, class Values>
  void write(const Buffer<T>& buffer, const Values& values) const {
    write(buffer, 0, std::data(values), std::size(values));
  }
  template <class T>
  void write(const Buffer<T>& buffer, uint64_t first, const T* source, uint64_t count) const {
    check(pk_buffer_write(get(), buffer.get(), detail::bytes_of<T>(first), source, detail::bytes_of<T>(count)));
  }

  // These two wait.
  template <class T>
  std::vector<T> read(const Buffer<T>& buffer) const {
    return detail::read_vector<T>(buffer.size(), [&](T* values, uint64_t count) { read(buffer, 0, values, count); });
  }
  template <class T>
  void read(const Buffer<T>& buffer, uint64_t first, T* destination, uint64_t count) const {
    check(pk_buffer_read(get(), buffer.get(), detail::bytes_of<T>(first), destination, detail::bytes_of<T>(count)));
  }

  // All of `source`, to the start of `destination`.
  template <class T>
  void copy(const Buffer<T>& destination, const Buffer<T>& source) const {
    check(pk_buffer_copy(get(), destination.get(), 0, source.get(), 0, source.size() * sizeof(T)));
  }

  template <class T>
  void fill(const Buffer<T>& buffer, const typename Buffer<T>::value_type& value) const {
    check(pk_buffer_fill(get(), buffer.get(), 0, buffer.size() * sizeof(T), &value, sizeof value));
  }

  Event record() const { return {adopt, detail::result_of<pk_event>(pk_event_record, get())}; }
  void wait_event(const Event& event) const { check(pk_queue_wait_event(get(), event.get())); }
  void wait() const { check(pk_queue_wait(get())); }
  bool query() const { return detail::result_of<uint32_t>(pk_queue_query, get()) != 0; }

  // False if the work is not done in time.
  bool wait_for(std::chrono::nanoseconds limit) const {
    pk_status status = pk_queue_wait_for(get(), limit.count() > 0 ? static_cast<uint64_t>(limit.count()) : 0);
    if (pk_status_code(status) == PK_ERROR_TIMEOUT) return false;
    check(status);
    return true;
  }
};

// ---- Arrays ----

template <class T>
constexpr pk_dtype dtype_of() {
  constexpr uint32_t kind = detail::kind_of<T>();
  constexpr pk_dtype width = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
  if constexpr (kind == PK_TYPE_INT) {
    return PK_DTYPE_INT8 + width;
  } else if constexpr (kind == PK_TYPE_UINT) {
    return PK_DTYPE_UINT8 + width;
  } else if constexpr (kind == PK_TYPE_BOOL) {
    return PK_DTYPE_BOOL;
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? PK_DTYPE_FLOAT32 : PK_DTYPE_FLOAT64;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "no array has elements of this type");
    return sizeof(T) == 8 ? PK_DTYPE_COMPLEX64 : PK_DTYPE_COMPLEX128;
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
