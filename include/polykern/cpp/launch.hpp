// The shapes and arguments of launches, and graphs. Include <polykern/polykern.hpp> for it.
#ifndef POLYKERN_CPP_LAUNCH_HPP
#define POLYKERN_CPP_LAUNCH_HPP

#include <polykern/array.h>
#include <polykern/cpp/module.hpp>
#include <polykern/cpp/texture.hpp>

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>

namespace pk {

class Array;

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
  LaunchConfig(Dim blocks, Dim threads, uint32_t shared_size = 0, uint32_t launch_flags = 0)
      : pk_launch_config{sizeof(pk_launch_config),
                         {blocks.x, blocks.y, blocks.z},
                         {threads.x, threads.y, threads.z},
                         shared_size,
                         launch_flags} {}
};

namespace detail {

// Numbers must agree with numbers, and structs in size with structs. One may stand for the other, as floats do for
// float4. C++17 has no 16-bit floats, so uint16_t stands for those.
template <class T>
bool holds(const pk_type& element) {
  constexpr uint32_t kind = kind_of<T>();
  const bool is_float = element.kind == PK_TYPE_FLOAT || element.kind == PK_TYPE_BFLOAT;
  const bool is_number =
      is_float || element.kind == PK_TYPE_BOOL || element.kind == PK_TYPE_INT || element.kind == PK_TYPE_UINT;
  if (kind == PK_TYPE_STRUCT) return element.kind != PK_TYPE_STRUCT || element.size == sizeof(T);
  if (kind == PK_TYPE_OPAQUE || !is_number) return true;
  return element.size == sizeof(T) && (element.kind == kind || (std::is_same_v<T, uint16_t> && is_float));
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

  explicit Arguments(const Kernel& kernel, const Given&... given) : kernel_(kernel.get()) {
    [[maybe_unused]] uint32_t index = 0;
    (set(kernel, index++, given), ...);
  }

  void launch(pk_queue queue, const pk_launch_config& config) const {
    check(has_arrays ? pk_launch_values(queue, kernel_, &config, values_.data(), args_.data(), count)
                     : pk_launch(queue, kernel_, &config, args_.data(), count));
  }

  // For a graph, which keeps them.
  const pk_arg* data() {
    if constexpr (has_arrays) check(pk_args_from_values(kernel_, values_.data(), count, args_.data()));
    return args_.data();
  }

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
    } else if constexpr (std::is_same_v<T, Texture>) {
      args_[index] = pk_arg_texture(value.get());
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

  pk_kernel kernel_;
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
    detail::Arguments<Given...> args(kernel, given...);
    return {detail::result_of<uint32_t>(pk_graph_add_launch, get(), kernel.get(), &config, args.data(), args.count),
            kernel};
  }

  template <class... Given>
  void set_args(const Step& step, const Given&... given) const {
    detail::Arguments<Given...> args(step.kernel, given...);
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

}  // namespace pk

#endif
