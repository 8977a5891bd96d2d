#include "testing/rule.hpp"

#include <algorithm>
#include <cmath>

namespace pk::testing {
namespace {

// A derivative near zero can't be held to its own size. It is held to this share of the median one.
constexpr double least_share = 0.25;

// A rule's result as the parts of `wanted`, whose tangent or gradient it is.
Reals parts_as(const Form& wanted, const HostValue& result, const char* rule, const std::string& name) {
  Reals parts(wanted.part_count());
  if (result.is_none()) return parts;
  if (result.shape != wanted.shape) {
    conclude(PK_ERROR_MISMATCH, "the {} rule gives the shape {} for {}, which has the shape {}", rule,
             describe(result.shape), name, describe(wanted.shape));
  }
  Reals found = result.parts();
  if (found.size() == parts.size()) return found;
  for (int64_t position = 0; position < wanted.size; ++position) {
    parts[position * wanted.type.parts()] = found[position * result.type.parts()];
    if (result.type.parts() == 2 && found[2 * position + 1] != 0) {
      conclude(PK_ERROR_MISMATCH, "the {} rule gives an imaginary part for {}{}, which is real; take the real part",
               rule, name, wanted.at(position));
    }
  }
  return parts;
}

// A rule is linear, so one that overflows gets a smaller tangent or cotangent before it is blamed.
std::array<double, 3> gains_for(const Subject& subject) {
  double smallest_normal = 0;
  for (const Output& output : subject.outputs())
    smallest_normal = std::max(smallest_normal, output.type.smallest_normal);
  for (size_t block = 0; block < subject.variables().size(); ++block) {
    if (subject.variables()[block].empty()) continue;
    smallest_normal = std::max(smallest_normal, subject.layout().type_of(block).smallest_normal);
  }
  const int exponent = std::ilogb(smallest_normal);
  return {1, std::ldexp(1, exponent / 4), std::ldexp(1, exponent / 2)};
}

// One claim for each part of the outputs.
class Forward final : public Rule {
 public:
  Forward(const Subject& subject, pk_test_callback jvp) : subject_(subject), jvp_(jvp), gains_(gains_for(subject)) {}

  const char* name() const override { return "forward"; }
  bool prepare(Direction, const Slopes&) override { return true; }
  void project(Slopes&) const override {}
  std::string describe_claim(size_t index) const override {
    return "the derivative of " + subject_.name_of_output(index);
  }

  void claim(Direction direction, Claims& claims) override {
    // Tiny tangents are scaled up first, since their products may underflow.
    double largest = 0;
    for (const Move& move : direction) largest = std::max(largest, std::abs(move.amount));
    const double boost = std::ldexp(1, std::max(0, -1 - std::ilogb(largest)));
    const Claim* flaw = nullptr;
    for (const double gain : {boost, boost * gains_[1], boost * gains_[2], 1.0}) {
      apply(direction, gain, claims);
      const auto found = std::ranges::find_if(claims, [](const Claim& claim) { return !std::isfinite(claim.value); });
      if (found == claims.end()) return;
      flaw = &*found;
    }
    conclude(PK_ERROR_MISMATCH, "the forward rule gives {} for {}, with a tangent for {}",
             std::isnan(flaw->value) ? "NaN" : "an infinity", subject_.name_of_output(flaw - claims.data()),
             subject_.name_of_block(direction.front().block));
  }

