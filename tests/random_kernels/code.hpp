// Source text as a tree, so that a failing kernel can be cut down part by part.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pk::test::random {

struct Code {
  std::string text;  // each $ stands for the next part
  std::vector<Code> parts;
  std::optional<std::string> simplest;  // what may replace it and leave the kernel well defined
  bool is_value = false;                // any value among its parts may replace it too
};

// One statement a line, indented.
std::string render(const Code& code);

}  // namespace pk::test::random
