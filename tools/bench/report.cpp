#include "report.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "goals.hpp"

namespace pk::bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, side, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, row, unit, figures, error, absent_peers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Machine, backend, device, driver)

namespace {

using Json = nlohmann::json;

std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

bool covers(const Goal& goal, const std::string& backend, const Comparison& comparison) {
  return (goal.backend.empty() || goal.backend == backend) && goal.peer == comparison.peer &&
         matches(fmt::format("^({})$", goal.rows), comparison.row);
}

void judge(Comparison& comparison, const Goal& goal) {
  switch (goal.kind) {
    case Goal::Kind::speed:
      comparison.goal = fmt::format("speed >= {:.3g}", goal.bound);
      comparison.met = *comparison.speed >= goal.bound;
      break;
    case Goal::Kind::at_most:
      comparison.goal = fmt::format("<= {} {}", goal.bound, comparison.unit);
      comparison.met = *comparison.value <= goal.bound;
      break;
    case Goal::Kind::excess:
      comparison.goal = fmt::format("<= peer + {} {}", goal.bound, comparison.unit);
      comparison.met = *comparison.value <= *comparison.peer_value + goal.bound;
      break;
  }
}

std::string amount(std::optional<double> value, const std::string& unit) {
  if (!value) return "";
  const double size = std::abs(*value);
  return fmt::format("{:.{}f} {}", *value, size >= 100 || size == 0 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3, unit);
}

constexpr std::string_view table_line = "| {:<41} | {:>10} | {:<21} | {:>10} | {:>6} | {} |\n";

void print_line(const Comparison& line) {
  std::string verdict = line.error.empty() ? line.goal + (line.met ? "" : " **missed**") : "**failed**: " + line.error;
  if (verdict.empty() && !line.value) verdict = "right results";
  std::ranges::replace_if(verdict, [](char letter) { return letter == '\n' || letter == '|'; }, ' ');
  fmt::print(table_line, line.row, amount(line.value, line.unit), line.peer, amount(line.peer_value, line.unit),
             line.speed ? fmt::format("{:.2f}", *line.speed) : "", verdict);
  std::fflush(stdout);
}

Json json_of(const Comparison& line) {
  Json json{{"row", line.row}};
  if (!line.error.empty()) json["error"] = line.error;
  if (line.value) json.update({{"value", *line.value}, {"unit", line.unit}});
  if (line.speed) json.update({{"peer", line.peer}, {"speed", *line.speed}});
  if (line.peer_value) json["peer_value"] = *line.peer_value;
  if (!line.goal.empty()) json.update({{"goal", line.goal}, {"met", line.met}});
  return json;
}

}  // namespace

bool matches(const std::string& pattern, const std::string& text) {
  regex_t expression;
  if (regcomp(&expression, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw std::runtime_error("`" + pattern + "` is not a regular expression");
  }
  const bool found = regexec(&expression, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&expression);
  return found;
}

std::string encode(const Machine& machine) { return dump(machine); }
std::string encode(const Outcome& outcome) { return dump(outcome); }
Machine decode_machine(std::string_view line) { return Json::parse(line).get<Machine>(); }
Outcome decode_outcome(std::string_view line) { return Json::parse(line).get<Outcome>(); }

Report::Report(Machine machine, bool as_json) : machine_(std::move(machine)), as_json_(as_json) {
  if (as_json_) return;
  fmt::print("Backend `{}` on {} ({}).\n\n", machine_.backend, machine_.device, machine_.driver);
  fmt::print(table_line, "Row", "Polykern", "Peer", "Its figure", "Speed", "Goal");
  fmt::print("|---|--:|---|--:|--:|---|\n");
}

void Report::add(Comparison comparison) {
  if (!as_json_) print_line(comparison);
  comparisons_.push_back(std::move(comparison));
}

void Report::add(const Outcome& outcome) {
  for (const std::string& reason : outcome.absent_peers) {
    if (std::ranges::find(absent_peers_, reason) == absent_peers_.end()) absent_peers_.push_back(reason);
  }
  if (outcome.figures.empty()) add(Comparison{.row = outcome.row, .error = outcome.error});
  for (size_t index = outcome.figures.size() > 1 ? 1 : 0; index < outcome.figures.size(); ++index) {
    Comparison comparison{.row = outcome.row, .unit = outcome.unit, .value = outcome.figures[0].value};
    if (index != 0) {
      comparison.peer = outcome.figures[index].side;
      comparison.peer_value = outcome.figures[index].value;
      comparison.speed = *comparison.peer_value / *comparison.value;
    }
    const auto goal =
        std::ranges::find_if(goals(), [&](const Goal& each) { return covers(each, machine_.backend, comparison); });
    if (goal != goals().end()) judge(comparison, *goal);
    add(std::move(comparison));
  }
}

void Report::finish() {
  for (const Mean& mean : means()) {
    double sum = 0;
    int count = 0;
    for (const Comparison& comparison : comparisons_) {
      if (!comparison.speed || !covers(mean.goal, machine_.backend, comparison)) continue;
      sum += std::log(*comparison.speed);
      ++count;
    }
    if (count == 0) continue;
    Comparison line{.row = fmt::format("{}: geometric mean of {} rows", mean.name, count),
                    .peer = std::string(mean.goal.peer),
                    .speed = std::exp(sum / count)};
    judge(line, mean.goal);
    add(std::move(line));
  }
  if (as_json_) {
    Json document = machine_;
    document["absent_peers"] = absent_peers_;
    for (const Comparison& comparison : comparisons_) document["rows"].push_back(json_of(comparison));
    fmt::print("{}\n", dump(document, 2));
  } else {
    for (const std::string& reason : absent_peers_) fmt::print("\nNot timed: {}\n", reason);
  }
}

bool Report::has_failures() const {
  return std::ranges::any_of(comparisons_, [](const Comparison& comparison) { return !comparison.error.empty(); });
}

}  // namespace pk::bench
