// Modules and kernels. Include <polykern/polykern.hpp> for it.
#ifndef POLYKERN_CPP_MODULE_HPP
#define POLYKERN_CPP_MODULE_HPP

#include <polykern/runtime.h>
#include <polykern/cpp/buffer.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace pk {

class Kernel : public detail::Handle<pk_kernel, pk_kernel_release> {
 public:
  Kernel() = default;
  Kernel(Adopt, pk_kernel handle)
      : Handle(adopt, handle), info_(detail::info_of<pk_kernel_info>(pk_kernel_get_info, handle)) {}

  const pk_kernel_info& info() const { return info_; }

  // The most blocks that a cooperative launch can have.
  uint32_t cooperative_blocks(uint32_t block_threads, uint32_t shared_size = 0) const {
    return detail::result_of<uint32_t>(pk_kernel_get_cooperative_blocks, get(), block_threads, shared_size);
  }

 private:
  pk_kernel_info info_{};
};

struct CompileOptions {
  std::vector<std::string> include_dirs;
  std::vector<std::string> defines;         // "NAME" or "NAME=VALUE"
  std::vector<std::string> instantiations;  // such as "tile<float, 16>"
  std::vector<pk_source> headers;
  uint64_t flags = 0;  // PK_COMPILE_*
};

class Module : public detail::Handle<pk_module, pk_module_release> {
 public:
  using Handle::Handle;

  static Module from_source(const Device& device, const std::string& source, const CompileOptions& options = {}) {
    return compile(options, pk_module_from_source, device.get(), source.c_str());
  }
  static Module from_file(const Device& device, const std::string& path, const CompileOptions& options = {}) {
    return compile(options, pk_module_from_file, device.get(), path.c_str());
  }
  static Module link(const Device& device, const std::vector<pk_source>& sources, const CompileOptions& options = {}) {
    return compile(options, pk_module_link, device.get(), sources.data(), sources.size());
  }
  static Module from_bundle(const Device& device, const void* data, uint64_t size) {
    return {adopt, detail::result_of<pk_module>(pk_module_from_bundle, device.get(), data, size)};
  }
  static Module from_bundle_file(const Device& device, const std::string& path) {
    return {adopt, detail::result_of<pk_module>(pk_module_from_bundle_file, device.get(), path.c_str())};
  }
  static Module from_native(const Device& device, const void* data, uint64_t size) {
    return {adopt, detail::result_of<pk_module>(pk_module_from_native, device.get(), data, size)};
  }

  Kernel kernel(const std::string& name) const {
    return {adopt, detail::result_of<pk_kernel>(pk_module_get_kernel, get(), name.c_str())};
  }

  template <class T>
  Buffer<T> variable(const std::string& name) const {
    return {adopt, detail::result_of<pk_buffer>(pk_module_get_variable, get(), name.c_str())};
  }

  pk_module_info info() const { return detail::info_of<pk_module_info>(pk_module_get_info, get()); }

 private:
  template <class Function, class... Arguments>
  static Module compile(const CompileOptions& given, Function function, Arguments... arguments) {
    const auto include_dirs = detail::c_strings(given.include_dirs);
    const auto defines = detail::c_strings(given.defines);
    const auto instantiations = detail::c_strings(given.instantiations);
    auto options = detail::sized<pk_compile_options>();
    options.flags = given.flags;
    options.include_dirs = include_dirs.data();
    options.include_dir_count = include_dirs.size();
    options.defines = defines.data();
    options.define_count = defines.size();
    options.instantiations = instantiations.data();
    options.instantiation_count = instantiations.size();
    options.headers = given.headers.data();
    options.header_count = given.headers.size();
    return {adopt, detail::result_of<pk_module>(function, arguments..., &options)};
  }
};

}  // namespace pk

#endif
