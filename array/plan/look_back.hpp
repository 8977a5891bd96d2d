// The host's side of kernels/look_back.cuh, by which each tile of a line learns the total of those before it.
#pragma once

#include "array/plan/launch.hpp"

namespace pk::array {

// The launches of a kernel that uses kernels/look_back.cuh, for `groups` groups of `lines` lines of `tiles` tiles.
class LookBack {
 public:
  // It makes the settings for the chain.
  LookBack(Context& context, Launch& launch, int64_t groups, int64_t tiles, int64_t lines, int64_t state_size);

  bool has_one_launch() const { return arguments_.builds == 0; }

  // Calls add_arguments(board, counters) for each launch, which calls add_links() in its turn.
  template <class AddArguments>
  void run(const AddArguments& add_arguments) {
    for (; true; arguments_.builds = 0) {
      launch_.clear_arguments();
      add_arguments(partial_results_, counters_);
      launch_.run(blocks_);
      if (arguments_.builds == 0) return;
    }
  }

  void add_links() const;

 private:
  struct LookBackArguments {
    uint32_t tiles, nodes, epoch, builds;
  };

  Launch& launch_;
  int64_t blocks_;
  Array partial_results_, counters_;
  LookBackArguments arguments_;
};

}  // namespace pk::array