  // A few elements alone show how large a derivative is, and how many of them share a part of an output.
  double size_up(Direction direction) override {
    const size_t samples = std::min<size_t>(direction.size(), 16);
    const std::vector<Output>& outputs = subject_.outputs();
    std::vector<Reals> peaks(outputs.size());
    Reals reached(outputs.size());
    double largest = 0;
    Claims claims;
    for (size_t sample = 0; sample < samples; ++sample) {
      const Move& move = direction[(2 * sample + 1) * direction.size() / (2 * samples)];
      claim({&move, 1}, claims);
      for (size_t index = 0; index < outputs.size(); ++index) {
        const Reals sizes = sizes_of(outputs[index], claims);
        reached[index] += static_cast<double>(sizes.size() * direction.size()) / static_cast<double>(samples);
        if (!sizes.empty()) peaks[index].push_back(std::ranges::max(sizes) / std::abs(move.amount));
      }
    }
    claim(direction, claims);
    profiles_.clear();
    for (size_t index = 0; index < outputs.size(); ++index) {
      const Reals sizes = sizes_of(outputs[index], claims);
      const double terms = peaks[index].empty() || sizes.empty()
                               ? static_cast<double>(direction.size())
                               : std::max(1.0, reached[index] / static_cast<double>(sizes.size()));
      const double typical =
          peaks[index].empty() ? median_magnitude(sizes) / std::sqrt(terms) : median_magnitude(peaks[index]);
      if (!sizes.empty()) largest = std::max(largest, std::ranges::max(sizes) / std::sqrt(terms));
      profiles_.push_back({typical, terms});
    }
    const double most_typical = std::ranges::max(profiles_, {}, &Profile::typical).typical;
    for (Profile& profile : profiles_) {
      if (profile.typical == 0) profile.typical = most_typical != 0 ? most_typical : 1;
    }
    return largest;
  }

  void reweigh(Direction, const Slopes&) override {}
  bool settles_elements() const override { return false; }

  std::vector<Stake> stakes(Direction direction, const Claims& claims) const override {
    double amount = INFINITY;
    for (const Move& move : direction) amount = std::min(amount, std::abs(move.amount));
    std::vector<Stake> found;
    for (size_t index = 0; index < profiles_.size(); ++index) {
      const Output& output = subject_.outputs()[index];
      const double spread = std::sqrt(std::min(profiles_[index].terms, static_cast<double>(direction.size())));
      for (size_t part = output.begin; part < static_cast<size_t>(output.begin + output.length()); ++part) {
        if (!std::isfinite(subject_.centre()[part])) continue;
        found.push_back({part, part,
                         std::max(claims[part].size / spread, least_share * profiles_[index].typical * amount),
                         amount});
      }
    }
    return found;
  }

 private:
  // Of one output.
  struct Profile {
    double typical;  // an element's largest derivative
    double terms;    // the elements that a part depends on
  };

  // Those that are not zero.
  static Reals sizes_of(const Output& output, const Claims& claims) {
    Reals sizes;
    for (const Claim& claim : std::span(claims).subspan(output.begin, output.length())) {
      if (claim.size != 0) sizes.push_back(claim.size);
    }
    return sizes;
  }

  void apply(Direction direction, double gain, Claims& claims) const {
    const Layout& layout = subject_.layout();
    Memory memory = layout.zeros();
    for (const Move& move : direction)
      layout.type_of(move.block).store(memory[move.block], move.cell, gain * move.amount);
    const Instance tangents = layout.rebuild(subject_.queue(), memory);
    std::vector<Result> results = subject_.call(jvp_, {.tangents = tangents.values.data()});

    const std::vector<Output>& outputs = subject_.outputs();
    if (results.size() + subject_.written().size() == outputs.size()) {
      for (const uint32_t index : subject_.written()) results.push_back({{subject_.queue(), tangents.values[index]}});
    }
    if (results.size() != outputs.size()) {
      conclude(PK_ERROR_MISMATCH, "the forward rule gives {} tangents for {} outputs", results.size(), outputs.size());
    }
    claims.assign(subject_.centre().size(), {});
    for (size_t index = 0; index < outputs.size(); ++index) {
      const Output& output = outputs[index];
      if (output.length() == 0) continue;
      const Reals parts = parts_as(output, results[index], name(), output.name);
      const double underflow = std::max(output.type.underflow(), results[index].type.underflow()) / gain;
      for (int64_t part = 0; part < output.length(); ++part) {
        if (!std::isfinite(subject_.centre()[output.begin + part])) continue;
        claims[output.begin + part] = {parts[part] / gain, std::abs(parts[part] / gain), underflow};
      }
    }
  }

