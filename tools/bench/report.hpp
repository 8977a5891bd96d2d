// Compares outcomes with their goals, and prints them.
#pragma once

#include <optional>
#include <string_view>

#include "outcome.hpp"

namespace pk::bench {

// Whether a POSIX extended regular expression matches a part of `text`. It throws if the expression is malformed.
bool matches(const std::string& pattern, const std::string& text);

// One line of text each, for the pipe from the process that measures.
std::string encode(const Machine& machine);
std::string encode(const Outcome& outcome);
Machine decode_machine(std::string_view line);
Outcome decode_outcome(std::string_view line);

// Ours beside one peer, or alone.
struct Comparison {
  std::string row;
  std::string unit;
  std::optional<double> value;
  std::string peer;
  std::optional<double> peer_value;
  std::optional<double> speed;
  std::string goal;
  bool met = true;
  std::string error;
};

// A Markdown table that grows as outcomes come, or one JSON document at the end.
class Report {
 public:
  Report(Machine machine, bool as_json);

  void add(const Outcome& outcome);
  void finish();
  bool has_failures() const;

 private:
  void add(Comparison comparison);

  Machine machine_;
  bool as_json_;
  std::vector<Comparison> comparisons_;
  std::vector<std::string> absent_peers_;
};

}  // namespace pk::bench
