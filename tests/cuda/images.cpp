// Targets, and NVIDIA's formats.
#include "stream_driver/images.hpp"

#include "support/process.hpp"

using namespace pk::test;

namespace {

bool lacks_nvcc() { return run_process({"nvcc", "--version"}).status != 0; }

std::string from_nvcc(const std::string& format, const std::string& architecture = "native") {
  const ScratchDirectory folder;
  folder.write("kernel.cu", padded_kernel);
  const ProcessResult result =
      run_process({"nvcc", format, "-arch=" + architecture, "kernel.cu", "-o", "image"}, folder.path());
  REQUIRE_MESSAGE(result.status == 0, result.errors);
  return folder.read("image");
}

std::string own_target() {
  const char* target = nullptr;
  ok(pk_device_get_target(device(), &target));
  return target;
}

}  // namespace

TEST_CASE("PTX for an earlier architecture runs, and for a later one is refused") {
  ok(try_bundle(device(), "cuda"));
  ok(try_bundle(device(), "cuda:sm_75"));
  const bool is_earlier = std::stoi(own_target().substr(std::strlen("cuda:sm_"))) < 120;
  CHECK(pk_status_code(try_bundle(device(), "cuda:sm_120")) == (is_earlier ? PK_ERROR_INVALID_IMAGE : PK_SUCCESS));
}

TEST_CASE("PTX loads with its parameters' layout") {
  check_native_kernel(compile_to(padded_kernel, "cuda", PK_FORMAT_NATIVE));
}

TEST_CASE("bad PTX gets the assembler's message") {
  const std::string start = ".version 7.0\n.target sm_75\n.address_size 64\n";
  fails(try_native(start + ".entry broken() {\n  frobnicate;\n}\n"), PK_ERROR_INVALID_IMAGE, {"line 5"});
  fails(try_native(start + ".extern .func absent();\n.visible .entry caller() { call absent; }\n"),
        PK_ERROR_INVALID_IMAGE, {"absent"});
  fails(try_native("some text"), PK_ERROR_INVALID_IMAGE, {"PTX"});
}

TEST_CASE("a cubin loads, and a damaged one is survived" * doctest::skip(lacks_nvcc())) {
  const std::string cubin = from_nvcc("--cubin");
  check_damage(cubin, 0, cubin.size());
}

TEST_CASE("a cubin for another GPU is refused with both names" * doctest::skip(lacks_nvcc())) {
  const std::string other = own_target() == "cuda:sm_75" ? "sm_80" : "sm_75";
  fails(try_native(from_nvcc("--cubin", other)), PK_ERROR_INVALID_IMAGE, {other, own_target()});
}

TEST_CASE("a fatbin loads, and a damaged one is survived" * doctest::skip(lacks_nvcc())) {
  constexpr size_t headers_size = 36;
  check_damage(from_nvcc("--fatbin"), 0, headers_size);
}
