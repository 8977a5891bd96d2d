#include "array/ops/einsum/subscripts.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace pk::array {
namespace {

using support::fail;

constexpr std::string_view ellipsis = "...", arrow = "->";

bool is_letter(char each) { return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z'); }

// A term's letters, and where its ellipsis was.
struct Term {
  explicit Term(std::string_view given) : letters(given), gap(given.find(ellipsis)) {
    if (has_ellipsis()) letters.erase(gap, ellipsis.size());
    if (!std::ranges::all_of(letters, is_letter))
      fail(PK_ERROR_INVALID_ARGUMENT, "the subscripts have the term '{}'; use letters, and one '...' at most", given);
  }

  bool has_ellipsis() const { return gap != std::string::npos; }

  std::string spread(size_t unnamed) const {
    std::string labels = letters;
    for (size_t axis = 1; axis <= unnamed; ++axis) labels.insert(gap, 1, static_cast<char>(axis));
    return labels;
  }

  std::string letters;
  size_t gap;
};

}  // namespace

Subscripts::Subscripts(std::string_view given, std::span<const size_t> ranks) {
  std::string spelled(given);
  std::erase(spelled, ' ');
  const size_t end = spelled.find(arrow);
  const std::string inputs = spelled.substr(0, end) + ",";
  if (const size_t terms = std::ranges::count(inputs, ','); terms != ranks.size())
    fail(PK_ERROR_INVALID_ARGUMENT, "the subscripts '{}' name {} operands, but there are {}", given, terms,
         ranks.size());
  size_t most_unnamed = 0, first = 0;
  std::string letters;
  for (const size_t rank : ranks) {
    const std::string part = inputs.substr(first, inputs.find(',', first) - first);
    first += part.size() + 1;
    const Term term(part);
    if (term.letters.size() > rank || (term.letters.size() < rank && !term.has_ellipsis()))
      fail(PK_ERROR_INVALID_ARGUMENT, "the term '{}' does not fit an operand with {} axes", part, rank);
    operands.push_back(term.spread(rank - term.letters.size()));
    most_unnamed = std::max(most_unnamed, rank - term.letters.size());
    letters += term.letters;
  }
  if (end == std::string::npos) {
    // The letters that occur once stay, in the alphabet's order.
    std::string kept;
    std::ranges::copy_if(letters, std::back_inserter(kept),
                         [&](char each) { return std::ranges::count(letters, each) == 1; });
    std::ranges::sort(kept);
    result = Term(std::string(ellipsis) + kept).spread(most_unnamed);
    return;
  }
  const Term output(std::string_view(spelled).substr(end + arrow.size()));
  for (const char letter : output.letters) {
    if (letters.find(letter) == std::string::npos || std::ranges::count(output.letters, letter) != 1)
      fail(PK_ERROR_INVALID_ARGUMENT, "the result's '{}' must occur once there, and in an operand", letter);
  }
  if (most_unnamed != 0 && !output.has_ellipsis())
    fail(PK_ERROR_INVALID_ARGUMENT, "the operands have axes under '...', so the result needs '...' too");
  result = output.spread(most_unnamed);
}

}  // namespace pk::array
