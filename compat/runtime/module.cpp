#include "compat/runtime/module.hpp"

#include <cstring>
#include <map>

#include "compat/runtime/properties.hpp"

namespace pk::cudart {
namespace {

// One object's device code, or with -rdc that of a whole executable or shared library.
struct Module {
  std::vector<pk_embedded_code> parts;
  std::map<std::string, AllocationRef> managed;
  std::map<int, Owned<pk_module>> loaded;  // by ordinal
};

// A kernel or a variable.
struct Symbol {
  std::shared_ptr<Module> module;
  const char* name;
  std::map<int, std::shared_ptr<void>> loaded;  // by ordinal
};

// What one object has registered.
struct Registration {
  std::shared_ptr<Module> module;
  std::vector<std::pair<const void*, std::shared_ptr<Symbol>>> kernels, variables;
};

// Several objects may register one template or inline variable. The first that is still there counts.
using SymbolTable = std::unordered_map<const void*, std::vector<std::shared_ptr<Symbol>>>;

struct Program {
  // Guards the modules. It is held while one is compiled, and comes before `mutex`.
  std::mutex loading;
  std::unordered_map<const void*, std::weak_ptr<Module>> link_groups;
  std::unordered_map<void**, std::weak_ptr<Allocation>> managed;

  std::mutex mutex;
  SymbolTable kernels, variables;
};

void bind_managed_variables(const Module& module, pk_module loaded, Device& device) {
  if (module.managed.empty()) return;
  pk_queue created = nullptr;
  device.check(pk_queue_create(device.handle, &created));
  const Owned<pk_queue> queue(created);
  for (const auto& [name, memory] : module.managed) {
    if (&memory->device != &device && !device.is_cuda) {
      fail_aloud(cudaErrorNotSupported,
                 "on this backend, only device 0 can use __managed__ variables, such as " + name);
    }
    pk_buffer pointer = nullptr;
    device.check(pk_module_get_variable(loaded, name.c_str(), &pointer));
    device.check(
        pk_buffer_write(created, Owned<pk_buffer>(pointer).get(), 0, &memory->address, sizeof memory->address));
  }
  device.check(pk_queue_wait(created));
}

pk_module load(Module& module, Device& device) {
  Owned<pk_module>& loaded = module.loaded[device.ordinal];
  if (loaded != nullptr) return loaded.get();
  pk_module created = nullptr;
  if (pk_status status = pk_module_from_embedded(device.handle, module.parts.data(), module.parts.size(), &created)) {
    fail_aloud(code_of(status), pk_status_message(status));
  }
  Owned<pk_module> owner(created);
  bind_managed_variables(module, created, device);
  loaded = std::move(owner);
  return created;
}

// Null if nothing is registered under `key`. `make` gets the loaded module and the name.
template <class Object, class Make>
std::shared_ptr<Object> find(SymbolTable& table, const void* key, Device& device, Make make) {
  Program& program = the<Program>();
  std::unique_lock lock(program.mutex);
  const auto entry = table.find(key);
  if (entry == table.end()) return nullptr;
  if (const auto& known = entry->second.front()->loaded[device.ordinal]) return std::static_pointer_cast<Object>(known);
  const std::shared_ptr<Symbol> symbol = entry->second.front();
  lock.unlock();

  const std::lock_guard loading(program.loading);
  std::shared_ptr<Object> made = make(load(*symbol->module, device), symbol->name);
  lock.lock();
  std::shared_ptr<void>& known = symbol->loaded[device.ordinal];
  if (known == nullptr) known = std::move(made);
  return std::static_pointer_cast<Object>(known);
}

Registration& registration_of(void** handle) { return *reinterpret_cast<Registration*>(handle); }

auto add(SymbolTable& table, const void* key, void** handle, const char* name) {
  auto symbol = std::make_shared<Symbol>(Symbol{registration_of(handle).module, name});
  const std::lock_guard lock(the<Program>().mutex);
  table[key].push_back(symbol);
  return std::pair(key, symbol);
}

void remove(SymbolTable& table, const void* key, const std::shared_ptr<Symbol>& symbol) {
  std::erase(table[key], symbol);
  if (table[key].empty()) table.erase(key);
}

AllocationRef make_managed_variable(const void* initial_value, size_t size, unsigned alignment) {
  require(alignment <= 256, "its alignment is over 256 bytes", cudaErrorNotSupported);
  AllocationRef memory = allocate(device_at(0), cudaMemoryTypeManaged, size, Allocation::Origin::variable);
  if (initial_value != nullptr) {
    std::memcpy(as_pointer(memory->host), initial_value, size);
  } else {
    std::memset(as_pointer(memory->host), 0, size);
  }
  publish(memory);
  return memory;
}

}  // namespace

std::shared_ptr<Kernel> find_kernel(const void* stub, Device& device) {
  auto kernel = find<Kernel>(the<Program>().kernels, stub, device, [&](pk_module module, const char* name) {
    pk_kernel created = nullptr;
    if (pk_status status = pk_module_get_kernel(module, name, &created)) {
      fail_aloud(cudaErrorNoKernelImageForDevice, pk_status_message(status));
    }
    Owned<pk_kernel> handle(created);
    pk_kernel_info info{.struct_size = sizeof info};
    pk_module_info origin{.struct_size = sizeof origin};
    device.check(pk_kernel_get_info(created, &info));
    device.check(pk_module_get_info(module, &origin));
    pk_kernel_resources resources{.struct_size = sizeof resources};
    device.check(pk_kernel_get_resources(created, &resources));
    const uint32_t room = usual_shared_limit - std::min(usual_shared_limit, info.static_shared_size);
    return std::make_shared<Kernel>(device, std::move(handle), info, stub, name,
                                    static_cast<int>(origin.cuda_arch / 10), resources.races_with_host != 0,
                                    std::min(room, info.max_dynamic_shared_size));
  });
  require(kernel != nullptr, "the function is not a kernel that polykern-nvcc compiled",
          stub == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle);
  return kernel;
}

AllocationRef find_variable(const void* symbol, Device& device) {
  auto variable = find<Allocation>(the<Program>().variables, symbol, device, [&](pk_module module, const char* name) {
    pk_buffer buffer = nullptr;
    if (pk_status status = pk_module_get_variable(module, name, &buffer)) {
      fail(cudaErrorInvalidSymbol, pk_status_message(status));
    }
    auto memory = std::make_shared<Allocation>(device, buffer, Allocation::Origin::variable);
    publish(memory);
    return memory;
  });
  if (variable != nullptr) return variable;
  const Located managed = locate(symbol, Side::host, device);
  require(managed.is_start() && managed.allocation->origin == Allocation::Origin::variable &&
              managed.allocation->type == cudaMemoryTypeManaged,
          "the symbol is not a __device__, __constant__ or __managed__ variable", cudaErrorInvalidSymbol);
  return managed.allocation;
}

void unload_modules(const Device& device) {
  Program& program = the<Program>();
  const std::lock_guard loading(program.loading);
  const std::lock_guard lock(program.mutex);
  for (const SymbolTable* table : {&program.kernels, &program.variables}) {
    for (const auto& [key, symbols] : *table) {
      for (const std::shared_ptr<Symbol>& symbol : symbols) {
        symbol->loaded.erase(device.ordinal);
        symbol->module->loaded.erase(device.ordinal);
      }
    }
  }
}

}  // namespace pk::cudart

