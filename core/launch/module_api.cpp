// The public functions of modules and kernels.
#include "core/compile/bundle.hpp"
#include "core/compile/compile.hpp"
#include "core/host/files.hpp"
#include "core/launch/debug.hpp"
#include "core/launch/launch.hpp"
#include "format/embedded.hpp"
#include "format/sealed.hpp"
#include "support/caller.hpp"

namespace pk::core {
namespace {

pk_module from_sources(pk_device handle, std::span<const pk_source> sources, const pk_compile_options* options) {
  PooledDevice& device = device_of(handle);
  device.require_usable();
  format::Request request = make_request(sources, options);
  request.targets = {device.target()};
  if (debugging()) request.flags |= PK_COMPILE_DEBUG;
  const std::shared_ptr<const format::Reply> reply = compile(request, device.info().driver);
  const SharedImage image(reply, &reply->images.at(0));
  return make_handle(Module::load(device, image, Module::Origin{std::move(request), reply}));
}

// 0 for an image that does not run on the device.
uint32_t rank_of(const Device& device, const format::Image& image) {
  if (image.kernel_abi != format::kernel_abi_version) return 0;
  return device.table().device_rank_target(device.native(), image.target.c_str());
}

format::Image best_image(const Device& device, std::vector<format::Image> images) {
  format::Image* best = nullptr;
  uint32_t best_rank = 0;
  std::vector<std::string> targets;
  for (format::Image& image : images) {
    const bool is_current = image.kernel_abi == format::kernel_abi_version;
    targets.push_back(is_current ? image.target : text("{} (for kernel ABI {})", image.target, image.kernel_abi));
    const uint32_t rank = rank_of(device, image);
    if (rank > best_rank) best = &image;
    best_rank = std::max(best_rank, rank);
  }
  if (best == nullptr) {
    throw std::runtime_error(
        text("has no image that runs on {}; it has {}. Build it with `--target {}` or `--target all`", device.label(),
             targets.empty() ? "none" : listed(targets), device.target()));
  }
  check_image(*best);
  log("{}: the bundle's image for {} is chosen", device.label(), best->target);
  return std::move(*best);
}

pk_module from_bundle(PooledDevice& device, std::string_view bytes, const std::string& name) {
  device.require_usable();
  SharedImage image;
  try {
    image = std::make_shared<const format::Image>(best_image(device, read_bundle(bytes)));
  } catch (const std::runtime_error& error) {
    fail(PK_ERROR_INVALID_IMAGE, "{} {}", name, error.what());
  }
  return make_handle(Module::load(device, std::move(image)));
}

std::string_view given_bytes(const void* data, uint64_t size) {
  if (size > max_file_size) {
    fail<CallError>(PK_ERROR_OUT_OF_RANGE, "{} bytes are past the limit of {} MiB", size, max_file_size >> 20);
  }
  return {required_array(static_cast<const char*>(data), size, "data").data(), size};
}

// Null unless the code holds an image for the device.
std::shared_ptr<Module> load_finished(PooledDevice& device, format::Embedded& embedded) {
  const auto rank = [&](const format::FinishedImage& finished) { return rank_of(device, finished.image); };
  const auto best = std::ranges::max_element(embedded.finished, {}, rank);
  if (best == embedded.finished.end() || rank(*best) == 0) return nullptr;
  try {
    check_image(best->image);
  } catch (const std::runtime_error& error) {
    fail(PK_ERROR_INVALID_IMAGE, "the embedded code of {} {}", embedded.name, error.what());
  }
  log("{}: the embedded image for {} is chosen", embedded.name, best->image.target);
  return Module::load_embedded(device, std::make_shared<const format::Image>(std::move(best->image)), best->cuda_arch);
}

format::Embedded read_embedded(const pk_embedded_code& part) {
  const std::string_view bytes = given_bytes(part.data, part.size);
  try {
    return format::embedded_seal.open(bytes, format::decode_embedded);
  } catch (const std::runtime_error& error) {
    fail(PK_ERROR_INVALID_IMAGE, "the embedded code {}", error.what());
  }
}

std::shared_ptr<Module> from_embedded(PooledDevice& device, std::span<const pk_embedded_code> parts) {
  device.require_usable();
  if (parts.empty()) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "there is no part");
  format::Request request{
      .targets = {device.target()}, .flags = PK_COMPILE_FAST_MATH, .is_embedded = true, .splits = true};
  if (debugging()) request.flags |= PK_COMPILE_DEBUG;
  uint32_t cuda_arch = UINT32_MAX;
  for (const pk_embedded_code& part : parts) {
    format::Embedded embedded = read_embedded(part);
    if (parts.size() == 1 && !debugging()) {
      if (std::shared_ptr<Module> finished = load_finished(device, embedded)) return finished;
    }
    // No part may lose accuracy through another part's options.
    if ((embedded.flags & PK_COMPILE_FAST_MATH) == 0) request.flags &= ~uint64_t{PK_COMPILE_FAST_MATH};
    request.flags |= embedded.flags & PK_COMPILE_DEBUG;
    const format::DevicePass& pass = embedded.pass_for(request.targets.front());
    cuda_arch = std::min(cuda_arch, pass.cuda_arch);
    request.sources.push_back({embedded.name, std::move(embedded.codes[pass.code])});
  }
  std::shared_ptr<const format::Reply> reply = compile(request);
  return Module::load_pieces(device, {std::move(request), std::move(reply)}, cuda_arch);
}

pk_blob code_of(const Module& module, pk_format format) {
  const pk_format requested = format_to_request(format);
  if (format == PK_FORMAT_BUNDLE && !module.is_native() && !module.is_in_pieces())
    return make_output({.images = {module.image()}}, format);
  if (!module.origin()) fail<CallError>(PK_ERROR_UNSUPPORTED, "the module was not made from source");
  const auto require_unchanged = [&] {
    if (const format::Dependency* changed = changed_dependency(*module.origin()->reply)) {
      fail<CallError>(PK_ERROR_COMPILE, "`{}` has changed since the module was made; make the module again",
                      changed->path);
    }
  };
  format::Request request = module.origin()->request;
  request.format = requested;
  request.splits = false;
  require_unchanged();
  const std::shared_ptr<const format::Reply> reply = compile(std::move(request));
  require_unchanged();
  return make_output(*reply, format);
}

}  // namespace
}  // namespace pk::core

