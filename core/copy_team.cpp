#include "core/copy_team.hpp"

#include <cstring>

#include "core/error.hpp"

namespace pk::core {
namespace {

using namespace std::chrono_literals;

constexpr size_t share_size = size_t{64} << 10;
constexpr size_t least_shares = 4;
constexpr uint32_t most_threads = 12;

}  // namespace

void CopyTeam::copy(void* destination, const void* source, size_t size) {
  const size_t shares = (size + share_size - 1) / share_size;
  std::unique_lock lock(mutex_, std::defer_lock);
  if (shares < least_shares || !lock.try_lock()) {
    std::memcpy(destination, source, size);
    return;
  }
  if (!std::exchange(started_, true)) {
    // With fewer threads it is only slower.
    guard("a transfer", [this] {
      for (uint32_t count = std::min(system::allowed_cores(), most_threads); count > 1; --count) {
        system::start_thread("polykern-copy", [this] { run(); });
      }
    });
  }
  destination_ = static_cast<std::byte*>(destination);
  source_ = static_cast<const std::byte*>(source);
  size_ = size;
  unfinished_ = shares;
  unclaimed_ = shares;
  if (sleepers_ != 0) signal_.wake(1);
  while (copy_a_share()) {
  }
  for (system::Spin spin(0us); unfinished_ != 0;) spin.next();
}

bool CopyTeam::copy_a_share() {
  size_t left = unclaimed_;
  do {
    if (left == 0) return false;
  } while (!unclaimed_.compare_exchange_weak(left, left - 1));
  const size_t offset = (size_ - 1) / share_size * share_size - (left - 1) * share_size;
  std::memcpy(destination_ + offset, source_ + offset, std::min(share_size, size_ - offset));
  --unfinished_;
  return true;
}

void CopyTeam::run() {
  while (true) {
    for (system::Spin spin(500us); spin.next();) {
      while (copy_a_share()) spin.restart();
    }
    const uint32_t stamp = signal_.stamp();
    ++sleepers_;
    if (unclaimed_ == 0) signal_.sleep(stamp);
    // Each wakes two more, which spares the caller the time that a wake takes.
    if (--sleepers_ != 0) signal_.wake(2);
  }
}

}  // namespace pk::core