using namespace pk::cudart;

// The calls in the constructors and destructors that polykern-nvcc writes. Executables depend on their signatures.
extern "C" {

PK_API void** pk___cudaRegisterFatBinary(const pk_embedded_code* code) {
  refuse_nvidia_libraries();
  Program& program = the<Program>();
  const std::lock_guard loading(program.loading);
  std::shared_ptr<Module> module = program.link_groups[code->link_group].lock();
  if (module == nullptr) module = std::make_shared<Module>();
  if (code->link_group != nullptr) program.link_groups[code->link_group] = module;
  module->parts.push_back(*code);
  return reinterpret_cast<void**>(new Registration{module});
}

PK_API void pk___cudaRegisterFatBinaryEnd(void** /*handle*/) {}

// Clang passes more arguments to these two, which say nothing that the module does not.
PK_API void pk___cudaRegisterFunction(void** handle, const void* stub, const char* name) {
  registration_of(handle).kernels.push_back(add(the<Program>().kernels, stub, handle, name));
}

PK_API void pk___cudaRegisterVar(void** handle, const void* shadow, const char* name) {
  registration_of(handle).variables.push_back(add(the<Program>().variables, shadow, handle, name));
}

// Host code follows `host_pointer` without a call, so this can't be left until the first use.
PK_API void pk___cudaRegisterManagedVar(void** handle, void** host_pointer, const void* initial_value, const char* name,
                                        size_t size, unsigned alignment) {
  Program& program = the<Program>();
  const std::lock_guard loading(program.loading);
  AllocationRef memory = program.managed[host_pointer].lock();
  try {
    if (memory == nullptr) memory = make_managed_variable(initial_value, size, alignment);
  } catch (const Failure& failure) {
    stop_program(std::string("the __managed__ variable ") + name + " can't be made: " + failure.message);
  }
  program.managed[host_pointer] = registration_of(handle).module->managed[name] = memory;
  *host_pointer = as_pointer(memory->host);
}

PK_API void pk___cudaUnregisterFatBinary(void** handle) {
  // Static destructors may still launch kernels and read managed variables.
  if (is_exiting()) return;
  const std::unique_ptr<Registration> registration(&registration_of(handle));
  Program& program = the<Program>();
  const std::lock_guard loading(program.loading);
  const std::lock_guard lock(program.mutex);
  for (const auto& [key, symbol] : registration->kernels) remove(program.kernels, key, symbol);
  for (const auto& [key, symbol] : registration->variables) {
    remove(program.variables, key, symbol);
    for (const auto& [ordinal, memory] : symbol->loaded) {
      if (memory != nullptr) withdraw(*std::static_pointer_cast<Allocation>(memory));
    }
  }
  // The memory stays, since this may be the exit. But a library that is loaded again starts with initial values.
  std::erase_if(program.managed, [&](const auto& entry) {
    for (const auto& [name, memory] : registration->module->managed) {
      if (memory == entry.second.lock()) return true;
    }
    return false;
  });
}
}
