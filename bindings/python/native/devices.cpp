#include "devices.hpp"

#include <polykern/deferral.h>
#include <polykern/interop.h>
#include <polykern/matrix.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace pk::python {
namespace {

std::vector<Device*>& opened() {
  static auto* const devices = new std::vector<Device*>;
  return *devices;
}

// A ContextVar of None, or of the innermost `with` statement's queue and the value outside it. Null until one begins.
nb::handle scopes;

struct Queue {
  Queue(Device& device, std::optional<pk_stream> stream, bool ordered) : device(device) {
    const pk_queue_options options{.struct_size = sizeof options,
                                   .flags = PK_QUEUE_LASTING_OUTPUT | (ordered ? 0 : uint64_t{PK_QUEUE_UNORDERED}),
                                   .output = keep_output};
    pk_queue created = nullptr;
    check(stream ? pk_queue_import(device.handle, *stream, &options, &created)
                 : pk_queue_create_with(device.handle, &options, &created));
    handle.reset(created);
  }

  Queue(Queue&&) = default;

  // Its release starts its deferred work, which may have to wait for another thread's use of the queue.
  ~Queue() {
    if (handle == nullptr) return;
    const nb::gil_scoped_release released;
    handle.reset();
  }

  void wait(std::optional<double> seconds) const {
    if (!seconds) return run(pk_queue_wait, handle.get());
    if (!(*seconds >= 0)) fail(PyExc_ValueError, "the timeout is negative or NaN");
    run(pk_queue_wait_for, handle.get(), static_cast<uint64_t>(std::min(*seconds * 1e9, 0x1p63)));
  }

  Device& device;
  Owned<pk_queue, pk_queue_release> handle;
};

// Of the innermost scope that has `device`, or with null any device. The scope keeps it alive.
const Queue* scoped_queue(const Device* device) {
  if (!scopes.is_valid()) return nullptr;
  for (nb::object scope = scopes.attr("get")(); !scope.is_none(); scope = scope[1]) {
    const Queue& queue = nb::cast<const Queue&>(scope[0]);
    if (device == nullptr || &queue.device == device) return &queue;
  }
  return nullptr;
}

void enter(nb::handle queue) {
  if (!scopes.is_valid()) {
    const nb::object type = nb::module_::import_("contextvars").attr("ContextVar");
    if (!scopes.is_valid()) scopes = type("polykern.queue", "default"_a = nb::none()).release();
  }
  scopes.attr("set")(nb::make_tuple(queue, scopes.attr("get")()));
}

void leave(nb::handle /*self*/, const nb::args& /*exception*/) {
  const nb::object scope = scopes.is_valid() ? scopes.attr("get")() : nb::none();
  if (scope.is_none()) fail(PyExc_RuntimeError, "no `with` statement has begun in this thread or task");
  scopes.attr("set")(scope[1]);
}

Device& open_device(const char* selector) {
  return Device::of(create<Owned<pk_device, pk_device_release>>(pk_device_open, selector).release());
}

void wait_for_device(const Device& device) { run(pk_device_wait, device.handle); }

nb::str selector_of(const Device& device) { return nb::str("{}:{}").format(device.info.backend, device.info.index); }

nb::typed<nb::tuple, Device, nb::ellipsis> usable_devices() {
  uint32_t count = 0;
  run(pk_backend_get_count, &count);
  nb::list devices;
  for (uint32_t backend = 0; backend < count; ++backend) {
    pk_backend_info info{.struct_size = sizeof info};
    run(pk_backend_get_info, backend, &info);
    for (uint32_t index = 0; index < info.device_count; ++index)
      devices.append(
          nb::cast(&open_device(nb::str("{}:{}").format(info.name, index).c_str()), nb::rv_policy::reference));
  }
  return nb::tuple(devices);
}

struct Event {
  void wait() const { run(pk_event_wait, handle.get()); }