  const Subject& subject_;
  pk_test_callback jvp_;
  std::array<double, 3> gains_;
  std::vector<Profile> profiles_;
};

// The square root of a sum of squares, which must not overflow or vanish on the way.
class Norm {
 public:
  void add(double term) { squares_ += static_cast<long double>(term) * term; }
  double value() const { return static_cast<double>(std::sqrt(squares_)); }

 private:
  long double squares_ = 0;
};

// Two claims, each the product of a gradient with the direction. The first has a plain cotangent. The second's has the
// other signs, and weighs each output by how well its slope is known, so that large outputs don't drown small ones.
class Reverse final : public Rule {
 public:
  Reverse(const Subject& subject, pk_test_callback vjp, bool accumulates, Random& random)
      : subject_(subject), vjp_(vjp), accumulates_(accumulates), random_(random), gains_(gains_for(subject)) {}

  const char* name() const override { return "reverse"; }
  std::string describe_claim(size_t) const override { return "the gradient for a random cotangent"; }

  bool prepare(Direction direction, const Slopes& slopes) override {
    Reals plain(slopes.size());
    second_draws_.resize(slopes.size());
    for (size_t part = 0; part < slopes.size(); ++part) {
      plain[part] = std::isfinite(subject_.centre()[part]) ? random_.next() : 0;
      second_draws_[part] = -std::copysign(random_.next(), plain[part]);
    }
    if (const Move* flaw = pull_back(direction, plain, pulls_[0])) {
      conclude(PK_ERROR_MISMATCH, "the reverse rule gives {} for {}",
               std::isnan(pulls_[0].gradient[flaw->cell]) ? "NaN" : "an infinity", subject_.name_of(*flaw));
    }
    if (pulls_[0].gradient.empty()) return false;
    if (accumulates_) check_accumulation(direction, pulls_[0]);
    reweigh(direction, slopes);
    return true;
  }

  void reweigh(Direction direction, const Slopes& slopes) override {
    Reals weighted = weights_for(slopes);
    for (size_t part = 0; part < slopes.size(); ++part) weighted[part] *= second_draws_[part];
    if (pull_back(direction, weighted, pulls_[1]) != nullptr || pulls_[1].gradient.empty()) pulls_[1] = pulls_[0];
  }

  double size_up(Direction direction) override {
    Reals sizes;
    for (const Move& move : direction) sizes.push_back(std::abs(pulls_[0].gradient[move.cell]) / pulls_[0].gain);
    const double largest = std::ranges::max(sizes);
    typical_ = largest != 0 ? median_magnitude(std::move(sizes)) : 1;
    return largest;
  }

  bool settles_elements() const override { return true; }

  std::vector<Stake> stakes(Direction direction, const Claims&) const override {
    std::vector<Stake> found;
    for (const Move& move : direction) {
      const double amount = std::abs(move.amount);
      const auto own = [&](const Pull& pull) { return std::abs(pull.gradient[move.cell]) / pull.gain * amount; };
      found.push_back(
          {static_cast<size_t>(move.cell), 0, std::max(own(pulls_[0]), least_share * typical_ * amount), amount});
      // The weights shrink an element's error along with its gradient.
      found.push_back({static_cast<size_t>(move.cell), 1, own(pulls_[1]), 0});
    }
    return found;
  }

  void claim(Direction direction, Claims& claims) override {
    claims.clear();
    for (const Pull& pull : pulls_) {
      double sum = 0;
      Norm size, length;
      for (const Move& move : direction) {
        sum += pull.gradient[move.cell] * move.amount;
        size.add(pull.gradient[move.cell] * move.amount);
        length.add(move.amount);
      }
      claims.push_back({sum / pull.gain, size.value() / pull.gain, pull.underflow * length.value() / pull.gain});
    }
  }

