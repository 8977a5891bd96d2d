// The verdict on a rule.
//
// No one step suits every function and point, and differences can be wrong while they look right. So a rule fails only
// where differences with a small error contradict it, repeats at nearby steps bear them out, and no other step sides
// with the rule. That is too slow for each element of a large argument. There, cheap probes of ever smaller groups of
// elements lead to the ones that deserve it. A rule that survives all this is not yet passed: see assurance.hpp.
#include <algorithm>
#include <cmath>
#include <optional>

#include "testing/assurance.hpp"

namespace pk::testing {
namespace {

constexpr size_t most_checked_singly = 64;
constexpr size_t probes_per_level = 16;
constexpr size_t most_accusations = 64;  // that one step keeps
constexpr size_t most_hearings = 4;

// An error estimate can be small by chance, and steps a power of two apart can round alike. Not so with all of these.
constexpr double repeat_factors[] = {0.71, 0.83, 1.13, 1.29};

struct Accusation {
  size_t index;  // of the claim
  double step;
  Slope slope;
  double gap;    // from the claim
  double ratio;  // of the gap to its tolerance
};

// What all the steps together say about one claim.
class Testimony {
 public:
  void add(double step, double gap, const Slope& slope) {
    if (!std::isfinite(slope.error)) return;
    surest_ = std::min(surest_, {std::max(gap, slope.error), step});
    if (std::abs(slope.value) > slope.rounding) nearest_ = std::min(nearest_, gap);
    steepest_ = std::max(steepest_, std::abs(slope.value) - slope.rounding);
  }

  // Whether it discredits a step that found `slope`, `gap` away from the claim. Next to none may be a stair of
  // rounding, and a slope lost in its error may come of striding over a pole or a period.
  bool discredits(double gap, const Slope& slope) const {
    const bool is_lost = !slope.is_flat && !slope.is_known();
    return ((is_lost || 8 * std::abs(slope.value) < gap) && 4 * nearest_ < gap) || (is_lost && 4 * steepest_ > gap);
  }

  // A step that is sure of a slope far nearer to the claim than `gap`, or 0.
  double witness(double gap) const { return 4 * surest_.first < gap ? surest_.second : 0; }

 private:
  std::pair<double, double> surest_ = {INFINITY, 0};
  double nearest_ = INFINITY, steepest_ = 0;
};

// The worst ratios of a gap to its tolerance.
struct Suspicion {
  double any = 0;
  double gross = 0;  // leaving out gaps that cancellation could explain
};

double median_of(Direction direction, double Move::* member) {
  Reals values;
  for (const Move& move : direction) values.push_back(move.*member);
  return median_magnitude(std::move(values));
}

double value_or(double value, double other) { return value != 0 ? value : other; }

// The share of a typical output's slope that is in doubt.
double blur_of(const Slopes& slopes) {
  Reals shares;
  for (const Slope& slope : slopes) {
    if (!slope.is_flat) shares.push_back(std::min(slope.error / std::abs(slope.value), 1e9));
  }
  return value_or(median_magnitude(std::move(shares)), INFINITY);
}

class Checker {
 public:
  Checker(Subject& subject, Rule& rule, const pk_tolerance& tolerance, Random& random)
      : subject_(subject),
        rule_(rule),
        random_(random),
        given_(tolerance),
        epsilon_(subject.epsilon()),
        nominal_(subject.nominal_step()),
        relative_(tolerance.given & PK_TOLERANCE_RELATIVE ? tolerance.relative : std::sqrt(epsilon_)),
        absolute_(tolerance.absolute),
        rung_(std::clamp(static_cast<int>(-std::log2(epsilon_) / 11), 1, 4)) {}

  // Where `together` is set, all the arguments are varied at once too, which shows a rule that is not linear.
  void run(bool together) {
    std::string unresolved;
    std::vector<Move> all;
    for (std::vector<Move> moves : subject_.variables()) {
      if (moves.empty()) continue;
      const std::vector<Survey> surveys = check_block(moves);
      if (!surveys.empty() && unresolved.empty()) unresolved = doubt_about(surveys);
      if (together) all.insert(all.end(), moves.begin(), moves.end());
    }
    if (together && all.front().block != all.back().block) {
      typical_ = value_or(median_of(all, &Move::origin), 1);
      aim(all, std::nullopt);
      calibrate(all);
      if (probe(all).any > 1) announce(judge(all));
    }
    if (!unresolved.empty()) conclude(PK_ERROR_INCONCLUSIVE, "{}", unresolved);
  }

