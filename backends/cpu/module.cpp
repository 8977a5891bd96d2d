#include "backends/cpu/module.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

#include <filesystem>
#include <optional>

#include "backends/cpu/scheduler.hpp"
#include "support/descriptor.hpp"
#include "support/shared_object.hpp"

namespace pk::cpu {
namespace {

using Symbol = support::SharedObject::Symbol;

std::vector<Symbol> read_symbols(std::string_view code) {
  try {
    return support::SharedObject(code).data_symbols();
  } catch (const std::invalid_argument& error) {
    throw plugin::Error(PK_ERROR_INVALID_IMAGE, std::string("the code can't be loaded: ") + error.what());
  }
}

// dlopen answers a path that it has seen with the object that it loaded then, and descriptor
// numbers come round again. So each path spells the file's inode, in steps that lead nowhere.
// A counter would repeat where a process has two copies of this plugin.
// The process is named by its number, since a debugger would take /proc/self for its own.
std::string unique_path(const support::Descriptor& file) {
  struct stat facts{};
  if (fstat(file.get(), &facts) != 0) throw std::system_error(errno, std::generic_category(), "fstat");
  std::string path = "/proc/" + std::filesystem::read_symlink("/proc/self").string() + "/fd/";
  for (uint64_t bits = facts.st_ino; bits != 0; bits /= 2) path += bits % 2 != 0 ? "./" : "/";
  return path + std::to_string(file.get());
}

class Module final : public plugin::Module {
 public:
  explicit Module(std::string_view code) : symbols_(read_symbols(code)) {
    support::Descriptor file = support::memory_file(code);
    library_ = dlopen(unique_path(file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) {
      throw plugin::Error(PK_ERROR_INVALID_IMAGE, std::string("the code can't be loaded: ") + dlerror());
    }
    if (code.find(".debug_line") != std::string_view::npos) file_.emplace(std::move(file));
  }

  ~Module() override { dlclose(library_); }

  std::vector<std::string> kernel_symbols() override {
    std::vector<std::string> names;
    for (const Symbol& symbol : symbols_) {
      if (as_kernel(symbol) != nullptr) names.push_back(symbol.name);
    }
    return names;
  }

  Variable find_variable(const char* name) override {
    const Symbol& symbol = find(name);
    if (!symbol.writable) {
      throw plugin::Error(PK_ERROR_UNSUPPORTED, "the variable `" + symbol.name + "` is in read-only memory",
                          "declare it without const");
    }
    void* host = dlsym(library_, name);
    return {{.address = reinterpret_cast<uintptr_t>(host), .host = host}, symbol.size};
  }

  std::unique_ptr<plugin::Kernel> create_kernel(const pk_plugin_kernel_desc& desc) override {
    const pk_cpu_kernel* code = as_kernel(find(desc.symbol));
    if (code == nullptr) throw plugin::Error(PK_ERROR_NOT_FOUND, "`" + std::string(desc.symbol) + "` is not a kernel");
    return std::make_unique<Kernel>(*code, desc);
  }

 private:
  const Symbol& find(const std::string& name) const {
    const auto found = std::ranges::find(symbols_, name, &Symbol::name);
    if (found == symbols_.end()) throw plugin::Error(PK_ERROR_NOT_FOUND, "the code has no symbol `" + name + "`");
    return *found;
  }

  // A variable may have a kernel's size, but does not start with an address in a loaded object.
  const pk_cpu_kernel* as_kernel(const Symbol& symbol) const {
    if (symbol.size != sizeof(pk_cpu_kernel)) return nullptr;
    const auto* code = static_cast<const pk_cpu_kernel*>(dlsym(library_, symbol.name.c_str()));
    Dl_info place;
    return code != nullptr && dladdr(reinterpret_cast<void*>(code->run), &place) != 0 ? code : nullptr;
  }

  std::vector<Symbol> symbols_;
  void* library_ = nullptr;
  std::optional<support::Descriptor> file_;  // for a debugger that attaches later
};

}  // namespace

void Kernel::describe(pk_plugin_kernel_info& info) {
  info.max_block_threads = max_block_threads;
  info.static_shared_size = static_shared_size_;
}

// Several blocks for each thread even out their loads.
Kernel::Suggestion Kernel::suggest_size(uint32_t /*dynamic_shared_size*/) {
  return {256, 4 * Scheduler::instance().thread_count()};
}

// Each lane then holds at most one block, and every thread comes to take one.
uint32_t Kernel::cooperative_blocks(uint32_t /*block_threads*/, uint32_t /*dynamic_shared_size*/) {
  return Scheduler::instance().thread_count();
}

std::unique_ptr<plugin::Module> make_module(std::string_view code) { return std::make_unique<Module>(code); }

}  // namespace pk::cpu
