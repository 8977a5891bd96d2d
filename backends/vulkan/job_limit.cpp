#include "job_limit.hpp"

namespace pk::vulkan {
namespace {

// A twentieth of the shortest limit, since a kernel's time also depends on data that the host does not see.
constexpr double job_seconds = 0.1;
// However short they have been, a job holds at most 32 commands.
constexpr double least_seconds = job_seconds / 32;
// Slower than any bus.
constexpr double bytes_per_second = 1e9;
constexpr size_t max_workloads = 65536;

}  // namespace

double JobTimes::expected_seconds(const Command& command) const {
  double seconds = 0;
  if (const auto* dispatch = std::get_if<Dispatch>(&command)) {
    const auto known = seconds_.find(dispatch->workload);
    seconds = known != seconds_.end() ? known->second : job_seconds;
  } else if (const auto* copy = std::get_if<Copy>(&command)) {
    seconds = static_cast<double>(copy->size * copy->rows) / bytes_per_second;
  } else if (const auto* fill = std::get_if<Fill>(&command)) {
    seconds = static_cast<double>(fill->size) / bytes_per_second;
  }
  return std::max(seconds, least_seconds);
}

JobTimes::Job::~Job() {
  for (const Context::Timestamp& timestamp : timestamps_) times_.context_.give_back(timestamp);
}

bool JobTimes::Job::try_add(const Command& command) {
  const double seconds = expected_seconds_ + times_.expected_seconds(command);
  if (expected_seconds_ != 0 && seconds > job_seconds) return false;
  expected_seconds_ = seconds;
  if (const auto* dispatch = std::get_if<Dispatch>(&command)) workloads_.push_back(dispatch->workload);
  return true;
}

void JobTimes::Job::read_clock(Recorder& recorder) {
  if (workloads_.empty() || !times_.context_.has_timestamps()) return;
  recorder.add(timestamps_.emplace_back(times_.context_.take_timestamp()));
}

void JobTimes::Job::learn() const {
  if (timestamps_.empty()) return;
  Context& context = times_.context_;
  const double taken =
      context.timer().seconds_between(context.read(timestamps_.front()), context.read(timestamps_.back()));
  if (times_.seconds_.size() > max_workloads) times_.seconds_.clear();
  for (const uint64_t workload : workloads_) {
    double& known = times_.seconds_[workload];
    // One short run does not undo a long one.
    const double bound = std::max(taken, known / 2);
    // The time of several launches says only that none took longer, unless it was far more than expected.
    known = workloads_.size() == 1 || taken > 2 * job_seconds || known == 0 ? bound : std::min(known, bound);
  }
}

}  // namespace pk::vulkan
