// Modules, kernels, their arguments, and graphs of launches.
#include <polykern/runtime.h>

#include <span>
#include <string>

#include "packing.hpp"

namespace pk::python {
namespace {

struct Kernel {
  nb::str signature() const {
    nb::list parameters;
    for (const pk_field& each : std::span(info.parameters, info.parameter_count))
      parameters.append(nb::str("{} {}").format(each.type->name, each.name));
    return nb::str("{}({})").format(info.name, nb::str(", ").attr("join")(parameters));
  }

  Owned<pk_kernel, pk_kernel_release> handle;
  Device& device;
  pk_kernel_info info = info_from(pk_kernel_get_info, handle.get());
};

// Arrays and numbers go to the library as values, and all else as bytes.
class Arguments {
 public:
  Arguments(const Kernel& kernel, const nb::tuple& objects) : count_(objects.size()), values_(few_.data()) {
    if (count_ != kernel.info.parameter_count)
      fail(PyExc_TypeError, "%U got %u arguments", kernel.signature().ptr(), count_);
    if (count_ > few_.size()) {
      many_.resize(count_);
      values_ = many_.data();
    }
    for (uint32_t index = 0; index < count_; ++index) {
      const nb::handle object = objects[index];
      const pk_field& parameter = kernel.info.parameters[index];
      const std::optional<Operand> operand = Operand::from(object);
      values_[index] = operand ? operand->value() : pk_value{};
      if (operand && !would_write_value(operand->array(), *parameter.type)) continue;
      const std::string name = std::string(kernel.info.name) + ": " + parameter.name;
      const std::vector<char>& bytes = packed_.emplace_back(pack(object, *parameter.type, name, kernel.device)).bytes;
      raw()[index] = pk_arg_bytes(bytes.data(), bytes.size());
    }
  }

  uint32_t count() const { return count_; }

  // The library keeps the other arrays alive itself.
  nb::list arrays_in_structs() const {
    nb::list arrays;
    for (const Packed& packed : packed_) {
      for (const nb::object& array : packed.arrays) arrays.append(array);
    }
    return arrays;
  }

  void launch(const Kernel& kernel, const pk_launch_config& config) const {
    run(pk_launch_values, kernel.device.queue(), kernel.handle.get(), &config, values_,
        raw_.empty() ? nullptr : raw_.data(), count_);
  }

  const pk_arg* converted(const Kernel& kernel) {
    run(pk_args_from_values, kernel.handle.get(), values_, count_, raw());
    return raw();
  }

 private:
  pk_arg* raw() {
    raw_.resize(count_);
    return raw_.data();
  }

  uint32_t count_;
  std::array<pk_value, 12> few_;
  std::vector<pk_value> many_;
  pk_value* values_;
  std::vector<pk_arg> raw_;
  std::vector<Packed> packed_;
};

pk_launch_config config_of(const Shape& grid, const Shape& block, uint32_t shared, bool cooperative) {
  pk_launch_config config{.struct_size = sizeof config, .dynamic_shared_size = shared};
  if (cooperative) config.flags = PK_LAUNCH_COOPERATIVE;
  const auto set = [](const char* name, const Shape& given, uint32_t (&lengths)[3]) {
    if (given.size() == 0 || given.size() > 3)
      fail(PyExc_ValueError, "the %s has %u axes; pass one to three", name, given.size());
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const int64_t length = axis < given.size() ? given.data()[axis] : 1;
      if (length < 0 || length > UINT32_MAX)
        fail(helper("_errors", "OutOfRangeError"), "the %s can't have a length of %zd", name, length);
      lengths[axis] = length;
    }
  };
  set("grid", grid, config.grid);
  set("block", block, config.block);
  return config;
}

pk_launch_config config_from(PyObject* keywords) {
  static const std::array names = {PyUnicode_InternFromString("grid"), PyUnicode_InternFromString("block"),
                                   PyUnicode_InternFromString("shared"), PyUnicode_InternFromString("cooperative")};
  const Py_ssize_t count = keywords != nullptr ? PyDict_Size(keywords) : 0;
  std::array<PyObject*, names.size()> values{};
  Py_ssize_t found = 0;
  for (size_t index = 0; index < names.size() && found < count; ++index) {
    values[index] = PyDict_GetItem(keywords, names[index]);
    found += values[index] != nullptr ? 1 : 0;
  }
  if (found < count || values[0] == nullptr || values[1] == nullptr)
    fail(PyExc_TypeError,
         "a kernel takes its arguments by position, and then grid=, block= and optionally shared= and cooperative=");
  uint32_t shared = 0;
  if (values[2] != nullptr && !nb::try_cast(nb::handle(values[2]), shared))
    fail(PyExc_ValueError, "`shared` is %.100R; pass a count of bytes", values[2]);
  bool cooperative = false;
  if (values[3] != nullptr && !nb::try_cast(nb::handle(values[3]), cooperative))
    fail(PyExc_TypeError, "`cooperative` is %.100R; pass True or False", values[3]);
  return config_of(Shape(values[0]), Shape(values[1]), shared, cooperative);
}

// As a method, __call__ would have its arguments repacked twice, which takes a third of a microsecond.
PyObject* call(PyObject* self, PyObject* args, PyObject* keywords) {
  return guarded_slot([&] {
    if (!nb::inst_ready(self)) fail(PyExc_TypeError, "kernels come from a Module");
    const Kernel& kernel = *nb::inst_ptr<Kernel>(self);
    Arguments(kernel, nb::borrow<nb::tuple>(args)).launch(kernel, config_from(keywords));
    return nb::none();
  });
}

using KernelObject = nb::typed<nb::object, Kernel>;

struct Module {
  pk_module_info info() const { return info_from(pk_module_get_info, handle.get()); }