 private:
  std::string doubt_about(const std::vector<Survey>& surveys) {
    const std::string reason =
        find_blind_spot(subject_, rule_, given_, surveys, [&](Direction one) { announce(judge(one)); });
    if (reason.empty()) return "";
    return text(
        "the {} rule could not be checked for {}: an error of {:.3g}% would not show, since {}. Use a wider type, "
        "fewer elements or another point",
        rule_.name(), subject_.name_of_block(surveys[0].moves[0].block), 100 * error_that_shows(subject_, given_),
        reason);
  }

  // The calibrated step, and then the others by their distance from it.
  Survey survey_of(const std::vector<Move>& moves) const {
    Survey survey{moves, {step_}};
    add_ladder(survey.steps, 1, 1, 0);
    std::ranges::sort(survey.steps, {},
                      [&](double step) { return std::pair(std::abs(std::log2(step / step_)), -step); });
    return survey;
  }

  // Gives the directions that it took, or none where the rule offers nothing for the block.
  std::vector<Survey> check_block(std::vector<Move>& moves) {
    std::vector<Survey> surveys;
    typical_ = value_or(median_of(moves, &Move::origin), 1);
    faint_slope_ = std::min(64 * epsilon_, std::sqrt(epsilon_));
    is_resolved_ = false;
    // A function may bend on the scale of each element (log), of 1 (exp), or of the whole array (a norm).
    std::vector<std::optional<double>> scales = {std::nullopt, 1};
    if (std::abs(std::log2(typical_)) > 3) scales.emplace_back(typical_);
    std::string spread_fault;
    for (const std::optional<double>& scale : scales) {
      aim(moves, scale);
      calibrate(moves);
      if (!rule_.prepare(moves, slopes_)) return {};
      surveys.push_back(survey_of(moves));
      const Suspicion suspicion = probe(moves, true);
      if (moves.size() > most_checked_singly) {
        search(moves, suspicion);
      } else if (!scale) {
        for (const Move& move : moves) announce(judge({&move, 1}));
      }
      if (moves.size() > 1 && spread_fault.empty() && (suspicion.any > 1 || !is_resolved_)) spread_fault = judge(moves);
    }
    // It comes last, since another scale may show the element.
    announce(spread_fault);
    return surveys;
  }

  static void announce(const std::string& fault) {
    if (!fault.empty()) conclude(PK_ERROR_MISMATCH, "{}", fault);
  }

  // Makes a random direction with amounts of about `scale`, or else of each element's size.
  void aim(std::vector<Move>& moves, std::optional<double> scale) {
    for (Move& move : moves) {
      const Type& type = subject_.layout().type_of(move.block);
      const double size = std::abs(move.origin);
      const double amount = scale ? std::max(*scale, size * 8 * epsilon_ / nominal_) : value_or(size, typical_);
      move.amount = type.rounded(random_.next() * std::max(amount, 16 * type.smallest_normal));
    }
  }

  // Adds steps from `highest` down to where those of `unit` round away, none of them below `lowest`.
  void add_ladder(Reals& steps, double highest, double unit, double lowest) const {
    if (!std::isnormal(highest)) return;
    for (int exponent = rung_ * static_cast<int>(std::floor(std::log2(highest) / rung_));; exponent -= rung_) {
      const double step = std::ldexp(1, exponent);
      if (step <= std::max(4 * epsilon_ * unit, lowest)) return;
      if (std::ranges::find(steps, step) == steps.end()) steps.push_back(step);
    }
  }

  // Finds the step that suits a whole direction, and leaves its slopes.
  void calibrate(Direction direction) {
    const double length = median_of(direction, &Move::amount);
    Reals steps = {nominal_};
    add_ladder(steps, 1, 1, 2 * epsilon_ * median_of(direction, &Move::origin) / length);
    double least = INFINITY;
    Slopes trial;
    for (const double step : steps) {
      subject_.differentiate(direction, step, trial);
      const double blur = blur_of(trial);
      // Where nothing moves, a larger step may show more, but one that meets kinks or jumps only shows those.
      if (step == nominal_ || (blur < least && (blur < 0.5 || std::isfinite(least)))) {
        least = blur;
        step_ = step;
        slopes_.swap(trial);
      }
      if (least <= std::sqrt(epsilon_) / 2) break;
    }

    // Cancellation can leave a function flat where its derivative is merely small, as 1 + tanh(x) is far below zero.
    Reals known;
    for (const Slope& slope : slopes_) {
      if (slope.is_known()) known.push_back(std::abs(slope.value) / length);
    }
    if (known.empty()) return;
    const double of_constants = std::min({64 * epsilon_, std::sqrt(epsilon_), std::ranges::max(known) / 4});
    faint_slope_ = std::max(std::sqrt(epsilon_) * median_magnitude(std::move(known)), of_constants);
  }

