// Short ways to say what most tests do. Everything goes through the public C interface, on the
// device that POLYKERN_BACKEND names.
#pragma once

#include <doctest/doctest.h>
#include <polykern/polykern.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace pk::test {

// Throws the status's message, which fails the test, unless it is PK_OK.
void ok(pk_status status);

// Checks that `status` has `code`, and that its message holds each of `parts`.
void fails(pk_status status, pk_code code, std::initializer_list<std::string_view> parts = {});

// The device is opened on first use.
pk_status try_open_device();
bool device_is_open();
pk_device device();
const pk_device_info& device_info();
bool backend_is(std::string_view name);
bool has_feature(uint64_t feature);
inline bool is_cpu_backend() { return backend_is("cpu"); }
inline bool has_recursion() { return has_feature(PK_FEATURE_RECURSION); }
inline bool wraps_host_memory() { return has_feature(PK_FEATURE_WRAP_HOST_MEMORY); }

// For a test that would check nothing on other devices, and so must not count as passed there.
inline doctest::skip only_if(bool (*condition)()) { return doctest::skip(try_open_device() == PK_OK && !condition()); }

// A queue that all tests share, and what its kernels have printed since the last call.
pk_queue queue();
std::string take_output();

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, pk_status (*)(Handle)>;

// The bytes of a blob, which it releases.
std::string take_blob(pk_blob blob);
std::string compile_to(const char* source, const char* target, pk_format format);

template <class T>
class Buffer {
 public:
  explicit Buffer(size_t count) : Buffer(std::vector<T>(count)) {}
  explicit Buffer(const std::vector<T>& values) : count_(values.size()) {
    pk_buffer created = nullptr;
    ok(pk_buffer_create(device(), PK_MEMORY_DEVICE, count_ * sizeof(T), &created));
    handle_.reset(created);
    ok(pk_buffer_write(queue(), created, 0, values.data(), count_ * sizeof(T)));
  }

  pk_buffer get() const { return handle_.get(); }

  uint64_t address() const {
    uint64_t result = 0;
    ok(pk_buffer_get_address(get(), &result));
    return result;
  }

  std::vector<T> read() const {
    std::vector<T> values(count_);
    ok(pk_buffer_read(queue(), get(), 0, values.data(), count_ * sizeof(T)));
    return values;
  }

 private:
  size_t count_;
  Owned<pk_buffer> handle_{nullptr, pk_buffer_release};
};

inline pk_arg to_arg(const pk_arg& arg) { return arg; }

template <class T>
pk_arg to_arg(const Buffer<T>& buffer) {
  return pk_arg_buffer(buffer.get());
}

template <class T>
pk_arg to_arg(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    pk_arg arg{.kind = std::is_same_v<T, bool>       ? PK_ARG_BOOL
                       : std::is_floating_point_v<T> ? PK_ARG_FLOAT
                       : std::is_signed_v<T>         ? PK_ARG_INT
                                                     : PK_ARG_UINT,
               .size = sizeof value};
    std::memcpy(&arg.value, &value, sizeof value);
    return arg;
  } else {
    return pk_arg_bytes(&value, sizeof value);
  }
}

struct Dim {
  Dim(uint32_t x, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
  uint32_t x, y, z;
};

struct Shape {
  Dim grid;
  Dim block;
  uint32_t shared = 0;
  pk_launch_config config() const;
};

struct Options {
  std::vector<const char*> instantiations;
  std::vector<const char*> defines;
  uint64_t flags = 0;
  bool portable = true;  // false where some targets refuse the source, as for recursion or inline PTX
  pk_compile_options convert() const;
};

// Compiles `source`; `module` may be null where only the status matters.
pk_status try_compile(const std::string& source, const Options& options = {}, pk_module* module = nullptr);

class Module {
 public:
  explicit Module(const std::string& source, const Options& options = {});
  explicit Module(pk_module adopted) : handle_(adopted, pk_module_release) {}

  pk_module get() const { return handle_.get(); }
  Owned<pk_kernel> kernel(const char* name) const;

  // Launches on queue() and waits.
  template <class... Args>
  pk_status try_run(const char* name, const Shape& shape, const Args&... args) const {
    return launch(name, shape, {to_arg(args)...});
  }

  template <class... Args>
  void run(const char* name, const Shape& shape, const Args&... args) const {
    ok(try_run(name, shape, args...));
  }

  pk_status launch(const char* name, const Shape& shape, const std::vector<pk_arg>& args) const;

 private:
  Owned<pk_module> handle_{nullptr, pk_module_release};
};

}  // namespace pk::test