  void project(Slopes& slopes) const override {
    Slopes projected;
    for (const Pull& pull : pulls_) {
      Slope& total = projected.emplace_back();
      Norm spread;
      double hidden = 0, heaviest = 1;
      for (size_t part = 0; part < slopes.size(); ++part) {
        const double weight = pull.cotangent[part] / pull.gain;
        if (weight == 0) continue;
        heaviest = std::max(heaviest, std::abs(weight));
        const double error = std::abs(weight) * slopes[part].error;
        // Most outputs that stay put don't depend on the direction. Changes that rounding swallowed can't sum to more
        // than one output's worth without some of them showing.
        if (slopes[part].is_flat) {
          hidden = std::max(hidden, error);
          continue;
        }
        total = {total.value + weight * slopes[part].value, total.error + error,
                 total.rounding + std::abs(weight) * slopes[part].rounding, false,
                 std::max(total.weight, std::abs(weight))};
        spread.add(error);
      }
      // The cotangent's signs are random, so many errors add as squares.
      total.error = std::min(total.error, 2 * spread.value()) + hidden;
      if (total.is_flat) total.weight = heaviest;
    }
    slopes.assign(projected.begin(), projected.end());
  }

 private:
  struct Pull {
    Reals cotangent;  // as the rule got it, times `gain`
    Reals gradient;   // for each cell of the block; empty where the rule offers none
    double gain = 1;
    double underflow = 0;
  };

  Reals weights_for(const Slopes& slopes) const {
    const double share = std::sqrt(subject_.epsilon());
    Reals weights;
    for (const Slope& slope : slopes)
      weights.push_back(slope.is_flat ? 0 : slope.error + share * std::abs(slope.value));
    const double typical = median_magnitude(weights);
    for (size_t part = 0; part < slopes.size(); ++part) {
      const double blur = slopes[part].is_flat ? std::max(slopes[part].error, typical) : weights[part];
      const double weight = typical != 0 ? std::min(typical / blur, 1 / gains_[1]) : 0;
      weights[part] = weight >= gains_[2] ? weight : 0;
    }
    return weights;
  }

  // Gives a variable whose gradient is not finite, or null.
  const Move* pull_back(Direction direction, const Reals& cotangent, Pull& pull) const {
    const Move* flaw = nullptr;
    for (const double gain : gains_) {
      pull = {cotangent, {}, gain};
      for (const Output& output : subject_.outputs()) {
        for (double& part : std::span(pull.cotangent).subspan(output.begin, output.length())) {
          part = std::abs(part * gain) >= output.type.underflow() ? output.type.rounded(part * gain) : 0;
        }
      }
      apply(direction.front().block, subject_.layout().zeros(), pull);
      if (pull.gradient.empty()) return nullptr;
      const auto found =
          std::ranges::find_if(direction, [&](const Move& move) { return !std::isfinite(pull.gradient[move.cell]); });
      if (found == direction.end()) return nullptr;
      flaw = &*found;
    }
    return flaw;
  }

  Instance cotangents_of(const Pull& pull) const {
    Instance instance;
    for (const Output& output : subject_.outputs()) {
      Bytes bytes(output.size * output.type.size);
      for (int64_t part = 0; part < output.length(); ++part)
        output.type.store(bytes, part, pull.cotangent[output.begin + part]);
      instance.values.push_back(instance.upload(subject_.queue(), output, bytes));
    }
    return instance;
  }

