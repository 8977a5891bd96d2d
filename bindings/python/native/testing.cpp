// The kit for testing, over flat lists of arrays and numbers. polykern/testing.py adds the nesting.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <polykern/testing.h>

#include <exception>
#include <span>

#include "values.hpp"

namespace pk::python {
namespace {

using Bound = std::optional<double>;
using List = nb::typed<nb::list, nb::any>;

pk_tolerance tolerance_of(Bound relative, Bound absolute) {
  return {(relative ? uint64_t{PK_TOLERANCE_RELATIVE} : 0) | (absolute ? uint64_t{PK_TOLERANCE_ABSOLUTE} : 0),
          relative.value_or(0), absolute.value_or(0)};
}

pk_value value_of(nb::handle object) {
  const pk_value value = Operand(object).value();
  return value.kind == PK_VALUE_BIG_INT ? pk_value_float(value.real) : value;
}

// Each array gets a handle of its own.
nb::list list_of(Device& device, std::span<const pk_value> values) {
  nb::list objects;
  for (const pk_value& value : values) {
    Array array(device);
    if (value.kind == PK_VALUE_ARRAY) check(pk_array_index(value.array, nullptr, 0, &array.handle));
    objects.append(array.handle != nullptr ? nb::cast(std::move(array)) : number_of(value));
  }
  return objects;
}

// From tuples of a name, a value and flags, which must outlive the result.
std::vector<pk_test_arg> args_of(const List& entries) {
  std::vector<pk_test_arg> args;
  for (const nb::handle entry : entries)
    args.push_back({value_of(entry[1]), Text(entry[0]), nb::cast<uint64_t>(entry[2])});
  return args;
}

// Lets the kit call Python. A callable gets the device and the lists of pk_test_call, and gives pairs of a name and a
// value. Its exception becomes a status, and is raised again if that status ends the test.
class Callables {
 public:
  Callables(nb::handle function, nb::handle rule) : function_(function), rule_(rule) {}

  static pk_status call_function(void* self, const pk_test_call* call) {
    return static_cast<Callables*>(self)->serve(&Callables::function_, *call);
  }

  static pk_status call_rule(void* self, const pk_test_call* call) {
    return static_cast<Callables*>(self)->serve(&Callables::rule_, *call);
  }

  template <class Test>
  void run_test(const Test& test) {
    pk_status status = PK_OK;
    run([&] {
      status = test();
      return PK_OK;
    });
    // A comparison puts the device's name before the message, in a new status.
    const bool is_theirs = rule_.is_none() ? pk_status_code(status) == pk_status_code(failure_) : status == failure_;
    if (exception_ && (is_theirs || is_interrupted_)) std::rethrow_exception(exception_);
    check(status);
  }

 private:
  pk_status serve(nb::handle Callables::* callable, const pk_test_call& call) {
    pk_device handle = nullptr;
    if (const pk_status status = pk_queue_get_device(call.queue, &handle); status != PK_OK) return status;
    const nb::gil_scoped_acquire gil;
    try {
      Device& device = Device::of(handle);
      if (is_interrupted_) return failure_;
      exchange(this->*callable, device, call);
      return PK_OK;
    } catch (const nb::python_error& error) {
      exception_ = std::current_exception();
      is_interrupted_ = !error.matches(PyExc_Exception);
      return failure_ = pk_status_create(code_of(error), error.what());
    } catch (const std::exception& error) {
      return pk_status_create(PK_ERROR_INTERNAL, error.what());
    }
  }

  // Any ordinary exception may mean no more than that a nearby point is outside the function's domain.
  pk_code code_of(const nb::python_error& error) const {
    if (is_interrupted_ || error.matches(PyExc_MemoryError)) return PK_ERROR_INTERNAL;
    return error.matches(unsupported_) ? PK_ERROR_UNSUPPORTED : PK_ERROR_INVALID_ARGUMENT;
  }

  static void exchange(nb::handle callable, Device& device, const pk_test_call& call) {
    const auto optional_list = [&](const pk_value* values, uint32_t count) {
      return list_of(device, {values, values != nullptr ? count : 0});
    };
    const nb::object results =
        callable(nb::cast(&device, nb::rv_policy::reference), optional_list(call.args, call.arg_count),
                 optional_list(call.tangents, call.arg_count), optional_list(call.cotangents, call.output_count),
                 optional_list(call.gradients, call.arg_count),
                 std::vector<uint32_t>(call.written, call.written + call.written_count));
    for (const nb::handle result : results) {
      const pk_value value = value_of(result[1]);
      run(pk_test_return, &call, Text(result[0]).letters, &value);
    }
  }

