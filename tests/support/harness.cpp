#include "support/harness.hpp"

#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "support/saved_module.hpp"

namespace pk::test {
namespace {

std::string output;
pk_device opened = nullptr;

}  // namespace

void ok(pk_status status) {
  if (status != PK_OK) throw std::runtime_error(pk_status_message(status));
}

void fails(pk_status status, pk_code code, std::initializer_list<std::string_view> parts) {
  const std::string message = pk_status_message(status);
  INFO("message: ", message);
  CHECK(pk_status_code(status) == code);
  for (const std::string_view part : parts) CHECK_MESSAGE(message.find(part) != std::string::npos, std::string(part));
}

pk_status try_open_device() { return device_is_open() ? PK_OK : pk_device_open(nullptr, &opened); }

bool device_is_open() { return opened != nullptr; }

pk_device device() {
  ok(try_open_device());
  return opened;
}

const pk_device_info& device_info() {
  static pk_device_info info{.struct_size = sizeof info};
  if (info.name == nullptr) ok(pk_device_get_info(device(), &info));
  return info;
}

bool backend_is(std::string_view name) { return name == device_info().backend; }

bool has_feature(uint64_t feature) { return (device_info().features & feature) == feature; }

pk_queue queue() {
  static pk_queue created = nullptr;
  const pk_queue_options options{.struct_size = sizeof options,
                                 .output = [](void*, const char* text, uint64_t size) { output.append(text, size); }};
  if (created == nullptr) ok(pk_queue_create_with(device(), &options, &created));
  return created;
}

std::string take_output() { return std::exchange(output, {}); }

pk_launch_config Shape::config() const {
  return {sizeof(pk_launch_config), {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared};
}

pk_compile_options Options::convert() const {
  return {.struct_size = sizeof(pk_compile_options),
          .flags = flags,
          .defines = defines.data(),
          .define_count = defines.size(),
          .instantiations = instantiations.data(),
          .instantiation_count = instantiations.size()};
}

std::string take_blob(pk_blob blob) {
  const Owned<pk_blob> owned(blob, pk_blob_release);
  const void* data = nullptr;
  uint64_t size = 0;
  ok(pk_blob_get_data(blob, &data, &size));
  return {static_cast<const char*>(data), size};
}

std::string compile_to(const char* source, const char* target, pk_format format) {
  const pk_source file{.name = "kernel.cu", .text = source};
  pk_blob blob = nullptr;
  ok(pk_compile(&file, 1, nullptr, &target, 1, format, &blob));
  return take_blob(blob);
}

pk_status try_compile(const std::string& source, const Options& options, pk_module* module) {
  const pk_compile_options converted = options.convert();
  pk_module unwanted = nullptr;
  pk_status status = pk_module_from_source(device(), source.c_str(), &converted, module ? module : &unwanted);
  ok(pk_module_release(unwanted));
  const char* dump = std::getenv("POLYKERN_TEST_DUMP");
  if (status == PK_OK && dump != nullptr) save_module(dump, source, options);
  return status;
}

Module::Module(const std::string& source, const Options& options) {
  pk_module created = nullptr;
  ok(try_compile(source, options, &created));
  handle_.reset(created);
}

Owned<pk_kernel> Module::kernel(const char* name) const {
  pk_kernel found = nullptr;
  ok(pk_module_get_kernel(get(), name, &found));
  return {found, pk_kernel_release};
}

pk_status Module::launch(const char* name, const Shape& shape, const std::vector<pk_arg>& args) const {
  const pk_launch_config config = shape.config();
  pk_status status = pk_launch(queue(), kernel(name).get(), &config, args.data(), static_cast<uint32_t>(args.size()));
  return status != PK_OK ? status : pk_queue_wait(queue());
}

}  // namespace pk::test
