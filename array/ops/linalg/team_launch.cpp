#include "array/ops/linalg/team_launch.hpp"

#include <string_view>

namespace pk::array::linalg {
namespace {

constexpr int64_t lone_threads_in_block = 128;

// On the CPU a block takes several jobs, up to about this many elements, and each core gets several blocks.
int64_t serial_span(const Tuning& tuning, int64_t jobs, int64_t effort) {
  constexpr int64_t least_effort = 16384;
  return std::max(divide_up(jobs, 2 * tuning.blocks()), divide_up(least_effort, std::max<int64_t>(effort, 1)));
}

// Groups that read neighbouring columns of shared memory then use different banks.
int64_t padded_pitch(int64_t rows, int64_t group) {
  return group >= 16 ? rows : divide_up(rows + group, 2 * group) * 2 * group - group;
}

// For a kernel's other shared variables, and for shuffles where a backend may have to emulate warps.
int64_t reserved_shared_size(const pk_device_info& device, int64_t threads) {
  return 3072 + (std::string_view(device.backend) == "cuda" ? 0 : 16 * threads);
}

}  // namespace

TeamLaunch::TeamLaunch(Context& context, Kernel kernel, pk_dtype dtype, int64_t jobs, int64_t effort, Setting variant)
    : context_(context),
      kernel_(kernel),
      dtype_(dtype),
      teams_{.jobs = jobs, .span = context.tuning().serial() ? serial_span(context.tuning(), jobs, effort) : 1},
      threads_(context.tuning().serial() ? 1 : lone_threads_in_block) {
  settings_.variant = variant;
}

TeamLaunch::TeamLaunch(Context& context, Kernel kernel, pk_dtype dtype, int64_t jobs, const Workspace& workspace)
    : TeamLaunch(context, kernel, dtype, jobs, workspace.rows * workspace.rows * workspace.columns) {
  const Sizes& sizes = sizes_for(context);
  const Tuning& tuning = context.tuning();
  const int64_t rows = workspace.rows;
  const int64_t columns = workspace.columns;
  const int64_t size = size_of(dtype);
  int64_t pitch = rows;
  if (workspace.may_be_near && jobs >= sizes.register_batch && rows <= sizes.register_rows &&
      columns <= sizes.register_columns && rows * columns * size <= sizes.register_bytes) {
    settings_.rows = rows;
    settings_.columns = columns;
  } else if (const auto& tile = workspace.tile) {
    kernel_.file = kernel.tile_file;
    settings_.team = threads_ = tile->group * tile->groups;
    settings_.group = tile->group;
    settings_.own_rows = tile->own_rows;
    settings_.own_columns = tile->own_columns;
  } else if (tuning.serial()) {
    // An odd number of cache lines spreads a row over the cache's sets.
    pitch = (divide_up(rows * size, 64) | 1) * 64 / size;
  } else {
    const pk_device_info device = info_from(pk_device_get_info, context.device().handle.get());
    choose_team(workspace, device);
    const int64_t most = (tuning.shared_size - reserved_shared_size(device, threads_)) / size;
    int64_t padded = padded_pitch(rows, settings_.group);
    if (padded * columns > most) padded = rows | 1;
    if (workspace.may_be_near && padded * columns <= most) {
      pitch = padded;
      // Few sizes, so that few kernels are compiled. A warp's is what still lets all blocks be resident.
      const int64_t small = std::min<int64_t>(most, 6144 / size);
      settings_.shared_cells = threads_ > 32               ? most
                               : padded * columns <= small ? small
                                                           : std::min(most, power_above(padded * columns));
    } else if (!workspace.is_given) {
      teams_.span = divide_up(jobs, tuning.blocks());
    }
  }
  teams_.rows = static_cast<int>(rows);
  teams_.columns = static_cast<int>(columns);
  teams_.pitch = static_cast<int>(pitch);
  takes_scratch_ = !workspace.is_given && settings_.own_rows == 0;
  teams_.cells = !takes_scratch_ || in_registers() || settings_.shared_cells != 0 ? 0 : pitch * columns;
}

void TeamLaunch::set_team(int64_t threads) {
  settings_.team = settings_.group = threads;
  if (threads > 32) threads_ = threads;
}

void TeamLaunch::choose_team(const Workspace& workspace, const pk_device_info& device) {
  const Sizes& sizes = sizes_for(context_);
  const int64_t cells = workspace.rows * workspace.columns;
  const bool is_tall = workspace.rows > 4 * workspace.columns;
  const int64_t wanted = cells <= sizes.warp_cells || workspace.sharing == Sharing::warp ? 32
                         : cells <= sizes.medium_cells                                   ? 256
                         : is_tall                                                       ? 1024
                                                                                         : 512;
  settings_.team = threads_ =
      std::min<int64_t>(wanted, std::bit_floor(std::min(device.max_block_threads, device.max_shared_size / 32)));
  if (is_tall) {
    settings_.group = workspace.sharing == Sharing::updates ? threads_ : std::max<int64_t>(threads_ / sizes.panel, 8);
  } else {
    settings_.group = threads_ == 32 ? 2 : threads_ <= 256 ? 8 : 32;
  }
}

Launch& TeamLaunch::start() {
  if (launch_) {
    launch_->clear_arguments();
    return *launch_;
  }
  Launch& launch = launch_.emplace(context_, kernel_.name, kernel_.file, threads_, false);
  launch.define_type("Scalar", dtype_);
  launch.define_type("ScalarPart", type_of(dtype_).real);
  launch.configure(settings_);
  return launch;
}

void TeamLaunch::finish(Arrays arrays) {
  const int64_t blocks = divide_up(teams_.jobs, teams_.span * (threads_ / settings_.team));
  Launch& launch = launch_.value();
  for (const auto& [name, array] : arrays) launch.add_array(name, array);
  const Array scratch = teams_.cells != 0 ? context_.allocate(dtype_, {blocks, teams_.cells}) : Array();
  if (takes_scratch_) launch.add_array("scratch", scratch);
  launch.run(blocks);
}

}  // namespace pk::array::linalg