  nb::handle function_, rule_;
  nb::object unsupported_ = helper("_errors", "UnsupportedError");
  std::exception_ptr exception_;
  pk_status failure_ = PK_OK;
  bool is_interrupted_ = false;
};

void check_rule(bool is_forward, Device& device, nb::handle function, nb::handle rule, const List& entries,
                bool accumulates, uint64_t seed, Bound relative, Bound absolute) {
  const std::vector<pk_test_arg> args = args_of(entries);
  const pk_check_options options{.struct_size = sizeof options,
                                 .flags = accumulates ? uint64_t{PK_CHECK_ACCUMULATE} : 0,
                                 .seed = seed,
                                 .tolerance = tolerance_of(relative, absolute)};
  pk_queue queue = device.queue();
  Callables callables(function, rule);
  callables.run_test([&] {
    return (is_forward ? pk_check_forward : pk_check_reverse)(queue, Callables::call_function, Callables::call_rule,
                                                              &callables, args.data(), args.size(), &options);
  });
}

// Gives the selectors of the devices that agree.
std::vector<std::string> compare_devices(nb::handle function, const List& entries,
                                         const std::vector<std::string>& selectors, Bound relative, Bound absolute) {
  const std::vector<pk_test_arg> args = args_of(entries);
  std::vector<const char*> devices;
  for (const std::string& selector : selectors) devices.push_back(selector.c_str());
  std::vector<std::string> agreeing;
  const pk_compare_options options{.struct_size = sizeof options,
                                   .tolerance = tolerance_of(relative, absolute),
                                   .devices = devices.data(),
                                   .device_count = devices.size(),
                                   .report =
                                       [](void* list, const char* device, pk_status status) {
                                         if (status == PK_OK)
                                           static_cast<decltype(agreeing)*>(list)->emplace_back(device);
                                       },
                                   .report_user_data = &agreeing};
  Callables callables(function, nb::none());
  callables.run_test(
      [&] { return pk_compare_devices(Callables::call_function, &callables, args.data(), args.size(), &options); });
  return agreeing;
}

void compare_values(const Text& name, nb::handle expected, nb::handle actual, Bound relative, Bound absolute) {
  const pk_value values[] = {value_of(expected), value_of(actual)};
  const pk_tolerance tolerance = tolerance_of(relative, absolute);
  run(pk_compare_values, name.letters, &values[0], &values[1], &tolerance, nullptr);
}

struct Layout {
  Layout(Device& device, const List& objects) : device(device), count(objects.size()) {
    std::vector<pk_value> values;
    for (const nb::handle object : objects) values.push_back(value_of(object));
    handle = create<decltype(handle)>(pk_layout_create, device.queue(), values.data(), count);
    run(pk_layout_get_length, handle.get(), &length);
  }

  // Both take the memory of a contiguous float64 array.
  void flatten(nb::handle vector) const {
    const HostMemory memory(vector, PyBUF_WRITABLE);
    run(pk_layout_flatten, handle.get(), static_cast<double*>(memory.buf), memory.len / sizeof(double));
  }

  List rebuild(nb::handle vector) const {
    const HostMemory memory(vector, PyBUF_SIMPLE);
    std::vector<pk_value> values(count);
    run(pk_layout_rebuild, device.queue(), handle.get(), static_cast<const double*>(memory.buf),
        memory.len / sizeof(double), values.data(), count);
    nb::list objects;
    for (const pk_value& value : values) {
      objects.append(value.kind == PK_VALUE_ARRAY ? nb::cast(Array(device, value.array)) : number_of(value));
    }
    return objects;
  }

  Device& device;
  uint32_t count;
  uint64_t length = 0;
  Owned<pk_layout, pk_layout_release> handle;
};

}  // namespace

void bind_testing(nb::module_& module) {
  module.def("_check_rule", check_rule, "is_forward"_a, "device"_a, "function"_a, "rule"_a, "entries"_a,
             "accumulates"_a, "seed"_a, "rtol"_a.none(), "atol"_a.none());
  module.def("_compare_devices", compare_devices, "function"_a, "entries"_a, "selectors"_a, "rtol"_a.none(),
             "atol"_a.none());
  module.def("_compare_values", compare_values, "name"_a, "expected"_a, "actual"_a.none(), "rtol"_a.none(),
             "atol"_a.none());
  module.attr("_TEST_CONSTANT") = +PK_TEST_CONSTANT;
  module.attr("_TEST_WRITTEN") = +PK_TEST_WRITTEN;
  nb::class_<Layout>(module, "_Layout")
      .def(nb::init<Device&, const List&>())
      .def_ro("length", &Layout::length)
      .def("flatten", &Layout::flatten)
      .def("rebuild", &Layout::rebuild);
}

}  // namespace pk::python
