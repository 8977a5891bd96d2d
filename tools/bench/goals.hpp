// The figures that Polykern aims for.
#pragma once

#include <span>
#include <string_view>

namespace pk::bench {

struct Goal {
  enum class Kind {
    speed,    // the peer's figure over ours is at least `bound`
    at_most,  // our figure is at most `bound`
    excess,   // our figure is at most `bound` above the peer's
  };
  std::string_view backend;  // or empty for all
  const char* rows;          // a regular expression for the whole name
  std::string_view peer;
  Kind kind;
  double bound;
};

// A goal for the geometric mean of some rows' speeds.
struct Mean {
  std::string_view name;
  Goal goal;
};

// The first goal that fits a row and a peer counts.
std::span<const Goal> goals();
std::span<const Mean> means();

}  // namespace pk::bench
