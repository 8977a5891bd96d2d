#include "array/ops/fusion/walk.hpp"

namespace pk::array {
namespace {

constexpr size_t most_jumps = 6;

// How far the index `index` along one axis moves a walk.
int64_t moved(const Walk& walk, size_t axis, int64_t index) {
  int64_t distance = index * walk.strides[axis];
  for (const Jump& jump : walk.jumps) distance += jump.axis == axis && index >= jump.from ? jump.by : 0;
  return distance;
}

// Where the stretches without a jump start along an axis, and last its length.
SmallVector<int64_t, 8> piece_starts(const Walk& walk, size_t axis, int64_t length) {
  SmallVector<int64_t, 8> starts = {0};
  for (const Jump& jump : walk.jumps) {
    if (jump.axis == axis) starts.push_back(jump.from);
  }
  starts.push_back(length);
  std::ranges::sort(starts);
  starts.truncate(std::unique(starts.begin(), starts.end()) - starts.begin());
  return starts;
}

struct Span {
  int64_t begin, end;
};

// Of the offsets, without the axes whose stride is a multiple of `period`, unless that is 0.
Span span_of(const Region& region, int64_t period) {
  const Walk& walk = region.walk;
  Span span{walk.offset, walk.offset + region.element_size};
  for (size_t axis = 0; axis < region.shape.size(); ++axis) {
    if (period != 0 && walk.strides[axis] % period == 0) continue;
    const int64_t reach = (region.shape[axis] - 1) * walk.strides[axis];
    (reach < 0 ? span.begin : span.end) += reach;
  }
  for (const Jump& jump : walk.jumps) (jump.by < 0 ? span.begin : span.end) += jump.by;
  return span;
}

// Two columns of a matrix have spans that overlap, but take different parts of each row.
bool are_apart_in(int64_t period, const Region& first, const Region& second) {
  const Span a = span_of(first, period);
  const Span b = span_of(second, period);
  const int64_t ahead = ((b.begin - a.begin) % period + period) % period;
  return ahead >= a.end - a.begin && ahead + (b.end - b.begin) <= period;
}

// The indices of an operation's result, on as few axes as its operand allows, the slowest first and all ascending.
class Domain {
 public:
  Domain(const Region& written, const Walk& input) : start_(written.walk.offset), input_{input.offset} {
    AxisList order = checked_axes(nullptr, 0, written.shape.size());
    std::ranges::sort(order, std::greater(), [&](size_t axis) { return std::abs(written.walk.strides[axis]); });
    bool last_has_jumps = false;
    for (const size_t axis : order) {
      const int64_t length = written.shape[axis];
      int64_t stride = written.walk.strides[axis];
      int64_t input_stride = input.strides[axis];
      if (stride < 0) {
        start_ += (length - 1) * std::exchange(stride, -stride);
        input_.offset += (length - 1) * std::exchange(input_stride, -input_stride);
      }
      const size_t jump_count = input_.jumps.size();
      for (const Jump& jump : input.jumps) {
        if (jump.axis == axis) input_.jumps.push_back({lengths_.size(), jump.from, jump.by});
      }
      const bool has_jumps = input_.jumps.size() != jump_count;
      if (!lengths_.empty() && !has_jumps && !last_has_jumps && strides_.back() == stride * length &&
          input_.strides.back() == input_stride * length) {
        lengths_.back() *= length;
        strides_.back() = stride;
        input_.strides.back() = input_stride;
      } else {
        lengths_.push_back(length);
        strides_.push_back(stride);
        input_.strides.push_back(input_stride);
      }
      last_has_jumps = has_jumps;
    }
  }

  const Shape& lengths() const { return lengths_; }
  const Walk& input() const { return input_; }

  // False where no element was written at that offset.
  bool locate(int64_t offset, Shape& index) const {
    int64_t rest = offset - start_;
    index.truncate(0);
    for (size_t axis = 0; axis < lengths_.size() && rest >= 0; ++axis) {
      if (index.push_back(rest / strides_[axis]) >= lengths_[axis]) return false;
      rest %= strides_[axis];
    }
    return rest == 0;
  }

  int64_t input_at(const Shape& index) const {
    int64_t offset = input_.offset;
    for (size_t axis = 0; axis < index.size(); ++axis) offset += moved(input_, axis, index[axis]);
    return offset;
  }

 private:
  int64_t start_;
  Shape lengths_, strides_;
  Walk input_;
};

// Each axis of the read is followed alone, from its first element. The sum of those moves is right for every element
// provided that no sum leaves the domain, and that only one axis moves across each of the operand's jumps.
class Follower {
 public:
  Follower(const Region& read, const Region& written, const Walk& input) : read_(read), domain_(written, input) {}

