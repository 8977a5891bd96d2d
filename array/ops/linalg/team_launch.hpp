// Launching a kernel that is written with team.cuh.
#pragma once

#include "array/ops/linalg/interface.hpp"
#include "array/ops/linalg/tile_shape.hpp"
#include "array/plan/launch.hpp"

namespace pk::array::linalg {

// How a kernel shares the work on its workspace.
enum class Sharing : uint8_t {
  sums,     // it sums down columns
  updates,  // it only updates them, so all threads may share a tall one
  warp,     // one thread does most, so a warp is enough
};

struct Workspace {
  int64_t rows, columns;
  Sharing sharing = Sharing::sums;
  bool is_given = false;  // where it fits no nearer memory, the kernel works in one of its arrays
  bool may_be_near = true;
  std::optional<TileShape> tile;  // has the block's registers hold it
};

struct Kernel {
  const char* name;
  const char* file;
  const char* tile_file = nullptr;  // has the same kernel for a tile, which takes no scratch memory
};

class TeamLaunch {
 public:
  using Arrays = std::initializer_list<std::pair<const char*, const Array&>>;

  // For jobs that need no workspace and one thread each. `effort` is about the elements that one touches.
  TeamLaunch(Context& context, Kernel kernel, pk_dtype dtype, int64_t jobs, int64_t effort, Setting variant = 0);

  TeamLaunch(Context& context, Kernel kernel, pk_dtype dtype, int64_t jobs, const Workspace& workspace);

  bool in_registers() const { return settings_.rows != 0; }
  void set_variant(auto variant) { settings_.variant = static_cast<Setting>(variant); }

  // For jobs without a workspace. Teams of up to a warp share their blocks.
  void set_team(int64_t threads);

  // For the next run, which then gives each job a team.
  void set_jobs(int64_t jobs) { teams_.jobs = jobs, teams_.span = 1; }

  // It sets the arguments' `teams`. Scratch memory, for a kernel that takes it, follows `arrays`.
  template <class Arguments>
  void run(Arguments arguments, Arrays arrays) {
    if (teams_.jobs == 0) return;
    arguments.teams = teams_;
    start().add_arguments(arguments);
    finish(arrays);
  }

 private:
  void choose_team(const Workspace& workspace, const pk_device_info& device);
  Launch& start();
  void finish(Arrays arrays);

  Context& context_;
  Kernel kernel_;
  pk_dtype dtype_;
  TeamSettings settings_{.team = 1, .group = 1};
  Teams teams_;
  int64_t threads_;
  bool takes_scratch_ = false;
  std::optional<Launch> launch_;
};

}  // namespace pk::array::linalg