  void measure(Direction direction, double step) {
    subject_.differentiate(direction, step, slopes_);
    rule_.project(slopes_);
  }

  // `length` is that of a typical move.
  double tolerance(const Claim& claim, const Slope& slope, double length) const {
    return slope.error + relative_ * claim.size + claim.underflow +
           (absolute_ + (slope.is_flat ? faint_slope_ * slope.weight : 0)) * length;
  }

  // At the calibrated step.
  Suspicion probe(Direction direction, bool has_slopes = false) {
    rule_.claim(direction, claims_);
    if (!has_slopes) subject_.differentiate(direction, step_, slopes_);
    rule_.project(slopes_);
    const double length = median_of(direction, &Move::amount);
    Suspicion worst;
    for (size_t index = 0; index < claims_.size(); ++index) {
      const Slope& slope = slopes_[index];
      const double gap = std::abs(claims_[index].value - slope.value),
                   allowed = tolerance(claims_[index], slope, length);
      is_resolved_ |= claims_[index].size > 2 * slope.error;
      if (gap == 0) continue;
      worst.any = std::max(worst.any, gap / allowed);
      worst.gross = std::max(worst.gross, gap / (allowed + faint_slope_ * slope.weight * length));
    }
    return worst;
  }

  // Each split sheds the errors of other elements, so a fault that is faint in a large group stands out in the end. It
  // follows two trails, and stops where no one element could account for what is left.
  void search(Direction whole, Suspicion suspicion) {
    std::vector<std::pair<Suspicion, Direction>> groups = {{suspicion, whole}};
    while (!groups.empty()) {
      std::vector<Direction> trails;
      for (const auto kind : {&Suspicion::gross, &Suspicion::any}) {
        const auto best = std::ranges::max_element(groups, {}, [&](const auto& group) { return group.first.*kind; });
        if (best == groups.end() || !(best->first.*kind * std::sqrt(best->second.size()) > 1)) continue;
        trails.push_back(best->second);
        groups.erase(best);
      }
      groups.clear();
      for (const Direction group : trails) {
        if (group.size() == 1) announce(judge(group));
        const size_t count = group.size() > 1 ? std::min(group.size(), probes_per_level / trails.size()) : 0;
        for (size_t index = 0; index < count; ++index) {
          const size_t begin = group.size() * index / count, end = group.size() * (index + 1) / count;
          const Direction part = group.subspan(begin, end - begin);
          groups.emplace_back(probe(part), part);
        }
      }
      // A part that keeps all of the whole's gap shows that elements don't mix, as in a map, so splits gain nothing.
      const auto is_as_whole = [&](const auto& group) { return group.first.any == suspicion.any; };
      if (suspicion.any <= 1 && std::ranges::any_of(groups, is_as_whole)) return;
    }
  }

