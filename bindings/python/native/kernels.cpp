// Modules, kernels, their arguments, and graphs of launches.
#include <cstring>
#include <span>
#include <string>

#include "values.hpp"

namespace pk::python {
namespace {

bool is_float(const pk_type& type) { return type.kind == PK_TYPE_FLOAT || type.kind == PK_TYPE_BFLOAT; }

// Lays a Python value out as a C++ type. `path` names it in errors.
class Packer {
 public:
  Packer(const pk_type& type, char* bytes, std::string path) : type_(type), bytes_(bytes), path_(std::move(path)) {}

  void pack(nb::handle object) const {
    if (const std::optional<Operand> operand = Operand::from(object)) {
      check_here(pk_value_to_bytes(&operand->value(is_float(type_)), &type_, bytes_));
    } else if (type_.kind == PK_TYPE_POINTER || type_.kind == PK_TYPE_SLICE) {
      if (!object.is_none()) refuse(object, "an array from polykern.asarray, or None");
    } else if (type_.kind < PK_TYPE_ARRAY) {
      refuse(object, "a number");
    } else if (type_.kind == PK_TYPE_ARRAY && !nb::isinstance<nb::bytes>(object)) {
      pack_in_order(object, type_.length);
    } else if (nb::isinstance<nb::dict>(object)) {
      pack_by_name(nb::borrow<nb::dict>(object));
    } else if (nb::hasattr(object, "__dataclass_fields__") || nb::hasattr(object, "_fields")) {
      pack_by_name(nb::cast<nb::dict>(helper("_kernels", "fields_of")(object)));
    } else if (nb::isinstance<nb::tuple>(object) || nb::isinstance<nb::list>(object) || nb::hasattr(object, "shape")) {
      pack_sequence(object);
    } else {
      pack_bytes(object);
    }
  }

 private:
  std::span<const pk_field> fields() const { return {type_.fields, type_.field_count}; }

  [[noreturn]] void refuse(nb::handle object, const char* wanted) const {
    fail(PyExc_TypeError, "%s (%s) got a %U; pass %s", path_.c_str(), type_.name, nb::inst_name(object).ptr(), wanted);
  }

  void check_here(pk_status status) const {
    if (status == PK_OK) return;
    const std::string message = pk_status_message(status);
    raise(pk_status_create(pk_status_code(status),
                           (path_ + " (" + type_.name + "): " + message.substr(message.find(' ') + 1)).c_str()));
  }

  // NumPy's records are bytes. Its arrays of numbers are sequences, since their type may not be the fields'.
  void pack_sequence(nb::handle object) const {
    if (nb::hasattr(object, "dtype") && !nb::getattr(object.attr("dtype"), "names", nb::none()).is_none()) {
      pack_bytes(object);
    } else {
      pack_in_order(object, type_.kind == PK_TYPE_UNION ? 1 : type_.field_count);
    }
  }

  void pack_bytes(nb::handle object) const {
    if (PyObject_CheckBuffer(object.ptr()) == 0) refuse(object, "its fields as a dict or a tuple, or its bytes");
    const HostMemory host(object, PyBUF_SIMPLE);
    if (static_cast<uint64_t>(host.len) != type_.size)
      fail(PyExc_ValueError, "%s (%s) has %zu bytes, but got %zd", path_.c_str(), type_.name, type_.size, host.len);
    std::memcpy(bytes_, host.buf, host.len);
  }

  void pack_in_order(nb::handle object, size_t count) const {
    if (PySequence_Check(object.ptr()) == 0) refuse(object, "a sequence");
    const nb::tuple items(object);
    if (items.size() != count)
      fail(PyExc_TypeError, "%s (%s) takes %zu values, but got %zu", path_.c_str(), type_.name, count, items.size());
    for (size_t index = 0; index < count; ++index) {
      if (type_.kind != PK_TYPE_ARRAY) {
        pack_field(fields()[index], items[index]);
        continue;
      }
      Packer(*type_.element, bytes_ + index * type_.element->size, path_ + "[" + std::to_string(index) + "]")
          .pack(items[index]);
    }
  }

