// Where a claim is off by `gap`, and the differences by at most `error`, no one term of the claim is wrong by more than
// their sum. That clears the terms that are large enough. The others are tried at more steps, and in ever smaller
// groups, which shed the errors of the rest.
#include "testing/assurance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace pk::testing {
namespace {

constexpr size_t group_shrinkage = 4;
constexpr size_t settings_for_groups = 2;

using Group = std::vector<size_t>;  // of positions in the surveys

struct Setting {
  const Survey* survey;
  double step;
  double shortfall = INFINITY;  // of a typical stake, for the whole block
};

// What one probe left open, in units of what would have settled it.
struct Doubt {
  double total = 0, rounding = 0;
  bool is_contradicted = false;
};

class Assurance {
 public:
  Assurance(Subject& subject, Rule& rule, const pk_tolerance& tolerance, const std::vector<Survey>& surveys,
            const std::function<void(Direction)>& judge)
      : subject_(subject),
        rule_(rule),
        judge_(judge),
        ones_(surveys[1]),
        share_(error_that_shows(subject, tolerance)),
        absolute_(2 * tolerance.absolute) {
    for (size_t rung = 0, added = 1; std::exchange(added, 0) != 0; ++rung) {
      for (const Survey& survey : surveys) {
        if (rung < survey.steps.size()) settings_.push_back({&survey, survey.steps[rung]}), ++added;
      }
    }
    // Large arrays get fewer probes, since each costs more.
    probes_left_ = std::clamp<int64_t>((1 << 25) / std::ssize(ones_.moves), 128, 4096);
  }

  std::string run() {
    const double largest = rule_.size_up(ones_.moves);
    // Cancellation inside a function, as in 1 + tanh(x), can hide a derivative that is far below the others.
    absolute_ += std::min(256 * subject_.epsilon(), std::sqrt(subject_.epsilon())) * std::min(largest, 1.0);

    unrelated_ = find_flat(ones_.moves);
    if (const std::string output = find_deaf_output(largest != 0 ? std::min(largest, 1.0) : 1); !output.empty()) {
      return "rounding hides all change in " + output;
    }

    Group pending(ones_.moves.size());
    std::iota(pending.begin(), pending.end(), 0);
    for (Setting& setting : settings_) {
      if (!pending.empty()) setting.shortfall = probe(pending, setting, unrelated_, settled_).total;
    }
    std::ranges::sort(settings_, {},
                      [](const Setting& each) { return std::tuple(each.shortfall, each.step, each.survey); });

    for (size_t size = pending.size(); !pending.empty();) {
      // One element that can't be settled alone makes the rest pointless.
      if (!settle_alone(pending.back())) return hidden_at(pending.back());
      pending.pop_back();
      size = std::max<size_t>(1, std::min(size, pending.size()) / group_shrinkage);
      if (size > 1) pending = settle_in_groups(pending, size);
      if (probes_left_ <= 0 && !pending.empty()) {
        return text("{} of its elements would need checks of their own, which takes too long", pending.size());
      }
    }
    return 2 * rough_.size() > ones_.moves.size() ? hidden_at(rough_.front()) : "";
  }

 private:
  std::string hidden_at(size_t position) const {
    return "the function's rounding or roughness hides its change with " + subject_.name_of(ones_.moves[position]);
  }

  static std::vector<Move> moves_of(const Group& group, const Setting& setting) {
    std::vector<Move> moves;
    for (const size_t position : group) moves.push_back(setting.survey->moves[position]);
    return moves;
  }

  // Drops the elements of `group` that it settles. For one element the doubt is the worst, and otherwise a typical one.
  Doubt probe(Group& group, const Setting& setting, const std::vector<bool>& unrelated, std::vector<bool>& settled) {
    --probes_left_;
    const std::vector<Move> moves = moves_of(group, setting);
    subject_.differentiate(moves, setting.step, slopes_);
    rule_.reweigh(moves, slopes_);
    for (size_t part = 0; part < slopes_.size(); ++part) {
      if (unrelated[part] && slopes_[part].is_flat) slopes_[part] = {};
    }
    rule_.claim(moves, claims_);
    rule_.project(slopes_);

    std::vector<std::pair<size_t, Doubt>> open;
    for (const Stake& stake : rule_.stakes(moves, claims_)) {
      if (stake.item >= settled.size()) settled.resize(stake.item + 1);
      const Slope& slope = slopes_[stake.claim];
      const Claim& claim = claims_[stake.claim];
      const double gap = std::abs(claim.value - slope.value);
      // A rule that is too large must not widen its own margin.
      const double enough = share_ * std::max(stake.size - gap, stake.size / 2) + absolute_ * stake.amount +
                            (stake.amount != 0 ? claim.underflow : 0);
      if (gap + slope.error < enough) settled[stake.item] = true;
      if (settled[stake.item] || enough == 0) continue;
      const double rounding = slope.is_flat ? slope.error : std::isinf(slope.error) ? INFINITY : slope.rounding;
      open.push_back({stake.item, {(gap + slope.error) / enough, rounding / enough, gap > slope.error + enough}});
    }
    std::erase_if(open, [&](const auto& entry) { return settled[entry.first]; });
    const bool is_alone = group.size() == 1;
    std::erase_if(group, [&](size_t position) {
      const auto cell = static_cast<size_t>(ones_.moves[position].cell);
      return rule_.settles_elements() ? settled[cell] : open.empty();
    });
    return open.empty() ? Doubt{} : summary_of(open, is_alone);
  }

