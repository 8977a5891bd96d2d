// The host's side of kernels/look_back.cuh, by which each tile of a line learns the total of those before it.
#pragma once

#include "array/plan/launch.hpp"

namespace pk::array {

// For `groups` groups of `lines` lines of `tiles` tiles, in blocks of `threads`.
class LookBack {
 public:
  LookBack(Context& context, int64_t threads, int64_t groups, int64_t tiles, int64_t lines, int64_t state_size);

  const LookBackSettings& settings() const { return settings_; }
  bool has_one_launch() const { return arguments_.builds == 0; }

  // For each launch, add_arguments() adds all but `partial_results` and `counters`, and calls fill() on the way.
  template <class AddArguments>
  void run(Launch& launch, const AddArguments& add_arguments) {
    for (; true; arguments_.builds = 0) {
      launch.clear_arguments();
      add_arguments();
      launch.add_array("partial_results", partial_results_);
      launch.add_array("counters", counters_);
      launch.run(blocks_);
      if (arguments_.builds == 0) return;
    }
  }

  void fill(Launch& launch, LookBackArguments& arguments) const;

 private:
  int64_t blocks_;
  Array partial_results_, counters_;
  LookBackSettings settings_;
  LookBackArguments arguments_;
};

}  // namespace pk::array
