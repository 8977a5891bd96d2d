#include "random_kernels/check.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "random_kernels/reference.hpp"
#include "support/harness.hpp"

namespace pk::test::random {
namespace {

constexpr unsigned seconds_until_hung = 300;

std::string kernel_text(std::span<const Kernel> kernels) {
  std::string text;
  for (const Kernel& kernel : kernels) text += render(kernel.code);
  return text;
}

std::string device_source(std::span<const Kernel> kernels) {
  return std::string("#define DYNAMIC_SHARED(name) extern __shared__ u64 name[]") + prelude + kernel_text(kernels);
}

Outcome compare(const Module& module, const Kernel& kernel, const std::vector<uint64_t>& expected) {
  const Buffer<uint64_t> out(expected.size());
  const Buffer in(std::vector(kernel.input.begin(), kernel.input.end()));
  const Shape shape{kernel.blocks, {kernel.block[0], kernel.block[1]}, kernel.dynamic_shared_size()};
  module.run(kernel.name.c_str(), shape, out, in, kernel.argument);
  const std::vector<uint64_t> actual = out.read();
  const auto [found, wanted] = std::ranges::mismatch(actual, expected);
  if (found == actual.end()) return {};
  return {Verdict::wrong_result, fmt::format("out[{}] is {}, not {}", found - actual.begin(), *found, *wanted)};
}

Outcome try_compare(const Module& module, const Kernel& kernel, const std::vector<uint64_t>& expected) {
  try {
    return compare(module, kernel, expected);
  } catch (const std::runtime_error& error) {
    return {Verdict::not_run, error.what()};
  }
}

void check_against(const Reference& reference, std::span<const Kernel> kernels,
                   const std::function<void(const Kernel&, const Outcome&)>& report) {
  alarm(seconds_until_hung);
  pk_module created = nullptr;
  pk_status status = try_compile(device_source(kernels), {}, &created);
  const Module module(created);
  for (const Kernel& kernel : kernels) {
    if (status == PK_OK) {
      alarm(seconds_until_hung);
      report(kernel, try_compare(module, kernel, reference.run(kernel)));
    } else if (kernels.size() > 1) {
      check_against(reference, {&kernel, 1}, report);
    } else {
      report(kernel, {Verdict::not_compiled, pk_status_message(status)});
    }
  }
}

int fate_of(const Kernel& kernel) {
  return run_child([&] {
    Verdict verdict = Verdict::passed;
    check({&kernel, 1}, [&](const Kernel&, const Outcome& outcome) { verdict = outcome.verdict; });
    return static_cast<int>(verdict);
  });
}

class Shrinker {
 public:
  Shrinker(Kernel& kernel, Clock::time_point deadline) : kernel_(kernel), deadline_(deadline) {}

  // Whole statements go first, since each takes many expressions with it.
  void run() {
    if (fate_ == 0) return;
    for (const bool values_too : {false, true, false}) simplify(kernel_.code, values_too);
  }

 private:
  bool replace(Code& code, Code smaller) {
    if (Clock::now() > deadline_) return false;
    std::swap(code, smaller);
    if (fate_of(kernel_) == fate_) return true;
    code = std::move(smaller);
    return false;
  }

  void simplify(Code& code, bool values_too) {
    const bool may_change = code.simplest && (values_too || code.simplest->empty());
    if (may_change && replace(code, {*code.simplest})) return;
    for (size_t i = 0; values_too && code.is_value && i < code.parts.size(); ++i) {
      if (code.parts[i].is_value && replace(code, code.parts[i])) return simplify(code, values_too);
    }
    for (Code& part : code.parts) simplify(part, values_too);
  }

  Kernel& kernel_;
  Clock::time_point deadline_;
  int fate_ = fate_of(kernel_);
};

}  // namespace

void check(std::span<const Kernel> kernels, const std::function<void(const Kernel&, const Outcome&)>& report) {
  check_against(Reference(kernel_text(kernels)), kernels, report);
}

std::string reproducer(const Kernel& kernel) {
  return fmt::format("// polykern run FILE {} --grid {} --block {} --shared {} -- zeros:{} '[{}]' {}\n{}", kernel.name,
                     kernel.blocks, fmt::join(kernel.block, ","), kernel.dynamic_shared_size(), kernel.output_words(),
                     fmt::join(kernel.input, ","), kernel.argument, device_source({&kernel, 1}));
}

Kernel shrink(Kernel kernel, Clock::time_point deadline) {
  Shrinker(kernel, deadline).run();
  return kernel;
}

int start_child(const std::function<int()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child != 0) return child;
  int status = static_cast<int>(Verdict::bad_kernel);
  try {
    status = work();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  std::exit(status);
}

int run_child(const std::function<int()>& work) {
  int status = 0;
  waitpid(start_child(work), &status, 0);
  return status;
}

}  // namespace pk::test::random
