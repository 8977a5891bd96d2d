#include "compat/runtime/nvidia.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

namespace pk::cudart {
namespace {

// Each takes device pointers or streams.
constexpr std::string_view nvidia_libraries[] = {"libcublas",   "libcudnn",  "libcudss",    "libcufft",
                                                 "libcufile",   "libcurand", "libcusolver", "libcusparse",
                                                 "libcutensor", "libnccl",   "libnpp",      "libnvjpeg"};

const ElfW(Dyn) * dynamic_section(const dl_phdr_info& object) {
  for (int index = 0; index < object.dlpi_phnum; ++index) {
    const ElfW(Phdr) & segment = object.dlpi_phdr[index];
    if (segment.p_type == PT_DYNAMIC) return reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + segment.p_vaddr);
  }
  return nullptr;
}

// A library that is merely in the process, such as PyTorch's cuBLAS, gets none of our pointers.
std::string_view needed_beside_runtime(const dl_phdr_info& object) {
  const ElfW(Dyn)* entries = dynamic_section(object);
  if (entries == nullptr) return {};
  uintptr_t names = 0;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
  }
  // The loader relocates the entry only where the section is writable.
  if (names < object.dlpi_addr) names += object.dlpi_addr;

  bool needs_runtime = false;
  std::string_view found;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const std::string_view name = reinterpret_cast<const char*>(names + entry->d_un.d_val);
    needs_runtime = needs_runtime || name.starts_with("libpolykern-cudart");
    for (const std::string_view prefix : nvidia_libraries) {
      if (found.empty() && name.starts_with(prefix)) found = name;
    }
  }
  return needs_runtime ? found : std::string_view();
}

}  // namespace

void* find_in_driver(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return driver != nullptr ? dlsym(driver, name) : nullptr;
}

std::string linked_nvidia_library() {
  std::string_view found;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* result) {
        return (*static_cast<std::string_view*>(result) = needed_beside_runtime(*object)).empty() ? 0 : 1;
      },
      &found);
  return std::string(found);
}

}  // namespace pk::cudart