  // Tries steps until one confirms the rule, or all have had their say. Describes the fault, if there is one.
  std::string judge(Direction direction) {
    rule_.claim(direction, claims_);
    const double length = median_of(direction, &Move::amount), size = median_of(direction, &Move::origin);
    const double longest =
        std::abs(std::ranges::max(direction, {}, [](const Move& move) { return std::abs(move.amount); }).amount);
    // The steps that move an element by its own size, by 1, and by its array's typical size.
    const Reals units = {value_or(size, typical_) / length, 1 / length, 1 / longest, typical_ / length};
    const double lowest = 2 * epsilon_ * size / length;
    Reals steps = {step_};
    for (const double unit : units)
      add_ladder(steps, nominal_ * unit, unit, std::max(lowest, nominal_ * unit / (1 << rung_)));
    const size_t likely_steps = steps.size();
    for (const double unit : units) add_ladder(steps, 4 * nominal_ * unit, unit, lowest);

    // Below this step, the function may be flat just because it rounds.
    const double fine_step = direction.size() > 1 ? 0 : nominal_ / 64 * std::min(units[0], units[1]);
    const double sharp = std::min({relative_, std::sqrt(epsilon_)}) * (epsilon_ < 1e-6 ? 8 : 1);
    const double largest = std::ranges::max(claims_, {}, &Claim::size).size;
    // A group is judged only for faults too spread out for one element to show, and its kinks can add up.
    const double slack = direction.size() > 1 ? relative_ * largest : 0;
    const double margin = direction.size() > 1 ? 2 : 1;

    std::vector<Testimony> testimonies(claims_.size());
    std::vector<Accusation> accusations;
    bool is_still = largest == 0;
    for (size_t rung = 0; rung < steps.size(); ++rung) {
      measure(direction, steps[rung]);
      std::vector<Accusation> fresh;
      double blur = 0;
      for (size_t index = 0; index < claims_.size(); ++index) {
        const Claim& claim = claims_[index];
        const Slope& slope = slopes_[index];
        const double gap = std::abs(claim.value - slope.value),
                     allowed = margin * tolerance(claim, slope, length) + slack;
        if (gap > allowed) fresh.push_back({index, steps[rung], slope, gap, gap / allowed});
        if (!slope.is_flat || steps[rung] >= fine_step) testimonies[index].add(steps[rung], gap, slope);
        if (claim.size != 0 || (!slope.is_flat && std::isfinite(slope.error))) blur = std::max(blur, slope.error);
        is_resolved_ |= claim.size > 2 * slope.error || (largest == 0 && slope.is_flat && steps[rung] >= fine_step);
        is_still &= slope.is_flat;
      }
      if (fresh.empty() && largest != 0 && blur <= sharp * largest) return "";
      if (is_still && rung + 1 >= likely_steps) return "";
      keep_worst(fresh, most_accusations);
      accusations.insert(accusations.end(), fresh.begin(), fresh.end());
    }

    std::erase_if(accusations, [&](const Accusation& accusation) {
      const Slope& slope = accusation.slope;
      // Among many elements, no step suits all: some may be beside a pole, and some on a stair.
      const bool is_rough = direction.size() > 1 && !slope.is_known();
      return is_rough || testimonies[accusation.index].discredits(accusation.gap, slope);
    });
    // Those with a witness against them are heard last.
    for (Accusation& accusation : accusations) {
      if (testimonies[accusation.index].witness(accusation.gap) != 0) accusation.ratio = -1 / accusation.ratio;
    }
    keep_worst(accusations, most_hearings);
    for (Accusation& accusation : accusations) {
      if (stands_by_rule(direction, accusation, testimonies[accusation.index].witness(accusation.gap))) continue;
      repeat(direction, accusation);
      const Slope& slope = accusation.slope;
      const double excess = accusation.gap - margin * tolerance(claims_[accusation.index], slope, length) - slack;
      if (excess > faint_slope_ * slope.weight * length ||
          (excess > 0 && (is_smooth(direction, accusation, units[0]) || is_smooth(direction, accusation, units[1])))) {
        return describe(direction, accusation);
      }
    }
    return "";
  }

  bool stands_by_rule(Direction direction, const Accusation& accusation, double witness) {
    return witness != 0 && std::ranges::all_of(repeat_factors, [&](double factor) {
             measure(direction, factor * witness);
             return 2 * std::abs(slopes_[accusation.index].value - claims_[accusation.index].value) < accusation.gap;
           });
  }

  // Over a wide range, a faint slope that is true holds up, and one that cancellation made breaks into stairs.
  bool is_smooth(Direction direction, const Accusation& accusation, double unit) {
    measure(direction, std::max(nominal_, 0.0625) * unit);
    const Slope& wide = slopes_[accusation.index];
    return wide.error + std::abs(wide.value - accusation.slope.value) < std::abs(accusation.slope.value) / 4;
  }

  static void keep_worst(std::vector<Accusation>& accusations, size_t count) {
    count = std::min(count, accusations.size());
    std::ranges::partial_sort(accusations, accusations.begin() + count, std::greater(), &Accusation::ratio);
    accusations.resize(count);
  }