  Doubt summary_of(const std::vector<std::pair<size_t, Doubt>>& open, bool is_alone) const {
    Reals totals;
    Doubt doubt{.rounding = open.front().second.rounding};
    for (const auto& [item, each] : open) {
      totals.push_back(std::min(each.total, 1e300));
      // An element needs one of its stakes, and all of its outputs.
      doubt.rounding =
          rule_.settles_elements() ? std::min(doubt.rounding, each.rounding) : std::max(doubt.rounding, each.rounding);
      doubt.is_contradicted |= is_alone && each.is_contradicted;
    }
    doubt.total = median_magnitude(std::move(totals));
    return doubt;
  }

  // The outputs that even the widest step leaves as they are. Their rounding has no bearing on these elements.
  std::vector<bool> find_flat(Direction direction) {
    subject_.differentiate(direction, 1, slopes_);
    std::vector<bool> is_flat;
    for (const Slope& slope : slopes_) is_flat.push_back(slope.is_flat);
    return is_flat;
  }

  // Follows `find_flat`. Names an output that was flat only because its rounding swallows such a slope, as in x + 1e12.
  std::string find_deaf_output(double slope) {
    Reals steps;
    for (const Slope& each : slopes_) steps.push_back(each.is_flat ? each.error / (share_ * slope) : 0);
    const double step = std::ranges::max(steps);
    if (step <= 1) return "";
    subject_.differentiate(ones_.moves, step, slopes_);
    for (size_t part = 0; part < steps.size(); ++part) {
      if (steps[part] > 1 && !slopes_[part].is_flat) return subject_.name_of_output(static_cast<int64_t>(part));
    }
    return "";
  }

  Group settle_in_groups(const Group& pending, size_t size) {
    Group left;
    for (size_t begin = 0; begin < pending.size(); begin += size) {
      Group group(pending.begin() + begin, pending.begin() + std::min(begin + size, pending.size()));
      std::vector<bool> settled = settled_;
      for (const Setting& setting : std::span(settings_).first(std::min(settings_for_groups, settings_.size()))) {
        if (!group.empty() && probes_left_ > 0) probe(group, setting, unrelated_, settled);
      }
      left.insert(left.end(), group.begin(), group.end());
    }
    return left;
  }

  // At a kink, or too near one to tell, any slope between the two sides passes. There the rule agrees with the finest
  // step that rounding leaves alone, within an error that no step makes small.
  bool settle_alone(size_t position) {
    Group group = {position};
    std::vector<bool> settled = settled_;
    const std::vector<bool> unrelated = find_flat({&ones_.moves[position], 1});
    // At a coarser step, a smooth function looks rough too.
    double finest = std::nextafter(subject_.nominal_step() * std::abs(ones_.moves[position].amount), INFINITY);
    bool is_rough = false, is_sharp = false;
    for (const Setting& setting : settings_) {
      const Doubt doubt = probe(group, setting, unrelated, settled);
      if (group.empty()) return true;
      is_sharp |= doubt.rounding < 1.0 / 64 && !doubt.is_contradicted;
      const double length = setting.step * std::abs(setting.survey->moves[position].amount);
      if (doubt.rounding < 0.5 && length < finest) {
        finest = length;
        is_rough = !doubt.is_contradicted && doubt.total > 4 * doubt.rounding;
      }
    }
    const std::vector<Move> alone = moves_of(group, settings_.front());
    subject_.differentiate(alone, settings_.front().step, slopes_);
    rule_.reweigh(alone, slopes_);
    judge_(alone);
    if (is_rough && !is_sharp) rough_.push_back(position);
    return is_rough;
  }

  Subject& subject_;
  Rule& rule_;
  const std::function<void(Direction)>& judge_;
  const Survey& ones_;
  double share_, absolute_;
  int64_t probes_left_;
  std::vector<Setting> settings_;
  std::vector<bool> settled_;    // for each item, by probes of the whole block
  std::vector<bool> unrelated_;  // for each part of the outputs
  Group rough_;  // which may as well be a function that bends too fast for its rounding, if there are many
  Claims claims_;
  Slopes slopes_;
};

}  // namespace

double error_that_shows(const Subject& subject, const pk_tolerance& tolerance) {
  const double of_type = subject.epsilon() < 1e-10 ? 1e-4 : subject.epsilon() < 1e-5 ? 0.05 : 0.5;
  return std::max(of_type, 2 * tolerance.relative);
}

std::string find_blind_spot(Subject& subject, Rule& rule, const pk_tolerance& tolerance,
                            const std::vector<Survey>& surveys, const std::function<void(Direction)>& judge) {
  return Assurance(subject, rule, tolerance, surveys, judge).run();
}

}  // namespace pk::testing
