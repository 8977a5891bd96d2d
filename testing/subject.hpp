// The function whose derivatives are checked, as a map from real vectors to real vectors, and its differences.
#pragma once

#include <array>
#include <cmath>

#include "testing/call.hpp"

namespace pk::testing {

// One cell's share of a direction.
struct Move {
  size_t block;
  int64_t cell;
  double origin;
  double amount;
};

using Direction = std::span<const Move>;

struct Slope {
  bool is_known() const { return std::abs(value) > 2 * error; }

  double value = 0;
  double error = 0;     // a bound, which is infinite where the function has no value nearby
  double rounding = 0;  // the share of that which rounding alone explains
  bool is_flat = true;  // no sample differed from the one at the centre
  double weight = 1;    // the largest that an output has in it
};

using Slopes = std::vector<Slope>;

struct Output : Form {
  std::string name;
  int64_t begin = 0;  // of its parts among those of all the outputs; integers have none there
  int64_t length() const { return type.is_float() ? part_count() : 0; }
};

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // From 0.5 to 1, with either sign: no element gets so little that its fault would hide.
  double next();

 private:
  uint64_t state_;
};

class Subject {
 public:
  Subject(pk_queue queue, pk_test_callback function, void* user_data, std::span<const pk_test_arg> args,
          Random& random);

  pk_queue queue() const { return queue_; }
  const Layout& layout() const { return layout_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  const std::vector<uint32_t>& written() const { return written_; }

  // Of the coarsest type among the outputs and the arguments that vary.
  double epsilon() const { return epsilon_; }
  double nominal_step() const;

  // For each block, its finite floats, unless it is constant. The amounts are zero.
  const std::vector<std::vector<Move>>& variables() const { return variables_; }

  // The outputs' parts. Those that are not finite are left out of every check.
  const Reals& centre() const { return centre_; }

  const std::string& name_of_argument(size_t index) const { return names_[index]; }
  std::string name_of_block(size_t block) const;
  std::string name_of(const Move& move) const;
  std::string name_of_output(int64_t part) const;

  // Calls a rule at the caller's arguments.
  std::vector<Result> call(pk_test_callback rule, pk_test_call call, std::span<const pk_value> watched = {}) const;

  // The derivative of each part of the outputs.
  void differentiate(Direction direction, double step, Slopes& slopes);

 private:
  Instance instance_at(Direction direction, double step);
  std::vector<Move> jiggle(Random& random, double share, double floor) const;
  void find_outputs(std::span<const pk_test_arg> args, Random& random);
  void find_written(const Instance& after, const Memory& before, std::vector<bool>& is_output);
  void check_centre() const;
  void measure_noise(Random& random);

  // These give NaN where the function has no value, or one of another shape.
  void gather(std::vector<Result> results, const Instance& args, Reals& values) const;
  void evaluate(Direction direction, double step, Reals& values);

  pk_queue queue_;
  pk_test_callback function_;
  void* user_data_;
  std::vector<std::string> names_;
  Layout layout_;
  Memory memory_;
  std::vector<std::vector<Move>> variables_;
  std::vector<Output> outputs_;
  std::vector<uint32_t> written_;
  double epsilon_ = 0;
  Reals centre_, noise_;
  std::array<Reals, 6> samples_;
};

}  // namespace pk::testing
