#include "core/host/trace.hpp"

#include <nlohmann/json.hpp>

#include "core/host/files.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

using nlohmann::json;

// Past any thread's id.
constinit std::atomic<uint64_t> next_queue_track{uint64_t{1} << 24};

// The file is whole JSON after each event, so a process that crashes still leaves a trace.
class TraceFile {
 public:
  TraceFile() {
    const std::string path(environment("POLYKERN_TRACE"));
    if (path.empty()) return;
    file_.emplace(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!*file_ || !file_->write(text("[{}", closing))) {
      write_log(text("POLYKERN_TRACE: `{}` can't be written: {}", path, describe_errno(errno)));
      file_.reset();
    }
  }

  bool is_open() const { return file_.has_value(); }

  void add(json event) {
    // A forked child shares the file's position with its parent.
    if (!file_ || getpid() != process_) return;
    event["pid"] = process_;
    const std::string line = event.dump(-1, ' ', false, json::error_handler_t::replace);
    const std::lock_guard lock(global_mutex(Lock::trace));
    lseek(file_->get(), -static_cast<off_t>(closing.size()), SEEK_CUR);
    file_->write(text("{}\n{}{}", std::exchange(separator_, ","), line, closing));
  }

 private:
  static constexpr std::string_view closing = "\n]\n";
  std::optional<support::Descriptor> file_;
  pid_t process_ = getpid();
  const char* separator_ = "";
};

}  // namespace

double microseconds(support::Clock::time_point time) {
  return std::chrono::duration<double, std::micro>(time.time_since_epoch()).count();
}

uint64_t add_queue_track(const std::string& device) {
  const uint64_t track = next_queue_track++;
  const std::string name = text("{} queue {}", device, track & UINT16_MAX);
  immortal<TraceFile>().add({{"ph", "M"}, {"name", "thread_name"}, {"tid", track}, {"args", {{"name", name}}}});
  return track;
}

void add_span(std::string_view name, uint64_t track, double start, double duration, uint64_t size) {
  const json details = size != 0 ? json{{"bytes", size}} : json::object();
  immortal<TraceFile>().add(
      {{"ph", "X"}, {"name", name}, {"tid", track}, {"ts", start}, {"dur", duration}, {"args", details}});
}

bool tracing() {
  static const bool enabled = immortal<TraceFile>().is_open();
  return enabled;
}

void HostSpan::write() const noexcept {
  guard("the trace", [&] {
    const double start = microseconds(start_);
    add_span(text("{}{}{}", name_, detail_.empty() ? "" : " ", detail_), static_cast<uint64_t>(gettid()), start,
             microseconds(support::Clock::now()) - start);
  });
}

}  // namespace pk::core
