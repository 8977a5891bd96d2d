// The extension module, and the way back from a call into the library.
#include <unistd.h>

#include <cstring>
#include <map>
#include <string>

#include "calls.hpp"
#include "textures.hpp"

namespace pk::python {
namespace {

thread_local std::string printed;

// Before 3.14, Python ends a daemon thread that asks for the GIL during exit by unwinding its stack. That would drop
// references without the GIL, and abort at the first noexcept frame, so the thread stops where it is.
template <class Take>
void take_gil(const Take& take) {
  struct Stop {
    ~Stop() {
      while (is_unwinding) pause();  // NOLINT(bugprone-infinite-loop)
    }
    bool is_unwinding = true;
  } stop;
  take();
  stop.is_unwinding = false;
}

nb::object decoded(const char* text, size_t size) {
  return nb::steal(PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(size), "backslashreplace"));
}

void write_output() {
  const std::string text = std::exchange(printed, {});
  nb::module_::import_("builtins").attr("print")(decoded(text.data(), text.size()), "end"_a = "", "flush"_a = true);
}

// PyGILState_Ensure would crash a daemon thread that is still waiting once the interpreter has ended.
uint32_t is_interrupted(void* thread) {
  take_gil([&] { PyEval_RestoreThread(static_cast<PyThreadState*>(thread)); });
  // A signal's handler may call the library with the GIL.
  pk_thread_set_wait_callback(nullptr, nullptr);
  const bool has_raised = PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
  pk_thread_set_wait_callback(is_interrupted, PyEval_SaveThread());
  return has_raised ? 1 : 0;
}

// Gives each public function of `scope`, and of its classes, a last overload, for the calls that fit no other. Python
// then converts the arguments, or says what is wrong with them, at no cost to the calls that do fit.
void add_retries(nb::handle scope) {
  for (const auto [key, function] : nb::cast<nb::dict>(scope.attr("__dict__").attr("copy")())) {
    const char* name = Text(key);
    if (name[0] == '_') continue;
    if (PyType_Check(function.ptr())) add_retries(function);
    if (PyType_Check(function.ptr()) || !nb::hasattr(function, "__nb_signature__")) continue;
    const auto retry = [owner = scope, own_name = key](const nb::args& args, const nb::kwargs& keywords) {
      return helper("_numpy.calls", "retry")(owner, own_name, args, keywords);
    };
    if (PyType_Check(scope.ptr())) {
      nb::cpp_function_def(
          [retry](nb::handle self, const nb::args& args, const nb::kwargs& keywords) {
            return retry(nb::borrow<nb::args>(nb::make_tuple(self) + args), keywords);
          },
          nb::scope(scope), nb::name(name), nb::is_method());
    } else {
      nb::cpp_function_def(retry, nb::scope(scope), nb::name(name));
    }
  }
}

}  // namespace

nb::object helper(const char* module, const char* name) {
  // Importing a module again takes as long as an operation on arrays.
  static std::map<std::string, nb::handle, std::less<>> imported;
  auto found = imported.find(module);
  if (found == imported.end())
    found = imported.emplace(module, nb::module_::import_((std::string("polykern.") + module).c_str()).release()).first;
  return found->second.attr(name);
}

void raise(pk_status status) {
  // Ctrl-C in a terminal also ends the compiler, whose failure is then beside the point.
  if (PyErr_Occurred() == nullptr && PyErr_CheckSignals() == 0) {
    const char* message = pk_status_message(status);
    const nb::object text = decoded(message, std::strlen(message));
    const nb::object error = helper("_errors", "from_status")(pk_status_code(status), text);
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
  throw nb::python_error();
}

ServingSignals::ServingSignals(PyThreadState* thread) {
  pk_thread_get_wait_callback(&displaced_, &displaced_user_data_);
  pk_thread_set_wait_callback(is_interrupted, thread);
}

void resume(PyThreadState* thread, pk_status status) {
  take_gil([&] { PyEval_RestoreThread(thread); });
  if (!printed.empty() && PyErr_Occurred() == nullptr) write_output();
  check(status);
}

void keep_output(void*, const char* text, uint64_t size) { printed.append(text, size); }

Text::Text(nb::handle object) {
  if (object.is_none()) return;
  Py_ssize_t size = 0;
  if (nb::isinstance<nb::bytes>(object)) {
    letters = PyBytes_AsString(object.ptr());
    size = PyBytes_Size(object.ptr());
  } else if (nb::isinstance<nb::str>(object)) {
    letters = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
  } else {
    fail(PyExc_TypeError, "expected a str, got %.100R", object.ptr());
  }
  if (letters == nullptr) throw nb::python_error();
  if (std::strlen(letters) != static_cast<size_t>(size))
    fail(PyExc_ValueError, "%.100R holds a zero byte, which would end it early", object.ptr());
}

}  // namespace pk::python

NB_MODULE(_core, module) {
  using namespace pk::python;
  // Devices and element types last as long as the process.
  nb::set_leak_warnings(false);
  module.def("_version", pk_version);
  module.attr("_MAX_RANK") = +PK_MAX_RANK;
  bind_devices(module);
  bind_dtypes(module);
  bind_array(module);
  bind_methods(module);
  bind_elementwise(module);
  bind_functions(module);
  bind_algorithms(module);
  bind_reductions(module);
  bind_fft(module);
  bind_linalg(module);
  bind_kernels(module);
  bind_textures(module);
  bind_dlpack(module);
  bind_testing(module);
  add_retries(module);
}
