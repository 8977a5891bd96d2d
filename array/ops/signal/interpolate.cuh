// A polyline's height at one point.
#pragma once

namespace pk::array {

// The last of the known points that is not past `x`, which lies from the first up to the last. Most tables have even
// steps, so it tries first where such a table would have it.
template <class Known, class T>
PK_INLINE unsigned segment_of(T x, const Known* known, unsigned segments) {
  const auto at = [&](unsigned index) PK_LAMBDA { return as<T>(known[index]); };
  const float estimate = __fdividef(float(x - at(0)), float(at(segments) - at(0))) * float(segments);
  const unsigned guess = estimate < float(segments - 1) && estimate >= 0 ? unsigned(estimate) : segments - 1;
  if (at(guess) <= x && x < at(guess + 1)) return guess;
  unsigned low = 0;
  for (unsigned count = segments; count > 1; count -= count / 2) low += at(low + count / 2) <= x ? count / 2 : 0;
  return low;
}

template <class T, class Known, class Stored, class Height>
PK_INLINE Height interpolate(T x, const Known* known, const Stored* heights, unsigned segments, Height left,
                             Height right) {
  const T last = as<T>(known[segments]);
  if (x < as<T>(known[0])) return left;
  if (x > last) return right;
  if (x == last || segments == 0) return as<Height>(heights[segments]);
  if (is_nan(x)) return Height(x);
  const unsigned index = segment_of(x, known, segments);
  const T from = as<T>(known[index]), to = as<T>(known[index + 1]);
  const Height low = as<Height>(heights[index]), high = as<Height>(heights[index + 1]);
  if (x == from || low == high) return low;
  const Height slope = (high - low) / (to - from), height = slope * (x - from) + low;
  // An infinite end is reached only from the other one.
  return is_nan(height) ? slope * (x - to) + high : height;
}

}  // namespace pk::array
