#include "core/host/trace.hpp"

#include <nlohmann/json.hpp>

#include "core/event_wait.hpp"
#include "core/host/files.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

using nlohmann::json;

// Past any thread's id.
constinit std::atomic<uint64_t> next_queue_track{uint64_t{1} << 24};

double microseconds(system::Clock::time_point time) {
  return std::chrono::duration<double, std::micro>(time.time_since_epoch()).count();
}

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
  std::optional<system::Descriptor> file_;
  pid_t process_ = getpid();
  const char* separator_ = "";
};

void add_span(std::string_view name, uint64_t track, double start, double duration, json details) {
  immortal<TraceFile>().add(
      {{"ph", "X"}, {"name", name}, {"tid", track}, {"ts", start}, {"dur", duration}, {"args", std::move(details)}});
}

}  // namespace

bool tracing() {
  static const bool enabled = immortal<TraceFile>().is_open();
  return enabled;
}

void HostSpan::write() const noexcept {
  guard("the trace", [&] {
    const double start = microseconds(start_);
    add_span(text("{}{}{}", name_, detail_.empty() ? "" : " ", detail_), static_cast<uint64_t>(gettid()), start,
             microseconds(system::Clock::now()) - start, json::object());
  });
}

QueueTrace::QueueTrace(Device& device, pk_plugin_queue queue)
    : device_(device), queue_(queue), track_(next_queue_track++), origin_(record()) {
  wait_for_event(device, origin_.get());
  origin_time_ = microseconds(system::Clock::now());
  const std::string name = text("{} queue {}", device.label(), track_ & UINT16_MAX);
  immortal<TraceFile>().add({{"ph", "M"}, {"name", "thread_name"}, {"tid", track_}, {"args", {{"name", name}}}});
}

void QueueTrace::begin() {
  // Where the last command failed, its event may be in flight still, and marks this one's start.
  if (started_ == nullptr) started_ = record();
}

void QueueTrace::end(std::string_view name, uint64_t size, uint64_t ticket) {
  spans_.push_back({std::string(name), size, ticket, std::move(started_), record()});
}

void QueueTrace::flush(uint64_t ticket) {
  while (!spans_.empty() && spans_.front().ticket <= ticket) write_oldest();
}

void QueueTrace::flush_reached() {
  constexpr size_t kept = 64;
  while (spans_.size() > kept) {
    uint32_t reached = 0;
    device_.call(&pk_plugin::event_query, spans_.front().end.get(), &reached);
    if (reached == 0) return;
    write_oldest();
  }
}

Device::Event QueueTrace::record() {
  Device::Event event = device_.take_event(true);
  device_.call(&pk_plugin::event_record, queue_, event.get());
  return event;
}

double QueueTrace::microseconds_between(const Device::Event& start, const Device::Event& end) const {
  double seconds = 0;
  device_.call(&pk_plugin::event_elapsed, start.get(), end.get(), &seconds);
  return seconds * 1e6;
}

void QueueTrace::write_oldest() {
  Span span = std::move(spans_.front());
  spans_.pop_front();
  const double offset = microseconds_between(origin_, span.start);
  add_span(span.name, track_, origin_time_ + offset, microseconds_between(span.start, span.end),
           span.size != 0 ? json{{"bytes", span.size}} : json::object());
  // Drivers give the time as a float, which gets coarse far from the origin.
  constexpr double longest_offset = 1e6;
  if (offset > longest_offset) {
    origin_ = std::move(span.start);
    origin_time_ += offset;
  }
}

}  // namespace pk::core