  void pack_by_name(const nb::dict& values) const {
    nb::list names;
    size_t count = 0;
    for (const pk_field& field : fields()) {
      names.append(field.name);
      if (!values.contains(field.name)) continue;
      pack_field(field, nb::object(values[field.name]));
      ++count;
    }
    const bool is_union = type_.kind == PK_TYPE_UNION;
    if (count != values.size() || count != (is_union ? 1 : type_.field_count)) {
      fail(PyExc_TypeError, "%s (%s) takes %sthe fields %R, but got %R", path_.c_str(), type_.name,
           is_union ? "one of " : "", names.ptr(), values.keys().ptr());
    }
  }

  void pack_field(const pk_field& field, nb::handle object) const {
    const std::string path = path_ + "." + field.name;
    if (field.bit_width == 0) return Packer(*field.type, bytes_ + field.offset, path).pack(object);
    std::array<int64_t, 2> words{};
    Packer(*field.type, reinterpret_cast<char*>(words.data()), path).pack(object);
    const auto sign_extended = [&](uint64_t bits) {
      const uint64_t high = words[0] << (64 - bits);
      return field.type->kind == PK_TYPE_INT ? static_cast<int64_t>(high) >> (64 - bits) : high >> (64 - bits);
    };
    const uint64_t width = std::min<uint64_t>(field.bit_width, 64);
    if (sign_extended(width) != sign_extended(std::min<uint64_t>(field.type->size * 8, 64)))
      fail(helper("_errors", "OutOfRangeError"), "%s has %zu bits, too few for %R", path.c_str(), width, object.ptr());
    for (uint64_t bit = 0, place = field.bit_offset; bit < width; ++bit, ++place)
      bytes_[field.offset + place / 8] |= static_cast<char>((words[0] >> bit & 1) << place % 8);
  }

  const pk_type& type_;
  char* bytes_;
  std::string path_;
};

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
  Arguments(const Kernel& kernel, const nb::args& objects) : count_(objects.size()), values_(few_.data()) {
    if (count_ != kernel.info.parameter_count) fail(PyExc_TypeError, "%U got %u arguments", kernel.signature().ptr(), count_);
    if (count_ > few_.size()) {
      many_.resize(count_);
      values_ = many_.data();
    }
    for (uint32_t index = 0; index < count_; ++index) {
      const nb::handle object = objects[index];
      const pk_field& parameter = kernel.info.parameters[index];
      const std::optional<Operand> operand = Operand::from(object);
      values_[index] = operand ? operand->value(is_float(*parameter.type)) : pk_value{};
      if (operand) continue;
      std::vector<char>& bytes = packed_.emplace_back(parameter.type->size);
      Packer(*parameter.type, bytes.data(), std::string(kernel.info.name) + ": " + parameter.name).pack(object);
      raw()[index] = pk_arg_bytes(bytes.data(), bytes.size());
    }
  }

  uint32_t count() const { return count_; }

  void launch(const Kernel& kernel, const pk_launch_config& config) const {
    run(pk_launch_values, kernel.device.queue(), kernel.handle.get(), &config, values_,
        raw_.empty() ? nullptr : raw_.data(), count_);
  }

