#include "array/plan/look_back.hpp"

namespace pk::array {

LookBack::LookBack(Context& context, int64_t threads, int64_t groups, int64_t tiles, int64_t lines, int64_t state_size)
    : blocks_(groups * tiles) {
  const Tuning& tuning = context.tuning();
  // Each thread should have at most one node to read on a level. Fewer levels pay while all tiles run at once.
  const int widest = std::max(log2_of(power_below(threads / std::max<int64_t>(lines, 1))), 3);
  const bool is_flat = tuning.blocks_may_wait && !tuning.serial() && blocks_ <= 4 * tuning.units;
  const int fan_bits = is_flat ? widest : std::min(tuning.scan_fan_bits, widest);
  settings_ = {.blocks_may_wait = tuning.blocks_may_wait,
               .by_ticket = tuning.blocks_may_wait && !tuning.starts_in_order,
               .fan_bits = fan_bits};
  const int64_t nodes = tiles + tiles / ((1 << fan_bits) - 1);
  if (lines != 0) {
    partial_results_ = context.partial_results(groups * nodes * lines * divide_up(state_size, 4));
    counters_ = context.counters(tuning.blocks_may_wait ? 1 : groups * nodes);
  }
  arguments_ = {.tiles = static_cast<unsigned>(tiles),
                .nodes = static_cast<unsigned>(nodes),
                .builds = !tuning.blocks_may_wait && tiles > 1};
}

void LookBack::fill(Launch& launch, LookBackArguments& arguments) const {
  arguments = arguments_;
  if (partial_results_.storage != nullptr) launch.take_epoch(arguments.epoch);
}

}  // namespace pk::array
