#include "random_kernels/code.hpp"

#include <algorithm>
#include <sstream>

namespace pk::test::random {
namespace {

void flatten(const Code& code, std::string& text) {
  auto part = code.parts.begin();
  for (const char letter : code.text) {
    if (letter == '$') {
      flatten(*part++, text);
    } else {
      text += letter;
    }
  }
}

}  // namespace

std::string render(const Code& code) {
  std::string flat, text;
  flatten(code, flat);
  std::istringstream lines(flat);
  ptrdiff_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    text += std::string(2 * (depth - (line.front() == '}')), ' ') + line + "\n";
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
  }
  return text;
}

}  // namespace pk::test::random
