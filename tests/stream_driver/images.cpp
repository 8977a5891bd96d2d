#include "stream_driver/images.hpp"

namespace pk::test {

pk_status try_bundle(pk_device on, const char* target) {
  const std::string bundle = compile_to(padded_kernel, target, PK_FORMAT_BUNDLE);
  pk_module module = nullptr;
  const pk_status status = pk_module_from_bundle(on, bundle.data(), bundle.size(), &module);
  ok(pk_module_release(module));
  return status;
}

pk_status try_native(const std::string& image) {
  pk_module module = nullptr;
  const pk_status status = pk_module_from_native(device(), image.data(), image.size(), &module);
  ok(pk_module_release(module));
  return status;
}

void check_native_kernel(const std::string& image) {
  pk_module handle = nullptr;
  ok(pk_module_from_native(device(), image.data(), image.size(), &handle));
  const Module module(handle);
  pk_module_info contents{.struct_size = sizeof contents};
  ok(pk_module_get_info(handle, &contents));
  REQUIRE(contents.kernel_count == 1);
  CHECK(contents.kernel_names[0] == std::string("combine"));

  const auto kernel = module.kernel("combine");
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(kernel.get(), &info));
  REQUIRE(info.parameter_count == 3);
  CHECK(info.parameters[1].offset == 8);
  CHECK(info.parameters[2].offset == 16);
  CHECK(info.parameters[2].type->size == 2);

  const Buffer<double> out(1);
  module.run("combine", {1, 1}, int8_t{4}, out, int16_t{2});
  CHECK(out.read()[0] == 42);
  fails(module.try_run("combine", {1, 1}, int8_t{4}, out), PK_ERROR_INVALID_ARGUMENT);
}

void check_damage(const std::string& image, size_t first, size_t last) {
  for (size_t size = 1; size < image.size(); size += 1 + size / 16) {
    CAPTURE(size);
    fails(try_native(image.substr(0, size)), PK_ERROR_INVALID_IMAGE);
  }
  for (size_t position = first; position < last; ++position) {
    CAPTURE(position);
    std::string changed = image;
    changed[position] ^= '\xA5';
    CHECK(pk_status_code(try_native(changed)) != PK_ERROR_DEVICE_LOST);
  }
  check_native_kernel(image);
}

}  // namespace pk::test