using namespace pk::core;

pk_status pk_module_from_source(pk_device device, const char* source, const pk_compile_options* options,
                                pk_module* module) {
  return guard(__func__, [&] {
    pk_module& result = cleared(module, "module");
    const pk_source only{"kernel.cu", required(source, "source")};
    result = from_sources(device, {&only, 1}, options);
  });
}

pk_status pk_module_from_file(pk_device device, const char* path, const pk_compile_options* options,
                              pk_module* module) {
  return guard(__func__, [&] {
    pk_module& result = cleared(module, "module");
    const pk_source only{required(path, "path"), nullptr};
    result = from_sources(device, {&only, 1}, options);
  });
}

pk_status pk_module_link(pk_device device, const pk_source* sources, uint64_t source_count,
                         const pk_compile_options* options, pk_module* module) {
  return guard(__func__, [&] {
    pk_module& result = cleared(module, "module");
    result = from_sources(device, required_array(sources, source_count, "sources"), options);
  });
}

pk_status pk_module_from_bundle(pk_device device, const void* data, uint64_t size, pk_module* module) {
  return guard(__func__, [&] {
    pk_module& result = cleared(module, "module");
    result = from_bundle(device_of(device), given_bytes(data, size), "the bundle");
  });
}

pk_status pk_module_from_bundle_file(pk_device device, const char* path, pk_module* module) {
  return guard(__func__, [&] {
    pk_module& result = cleared(module, "module");
    PooledDevice& opened = device_of(device);
    const std::string bytes = read_user_file(required(path, "path"), "the bundle");
    result = from_bundle(opened, bytes, text("the bundle `{}`", path));
  });
}