  nb::list names() const {
    nb::list list;
    for (const char* name : std::span(info().kernel_names, info().kernel_count)) list.append(name);
    return list;
  }

  KernelObject kernel(const nb::str& name, nb::handle error_type) {
    if (!kernels.contains(name)) {
      try {
        kernels[name] =
            Kernel{create<decltype(Kernel::handle)>(pk_module_get_kernel, handle.get(), Text(name)), device};
      } catch (const nb::python_error& error) {
        if (!error.matches(PyExc_LookupError)) throw;
        fail(error_type, "%S", error.value().ptr());
      }
    }
    return nb::object(kernels[name]);
  }

  Owned<pk_module, pk_module_release> handle;
  Device& device;
  nb::dict kernels;
};

Module module_from(Device& device, const auto& function, const auto&... arguments) {
  return {create<decltype(Module::handle)>(function, device.handle, arguments...), device};
}

// The tuples keep the text alive while the GIL is released.
Module link(const DeviceChoice& device, const nb::tuple& sources, const nb::tuple& headers,
            const nb::tuple& include_dirs, const nb::tuple& defines, const nb::tuple& instantiations, bool fast_math,
            bool debug) {
  const auto texts = [](const nb::tuple& objects) {
    std::vector<const char*> list;
    for (const nb::handle object : objects) list.push_back(Text(object));
    return list;
  };
  const auto files = [](const nb::tuple& pairs) {
    std::vector<pk_source> list;
    for (const nb::handle pair : pairs) list.push_back({Text(nb::object(pair[0])), Text(nb::object(pair[1]))});
    return list;
  };
  const std::vector units = files(sources), named = files(headers);
  const std::vector folders = texts(include_dirs), macros = texts(defines), templates = texts(instantiations);
  const pk_compile_options options{
      .struct_size = sizeof options,
      .flags = (fast_math ? uint64_t{PK_COMPILE_FAST_MATH} : 0) | (debug ? uint64_t{PK_COMPILE_DEBUG} : 0),
      .include_dirs = folders.data(),
      .include_dir_count = folders.size(),
      .defines = macros.data(),
      .define_count = macros.size(),
      .instantiations = templates.data(),
      .instantiation_count = templates.size(),
      .headers = named.data(),
      .header_count = named.size()};
  return module_from(*device, pk_module_link, units.data(), units.size(), &options);
}

struct Graph {
  Owned<pk_graph, pk_graph_release> handle;
  Device& device;

