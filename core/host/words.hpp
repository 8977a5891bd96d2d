// Lists and names in settings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pk::core {

// The pieces of `list` between separators.
std::vector<std::string_view> split(std::string_view list, char separator);

std::string lower_case(std::string_view word);

}  // namespace pk::core