  std::optional<Walk> follow() {
    if (!domain_.locate(read_.walk.offset, origin_)) return std::nullopt;
    lowest_ = highest_ = origin_;
    movers_ = Shape(origin_.size(), 0);
    result_.offset = domain_.input_at(origin_);
    for (size_t axis = 0; axis < read_.shape.size(); ++axis) {
      if (!follow_axis(axis)) return std::nullopt;
    }
    for (size_t axis = 0; axis < origin_.size(); ++axis) {
      if (lowest_[axis] < 0 || highest_[axis] >= domain_.lengths()[axis]) return std::nullopt;
    }
    const auto is_tangled = [&](const Jump& jump) { return movers_[jump.axis] > 1; };
    if (std::ranges::any_of(domain_.input().jumps, is_tangled) || result_.jumps.size() > most_jumps)
      return std::nullopt;
    return result_;
  }

 private:
  bool locate(size_t axis, int64_t index, Shape& found) const {
    return domain_.locate(read_.walk.offset + moved(read_.walk, axis, index), found);
  }

  // What one step along the axis adds to the domain's index.
  bool find_step(size_t axis, std::span<const int64_t> starts, Shape& step) const {
    step = Shape(origin_.size(), 0);
    for (size_t piece = 0; piece + 1 < starts.size(); ++piece) {
      if (starts[piece + 1] - starts[piece] < 2) continue;
      Shape first;
      if (!locate(axis, starts[piece], first) || !locate(axis, starts[piece] + 1, step)) return false;
      for (size_t own = 0; own < step.size(); ++own) step[own] -= first[own];
      break;
    }
    return true;
  }

  bool follow_axis(size_t axis) {
    const auto starts = piece_starts(read_.walk, axis, read_.shape[axis]);
    Shape step, first;
    if (!find_step(axis, starts, step)) return false;
    int64_t& stride = result_.strides.push_back(0);
    for (size_t own = 0; own < step.size(); ++own) stride += step[own] * domain_.input().strides[own];

    Shape least = origin_, most = origin_;
    SmallVector<int64_t, 8> breaks;
    for (size_t piece = 0; piece + 1 < starts.size(); ++piece) {
      const int64_t start = starts[piece], count = starts[piece + 1] - start;
      if (!locate(axis, start, first)) return false;
      if (piece != 0) breaks.push_back(start);
      for (size_t own = 0; own < step.size(); ++own) {
        const int64_t last = first[own] + (count - 1) * step[own];
        least[own] = std::min({least[own], first[own], last});
        most[own] = std::max({most[own], first[own], last});
      }
      for (const Jump& jump : domain_.input().jumps) {
        const int64_t pace = step[jump.axis];
        const int64_t before = pace > 0 ? jump.from - 1 - first[jump.axis] : first[jump.axis] - jump.from;
        if (pace != 0 && before >= 0 && before / std::abs(pace) + 1 < count)
          breaks.push_back(start + before / std::abs(pace) + 1);
      }
    }
    for (size_t own = 0; own < step.size(); ++own) {
      lowest_[own] += least[own] - origin_[own];
      highest_[own] += most[own] - origin_[own];
      movers_[own] += least[own] != most[own] ? 1 : 0;
    }
    std::ranges::sort(breaks);
    for (const int64_t from : breaks) {
      if (!locate(axis, from, first)) return false;
      const int64_t by = domain_.input_at(first) - result_.offset - moved(result_, axis, from);
      if (by != 0) result_.jumps.push_back({axis, from, by});
    }
    return true;
  }

  const Region& read_;
  Domain domain_;
  Shape origin_, lowest_, highest_;
  Shape movers_;  // how many of the read's axes move along each of the domain's
  Walk result_;
};

}  // namespace

bool may_overlap(const Region& first, const Region& second) {
  const Span a = span_of(first, 0);
  const Span b = span_of(second, 0);
  if (std::max(a.begin, b.begin) >= std::min(a.end, b.end)) return false;
  if (first.walk.offset == second.walk.offset) return true;
  return std::ranges::none_of(first.walk.strides, [&](int64_t stride) {
    return std::abs(stride) > first.element_size && are_apart_in(std::abs(stride), first, second);
  });
}

std::optional<Walk> follow(const Region& read, const Region& written, const Walk& input) {
  if (read.walk == written.walk && read.shape == written.shape) return input;
  return Follower(read, written, input).follow();
}

SmallVector<Link, 4> links_of(const Walk& walk, const Shape& shape, uint64_t axes) {
  AxisList order;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if ((axes >> axis & 1) != 0 && walk.strides[axis] != 0) order.push_back(axis);
  }
  std::ranges::sort(order, {}, [&](size_t axis) { return std::abs(walk.strides[axis]); });
  SmallVector<Link, 4> links;
  for (size_t place = 1; place < order.size(); ++place) {
    if (const Link link{order[place - 1], order[place]}; keeps(walk, shape, link)) links.push_back(link);
  }
  return links;
}

}  // namespace pk::array
