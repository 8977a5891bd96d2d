// The text that names the axes of an Einstein sum.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pk::array {

// One character for each axis. Those under an ellipsis get control characters, which count from the last such axis.
struct Subscripts {
  Subscripts(std::string_view given, std::span<const size_t> ranks);

  std::vector<std::string> operands;
  std::string result;
};

}  // namespace pk::array
