// Calling the library from Python: statuses become exceptions, and whatever may block runs without the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <polykern/array.h>

#include <concepts>
#include <memory>

namespace pk::python {

namespace nb = nanobind;
using namespace nb::literals;

// One of the package's Python modules holds what is rarely called and simpler there.
nb::object helper(const char* module, const char* name);

// `pattern` is that of PyErr_Format.
template <class... Values>
[[noreturn]] void fail(nb::handle type, const char* pattern, Values... values) {
  PyErr_Format(type.ptr(), pattern, values...);
  throw nb::python_error();
}

[[noreturn]] void raise(pk_status status);

inline void check(pk_status status) {
  if (status != PK_OK) raise(status);
}

// For a thread without the GIL. While it lives, the library's waits run Python's signal handlers, and leave their
// exception for `raise`.
class ServingSignals {
 public:
  explicit ServingSignals(PyThreadState* thread);
  ServingSignals(const ServingSignals&) = delete;
  ~ServingSignals() { pk_thread_set_wait_callback(displaced_, displaced_user_data_); }

 private:
  pk_wait_callback displaced_ = nullptr;
  void* displaced_user_data_ = nullptr;
};

// Takes the GIL back, writes what kernels have printed, and checks the status.
void resume(PyThreadState* thread, pk_status status);

// For a call that may wait, compile, or take its turn on a queue.
template <class Function, class... Arguments>
void run(const Function& function, const Arguments&... arguments) {
  PyThreadState* const thread = PyEval_SaveThread();
  const pk_status status = [&] {
    const ServingSignals serving(thread);
    return function(arguments...);
  }();
  resume(thread, status);
}

// The callback for a queue's output, which is called without the GIL.
void keep_output(void* unused, const char* text, uint64_t size);

template <auto release>
struct Releaser {
  void operator()(auto* handle) const { release(handle); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

// Makes a handle with a function whose last parameter receives it.
template <class Holder, class Function, class... Arguments>
Holder create(const Function& function, const Arguments&... arguments) {
  Holder holder;
  run([&] {
    typename Holder::pointer handle = nullptr;
    const pk_status status = function(arguments..., &handle);
    holder.reset(handle);
    return status;
  });
  return holder;
}

template <class Info, class Handle>
Info info_from(pk_status (*function)(Handle, Info*), std::type_identity_t<Handle> handle) {
  Info info{.struct_size = sizeof info};
  check(function(handle, &info));
  return info;
}

// A parameter type with a `hint` for the stubs, which is built from any object and raises its own errors.
template <class T>
concept Parameter = std::constructible_from<T, nb::handle> && requires { T::hint; };

template <size_t size>
constexpr auto hint_of(const char (&text)[size]) {
  return nb::detail::const_name(text);
}

// The UTF-8 of a str, or the contents of bytes, which must outlive it. None gives null.
struct Text {
  static constexpr auto hint = hint_of("str | bytes");
  explicit Text(nb::handle object);
  operator const char*() const { return letters; }

  const char* letters = nullptr;
};

// An object's memory, by the buffer protocol.
struct HostMemory : Py_buffer {
  HostMemory(nb::handle object, int flags) : Py_buffer() {
    if (PyObject_GetBuffer(object.ptr(), this, flags) != 0) throw nb::python_error();
  }
  HostMemory(const HostMemory&) = delete;
  ~HostMemory() { PyBuffer_Release(this); }
};

// The body of a type's slot, which nanobind does not call and so does not guard.
template <class Body>
PyObject* guarded_slot(const Body& body) {
  try {
    return body().release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return nullptr;
}

// Each source file adds its part of the module with one of these.
void bind_devices(nb::module_& module);
void bind_dtypes(nb::module_& module);
void bind_array(nb::module_& module);
void bind_methods(nb::module_& module);
void bind_elementwise(nb::module_& module);
void bind_algorithms(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_reductions(nb::module_& module);
void bind_fft(nb::module_& module);
void bind_linalg(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_testing(nb::module_& module);

}  // namespace pk::python

template <pk::python::Parameter T>
struct nanobind::detail::type_caster<T> {
  using Value = T;
  static constexpr auto Name = T::hint;
  template <class>
  using Cast = T;
  template <class>
  static constexpr bool can_cast() {
    return true;
  }

  // Refusing an object lets an operator return NotImplemented.
  bool from_python(handle source, uint32_t, cleanup_list*) noexcept {
    object = source;
    if constexpr (requires { T::claims(source); }) return T::claims(source);
    return true;
  }
  explicit operator T() const { return T(object); }

  handle object;
};