  // From each step to its kernel, and the arrays that its structs point to.
  nb::dict steps;
};

void bind_kernel(nb::module_& module) {
  static const std::array<PyType_Slot, 2> slots = {{{Py_tp_call, reinterpret_cast<void*>(call)}, {}}};
  nb::class_<Kernel>(
      module, "Kernel", nb::is_final(), nb::type_slots(slots.data()),
      "A compiled kernel, from its Module.\n\n"
      "kernel(*args, grid, block, shared=0, cooperative=False) enqueues `grid` blocks of `block` threads,\n"
      "each with `shared` bytes of dynamic shared memory. The blocks of a cooperative launch all run at\n"
      "once, as a grid-wide sync needs.")
      .def_prop_ro("name", [](const Kernel& kernel) { return kernel.info.name; })
      .def_prop_ro(
          "device", [](const Kernel& kernel) { return &kernel.device; }, nb::rv_policy::reference)
      .def_prop_ro("max_block_threads", [](const Kernel& kernel) { return kernel.info.max_block_threads; })
      .def(
          "suggest_size",
          [](const Kernel& kernel, uint32_t shared) -> nb::typed<nb::tuple, int, int> {
            uint32_t block = 0, grid = 0;
            run(pk_kernel_suggest_size, kernel.handle.get(), shared, &block, &grid);
            return nb::make_tuple(grid, block);
          },
          "shared"_a = 0, "The fewest blocks that fill the device, and a block size that keeps it busy.")
      .def(
          "cooperative_blocks",
          [](const Kernel& kernel, uint32_t block_threads, uint32_t shared) {
            uint32_t blocks = 0;
            run(pk_kernel_get_cooperative_blocks, kernel.handle.get(), block_threads, shared, &blocks);
            return blocks;
          },
          "block_threads"_a, "shared"_a = 0, "The most blocks of that size that a cooperative launch can have.")
      .def("__repr__", [](const Kernel& kernel) { return nb::str("<Kernel {}>").format(kernel.signature()); });
}

void bind_module(nb::module_& module) {
  nb::class_<Module>(module, "Module", nb::is_final(), "Compiled kernels: module.saxpy, or module['tile<float, 16>'].")
      .def("__getattr__", [](Module& self, const nb::str& name) { return self.kernel(name, PyExc_AttributeError); })
      .def("__getitem__", [](Module& self, const nb::str& name) { return self.kernel(name, PyExc_KeyError); })
      .def("__iter__", [](const Module& self) -> nb::typed<nb::iterator, nb::str> { return nb::iter(self.names()); })
      .def("__repr__", [](const Module& self) { return nb::str("<Module of {}>").format(self.names()); })
      .def_prop_ro(
          "device", [](const Module& self) { return &self.device; }, nb::rv_policy::reference)
      .def_prop_ro(
          "warnings", [](const Module& self) { return self.info().warnings; }, "The compiler's, or ''.")
      .def(
          "variable",
          [](const Module& self, const Text& name) {
            Array array(self.device);
            run(pk_module_get_array, self.handle.get(), name, &array.handle);
            return array;
          },
          "name"_a, "An array over a __device__ or __constant__ variable.");
  module.def("_link", link, "device"_a.none(), "sources"_a, "headers"_a, "include_dirs"_a, "defines"_a,
             "instantiations"_a, "fast_math"_a, "debug"_a);
  module.def(
      "_load_bundle_file",
      [](const DeviceChoice& device, const Text& path) {
        return module_from(*device, pk_module_from_bundle_file, path);
      },
      "device"_a.none(), "path"_a);
  module.def(
      "_load_bundle",
      [](const DeviceChoice& device, nb::handle data) {
        const HostMemory host(data, PyBUF_SIMPLE);
        return module_from(*device, pk_module_from_bundle, host.buf, host.len);
      },
      "device"_a.none(), "data"_a);
}

void bind_graph(nb::module_& module) {
  nb::class_<Graph>(module, "Graph", nb::is_final(),
                    "Launches that are recorded once, and replayed for less host time.")
      .def(
          "__init__",
          [](Graph* self, const DeviceChoice& choice) {
            Device& device = *choice;
            new (self) Graph{create<decltype(Graph::handle)>(pk_graph_create, device.handle), device};
          },
          "device"_a = nb::none())
      .def(
          "add_launch",
          [](Graph& graph, nb::pointer_and_handle<Kernel> kernel, const nb::args& args, const Shape& grid,
             const Shape& block, uint32_t shared, bool cooperative) {
            Arguments arguments(*kernel.p, args);
            const pk_launch_config config = config_of(grid, block, shared, cooperative);
            uint32_t step = 0;
            run(pk_graph_add_launch, graph.handle.get(), kernel.p->handle.get(), &config,
                arguments.converted(*kernel.p), arguments.count(), &step);
            graph.steps[nb::int_(step)] = nb::make_tuple(kernel.h, arguments.arrays_in_structs());
            return step;
          },
          "kernel"_a, "args"_a, "grid"_a, "block"_a, "shared"_a = 0, "cooperative"_a = false,
          "Record a launch, and give its step's number.")
      .def(
          "set_args",
          [](Graph& graph, uint32_t step, const nb::args& args) {
            const nb::int_ key(step);
            if (!graph.steps.contains(key)) fail(PyExc_IndexError, "the graph has no step %u", step);
            const nb::object object = graph.steps[key][0];
            const Kernel& kernel = nb::cast<const Kernel&>(object);
            Arguments arguments(kernel, args);
            run(pk_graph_set_args, graph.handle.get(), step, arguments.converted(kernel), arguments.count());
            graph.steps[key] = nb::make_tuple(object, arguments.arrays_in_structs());
          },
          "step"_a, "args"_a, "Change a step's arguments for later replays.")
      .def("launch", [](const Graph& graph) { run(pk_graph_launch, graph.device.queue(), graph.handle.get()); });
}

}  // namespace

void bind_kernels(nb::module_& module) {
  bind_kernel(module);
  bind_module(module);
  bind_graph(module);
}

}  // namespace pk::python
