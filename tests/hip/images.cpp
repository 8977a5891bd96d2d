// Targets, and AMD's formats, on the rig.
#include "stream_driver/images.hpp"

#include <elf.h>

using namespace pk::test;

namespace {

std::string code_object(const char* target) { return compile_to(padded_kernel, target, PK_FORMAT_NATIVE); }

// As clang-offload-bundler lays it out, with the host's empty entry first.
std::string offload_bundle(const std::vector<std::string>& architectures) {
  constexpr uint64_t code_start = 4096;
  std::string header = "__CLANG_OFFLOAD_BUNDLE__";
  std::string codes;
  const auto put = [&](uint64_t number) { header.append(reinterpret_cast<const char*>(&number), sizeof number); };
  const auto add = [&](const std::string& name, const std::string& code) {
    for (const uint64_t number : {code_start + codes.size(), code.size(), name.size()}) put(number);
    header += name;
    codes += code;
  };
  put(architectures.size() + 1);
  add("host-x86_64-unknown-linux-gnu-", "");
  for (const std::string& each : architectures)
    add("hipv4-amdgcn-amd-amdhsa--" + each, code_object(("hip:" + each).c_str()));
  header.resize(code_start);
  return header + codes;
}

}  // namespace

TEST_CASE("a device takes its own architecture and its family's generic one") {
  ok(try_bundle(device(), "hip:gfx1100"));
  ok(try_bundle(device(), "hip:gfx11-generic"));
  for (const char* other : {"hip:gfx1101", "hip:gfx12-generic", "cuda"}) {
    fails(try_bundle(device(), other), PK_ERROR_INVALID_IMAGE);
  }
}

TEST_CASE("a feature must match the device's setting, unless the code leaves it open") {
  pk_device second = nullptr;
  ok(pk_device_open("hip:1", &second));
  const Owned<pk_device> owner(second, pk_device_release);
  ok(try_bundle(second, "hip:gfx90a"));
  ok(try_bundle(second, "hip:gfx90a:xnack-"));
  fails(try_bundle(second, "hip:gfx90a:xnack+"), PK_ERROR_INVALID_IMAGE);
  fails(try_bundle(second, "hip:gfx9-generic"), PK_ERROR_INVALID_IMAGE);
}

TEST_CASE("a code object loads with its parameters' layout, and a damaged one is survived") {
  const std::string image = code_object("hip:gfx1100");
  check_damage(image, 0, sizeof(Elf64_Ehdr));
  const size_t metadata = image.find("amdhsa.kernels");
  check_damage(image, metadata - 24, metadata + 200);
}

TEST_CASE("a code object for another GPU is refused with both names") {
  fails(try_native(code_object("hip:gfx942")), PK_ERROR_INVALID_IMAGE, {"gfx942", "gfx1100"});
}

TEST_CASE("an offload bundle gives the device's own code object") {
  check_damage(offload_bundle({"gfx942", "gfx1100"}), 0, 200);
  fails(try_native(offload_bundle({"gfx942", "gfx1201"})), PK_ERROR_INVALID_IMAGE, {"gfx942", "gfx1201", "gfx1100"});
  fails(try_native("CCOB and more"), PK_ERROR_INVALID_IMAGE, {"--no-offload-compress"});
}
