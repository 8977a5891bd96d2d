#include "array/plan/launch_cache.hpp"

namespace pk::array {

bool LaunchCache::relaunch() const {
  const CachedLaunch& known = context_.cached_launch(key_);
  if (known.generation != generation_ || known.key != key_) return false;
  known.launch->repeat(arrays_);
  return true;
}

void LaunchCache::keep(const Launch& launch) const {
  if (generation_ == context_.generation())
    context_.cached_launch(key_) = {key_, generation_, std::make_shared<Launch>(launch)};
}

}  // namespace pk::array
