#include "array/plan/look_back.hpp"

namespace pk::array {

LookBack::LookBack(Context& context, Launch& launch, int64_t groups, int64_t tiles, int64_t lines, int64_t state_size)
    : launch_(launch), blocks_(groups * tiles) {
  const Tuning& tuning = context.tuning();
  launch.set("blocks_may_wait", tuning.blocks_may_wait ? 1 : 0);
  launch.set("by_ticket", tuning.blocks_may_wait && !tuning.starts_in_order ? 1 : 0);
  // Each thread should have at most one node to read on a level. Fewer levels pay while all tiles run at once.
  const int widest = std::max(log2_of(power_below(launch.threads() / std::max<int64_t>(lines, 1))), 3);
  const bool is_flat = tuning.blocks_may_wait && !tuning.serial() && blocks_ <= 4 * tuning.units;
  const int fan_bits = is_flat ? widest : std::min(tuning.scan_fan_bits, widest);
  launch.set("fan_bits", fan_bits);
  const int64_t nodes = tiles + tiles / ((1 << fan_bits) - 1);
  if (lines != 0) {
    partial_results_ = context.partial_results(groups * nodes * lines * divide_up(state_size, 4));
    counters_ = context.counters(tuning.blocks_may_wait ? 1 : groups * nodes);
  }
  arguments_ = {static_cast<uint32_t>(tiles), static_cast<uint32_t>(nodes), 0,
                !tuning.blocks_may_wait && tiles > 1 ? 1U : 0U};
}

void LookBack::add_links() const {
  launch_.add(arguments_);
  if (partial_results_.storage != nullptr) launch_.put_epoch(offsetof(LookBackArguments, epoch));
}

}  // namespace pk::array
