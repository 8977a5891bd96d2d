#include "core/launch/module.hpp"

#include <map>

#include "core/compile/compile.hpp"
#include "core/queue/memory_steps.hpp"
#include "core/queue/open_device.hpp"
#include "core/queue/transfer.hpp"
#include "support/caller.hpp"

namespace pk::core {
namespace {

using detail::LaunchField;

const char* describe_feature(uint64_t feature) {
  switch (feature) {
    case PK_FEATURE_FLOAT64:
      return "double precision (PK_FEATURE_FLOAT64)";
    case PK_FEATURE_ATOMIC64:
      return "64-bit atomics (PK_FEATURE_ATOMIC64)";
    case PK_FEATURE_FLOAT32_DENORMALS:
      return "float denormals (PK_FEATURE_FLOAT32_DENORMALS)";
    case PK_FEATURE_FLOAT64_DENORMALS:
      return "double denormals (PK_FEATURE_FLOAT64_DENORMALS)";
    case PK_FEATURE_RECURSION:
      return "recursion or function pointers (PK_FEATURE_RECURSION)";
    case PK_FEATURE_BLOCK_PROGRESS:
      return "blocks that wait for each other (PK_FEATURE_BLOCK_PROGRESS)";
    default:
      return "a feature of a later version of Polykern";
  }
}

// Nothing says what a native kernel does to its module's variables.
format::Kernel describe_native(const std::string& symbol) {
  return {.names = names_of_symbol(symbol),
          .symbol = symbol,
          .launch_fields = std::vector(static_cast<size_t>(LaunchField::count), format::none),
          .writes_variables = true};
}

void take_native_parameters(Kernel& kernel, const pk_plugin_kernel_info& info) {
  kernel.knows_parameters = info.knows_parameters != 0;
  if (kernel.knows_parameters) kernel.layout.assign(info.parameters, info.parameters + info.parameter_count);
  for (const auto [offset, size] : kernel.layout) {
    const pk_type& type = kernel.opaque_types.emplace_back(
        pk_type{.struct_size = sizeof(pk_type), .name = "", .kind = PK_TYPE_OPAQUE, .alignment = 1, .size = size});
    kernel.parameters.push_back({.name = "", .type = &type, .offset = offset});
    kernel.argument_size = std::max<uint32_t>(kernel.argument_size, round_up(offset + size, sizeof(uint64_t)));
  }
}

using KnownAddressFields = std::map<const pk_type*, std::vector<AddressField>>;

bool is_pointer(const pk_type& type) { return type.kind == PK_TYPE_POINTER || type.kind == PK_TYPE_SLICE; }

// To the compiler, a cudaTextureObject_t is just such an integer.
bool may_be_object(const pk_type& type) { return type.kind == PK_TYPE_UINT && type.size == sizeof(uint64_t); }

// Without `known`, unions of unions would take exponential time.
template <bool (*holds_address)(const pk_type&)>
const std::vector<AddressField>& address_fields_of(const pk_type& type, KnownAddressFields& known) {
  const auto [entry, is_new] = known.try_emplace(&type);
  std::vector<AddressField>& fields = entry->second;
  if (!is_new) return fields;
  const auto add = [&](const std::vector<AddressField>& inner, uint64_t offset) {
    for (const AddressField field : inner)
      fields.push_back({static_cast<uint32_t>(offset + field.offset), field.writes});
  };
  if (holds_address(type)) {
    fields.push_back({0, type.element_is_const == 0});
  } else if (type.kind == PK_TYPE_ARRAY) {
    const std::vector<AddressField>& inner = address_fields_of<holds_address>(*type.element, known);
    for (uint64_t index = 0; !inner.empty() && index < type.length; ++index) add(inner, index * type.element->size);
  }
  for (const pk_field& field : std::span(type.fields, type.field_count)) {
    add(address_fields_of<holds_address>(*field.type, known), field.offset);
  }
  std::erase_if(fields, [&](AddressField field) { return !fits(field.offset, sizeof(uint64_t), type.size); });
  std::ranges::sort(fields);
  fields.erase(std::ranges::unique(fields).begin(), fields.end());
  return fields;
}

}  // namespace

// Launches leave no mark on a module, which many threads may share. So it outlasts all the work
// that the device has when it is dropped.
std::shared_ptr<Module> Module::make(PooledDevice& device) {
  device.require_usable();
  return {new Module(device), [&device](Module* dropped) {
            guard("pk_module_release", [&] {
              Fence work = device.everything();
              work.add(dropped->variable_usage_.fence());
              device.reaper().retire(std::move(work), [dropped] { delete dropped; });
            });
          }};
}

std::shared_ptr<Module> Module::load(PooledDevice& device, SharedImage image, std::optional<Origin> origin) {
  std::shared_ptr<Module> module = make(device);
  module->origin_ = std::move(origin);
  module->codes_.resize(image->codes.size());
  module->describe(std::move(image));
  // Where a kernel needs what the device lacks, the error about that says more than the driver's.
  const auto fits_device = [&](const format::Kernel& kernel) {
    return (kernel.features & ~device.info().features) == 0;
  };
  if (module->codes_.size() == 1 && std::ranges::all_of(module->image().kernels, fits_device)) {
    const auto held = module->lock();
    module->loaded_code(0);
  }
  module->load_variable_block();
  return module;
}

std::shared_ptr<Module> Module::load_embedded(PooledDevice& device, SharedImage image, uint32_t cuda_arch) {
  std::shared_ptr<Module> module = load(device, std::move(image));
  module->cuda_arch_ = cuda_arch;
  return module;
}

std::shared_ptr<Module> Module::load_pieces(PooledDevice& device, Origin origin, uint32_t cuda_arch) {
  std::shared_ptr<Module> module = make(device);
  module->describe({origin.reply, &origin.reply->images.at(0)});
  module->origin_ = std::move(origin);
  module->cuda_arch_ = cuda_arch;
  module->pieces_.resize(module->image().codes.size());
  return module;
}

std::shared_ptr<Module> Module::load_native(PooledDevice& device, const std::string& code) {
  std::shared_ptr<Module> module = make(device);
  module->is_native_ = true;
  module->codes_.resize(1);
  const auto held = module->lock();
  module->codes_[0] = module->load_code(code);
  std::vector<format::Kernel> kernels;
  const auto add = [](void* context, const void* symbol, uint64_t size) {
    guard("listing kernels", [&] {
      static_cast<decltype(kernels)*>(context)->push_back(describe_native({static_cast<const char*>(symbol), size}));
    });
  };
  device.call(&pk_plugin::module_list_kernels, module->codes_[0], +add, &kernels);
  module->describe(std::make_shared<const format::Image>(format::Image{.kernels = std::move(kernels)}));
  return module;
}

Module::~Module() {
  for (const Kernel& kernel : kernels_) device_.destroy(&pk_plugin::kernel_destroy, kernel.native);
  for (pk_plugin_module code : codes_) {
    if (code != nullptr) device_.destroy(&pk_plugin::module_unload, code);
  }
}

void Module::describe(SharedImage image) {
  image_ = std::move(image);
  reflection_.emplace(*image_);
}

pk_plugin_module Module::load_code(const std::string& code) {
  const HostSpan span("load code");
  pk_plugin_module loaded = nullptr;
  device_.pool().make_room_for(
      [&] { device_.call(&pk_plugin::module_load, device_.native(), code.c_str(), code.size(), &loaded); });
  return loaded;
}

pk_plugin_module Module::loaded_code(uint32_t index) {
  if (codes_[index] == nullptr) codes_[index] = load_code(image_->codes[index]);
  return codes_[index];
}

// No lock is held meanwhile, so two threads may finish the same piece. Only the first result is ever used.
Module& Module::finished_piece(uint64_t index) {
  if (const auto held = lock(); pieces_.at(index) != nullptr) return *pieces_[index];
  const format::Request& whole = origin_->request;
  const std::shared_ptr<const format::Reply> reply =
      compile({.sources = {{whole.sources[0].name, image_->codes[index]}},
               .targets = whole.targets,
               .flags = whole.flags,
               .is_embedded = true},
              device_.info().driver);
  const std::shared_ptr<Module> piece = load(device_, {reply, &reply->images.at(0)});
  const auto held = lock();
  if (pieces_[index] == nullptr) pieces_[index] = piece;
  return *pieces_[index];
}

// It waits, since kernels that only read constant tables are not ordered after anything.
void Module::load_variable_block() {
  const format::VariableBlock& block = image_->variable_block;
  if (block.size == 0) return;
  variable_block_ = device_.pool().take(PK_MEMORY_DEVICE, block.size, Pool::Purpose::quiet);
  std::string contents = block.contents;
  for (const uint64_t offset : block.relocations) {
    uint64_t word = 0;
    contents.resize(std::max(contents.size(), offset + sizeof word));
    std::memcpy(&word, &contents[offset], sizeof word);
    word += variable_address();
    std::memcpy(&contents[offset], &word, sizeof word);
  }
  const Buffer buffer{device_, variable_block_->memory, block.size, PK_MEMORY_DEVICE, variable_block_->usage};
  const std::shared_ptr<Queue> queue = OpenDevice::of(device_).borrow_queue();
  const char zero = 0;
  run(*queue, FillPlan(Range::of(buffer, contents.size(), PK_WHOLE_SIZE), &zero, 1));
  upload(*queue, Range::of(buffer, 0, contents.size()), contents.data());
  queue->wait(queue->end().ticket, never);
}

Kernel& Module::kernel(const std::string& name) {
  device_.require_usable();
  if (is_in_pieces()) {
    const size_t index = reflection_->find_kernel(name);
    return finished_piece(image_->kernels[index].code).kernel(reflection_->kernel_name(index));
  }
  const auto held = lock();
  const format::Kernel* description = nullptr;
  if (is_native_ && image_->kernels.empty()) {
    const auto known = std::ranges::find(unlisted_, name, &format::Kernel::symbol);
    description = known != unlisted_.end() ? &*known : &unlisted_.emplace_back(describe_native(name));
  }
  const size_t index = description == nullptr ? reflection_->find_kernel(name) : 0;
  const std::string own_name = description == nullptr ? reflection_->kernel_name(index) : name;
  if (description == nullptr) description = &image_->kernels[index];

  const auto created = std::ranges::find(kernels_, description, [](const Kernel& each) { return &each.description; });
  if (created != kernels_.end()) return *created;
  check_fit(*description, own_name);
  try {
    return create_kernel(*description, own_name);
  } catch (const Error& error) {
    fail(error.code, "{}: {}", own_name, error.what());
  }
}

void Module::check_fit(const format::Kernel& description, const std::string& name) const {
  const pk_device_info& info = device_.info();
  if (const uint64_t missing = description.features & ~info.features) {
    fail(PK_ERROR_UNSUPPORTED, "{}: the kernel needs {}, which {} ({}) lacks", name,
         describe_feature(missing & -missing), device_.label(), info.name);
  }
  if (description.static_shared_size > info.max_shared_size) {
    fail(PK_ERROR_OUT_OF_RANGE, "{}: the kernel has {} bytes of shared memory, and {} allows {}", name,
         description.static_shared_size, device_.label(), info.max_shared_size);
  }
  if (description.argument_size > info.max_argument_size) {
    fail(PK_ERROR_OUT_OF_RANGE, "{}: the parameters take {} bytes, and {} allows {}; pass large ones in a buffer", name,
         description.argument_size, device_.label(), info.max_argument_size);
  }
}

Kernel& Module::create_kernel(const format::Kernel& description, const std::string& name) {
  std::list<Kernel> created;
  Kernel& kernel = created.emplace_back(Kernel{.module = *this,
                                               .device = device_,
                                               .description = description,
                                               .name = name,
                                               .parameters = reflection_->fields(description.parameters),
                                               .argument_size = description.argument_size});
  for (const pk_field& parameter : kernel.parameters) {
    kernel.layout.push_back({static_cast<uint32_t>(parameter.offset), static_cast<uint32_t>(parameter.type->size)});
  }
  kernel.launch_fields.fill(format::none);
  std::ranges::copy(description.launch_fields, kernel.launch_fields.begin());
  kernel.messages = {.fault = kernel.offset_of(LaunchField::fault) != format::none,
                     .output = kernel.offset_of(LaunchField::output) != format::none,
                     .images = {&image_, 1}};

  if (description.reads_variables || description.writes_variables) {
    kernel.variables = {&variable_usage_, description.writes_variables};
  }

  const pk_plugin_kernel_desc desc{.struct_size = sizeof desc,
                                   .symbol = description.symbol.c_str(),
                                   .name = kernel.name.c_str(),
                                   .flags = description.flags,
                                   .argument_size = description.argument_size,
                                   .static_shared_size = description.static_shared_size};
  pk_plugin_kernel_info info{.struct_size = sizeof info};
  pk_plugin_module code = loaded_code(description.code);
  const HostSpan span("create kernel", name);
  device_.pool().make_room_for([&] { device_.call(&pk_plugin::kernel_create, code, &desc, &kernel.native, &info); });
  kernels_.splice(kernels_.end(), created);

  if (is_native_) take_native_parameters(kernel, info);
  KnownAddressFields known, known_objects;
  for (const pk_field& parameter : kernel.parameters) {
    kernel.quick_parameters.push_back(QuickParameter::of(parameter));
    kernel.address_fields.push_back(address_fields_of<is_pointer>(*parameter.type, known));
    for (const AddressField field : address_fields_of<may_be_object>(*parameter.type, known_objects)) {
      kernel.object_offsets.push_back(static_cast<uint32_t>(parameter.offset) + field.offset);
    }
  }
  const pk_device_info& limits = device_.info();
  kernel.max_block_threads = limits.max_block_threads;
  for (const uint32_t bound : {info.max_block_threads, description.max_block_threads}) {
    if (bound != 0) kernel.max_block_threads = std::min(kernel.max_block_threads, bound);
  }
  kernel.static_shared_size = std::max(info.static_shared_size, description.static_shared_size);
  kernel.max_dynamic_shared_size = limits.max_shared_size - std::min(kernel.static_shared_size, limits.max_shared_size);
  return kernel;
}

Buffer Module::variable(const std::string& name) {
  device_.require_usable();
  if (is_in_pieces()) return finished_piece(reflection_->find_variable(name).offset).variable(name);
  const format::Variable native{.symbol = name};
  const format::Variable& found = is_native_ ? native : reflection_->find_variable(name);
  pk_plugin_memory memory{};
  uint64_t size = 0;
  if (found.symbol.empty() && variable_block_ != nullptr) memory = variable_block_->memory + found.offset;
  if (is_native_ || !found.symbol.empty()) {
    const auto held = lock();
    device_.call(&pk_plugin::module_find_variable, loaded_code(0), found.symbol.c_str(), &memory, &size);
    if (!is_native_ && size < image_->types[found.type].size) {
      fail(PK_ERROR_INVALID_IMAGE, "the variable `{}` is smaller in the code than its type", name);
    }
  }
  Buffer buffer{device_, memory, is_native_ ? size : image_->types[found.type].size, PK_MEMORY_DEVICE, variable_usage_};
  buffer.shares_usage = true;
  return buffer;
}

}  // namespace pk::core
