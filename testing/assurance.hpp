// What a pass means. A rule that was not found wrong must still be shown right, for each element.
#pragma once

#include <functional>

#include "testing/rule.hpp"

namespace pk::testing {

// A random direction over one block, and the steps to try along it, the likeliest first.
struct Survey {
  std::vector<Move> moves;
  Reals steps;
};

// The error that would show in a rule that passes, as a share of a derivative.
double error_that_shows(const Subject& subject, const pk_tolerance& tolerance);

// Says why an error of that size could hide, or nothing. The surveys are of the same elements, and the second moves
// each by about 1. `judge` gets the elements that disagree with the rule, and throws if it is wrong for one.
std::string find_blind_spot(Subject& subject, Rule& rule, const pk_tolerance& tolerance,
                            const std::vector<Survey>& surveys, const std::function<void(Direction)>& judge);

}  // namespace pk::testing
