#include "supervisor.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "report.hpp"

namespace pk::bench {
namespace {

// Every run starts with empty caches, and leaves the user's alone.
class ScratchCache {
 public:
  ScratchCache() : folder_(std::filesystem::temp_directory_path() / "polykern-bench-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), folder_);
    setenv("POLYKERN_CACHE_DIR", folder_.c_str(), 1);
    setenv("POCL_CACHE_DIR", (folder_ + "/pocl").c_str(), 1);
    setenv("CUDA_CACHE_PATH", (folder_ + "/cuda").c_str(), 1);
    setenv("__GL_SHADER_DISK_CACHE", "0", 1);
  }
  ScratchCache(const ScratchCache&) = delete;
  ScratchCache& operator=(const ScratchCache&) = delete;
  ~ScratchCache() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

 private:
  std::string folder_;
};

// Writes a line for the machine and one for each row, and stops early if the device is lost.
[[noreturn]] void measure(std::span<const Row> rows, const Settings& settings, int output) {
  try {
    alarm(settings.timeout_seconds);
    Session session(settings.quick);
    const pk_device_info& device = session.device();
    dprintf(output, "%s\n", encode(Machine{device.backend, device.name, device.driver}).c_str());
    for (const Row& row : rows) {
      alarm(settings.timeout_seconds);
      Outcome outcome;
      bool is_lost = false;
      try {
        outcome = row.run(session);
      } catch (const std::exception& error) {
        outcome.error = error.what();
        is_lost = dynamic_cast<const DeviceLost*>(&error) != nullptr;
      }
      outcome.row = row.name;
      if (settings.quick) outcome.figures.clear();
      outcome.absent_peers = session.take_absent_peers();
      dprintf(output, "%s\n", encode(outcome).c_str());
      if (is_lost) break;
    }
    _exit(0);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "polykern-bench: %s\n", error.what());
    _exit(1);
  }
}

class Worker {
 public:
  Worker(std::span<const Row> rows, const Settings& settings) {
    std::array<int, 2> ends{};
    std::fflush(stdout);
    if (pipe2(ends.data(), O_CLOEXEC) != 0 || (process_ = fork()) < 0) {
      throw std::system_error(errno, std::generic_category(), "can't start a process");
    }
    if (process_ == 0) measure(rows, settings, ends[1]);
    close(ends[1]);
    lines_ = fdopen(ends[0], "r");
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { std::fclose(lines_); }

  // Empty at the end.
  std::string next_line() {
    std::string line;
    for (int letter = 0; (letter = std::fgetc(lines_)) != EOF; line += static_cast<char>(letter)) {
      if (letter == '\n') return line;
    }
    return {};
  }

  // Waits for its end, and says what killed it, if anything did.
  std::string cause_of_death() const {
    int status = 0;
    waitpid(process_, &status, 0);
    if (status == 0) return {};
    if (!WIFSIGNALED(status)) return "the process exited with status " + std::to_string(WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM) return "it took longer than --timeout allows";
    return std::string("the process died: ") + strsignal(WTERMSIG(status));
  }

 private:
  pid_t process_ = 0;
  std::FILE* lines_ = nullptr;
};

}  // namespace

bool run_rows(std::span<const Row> rows, const Settings& settings) {
  const ScratchCache cache;
  std::optional<Report> report;
  while (!rows.empty()) {
    Worker worker(rows, settings);
    const std::string machine = worker.next_line();
    if (machine.empty() && !report) throw std::runtime_error("no device was opened: " + worker.cause_of_death());
    if (!report) report.emplace(decode_machine(machine), settings.as_json);
    for (std::string line; !(line = worker.next_line()).empty(); rows = rows.subspan(1)) {
      report->add(decode_outcome(line));
    }
    const std::string cause = worker.cause_of_death();
    if (!cause.empty() && !rows.empty()) {
      report->add(Outcome{.row = rows[0].name, .error = cause});
      rows = rows.subspan(1);
    }
  }
  report->finish();
  return !report->has_failures();
}

}  // namespace pk::bench
