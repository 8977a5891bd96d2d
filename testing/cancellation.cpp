#include "testing/cancellation.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace pk::testing {
namespace {

constexpr size_t neighbour_count = 32;
constexpr double neighbour_margin = 8;  // over their largest error
constexpr double luck = 32;             // how much smaller than usual the smallest of many differences may be

}  // namespace

std::vector<int64_t> explained_by_cancellation(std::vector<Gap> gaps, double relative_tolerance, double most) {
  // The errors of an element this many times larger must still be well under the smaller one.
  const double reach = std::min(1024.0, 4 / std::sqrt(relative_tolerance));
  std::ranges::sort(gaps, {}, [](const Gap& gap) { return std::pair(-gap.size, gap.position); });
  std::vector<int64_t> explained;
  std::deque<const Gap*> neighbours;  // the smallest so far of those that agree
  for (size_t index = 0; index < gaps.size(); ++index) {
    const Gap& gap = gaps[index];
    if (gap.distance > gap.allowed) {
      double seen = 0;
      for (const Gap* other : neighbours) {
        if (other->size <= reach * gap.size) seen = std::max(seen, other->distance);
      }
      // Of many differences of terms, about one in a hundred is under a hundredth of the terms' size.
      const double terms = gap.size * static_cast<double>(gaps.size()) / static_cast<double>(gaps.size() - index);
      if (gap.distance > gap.allowed + std::min({neighbour_margin * seen, relative_tolerance * luck * terms, most}))
        continue;
      explained.push_back(gap.position);
    }
    neighbours.push_back(&gap);
    if (neighbours.size() > neighbour_count) neighbours.pop_front();
  }
  return explained;
}

}  // namespace pk::testing
