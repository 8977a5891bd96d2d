#include "array/plan/look_back.hpp"

namespace pk::array {

Chain::Chain(Context& context, Call& call, int64_t groups, int64_t tiles, int64_t lines, int64_t state_size)
    : call_(call), blocks_(groups * tiles) {
  const Tuning& tuning = context.tuning();
  call.set("waits", tuning.waits ? 1 : 0);
  call.set("by_ticket", tuning.waits && !tuning.starts_in_order ? 1 : 0);
  // Each thread should have at most one node to read on a level. Fewer levels pay while all tiles run at once.
  const int widest = std::max(log2_of(power_below(call.threads() / std::max<int64_t>(lines, 1))), 3);
  const bool is_flat = tuning.waits && !tuning.serial() && blocks_ <= 4 * tuning.units;
  const int fan_bits = is_flat ? widest : std::min(tuning.scan_fan_bits, widest);
  call.set("fan_bits", fan_bits);
  const int64_t nodes = tiles + tiles / ((1 << fan_bits) - 1);
  if (lines != 0) {
    board_ = context.board(groups * nodes * lines * divide_up(state_size, 4));
    counters_ = context.counters(tuning.waits ? 1 : groups * nodes);
  }
  links_ = {static_cast<uint32_t>(tiles), static_cast<uint32_t>(nodes), 0, !tuning.waits && tiles > 1 ? 1U : 0U};
}

void Chain::add_links() const {
  call_.add(links_);
  if (board_.storage != nullptr) call_.put_epoch(offsetof(Links, epoch));
}

}  // namespace pk::array
