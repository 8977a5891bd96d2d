#include "array/plan/launch_cache.hpp"

namespace pk::array {

bool Memo::repeats() const {
  const Remembered& known = context_.remembered(key_);
  if (known.generation != generation_ || known.key != key_) return false;
  known.call->repeat(slots_);
  return true;
}

void Memo::keep(const Call& call) const {
  if (generation_ == context_.generation())
    context_.remembered(key_) = {key_, generation_, std::make_shared<Call>(call)};
}

}  // namespace pk::array
