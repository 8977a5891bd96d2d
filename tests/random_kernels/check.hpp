// Compares kernels on the device with the host.
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>

#include "random_kernels/generator.hpp"

namespace pk::test::random {

using Clock = std::chrono::steady_clock;

// These are also exit statuses.
enum class Verdict { passed, wrong_result, not_compiled, not_run, bad_kernel };

struct Outcome {
  Verdict verdict = Verdict::passed;
  std::string detail;
};

// Builds the kernels together, and reports on each in turn. Throws where the host's run fails.
void check(std::span<const Kernel> kernels, const std::function<void(const Kernel&, const Outcome&)>& report);

// A whole source file, under the `polykern run` command that launches it.
std::string reproducer(const Kernel& kernel);

// Cuts the kernel down while it keeps failing in the same way.
Kernel shrink(Kernel kernel, Clock::time_point deadline);

// Runs `work` in a child process, so that a crash or a hang of the driver ends only that. The
// first returns the child's id, and the second its wait status.
int start_child(const std::function<int()>& work);
int run_child(const std::function<int()>& work);

}  // namespace pk::test::random
