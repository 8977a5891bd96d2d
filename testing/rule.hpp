// The two kinds of rule, each as numbers that can be held against the function's differences along a direction.
#pragma once

#include "testing/subject.hpp"

namespace pk::testing {

// A derivative along a direction, according to a rule.
struct Claim {
  double value = 0;
  double size = 0;       // what a relative tolerance is a share of
  double underflow = 0;  // what the rule may lose to it
};

using Claims = std::vector<Claim>;

// A term of a claim, whose error would show in it.
struct Stake {
  size_t item;    // what the term stands for: an element's cell, or a part of the outputs
  size_t claim;   // the index
  double size;    // its own, or a share of a typical term's if that is more
  double amount;  // of the move behind it; 0 where only its own size means something
};

// A rule whose results are malformed or not finite fails within these functions.
class Rule {
 public:
  virtual ~Rule() = default;
  virtual const char* name() const = 0;

  // Comes before the claims for parts of a direction that lies in one block, with the slopes along all of it. False
  // means that the rule offers nothing for that block.
  virtual bool prepare(Direction direction, const Slopes& slopes) = 0;

  virtual void claim(Direction direction, Claims& claims) = 0;

  // Turns the slopes of the outputs into one for each claim.
  virtual void project(Slopes& slopes) const = 0;

  // Learns how large the derivatives are, along a whole block whose elements move by about 1. Gives the largest.
  virtual double size_up(Direction direction) = 0;

  // Like `prepare`, but for any part of that block, and with the same random numbers.
  virtual void reweigh(Direction direction, const Slopes& slopes) = 0;

  // Any one of an item's stakes can settle it.
  virtual std::vector<Stake> stakes(Direction direction, const Claims& claims) const = 0;

  // Whether the items are elements. Otherwise they are outputs, and an element is settled once all of those are.
  virtual bool settles_elements() const = 0;

  // What a claim is about, as in "the derivative of output 0 at [2]".
  virtual std::string describe_claim(size_t index) const = 0;
};

std::unique_ptr<Rule> forward_rule(const Subject& subject, pk_test_callback jvp);
std::unique_ptr<Rule> reverse_rule(const Subject& subject, pk_test_callback vjp, bool accumulates, Random& random);

}  // namespace pk::testing
