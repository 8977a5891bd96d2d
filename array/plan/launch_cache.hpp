// Repeats a launch that the queue has planned lately.
#pragma once

#include "array/plan/fingerprints.hpp"
#include "array/plan/launch.hpp"

namespace pk::array {

// Spares a job of one launch its planning, where the queue has lately had one like it. `words` are all that the plan
// and its arguments depend on, beside the slots' layouts and `shape`.
class Memo {
 public:
  Memo(Context& context, const Slots& slots, const Shape& shape, std::initializer_list<int64_t> words)
      : context_(context), slots_(slots), key_(key_of(slots, shape, words)), generation_(context.generation()) {}

  // Whether it has launched the job.
  bool repeats() const;
  void keep(const Call& call) const;

 private:
  Context& context_;
  const Slots& slots_;
  Fingerprint key_;
  uint64_t generation_;
};

}  // namespace pk::array