  const pk_arg* converted(const Kernel& kernel) {
    check(pk_args_from_values(kernel.handle.get(), values_, count_, raw()));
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
  std::vector<std::vector<char>> packed_;
};

pk_launch_config config_of(const Shape& grid, const Shape& block, uint32_t shared) {
  pk_launch_config config{.struct_size = sizeof config, .dynamic_shared_size = shared};
  const auto set = [](const char* name, const Shape& given, uint32_t(&lengths)[3]) {
    if (given.size() == 0 || given.size() > 3) fail(PyExc_ValueError, "the %s has %u axes; pass one to three", name, given.size());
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

using KernelObject = nb::typed<nb::object, Kernel>;

struct Module {
  pk_module_info info() const { return info_from(pk_module_get_info, handle.get()); }

  KernelObject kernel(const nb::str& name, nb::handle error_type) {
    if (!kernels.contains(name)) {
      try {
        kernels[name] = Kernel{create<decltype(Kernel::handle)>(pk_module_get_kernel, handle.get(), Text(name)), device};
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
Module link(const DeviceChoice& device, const nb::tuple& sources, const nb::tuple& headers, const nb::tuple& include_dirs,
            const nb::tuple& defines, const nb::tuple& instantiations, bool fast_math, bool debug) {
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

  // From each step to its kernel and arguments. The library can't keep an array alive that a struct points to.
  nb::dict steps;
};

void bind_kernel(nb::module_& module) {
  nb::class_<Kernel>(module, "Kernel", nb::is_final(), "A compiled kernel, from its Module.")
      .def(
          "__call__",
          [](const Kernel& kernel, const nb::args& args, const Shape& grid, const Shape& block, uint32_t shared) {
            Arguments(kernel, args).launch(kernel, config_of(grid, block, shared));
          },
          "args"_a, "grid"_a, "block"_a, "shared"_a = 0,
          "Enqueue `grid` blocks of `block` threads, each with `shared` bytes of dynamic shared memory.")
      .def_prop_ro("name", [](const Kernel& kernel) { return kernel.info.name; })
      .def_prop_ro("device", [](const Kernel& kernel) { return &kernel.device; }, nb::rv_policy::reference)
      .def_prop_ro("max_block_threads", [](const Kernel& kernel) { return kernel.info.max_block_threads; })
      .def(
          "suggest_size",
          [](const Kernel& kernel, uint32_t shared) -> nb::typed<nb::tuple, int, int> {
            uint32_t block = 0, grid = 0;
            run(pk_kernel_suggest_size, kernel.handle.get(), shared, &block, &grid);
            return nb::make_tuple(grid, block);
          },
          "shared"_a = 0, "The fewest blocks that fill the device, and a block size that keeps it busy.")
      .def("__repr__", [](const Kernel& kernel) { return nb::str("<Kernel {}>").format(kernel.signature()); });
}

void bind_module(nb::module_& module) {
  nb::class_<Module>(module, "Module", nb::is_final(), "Compiled kernels: module.saxpy, or module['tile<float, 16>'].")
      .def("__getattr__", [](Module& self, const nb::str& name) { return self.kernel(name, PyExc_AttributeError); })
      .def("__getitem__", [](Module& self, const nb::str& name) { return self.kernel(name, PyExc_KeyError); })
      .def("__iter__",
           [](const Module& self) -> nb::typed<nb::iterator, nb::str> {
             nb::list names;
             for (const char* name : std::span(self.info().kernel_names, self.info().kernel_count)) names.append(name);
             return nb::iter(names);
           })
      .def_prop_ro("device", [](const Module& self) { return &self.device; }, nb::rv_policy::reference)
      .def_prop_ro("warnings", [](const Module& self) { return self.info().warnings; }, "The compiler's, or ''.")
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
      [](const DeviceChoice& device, const Text& path) { return module_from(*device, pk_module_from_bundle_file, path); },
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
  nb::class_<Graph>(module, "Graph", nb::is_final(), "Launches that are recorded once, and replayed for less host time.")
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
             const Shape& block, uint32_t shared) {
            Arguments arguments(*kernel.p, args);
            const pk_launch_config config = config_of(grid, block, shared);
            uint32_t step = 0;
            run(pk_graph_add_launch, graph.handle.get(), kernel.p->handle.get(), &config, arguments.converted(*kernel.p),
                arguments.count(), &step);
            graph.steps[nb::int_(step)] = nb::make_tuple(kernel.h, args);
            return step;
          },
          "kernel"_a, "args"_a, "grid"_a, "block"_a, "shared"_a = 0, "Record a launch, and give its step's number.")
      .def(
          "set_args",
          [](Graph& graph, uint32_t step, const nb::args& args) {
            const nb::int_ key(step);
            if (!graph.steps.contains(key)) fail(PyExc_IndexError, "the graph has no step %u", step);
            const nb::object object = graph.steps[key][0];
            const Kernel& kernel = nb::cast<const Kernel&>(object);
            Arguments arguments(kernel, args);
            run(pk_graph_set_args, graph.handle.get(), step, arguments.converted(kernel), arguments.count());
            graph.steps[key] = nb::make_tuple(object, args);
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
