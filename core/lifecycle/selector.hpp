// What a device selector says.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pk::core {

struct Choice {
  std::string backend;  // empty for the best one
  std::optional<uint32_t> index;
  bool by_local_rank = false;
};

// `origin` names the selector in errors.
std::vector<Choice> parse_selector(std::string_view selector, const char* origin);

// This process's number among those that a launcher started on this machine, or 0 without a launcher.
uint32_t local_rank();

}  // namespace pk::core
