// Repeats a launch that the queue has planned lately.
#pragma once

#include "array/plan/fingerprints.hpp"
#include "array/plan/launch.hpp"

namespace pk::array {

// Spares a job of one launch its planning, where the queue has lately had one like it. `words` are all that the plan
// and its arguments depend on, beside the arrays' layouts and `shape`.
class LaunchCache {
 public:
  LaunchCache(Context& context, const KernelArrays& arrays, const Shape& shape, std::initializer_list<int64_t> words)
      : context_(context), arrays_(arrays), key_(key_of(arrays, shape, words)), generation_(context.generation()) {}

  // Whether it has launched the job.
  bool relaunch() const;
  void keep(const Launch& launch) const;

 private:
  Context& context_;
  const KernelArrays& arrays_;
  Fingerprint key_;
  uint64_t generation_;
};

}  // namespace pk::array
