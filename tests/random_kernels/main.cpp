// polykern-random-kernels: see `usage`.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <sstream>
#include <thread>

#include "random_kernels/check.hpp"
#include "support/harness.hpp"

namespace pk::test::random {
namespace {

constexpr const char* usage =
    R"(Compares random kernels on the device that POLYKERN_BACKEND names with the host compiler's build of them.

  --seed N     the first kernel's seed; the others' follow it (1)
  --count N    how many kernels (100)
  --scale N    their length, in percent of the usual; short ones compile sooner (100)
  --jobs N     how many processes (1)
  --seconds N  stop after this long (86400)
  --print N    print the kernel of that seed
  --shrink N   cut down the failing kernel of that seed, and print it
)";

constexpr uint64_t batch_size = 10;

// A worker's share of the seeds. It lies in shared memory, and so outlives a worker that crashes.
struct Share {
  uint64_t next, end, passed, failed;
};

void record_failure(Share& share, const std::string& detail) {
  fmt::print("FAILED seed {}: {}\n", share.next++, detail);
  std::fflush(stdout);
  ++share.failed;
}

int work_on(Share& share, uint64_t scale) {
  while (share.next < share.end) {
    std::vector<Kernel> kernels;
    for (uint64_t seed = share.next; seed < std::min(share.end, share.next + batch_size); ++seed)
      kernels.push_back(generate(seed, scale));
    check(kernels, [&](const Kernel&, const Outcome& outcome) {
      if (outcome.verdict == Verdict::passed) {
        ++share.passed;
        ++share.next;
        return;
      }
      record_failure(share, outcome.detail);
      // The device may be lost, so a new process goes on.
      if (outcome.verdict == Verdict::not_run) std::exit(0);
    });
  }
  return 0;
}

int name_device() {
  fmt::print("Device: {}:{}, {}\n", device_info().backend, device_info().index, device_info().name);
  return 0;
}

int print_totals(std::span<const Share> shares) {
  uint64_t passed = 0, failed = 0;
  for (const Share& share : shares) {
    passed += share.passed;
    failed += share.failed;
    if (share.next < share.end) fmt::print("Out of time, with seeds {} to {} not run\n", share.next, share.end - 1);
  }
  fmt::print("{} passed, {} failed\n", passed, failed);
  return failed == 0 && passed != 0 ? 0 : 1;
}

// A driver doesn't survive fork, so this process never opens the device.
int check_seeds(uint64_t first, uint64_t count, uint64_t scale, uint64_t jobs, Clock::time_point deadline) {
  if (run_child(name_device) != 0) return 1;
  void* memory = mmap(nullptr, jobs * sizeof(Share), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::runtime_error("--jobs is 0 or too large");
  const std::span shares(static_cast<Share*>(memory), jobs);

  std::map<pid_t, Share*> workers;
  const auto start = [&](Share& share) {
    if (share.next < share.end) workers[start_child([&] { return work_on(share, scale); })] = &share;
  };
  for (uint64_t job = 0; job < jobs; ++job) {
    start(shares[job] = {first + count * job / jobs, first + count * (job + 1) / jobs});
  }
  while (!workers.empty() && Clock::now() < deadline) {
    int status = 0;
    const auto ended = workers.extract(waitpid(-1, &status, WNOHANG));
    if (ended.empty()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      continue;
    }
    if (status != 0) {
      const char* cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "No answer from the host";
      record_failure(*ended.mapped(), fmt::format("{}, in this kernel or its batch", cause));
    }
    start(*ended.mapped());
  }
  for (const auto& [worker, share] : workers) kill(worker, SIGKILL);
  for (const auto& [worker, share] : workers) waitpid(worker, nullptr, 0);
  return print_totals(shares);
}

int run(const std::vector<std::string>& words) {
  constexpr uint64_t unset = UINT64_MAX;
  std::map<std::string, uint64_t> options = {{"--seed", 1},      {"--count", 100},     {"--scale", 100},
                                             {"--jobs", 1},      {"--seconds", 86400}, {"--print", unset},
                                             {"--shrink", unset}};
  for (size_t i = 0; i < words.size(); i += 2) {
    if (!options.contains(words[i]) || i + 1 == words.size() ||
        !(std::istringstream(words[i + 1]) >> options[words[i]])) {
      fmt::print("{}", usage);
      return words[i] == "--help" ? 0 : 2;
    }
  }
  const std::chrono::seconds time_limit(options["--seconds"]);
  if (options["--print"] != unset) {
    fmt::print("{}", reproducer(generate(options["--print"], options["--scale"])));
    return 0;
  }
  if (options["--shrink"] != unset) {
    const Kernel kernel = shrink(generate(options["--shrink"], options["--scale"]), Clock::now() + time_limit);
    fmt::print("{}", reproducer(kernel));
    std::fflush(stdout);
    check({&kernel, 1}, [](const Kernel&, const Outcome& outcome) {
      fmt::print("/* {} */\n", outcome.verdict == Verdict::passed ? "It passes." : outcome.detail);
    });
    return 0;
  }
  return check_seeds(options["--seed"], options["--count"], options["--scale"], options["--jobs"],
                     Clock::now() + time_limit);
}

}  // namespace
}  // namespace pk::test::random

int main(int argc, char** argv) {
  try {
    return pk::test::random::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "polykern-random-kernels: {}\n", error.what());
    return 1;
  }
}
