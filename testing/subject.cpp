#include "testing/subject.hpp"

#include <algorithm>
#include <cmath>

namespace pk::testing {

// SplitMix64, so that a seed gives the same directions with every C++ library.
double Random::next() {
  uint64_t bits = state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  bits ^= bits >> 31;
  const double size = 0.5 + static_cast<double>(bits >> 12) * 0x1p-53;
  return bits & 1 ? -size : size;
}

Subject::Subject(pk_queue queue, pk_test_callback function, void* user_data, std::span<const pk_test_arg> args,
                 Random& random)
    : queue_(queue),
      function_(function),
      user_data_(user_data),
      names_(names_of(args)),
      layout_(queue, args),
      memory_(layout_.snapshot()),
      variables_(memory_.size()) {
  layout_.for_each_float([&](size_t block, int64_t cell) {
    const Type& type = layout_.type_of(block);
    const double origin = type.load(memory_[block], cell);
    if (args[layout_.members_of(block).front()].flags == PK_TEST_CONSTANT || !std::isfinite(origin)) return;
    variables_[block].push_back({block, cell, origin, 0});
    epsilon_ = std::max(epsilon_, type.epsilon);
  });
  if (epsilon_ == 0) {
    fail(PK_ERROR_INVALID_ARGUMENT, "there is nothing to vary: no argument that is not constant holds a finite float");
  }
  find_outputs(args, random);
  check_centre();
  measure_noise(random);
}

// Here the five-point formula's truncation error is about as large as the rounding errors that it magnifies.
double Subject::nominal_step() const { return std::exp2(std::round(std::log2(epsilon_) / 5) - 1); }

std::string Subject::name_of_block(size_t block) const {
  std::string name;
  for (const uint32_t index : layout_.members_of(block)) name += (name.empty() ? "" : " and ") + names_[index];
  return name;
}

std::string Subject::name_of(const Move& move) const {
  std::string name;
  for (const uint32_t index : layout_.members_of(move.block)) {
    const Leaf& leaf = layout_.leaves()[index];
    const int64_t part = leaf.cells.empty() ? move.cell : std::ranges::find(leaf.cells, move.cell) - leaf.cells.begin();
    if (part < leaf.part_count()) name += (name.empty() ? "" : ", which is also ") + names_[index] + leaf.at_part(part);
  }
  return name;
}

std::string Subject::name_of_output(int64_t part) const {
  const Output& output =
      *std::ranges::find_if(outputs_, [&](const Output& each) { return part < each.begin + each.length(); });
  return output.name + output.at_part(part - output.begin);
}

std::vector<Result> Subject::call(pk_test_callback rule, pk_test_call call, std::span<const pk_value> watched) const {
  call.queue = queue_;
  call.written = written_.data();
  call.written_count = static_cast<uint32_t>(written_.size());
  call.output_count = static_cast<uint32_t>(outputs_.size());
  return invoke(rule, user_data_, call, layout_.rebuild(queue_, layout_.snapshot()), watched);
}

Instance Subject::instance_at(Direction direction, double step) {
  const auto place = [&](double distance) {
    for (const Move& move : direction) {
      const double value = distance != 0 ? move.origin + distance * move.amount : move.origin;
      layout_.type_of(move.block).store(memory_[move.block], move.cell, value);
    }
  };
  place(step);
  Instance instance = layout_.rebuild(queue_, memory_);
  place(0);
  return instance;
}

// A direction that moves each variable by about `share` of its size, or of `floor`.
std::vector<Move> Subject::jiggle(Random& random, double share, double floor) const {
  std::vector<Move> moves;
  for (const std::vector<Move>& block : variables_) moves.insert(moves.end(), block.begin(), block.end());
  for (Move& move : moves) move.amount = share * random.next() * (move.origin != 0 ? move.origin : floor);
  return moves;
}

void Subject::find_outputs(std::span<const pk_test_arg> args, Random& random) {
  const Instance here = layout_.rebuild(queue_, memory_);
  std::vector<Result> results = invoke(function_, user_data_, {.queue = queue_}, here, here.values);
  std::vector<bool> is_output(args.size());
  for (const Result& result : results) {
    outputs_.push_back({result, result.name});
    for (const size_t index : result.aliases) is_output[index] = true;
  }
  for (uint32_t index = 0; index < args.size(); ++index) {
    const Leaf& leaf = layout_.leaves()[index];
    if (args[index].flags != PK_TEST_WRITTEN || !leaf.is_array() || !leaf.type.is_float() || is_output[index]) continue;
    written_.push_back(index);
    for (const uint32_t other : layout_.members_of(leaf.block)) {
      if (layout_.leaves()[other].first_alias == leaf.first_alias) is_output[other] = true;
    }
  }

  // The function may write just what an argument already holds, so a second point is tried too.
  Memory nearby = memory_;
  for (const Move& move : jiggle(random, std::max(nominal_step(), 0.0625), 1)) {
    layout_.type_of(move.block).store(nearby[move.block], move.cell, move.origin + move.amount);
  }
  const Instance there = layout_.rebuild(queue_, nearby);
  find_written(here, memory_, is_output);
  if (within_domain([&] { invoke(function_, user_data_, {.queue = queue_}, there); })) {
    find_written(there, nearby, is_output);
  }
  std::erase_if(written_, [&](uint32_t index) { return args[index].flags == PK_TEST_CONSTANT; });
  std::ranges::sort(written_);
  for (const uint32_t index : written_) outputs_.push_back({layout_.leaves()[index], "the written " + names_[index]});

  int64_t length = 0;
  for (Output& output : outputs_) {
    output.begin = length;
    length += output.length();
    epsilon_ = std::max(epsilon_, output.type.epsilon);
  }
  centre_.resize(length);
  gather(std::move(results), here, centre_);
}

// Adds the fewest arguments that show all the changes, so that one which merely overlaps a written one is no output.
void Subject::find_written(const Instance& after, const Memory& before, std::vector<bool>& is_output) {
  for (size_t block = 0; block < before.size(); ++block) {
    const std::vector<uint32_t>& members = layout_.members_of(block);
    const Type& type = layout_.type_of(block);
    if (!type.is_float() || !layout_.leaves()[members.front()].is_array()) continue;
    const int64_t size = type.part_size();
    std::vector<std::pair<uint32_t, std::vector<int64_t>>> changes;
    for (const uint32_t index : members) {
      const HostValue now(queue_, after.values[index]);
      std::vector<int64_t>& cells = changes.emplace_back(index, 0).second;
      for (int64_t part = 0; part < now.part_count(); ++part) {
        const int64_t cell = layout_.leaves()[index].cell(part);
        if (std::memcmp(&now.bytes[part * size], &before[block][cell * size], size) != 0) cells.push_back(cell);
      }
    }
    std::vector<bool> is_shown(before[block].size() / size);
    while (!changes.empty()) {
      const auto best = std::ranges::max_element(changes, {}, [&](const auto& change) {
        return std::pair(bool{is_output[change.first]}, change.second.size());
      });
      const auto& [index, cells] = *best;
      if (!is_output[index] && std::ranges::any_of(cells, [&](int64_t cell) { return !is_shown[cell]; })) {
        written_.push_back(index);
        is_output[index] = true;
      }
      for (const int64_t cell : cells) is_shown[cell] = true;
      changes.erase(best);
    }
  }
}

void Subject::check_centre() const {
  if (centre_.empty()) {
    fail(PK_ERROR_INVALID_ARGUMENT,
         "the function has no output: it returns no float, and changes no argument that is not constant; mark an "
         "argument that it does write to as written");
  }
  const size_t returned = outputs_.size() - written_.size();
  for (size_t index = 0; index < outputs_.size(); ++index) {
    for (int64_t part = 0; part < outputs_[index].length(); ++part) {
      if (!std::isnan(centre_[outputs_[index].begin + part])) continue;
      // The part of an argument that the function leaves alone may hold anything.
      const Leaf* leaf = index < returned ? nullptr : &layout_.leaves()[written_[index - returned]];
      if (leaf != nullptr && std::isnan(leaf->type.load(memory_[leaf->block], leaf->cell(part)))) continue;
      conclude(PK_ERROR_MISMATCH, "the function gives NaN for {}; check it at a point where it has a derivative",
               name_of_output(outputs_[index].begin + part));
    }
  }
  if (std::ranges::none_of(centre_, [](double value) { return std::isfinite(value); })) {
    conclude(PK_ERROR_MISMATCH, "the function gives no finite output; check it at a point where it has a derivative");
  }
}

// What rounding does to each output, judged by how it answers to changes in the arguments' last place. That covers
// cancellation among the arguments, the rounding of the steps, and sums whose order varies.
void Subject::measure_noise(Random& random) {
  constexpr int rounds = 4;
  noise_.resize(centre_.size());
  for (int round = 0; round < rounds; ++round) {
    evaluate(jiggle(random, 2 * epsilon_, 0), 1, samples_[0]);
    for (size_t part = 0; part < centre_.size(); ++part) {
      const double change = std::abs(samples_[0][part] - centre_[part]);
      if (std::isfinite(change)) noise_[part] += change / (2 * rounds);
    }
  }
  for (const Output& output : outputs_) {
    for (int64_t part = 0; part < output.length(); ++part) noise_[output.begin + part] += output.type.underflow();
  }
}

void Subject::gather(std::vector<Result> results, const Instance& args, Reals& values) const {
  for (const uint32_t index : written_) results.push_back({{queue_, args.values[index]}});
  for (size_t index = 0; index < outputs_.size(); ++index) {
    const Output& output = outputs_[index];
    const std::span parts(values.data() + output.begin, output.length());
    const Result* result = results.size() == outputs_.size() ? &results[index] : nullptr;
    if (result != nullptr && result->shape == output.shape && result->type.parts() == output.type.parts()) {
      result->type.load(result->bytes.data(), parts);
    } else {
      std::ranges::fill(parts, NAN);
    }
  }
}

void Subject::evaluate(Direction direction, double step, Reals& values) {
  values.resize(centre_.size());
  const Instance args = instance_at(direction, step);
  if (!within_domain([&] { gather(invoke(function_, user_data_, {.queue = queue_}, args), args, values); })) {
    std::ranges::fill(values, NAN);
  }
}

// The value is the five-point formula over 1 and 2 steps each way. Samples at 4 steps give two measures of its error:
// the same formula at twice the step, and a combination of the even parts that is zero for polynomials of degree 5
// but not for a kink, which odd parts can't show.
void Subject::differentiate(Direction direction, double step, Slopes& slopes) {
  constexpr double multiples[] = {1, -1, 2, -2, 4, -4};
  for (size_t index = 0; index < samples_.size(); ++index)
    evaluate(direction, multiples[index] * step, samples_[index]);
  const auto rounding_of = [&](size_t part, double change) {
    return 1.25 * (noise_[part] + epsilon_ * (std::abs(centre_[part]) + change / 2));
  };
  slopes.resize(centre_.size());
  for (size_t part = 0; part < centre_.size(); ++part) {
    if (std::isfinite(centre_[part]) &&
        std::ranges::all_of(samples_, [&](const Reals& sample) { return sample[part] == centre_[part]; })) {
      const double error = rounding_of(part, 0) / step;
      slopes[part] = {0, error, error};
      continue;
    }
    double odd[3], even[3];
    double largest = 0;
    for (size_t pair = 0; pair < 3; ++pair) {
      const double ahead = samples_[2 * pair][part] - centre_[part],
                   behind = samples_[2 * pair + 1][part] - centre_[part];
      odd[pair] = ahead - behind;
      even[pair] = ahead + behind;
      largest = std::max({largest, std::abs(ahead), std::abs(behind)});
    }
    const double near = (8 * odd[0] - odd[1]) / 12, far = (8 * odd[1] - odd[2]) / 24;
    const double bend = even[0] - even[1] * (20.0 / 64) + even[2] / 64;
    const double rounding = rounding_of(part, largest);
    const double error = (rounding + 2 * std::abs(near - far) + 1.5 * std::abs(bend)) / step;
    slopes[part] =
        std::isfinite(error) ? Slope{near / step, error, rounding / step, false} : Slope{0, INFINITY, 0, false};
  }
}

}  // namespace pk::testing