pk_status pk_module_from_embedded(pk_device device, const pk_embedded_code* parts, uint64_t count, pk_module* module) {
  return guard(__func__, [&] {
    pk_module& result = cleared(module, "module");
    result = make_handle(from_embedded(device_of(device), required_array(parts, count, "parts")));
  });
}

pk_status pk_module_from_native(pk_device device, const void* data, uint64_t size, pk_module* module) {
  return guard(__func__, [&] {
    pk_module& result = cleared(module, "module");
    PooledDevice& opened = device_of(device);
    if (size == 0) fail<CallError>(PK_ERROR_INVALID_IMAGE, "the image is empty");
    result = make_handle(Module::load_native(opened, std::string(given_bytes(data, size))));
  });
}

pk_status pk_module_get_kernel(pk_module module, const char* name, pk_kernel* kernel) {
  return guard(__func__, [&] {
    pk_kernel& result = cleared(kernel, "kernel");
    const Pin<Module> pinned(module);
    result = make_handle(std::shared_ptr<Kernel>(pinned.share(), &pinned->kernel(required(name, "name"))));
  });
}

pk_status pk_module_get_variable(pk_module module, const char* name, pk_buffer* buffer) {
  return guard(__func__, [&] {
    pk_buffer& result = cleared(buffer, "buffer");
    const Pin<Module> pinned(module);
    auto variable = std::make_shared<Buffer>(pinned->variable(required(name, "name")));
    variable->owner = pinned.share();
    result = make_handle(std::move(variable));
  });
}

pk_status pk_module_release(pk_module module) { return release_handle<Module>(__func__, module); }

pk_status pk_kernel_release(pk_kernel kernel) { return release_handle<Kernel>(__func__, kernel); }

pk_status pk_module_get_code(pk_module module, pk_format format, pk_blob* output) {
  return guard(__func__, [&] {
    pk_blob& result = cleared(output, "output");
    result = code_of(*Pin<Module>(module), format);
  });
}

pk_status pk_module_get_info(pk_module module, pk_module_info* info) {
  return guard(__func__, [&] {
    const SizedOutput output(info, "info");
    const Pin<Module> pinned(module);
    pk_module_info described = pinned->reflection().module_info();
    described.cuda_arch = pinned->cuda_arch();
    output.set(described);
  });
}

pk_status pk_kernel_get_info(pk_kernel kernel, pk_kernel_info* info) {
  return guard(__func__, [&] {
    const SizedOutput output(info, "info");
    const Pin<Kernel> pinned(kernel);
    output.set({.name = pinned->name.c_str(),
                .parameters = pinned->parameters.data(),
                .parameter_count = static_cast<uint32_t>(pinned->parameters.size()),
                .static_shared_size = pinned->static_shared_size,
                .max_dynamic_shared_size = pinned->max_dynamic_shared_size,
                .max_block_threads = pinned->max_block_threads});
  });
}

pk_status pk_kernel_suggest_size(pk_kernel kernel, uint32_t dynamic_shared_size, uint32_t* block_threads,
                                 uint32_t* blocks) {
  return guard(__func__, [&] {
    clear(block_threads, blocks);
    required(block_threads, "block_threads");
    required(blocks, "blocks");
    const Pin<Kernel> pinned(kernel);
    check_dynamic_shared(*pinned, dynamic_shared_size);
    uint32_t threads = 0;
    uint32_t count = 0;
    pinned->device.call(&pk_plugin::kernel_suggest_size, pinned->native, dynamic_shared_size, &threads, &count);
    *block_threads = std::max(std::min(threads, pinned->max_block_threads), 1U);
    *blocks = static_cast<uint32_t>(std::max<uint64_t>(uint64_t{count} * threads / *block_threads, 1));
  });
}