  // Widens the error to what nearby steps show.
  void repeat(Direction direction, Accusation& accusation) {
    Slope& slope = accusation.slope;
    double spread = 0;
    for (const double factor : repeat_factors) {
      measure(direction, factor * accusation.step);
      slope.error = std::max(slope.error, slopes_[accusation.index].error * std::min(factor, 1 / factor));
      spread = std::max(spread, std::abs(slopes_[accusation.index].value - slope.value));
    }
    slope.error = std::max(slope.error, 3 * spread);
  }

  std::string describe(Direction direction, const Accusation& accusation) const {
    const Move& first = direction.front();
    const double unit = direction.size() == 1 ? first.amount : 1;
    const double claimed = claims_[accusation.index].value / unit + 0.0, found = accusation.slope.value / unit + 0.0;
    const double error = accusation.slope.error / std::abs(unit);
    std::string where = subject_.name_of(first), hint;
    if (first.block != direction.back().block) {
      where = "all the arguments at once, though right for each alone";
    } else if (direction.size() > 1) {
      where = subject_.name_of_block(first.block) + " along a random direction, though no one element shows it";
    }
    if (claimed == 0) {
      hint = "; if the rule leaves this argument out on purpose, mark it as constant";
    } else if (std::abs(claimed + found) <= error + relative_ * std::abs(found)) {
      hint = "; the sign is the opposite";
    }
    const auto is_complex = [](const Form& form) { return form.type.parts() == 2; };
    if (claimed != 0 && (is_complex(subject_.layout().leaves()[subject_.layout().members_of(first.block).front()]) ||
                         std::ranges::any_of(subject_.outputs(), is_complex))) {
      hint += "; mind the conjugates: w * z has the tangent w * dz, and the gradient conj(w) * cotangent";
    }
    // Enough digits to show the gap.
    const double closeness = std::abs(found) / std::abs(claimed - found);
    const int digits = std::clamp(static_cast<int>(std::log10(closeness + 1)) + 3, 6, 17);
    return text("the {} rule is wrong for {}: it gives {:.{}g} as {}, but differences give {:.{}g} +/- {:.2g}{}",
                rule_.name(), where, claimed, digits, rule_.describe_claim(accusation.index), found, digits, error,
                hint);
  }

  Subject& subject_;
  Rule& rule_;
  Random& random_;
  pk_tolerance given_;
  double epsilon_, nominal_, relative_, absolute_;
  int rung_;  // the power of two between neighbouring steps

  // Of the block and the direction at hand.
  double typical_ = 1;
  double faint_slope_ = 0;  // below this, cancellation in the function or the rule may be all there is to a slope
  double step_ = 0;
  bool is_resolved_ = false;
  Claims claims_;
  Slopes slopes_;
};

void check_rule(bool is_forward, pk_queue queue, pk_test_callback function, pk_test_callback callback, void* user_data,
                std::span<const pk_test_arg> args, const pk_check_options& options) {
  make<pk_device>(pk_queue_get_device, queue);
  if (options.flags > (is_forward ? 0 : uint64_t{PK_CHECK_ACCUMULATE})) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the flags are {}; a reverse rule may have PK_CHECK_ACCUMULATE", options.flags);
  }
  const pk_tolerance tolerance = checked(options.tolerance);
  Random random(options.seed);
  Subject subject(queue, required(function, "function"), user_data, args, random);
  const std::unique_ptr<Rule> rule =
      is_forward ? forward_rule(subject, callback) : reverse_rule(subject, callback, options.flags != 0, random);
  Checker(subject, *rule, tolerance, random).run(is_forward);
}

}  // namespace
}  // namespace pk::testing

using namespace pk::testing;

pk_status pk_check_forward(pk_queue queue, pk_test_callback function, pk_test_callback jvp, void* user_data,
                           const pk_test_arg* args, uint32_t count, const pk_check_options* options) {
  return named_guard(__func__, [&] {
    check_rule(true, queue, function, required(jvp, "jvp"), user_data, required_array(args, count, "args"),
               read_optional(options, "options"));
  });
}

pk_status pk_check_reverse(pk_queue queue, pk_test_callback function, pk_test_callback vjp, void* user_data,
                           const pk_test_arg* args, uint32_t count, const pk_check_options* options) {
  return named_guard(__func__, [&] {
    check_rule(false, queue, function, required(vjp, "vjp"), user_data, required_array(args, count, "args"),
               read_optional(options, "options"));
  });
}