  // Sets the block's gradient. An accumulating rule starts from `start`.
  void apply(size_t block, const Memory& start, Pull& pull) const {
    const Layout& layout = subject_.layout();
    const Instance cotangents = cotangents_of(pull);
    const Instance gradients = accumulates_ ? layout.rebuild(subject_.queue(), start) : Instance();
    std::vector<Result> results = subject_.call(
        vjp_, {.cotangents = cotangents.values.data(), .gradients = gradients.values.data()}, gradients.values);
    if (accumulates_ && results.empty()) results.assign(layout.leaves().size(), {{nullptr, {}}});
    if (results.size() != layout.leaves().size()) {
      conclude(PK_ERROR_MISMATCH, "the reverse rule gives {} gradients for {} arguments; it owes one for each",
               results.size(), layout.leaves().size());
    }

    const Type& type = layout.type_of(block);
    const std::vector<uint32_t>& members = layout.members_of(block);
    const auto is_returned = [&](uint32_t index) {
      return !results[index].is_none() && results[index].aliases.empty();
    };
    const bool is_in_place = accumulates_ && std::ranges::none_of(members, is_returned);
    pull.gradient.clear();
    if (!layout.leaves()[members.front()].is_array() && results[members.front()].is_none()) return;

    pull.gradient.resize(start[block].size() / type.part_size());
    type.load(start[block].data(), pull.gradient);
    pull.underflow = type.underflow();
    for (const uint32_t index : members) {
      if (!is_in_place && !is_returned(index)) continue;
      const Leaf& leaf = layout.leaves()[index];
      if (is_in_place) results[index] = {{subject_.queue(), gradients.values[index]}};
      const Reals parts = parts_as(leaf, results[index], name(), subject_.name_of_argument(index));
      pull.underflow = std::max(pull.underflow, results[index].type.underflow());
      for (int64_t part = 0; part < leaf.part_count(); ++part) {
        double& total = pull.gradient[leaf.cell(part)];
        total = is_in_place ? parts[part] : total + (parts[part] - type.load(start[block], leaf.cell(part)));
      }
    }
  }

  // Starting from other values than zeros must shift the gradient by those values.
  void check_accumulation(Direction direction, const Pull& from_zero) const {
    const size_t block = direction.front().block;
    const Type& type = subject_.layout().type_of(block);
    const double median = median_magnitude(from_zero.gradient);
    const double floor = median != 0 ? std::max(median, 16 * from_zero.underflow) : 1;
    Memory start = subject_.layout().zeros();
    for (const Move& move : direction) {
      // With the gradient's opposite sign, the sum can't overflow.
      const double gradient = from_zero.gradient[move.cell];
      type.store(start[block], move.cell,
                 -std::copysign(random_.next() * std::max(std::abs(gradient), floor), gradient));
    }
    Pull again = from_zero;
    apply(block, start, again);
    const double share = std::min(0.25, 8 * std::sqrt(subject_.epsilon()));
    for (const Move& move : direction) {
      const double before = type.load(start[block], move.cell), added = from_zero.gradient[move.cell];
      const double after = again.gradient.empty() ? 0 : again.gradient[move.cell];
      if (std::abs(after - added - before) <= share * std::abs(before)) continue;
      conclude(
          PK_ERROR_MISMATCH,
          "the reverse rule does not add to the gradient of {}: that held {:.6g} and was due {:.6g} more, but became "
          "{:.6g}{}",
          subject_.name_of(move), before, added, after,
          std::abs(after - added) <= share * std::abs(before) ? "; the rule overwrites it" : "");
    }
  }

  const Subject& subject_;
  pk_test_callback vjp_;
  bool accumulates_;
  Random& random_;
  std::array<double, 3> gains_;
  std::array<Pull, 2> pulls_;
  Reals second_draws_;  // the second cotangent, before its weights
  double typical_ = 1;  // of the first gradient
};

}  // namespace

std::unique_ptr<Rule> forward_rule(const Subject& subject, pk_test_callback jvp) {
  return std::make_unique<Forward>(subject, jvp);
}

std::unique_ptr<Rule> reverse_rule(const Subject& subject, pk_test_callback vjp, bool accumulates, Random& random) {
  return std::make_unique<Reverse>(subject, vjp, accumulates, random);
}

}  // namespace pk::testing
