// Linux resets a GPU whose job runs too long: after 2 s under amdgpu, and 5 s under xe. Each submission
// is one job. So on such a device a submission holds only as much work as is known to be short.
//
// A launch that is unlike all earlier ones gets a submission of its own, and the device times each submission.
#pragma once

#include <unordered_map>

#include "commands.hpp"

namespace pk::vulkan {

class JobTimes {
 public:
  // The work of one submission.
  class Job : plugin::Object {
   public:
    explicit Job(JobTimes& times) : times_(times) {}
    ~Job() override;

    // False if the job has no room for the command. It always has room for a first one.
    bool try_add(const Command& command);
    // Call it before the job's commands and after them.
    void read_clock(Recorder& recorder);
    // Call it once the job is done.
    void learn() const;

   private:
    JobTimes& times_;
    double expected_seconds_ = 0;
    std::vector<uint64_t> workloads_;
    std::vector<Context::Timestamp> timestamps_;
  };

  explicit JobTimes(Context& context) : context_(context) {}

 private:
  double expected_seconds(const Command& command) const;

  Context& context_;
  std::unordered_map<uint64_t, double> seconds_;  // by workload; rather too long than too short
};

}  // namespace pk::vulkan
