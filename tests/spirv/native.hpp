// Native SPIR-V modules, for the tests of the two plugins that load them.
#pragma once

#include <filesystem>
#include <random>

#include "support/harness.hpp"
#include "support/process.hpp"

namespace pk::test {

// Runs a compiler that turns the file `input` into the file "output".
inline std::string build_with(const std::vector<std::string>& command, const std::string& input,
                              const std::string& source) {
  const ScratchDirectory scratch;
  scratch.write(input, source);
  const ProcessResult result = run_process(command, scratch.path());
  REQUIRE_MESSAGE(result.status == 0, result.output, result.errors);
  return scratch.read("output");
}

// Runs a skipped test case of this program in a new process. `prefix` is variables, or a wrapper.
inline ProcessResult run_alone(const std::string& name, std::vector<std::string> prefix = {}) {
  const ScratchDirectory scratch;
  prefix.insert(prefix.end(), {std::filesystem::read_symlink("/proc/self/exe"), "--no-skip", "--test-case=" + name});
  return run_process(prefix, scratch.path());
}

inline void check_alone(const std::string& name, const std::vector<std::string>& prefix = {}) {
  const ProcessResult result = run_alone(name, prefix);
  CHECK_MESSAGE((result.status == 0 && result.output.ends_with("1 passed, 0 failed\n")), result.output, result.errors);
}

class NativeKernel {
 public:
  // Loading is tried here, and reported by status() and by each launch.
  NativeKernel(const std::string& code, const char* name, pk_device on = device()) {
    pk_module module = nullptr;
    pk_kernel kernel = nullptr;
    status_ = pk_module_from_native(on, code.data(), code.size(), &module);
    if (status_ == PK_OK) status_ = pk_module_get_kernel(module, name, &kernel);
    kernel_.reset(kernel);
    ok(pk_module_release(module));
  }

  pk_status status() const { return status_; }
  pk_kernel get() const { return kernel_.get(); }

  template <class... Args>
  pk_status launch(pk_queue on, const Shape& shape, const Args&... args) const {
    const pk_launch_config config = shape.config();
    const std::vector<pk_arg> list{to_arg(args)...};
    return status_ != PK_OK ? status_ : pk_launch(on, get(), &config, list.data(), list.size());
  }

 private:
  pk_status status_;
  Owned<pk_kernel> kernel_{nullptr, pk_kernel_release};
};

inline Owned<pk_queue> new_queue(pk_device on = device()) {
  pk_queue created = nullptr;
  ok(pk_queue_create(on, &created));
  return {created, pk_queue_release};
}

// `code` is valid. No part of it is, and a changed one is refused or loads, but never crashes.
inline void check_damage_is_refused(const std::string& code) {
  const auto try_load = [](const std::string& bytes) {
    pk_module module = nullptr;
    pk_status status = pk_module_from_native(device(), bytes.data(), bytes.size(), &module);
    ok(pk_module_release(module));
    return pk_status_code(status);
  };
  REQUIRE(try_load(code) == PK_SUCCESS);
  for (size_t size = 1; size < code.size(); size += 3) CHECK(try_load(code.substr(0, size)) == PK_ERROR_INVALID_IMAGE);
  std::mt19937 random(1);
  int refusals = 0;
  for (int round = 0; round < 500; ++round) {
    std::string changed = code;
    changed[random() % changed.size()] ^= static_cast<char>(1 << random() % 8);
    const pk_code result = try_load(changed);
    CHECK((result == PK_SUCCESS || result == PK_ERROR_INVALID_IMAGE || result == PK_ERROR_UNSUPPORTED));
    refusals += result != PK_SUCCESS ? 1 : 0;
  }
  CHECK(refusals > 250);
}

// More launches with large arguments than the plugin's ring of 16 MiB holds, each with its own values.
inline void check_argument_ring() {
  struct Large {
    uint32_t words[7000];
  };
  const Module module(R"(
    struct Large { unsigned words[7000]; };
    __global__ void pick(unsigned* out, unsigned at, Large large) { out[at] = large.words[0] + large.words[6999]; })");
  const uint32_t count = 700;
  const Buffer<uint32_t> out(count);
  const auto kernel = module.kernel("pick");
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  std::vector<uint32_t> expected;
  Large large{};
  for (uint32_t index = 0; index < count; ++index) {
    large.words[0] = index;
    large.words[6999] = index << 16;
    const std::array args{to_arg(out), to_arg(index), to_arg(large)};
    ok(pk_launch(queue(), kernel.get(), &config, args.data(), args.size()));
    expected.push_back(index * 0x10001);
  }
  CHECK(out.read() == expected);
}

}  // namespace pk::test