  Owned<pk_event, pk_event_release> handle;
};

template <class Handle>
bool query(pk_status (*function)(Handle, uint32_t*), Handle handle) {
  uint32_t done = 0;
  run(function, handle, &done);
  return done != 0;
}

using MatrixShape = nb::typed<nb::tuple, int, int, int, nb::str, nb::str>;

nb::typed<nb::list, MatrixShape> matrix_shapes(const Device& device) {
  const auto name_of = [](uint32_t type) {
    const char* name = nullptr;
    run(pk_matrix_type_get_name, type, &name);
    return name;
  };
  uint32_t count = 0;
  run(pk_device_get_matrix_shape_count, device.handle, &count);
  nb::list shapes;
  for (uint32_t index = 0; index < count; ++index) {
    pk_matrix_shape shape{};
    run(pk_device_get_matrix_shape, device.handle, index, &shape);
    shapes.append(
        nb::make_tuple(shape.m, shape.n, shape.k, name_of(shape.input_type), name_of(shape.accumulator_type)));
  }
  return shapes;
}

void bind_device(nb::class_<Device>& type) {
  type.def(nb::new_([](const DeviceChoice& selector) { return &*selector; }), "selector"_a = nb::none(),
           nb::rv_policy::reference)
      .def_prop_ro(
          "index", [](const Device& device) { return device.info.index; }, "Its number within its backend.")
      .def_prop_ro(
          "memory_size", [](const Device& device) { return device.info.memory_size; }, "In bytes.")
      .def_prop_ro(
          "kind",
          [](const Device& device) {
            const std::map<uint32_t, const char*> names = {{PK_DEVICE_CPU, "cpu"},
                                                           {PK_DEVICE_DISCRETE_GPU, "discrete_gpu"},
                                                           {PK_DEVICE_INTEGRATED_GPU, "integrated_gpu"},
                                                           {PK_DEVICE_SOFTWARE, "software"}};
            return names.at(device.info.kind);
          },
          "One of cpu, discrete_gpu, integrated_gpu and software.")
      .def_prop_ro("has_float64", [](const Device& device) { return device.default_float == PK_DTYPE_FLOAT64; })
      .def_prop_ro("matrix_shapes", matrix_shapes,
                   "What its matrix units multiply: m, n, k, and the names of the inputs' and the accumulator's types.")
      .def_prop_ro(
          "queue", [](const Device& device) { return nb::borrow<nb::typed<nb::object, Queue>>(device.own_queue); },
          "The queue that all threads use outside `with` statements.")
      .def("wait", wait_for_device, "Wait for all of the device's queues.")
      .def(
          "trim_pool",
          [](Device& device) {
            wait_for_device(device);
            run(pk_device_trim_pool, device.handle);
          },
          "Wait, and give idle memory back to the driver.")
      .def(
          "__enter__",
          [](Device& device) {
            enter(device.own_queue);
            return &device;
          },
          nb::rv_policy::reference)
      .def("__exit__", leave)
      .def("__str__", selector_of)
      .def("__repr__", [](const Device& device) { return nb::str("Device({!r})").format(selector_of(device)); })
      .def("__reduce__", [](const Device& device) {
        return nb::make_tuple(nb::type<Device>(), nb::make_tuple(selector_of(device)));
      });
  using Info = pk_device_info;
  for (const auto& [name, member] :
       {std::pair{"backend", &Info::backend}, {"name", &Info::name}, {"driver", &Info::driver}})
    type.def_prop_ro(name, [member](const Device& device) { return device.info.*member; });
  for (const auto& [name, member] : {std::pair{"compute_units", &Info::compute_units},
                                     {"subgroup_size", &Info::subgroup_size},
                                     {"max_block_threads", &Info::max_block_threads},
                                     {"max_shared_size", &Info::max_shared_size}})
    type.def_prop_ro(name, [member](const Device& device) { return device.info.*member; });
  for (const auto& [name, member] :
       {std::pair{"pool_used_size", &pk_pool_info::used_size}, {"pool_idle_size", &pk_pool_info::idle_size}})
    type.def_prop_ro(name,
                     [member](const Device& self) { return info_from(pk_device_get_pool_info, self.handle).*member; });
}

void bind_queue(nb::class_<Queue>& type) {
  type.def(
          "__init__",
          [](Queue* self, const DeviceChoice& device, std::optional<pk_stream> stream, bool ordered) {
            new (self) Queue(*device, stream, ordered);
          },
          "device"_a = nb::none(), nb::kw_only(), "stream"_a = nb::none(), "ordered"_a = true,
          "Make a queue, or one over a CUDA or HIP `stream`, which must outlive it.\n\n"
          "Unless `ordered`, its use of an array does not wait for other queues' use of it.")
      .def_prop_ro(
          "device", [](const Queue& queue) { return &queue.device; }, nb::rv_policy::reference)
      .def_prop_ro("done", [](const Queue& queue) { return query(pk_queue_query, queue.handle.get()); })
      .def_prop_ro(
          "stream",
          [](const Queue& queue) {
            pk_stream stream = 0;
            run(pk_queue_get_stream, queue.handle.get(), &stream);
            return stream;
          },
          "The CUDA or HIP stream under it, for other libraries.")
      .def(
          "flush", [](const Queue& queue) { run(pk_queue_flush, queue.handle.get()); },
          "Start the deferred array work so far, without waiting for it.")
      .def("wait", &Queue::wait, "timeout"_a = nb::none(),
           "Wait for the work so far, or raise TimeoutError after `timeout` seconds.")
      .def(
          "record",
          [](const Queue& queue) {
            return Event{create<decltype(Event::handle)>(pk_event_record, queue.handle.get())};
          },
          "Make an event that is reached when the work so far is done.")
      .def(
          "wait_event",
          [](const Queue& queue, const Event& event) {
            run(pk_queue_wait_event, queue.handle.get(), event.handle.get());
          },
          "event"_a, "Make later work wait for `event`. This does not block.")
      .def("__enter__",
           [](nb::pointer_and_handle<Queue> self) {
             enter(self.h);
             return nb::borrow<nb::typed<nb::object, Queue>>(self.h);
           })
      .def("__exit__", leave)
      .def("__repr__", [](const Queue& queue) { return nb::str("<Queue on {}>").format(selector_of(queue.device)); });
}

void bind_event(nb::class_<Event>& type) {
  type.def_prop_ro("done", [](const Event& event) { return query(pk_event_query, event.handle.get()); })
      .def("wait", &Event::wait)
      .def(
          "seconds_since",
          [](const Event& end, const Event& start) {
            double seconds = 0;
            run(pk_event_elapsed, start.handle.get(), end.handle.get(), &seconds);
            return seconds;
          },
          "start"_a, "Wait for both events, and give the device's time between them.");
}

// A program that ends without a wait still gets its kernels' output, and the library's own exit handler reports their
// faults. One that ends on an exception, such as Ctrl-C's, should end soon.
void finish_work() {
  const bool has_failed = nb::hasattr(nb::module_::import_("sys"), "last_value");
  run([=] {
    const pk_status status = pk_prepare_exit(has_failed ? 1'000'000'000 : UINT64_MAX);
    return has_failed ? PK_OK : status;
  });
}

}  // namespace

Device& Device::of(pk_device handle) {
  Owned<pk_device, pk_device_release> owned(handle);
  const pk_device_info info = info_from(pk_device_get_info, handle);
  for (Device* known : opened()) {
    if (known->info.index == info.index && std::strcmp(known->info.backend, info.backend) == 0) return *known;
  }
  auto device = std::make_unique<Device>(Device{handle, info});
  auto queue = std::make_unique<Queue>(*device, std::nullopt, true);
  const pk_value number = pk_value_float(0);
  check(pk_result_type(queue->handle.get(), &number, 1, &device->default_float));
  opened().push_back(device.get());
  device->handle = owned.release();
  device->own_queue_handle = queue->handle.get();
  device->own_queue = nb::cast(queue.release(), nb::rv_policy::reference).release();
  nb::cast(device.get(), nb::rv_policy::reference).release();
  return *device.release();
}

Device& Device::current() {
  if (const Queue* queue = scoped_queue(nullptr)) return queue->device;
  static Device* chosen = nullptr;
  if (chosen == nullptr) chosen = &open_device(nullptr);
  return *chosen;
}

pk_queue Device::queue() const {
  const Queue* queue = scoped_queue(this);
  return queue != nullptr ? queue->handle.get() : own_queue_handle;
}

DeviceChoice::DeviceChoice(nb::handle object) {
  if (object.is_none() || nb::try_cast(object, chosen)) return;
  if (!nb::isinstance<nb::str>(object))
    fail(PyExc_TypeError, "%.100R is no device; pass a Device, or a selector such as 'cuda:0'", object.ptr());
  chosen = &open_device(Text(object));
}

void bind_devices(nb::module_& module) {
  nb::class_<Device> device(module, "Device", nb::is_final(),
                            "A device, by a selector such as 'cuda:1', or else the current one.\n\n"
                            "Inside `with device:`, it is the current one.");
  nb::class_<Queue> queue(module, "Queue", nb::is_final(),
                          "Runs work in order. Inside `with queue:`, its device is the current one and uses it.");
  nb::class_<Event> event(module, "Event", nb::is_final(), "A point in a queue's work, from Queue.record.");
  bind_device(device);
  bind_queue(queue);
  bind_event(event);
  module.def("devices", usable_devices, "Open every usable device of every backend.");
  module.def(
      "wait", [](const DeviceChoice& device) { run(pk_queue_wait, (*device).queue()); }, "device"_a = nb::none(),
      "Wait for the current queue of `device`, or of the current device.");
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(finish_work, nb::name("finish_work")));
}

}  // namespace pk::python
