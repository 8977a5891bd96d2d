// The host's side of kernels/look_back.cuh, by which each tile of a line learns the total of those before it.
#pragma once

#include "array/plan/launch.hpp"

namespace pk::array {

// The launches of a kernel that uses kernels/look_back.cuh, for `groups` groups of `lines` lines of `tiles` tiles.
class Chain {
 public:
  // It makes the settings for the chain.
  Chain(Context& context, Call& call, int64_t groups, int64_t tiles, int64_t lines, int64_t state_size);

  bool has_one_launch() const { return links_.builds == 0; }

  // Calls add_arguments(board, counters) for each launch, which calls add_links() in its turn.
  template <class AddArguments>
  void run(const AddArguments& add_arguments) {
    for (; true; links_.builds = 0) {
      call_.clear_arguments();
      add_arguments(board_, counters_);
      call_.run(blocks_);
      if (links_.builds == 0) return;
    }
  }

  void add_links() const;

 private:
  struct Links {
    uint32_t tiles, nodes, epoch, builds;
  };

  Call& call_;
  int64_t blocks_;
  Array board_, counters_;
  Links links_;
};

}  // namespace pk::array
